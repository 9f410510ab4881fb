"""Whether an argument is certainly of a type that its parameter does not take, in Go and Java."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking.fit import Signature
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.breaking.receivers import value_of
from gitnexus_kit.analysis.meanings import Instance, Meaning, Outside, Place, Symbol, unknown
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.symbols import expression
from gitnexus_kit.symbols.outline import Call, Kind

_TEXTS = name_set("String string")
_TRUTHS = name_set("Boolean bool boolean")
_NUMBERS = name_set("""
    Byte Character Double Float Integer Long Short byte char double float float32 float64 int int16
    int32 int64 int8 long rune short uint uint16 uint32 uint64 uint8 uintptr
""")
_BASIC = (_TEXTS, _TRUTHS, _NUMBERS)


def misfit(resolver: Resolver, signature: Signature, place: Place, call: Call) -> str:
    """Words that follow the callee's name; empty if all may fit."""
    home = resolver.project.source(signature.path) if signature.path else None
    if home is None or home.outline.language not in ("go", "java") or call.has_spread:
        return ""
    for parameter, argument in zip(signature.positions, call.arguments, strict=False):
        wanted = type_at(resolver, Place(home, signature.holder), parameter.type)
        if cannot_be(resolver, value_of(resolver, place, argument), wanted):
            return f"now takes {code(parameter.type)} for {code(parameter.name)}"
    return ""


def type_at(resolver: Resolver, place: Place, written: str) -> Meaning:
    """An object of the type that is written so at this place."""
    steps = expression.of_type(written, place.file.outline.language)
    if steps[0] in place.file.outline.type_parameters:
        return unknown()
    return value_of(resolver, place, (*steps, expression.INSTANCE))


def cannot_be(resolver: Resolver, given: Meaning, wanted: Meaning) -> bool:
    if isinstance(given, Instance) and isinstance(wanted, Instance):
        return not _may_extend(resolver, given.type, wanted.type)
    is_of_library = isinstance(given, Outside) and given.is_object and given.name
    if is_of_library and isinstance(wanted, Instance):
        is_implicit = resolver.evaluator_for(wanted.type.path).rules.interfaces_are_implicit
        return wanted.type.kind is Kind.CLASS or not is_implicit
    if isinstance(given, Instance):
        return bool(_basic_kind(wanted)) and given.type.kind is not Kind.TYPE
    kinds = (_basic_kind(given), _basic_kind(wanted))
    return all(kinds) and kinds[0] != kinds[1]


def _may_extend(resolver: Resolver, given: Symbol, wanted: Symbol) -> bool:
    if resolver.evaluator_for(wanted.path).rules.interfaces_are_implicit:
        return given == wanted or wanted.kind is not Kind.CLASS
    lineage = Lineage(resolver, [given])
    return wanted in lineage.types or not all(isinstance(e, Outside) for e in lineage.foreign)


def _basic_kind(meaning: Meaning) -> frozenset[str] | None:
    if isinstance(meaning, Outside) and meaning.is_object and meaning.is_certain:
        return next((names for names in _BASIC if meaning.name in names), None)
    return None
