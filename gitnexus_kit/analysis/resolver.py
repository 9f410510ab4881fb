"""The one resolver: where a use leads in one version of the project, or that this is not known.

It never guesses. A use is resolved only if the language's rules and the types that the code states
lead to a definition. Whatever else may be one of the project's definitions is possible.
"""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis import rules as all_rules
from gitnexus_kit.analysis.evaluator import FamilyEvaluator
from gitnexus_kit.analysis.meanings import (
    Meaning,
    Missing,
    Module,
    Place,
    Role,
    Symbol,
    Unknown,
    any_of,
)
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.rules.base import Route
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import CALL, INSTANCE, UNPLACED, Expression
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import, Use


class Resolved(NamedTuple):
    symbols: tuple[Symbol, ...]  # the one that is named, then any that it is an alias of


class Possible(NamedTuple):
    names: frozenset[str]  # it may reach any definition with one of these
    missing: Missing | None = None  # set if the place that it leads to certainly lacks the name
    is_in_module: bool = False  # it is written like an object's member, and may be a module's

    def form_of(self, use: Use) -> Use:
        """The use, with only as much of its form as can rule a definition out."""
        return use._replace(receiver=UNPLACED) if self.is_in_module else use


class Broken(NamedTuple):
    """It reached a definition before a change, and reaches none after it. See `ChangeSet`."""

    name: str
    was_in: str
    lost_symbols: tuple[Symbol, ...]


class External(NamedTuple):
    """It reaches a library, the language itself, or a module: none of the project's definitions."""

    module: Module | None = None


Outcome = Resolved | Possible | Broken | External


class Resolver:
    def __init__(self, project: Project, earlier: Resolver | None = None) -> None:
        """`earlier` is that of the project before a change."""
        self.project, self._earlier = project, earlier
        self._evaluators: dict[str, FamilyEvaluator] = {}

    def resolve(self, file: SourceFile, use: Use | Import) -> Resolved | Possible | External:
        evaluator = self.evaluator_for(file.path)
        place = Place(file, use.holder)
        if isinstance(use, Import):
            meaning = evaluator.names.imported(file, use, Role.VALUE)
        else:
            meaning = _meaning_of(evaluator, place, use)
        if isinstance(meaning, Symbol):
            return Resolved(evaluator.with_aliased(meaning))
        if isinstance(meaning, Missing | Unknown):
            return Possible(
                names=meaning.names | ({use.name} - {""}),
                missing=meaning if isinstance(meaning, Missing) else None,
                is_in_module=isinstance(use, Use) and _is_module(evaluator, place, use.receiver),
            )
        return External(meaning if isinstance(meaning, Module) else None)

    def imported_files(self, file: SourceFile, entry: Import) -> list[str]:
        """The project's files that a graph links this import to."""
        evaluator = self.evaluator_for(file.path)
        if not entry.module or not entry.binds:
            return []
        located = evaluator.names.locate(Place(file, entry.holder), entry.module)
        if not isinstance(located, Route):
            return []
        if not located.members:
            submodule = (
                evaluator.rules.submodule(located.module, entry.name) if entry.name else None
            )
            if files := evaluator.rules.imported_files(submodule or located.module):
                return files
        outcome = self.resolve(file, entry)
        if isinstance(outcome, External) and outcome.module:
            return evaluator.rules.imported_files(outcome.module)
        return [outcome.symbols[0].path] if isinstance(outcome, Resolved) else []

    def evaluator_for(self, path: str) -> FamilyEvaluator:
        return self.evaluator_of(family_of(path))

    def evaluator_of(self, family: str) -> FamilyEvaluator:
        if family not in self._evaluators:
            earlier = self._earlier.evaluator_of(family).rules if self._earlier else None
            rules = all_rules.for_family(family, self.project)
            self._evaluators[family] = FamilyEvaluator(rules, earlier)
        return self._evaluators[family]


def _meaning_of(evaluator: FamilyEvaluator, place: Place, use: Use) -> Meaning:
    role = Role.CALLED if use.is_call else Role.VALUE
    meaning = evaluator.evaluate(place, (*use.receiver, use.name), role)
    if not use.is_call:
        return meaning
    if isinstance(meaning, Module):  # as `require` gives a function
        return evaluator.member(meaning, "default", role)
    if isinstance(meaning, Unknown) and meaning.modules:
        return any_of([meaning, evaluator.member(meaning, "default", role)])
    if isinstance(meaning, Symbol) and evaluator.rules.has_overloads:
        return evaluator.members.overload_for(meaning, use.argument_count)
    return meaning


def _is_module(evaluator: FamilyEvaluator, place: Place, receiver: Expression) -> bool:
    """Whether it is one, or a path that is lost within one or behind an import."""
    if not receiver or CALL in receiver or INSTANCE in receiver:
        return False
    for length in range(1, len(receiver) + 1):
        meaning = evaluator.evaluate(place, receiver[:length], Role.VALUE)
        if not isinstance(meaning, Module):
            imported = {name for _, name in evaluator.names.bindings(place.file)}
            return isinstance(meaning, Unknown) and (length > 1 or receiver[0] in imported)
    return True
