"""The type on which a member is used, by the types that the code states."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.meanings import Instance, Meaning, Place, Role, Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import SELF, SUPER, Expression
from gitnexus_kit.symbols.outline import Kind, Use

_MOST_ALIASES = 10


class Receiver(NamedTuple):
    type: Symbol | None = None
    is_on_type: bool | None = False  # as in `Store.load(store)`. None if it may be either


def receiver_of(resolver: Resolver, file: SourceFile, use: Use) -> Receiver:
    place = Place(file, use.holder)
    if use.receiver[:1] == (SUPER,) and len(use.receiver) <= 2:
        return Receiver()
    if not use.receiver and not resolver.evaluator_for(file.path).rules.members_are_bare:
        return Receiver(is_on_type=None)
    value = value_of(resolver, place, use.receiver or (SELF,))
    if isinstance(value, Symbol) and value.kind.is_type:
        return Receiver(value, is_on_type=True)
    if isinstance(value, Instance):
        return Receiver(value.type)
    return Receiver()


def value_of(resolver: Resolver, place: Place, expression: Expression) -> Meaning:
    """With a variable replaced by what it holds."""
    evaluator = resolver.evaluator_for(place.file.path)
    meaning = evaluator.evaluate(place, expression, Role.VALUE)
    for _ in range(_MOST_ALIASES):
        if not (isinstance(meaning, Symbol) and meaning.kind is Kind.VARIABLE):
            break
        meaning = evaluator.held_by(meaning)
    return meaning
