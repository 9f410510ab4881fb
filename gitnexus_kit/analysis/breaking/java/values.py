"""Why a value, a lambda or a method reference is certainly not of a wanted type."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.assignable import may_assign
from gitnexus_kit.analysis.breaking.java.terms import Terms, takes
from gitnexus_kit.analysis.breaking.java.types import ARRAY, Type
from gitnexus_kit.analysis.breaking.lineage import Member
from gitnexus_kit.analysis.contracts import is_required
from gitnexus_kit.symbols.demand import Form, Term
from gitnexus_kit.symbols.outline import Kind
from gitnexus_kit.text import count


def misfit(terms: Terms, value: Term, wanted: Type | None) -> str:
    """Empty if it may be."""
    if value.form in (Form.LAMBDA, Form.REFERENCE):
        return _of_function(terms, value, wanted) if wanted else ""
    given = terms.type_of(value)
    if may_assign(terms.types, given, wanted):
        return ""
    if wanted is None or str(given) == "void":
        return "a call that returns nothing is used as a value"
    if given and str(given) == str(wanted):
        return f"{code(given.name)} is given where {code(wanted.name)} is needed"
    return f"{shown(given)} is given where {shown(wanted)} is needed"


def size_misfit(terms: Terms, function: Term, size: int) -> str:
    """Of a lambda or a reference that is called with so many arguments."""
    if function.form is Form.LAMBDA:
        return "" if function.number == size else f"this lambda needs {count(size, 'parameter')}"
    lookup = terms.look_up(function) if function.form is Form.REFERENCE else None
    if not (lookup and lookup.members):
        return ""
    is_on_type = terms.names_type(function.of)
    for _, _, method in lookup.members:
        # In `Item::cost`, the first argument is the item.
        is_unbound = is_on_type and "static" not in method.modifiers
        if takes(method, size - 1 if is_unbound else size):
            return ""
    return f"this reference to {code(function.text)} is called with {count(size, 'argument')}"


def shown(known: Type | None) -> str:
    """Its text holds only names and brackets."""
    return f"`{known}`"


def _of_function(terms: Terms, function: Term, wanted: Type) -> str:
    refusal = f"{shown(wanted)} cannot be a lambda or a method reference"
    if wanted.name in jdk.LAMBDA_SIZES:
        return size_misfit(terms, function, jdk.LAMBDA_SIZES[wanted.name])
    if wanted.symbol is None:
        return refusal if wanted.is_primitive or wanted.name in (ARRAY, *jdk.FINAL) else ""
    family = terms.types.family(wanted.symbol)
    methods = _abstract_methods(list(family.lineage.members()))
    terms.consulted += [*family.lineage.types, *(each.symbol for each in methods)]
    if wanted.symbol.kind is not Kind.INTERFACE or len({e.symbol.name for e in methods}) > 1:
        return refusal
    sizes = {each.definition.parameter_count for each in methods}
    size = sizes.pop() if len(sizes) == 1 else None
    return "" if size is None else size_misfit(terms, function, size)


def _abstract_methods(members: list[Member]) -> list[Member]:
    """Without those that a default method or `Object` may supply."""
    required = [each for each in members if is_required(each.definition, each.owner)]
    supplied = {each.definition.name for each in members if each not in required}
    return [e for e in required if e.definition.name not in supplied | jdk.METHODS[jdk.OBJECT]]
