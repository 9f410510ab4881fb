"""Why none of the overloads of a Java method or constructor takes a call."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking.java import exceptions, values
from gitnexus_kit.analysis.breaking.java.terms import Lookup, Terms, parameters_of, takes
from gitnexus_kit.analysis.breaking.java.types import ARRAY, Type
from gitnexus_kit.analysis.breaking.lineage import Member
from gitnexus_kit.symbols.demand import Demand, Need, Term
from gitnexus_kit.symbols.outline import Kind, Passing
from gitnexus_kit.text import count


def misfit(terms: Terms, lookup: Lookup, call: Demand) -> str:
    """Empty if one may."""
    owner, overloads = lookup
    name = code(overloads[0].definition.name)
    of_this_size = [each for each in overloads if takes(each.definition, len(call.given))]
    if not of_this_size:
        return f"{name} cannot be called with {count(len(call.given), 'argument')}"
    misfits = [_arguments_misfit(terms, owner, each, call.given) for each in of_this_size]
    fitting = [each for each, why in zip(of_this_size, misfits, strict=True) if not why]
    if not fitting:
        return misfits[0] if len(set(misfits)) == 1 else f"no {name} takes these arguments"
    visible = [each for each in fitting if _is_visible(terms, each, call)]
    if not visible:
        return f"the {name} that takes these arguments is not visible here"
    return _unhandled(terms, visible, call)


def _arguments_misfit(terms: Terms, owner: Type, method: Member, given: tuple[Term, ...]) -> str:
    parameters = parameters_of(method.definition) or ()
    wanted = [terms.member_type(owner, method, each.type) for each in parameters]
    if not (parameters and parameters[-1].passing is Passing.REST):
        return _first_misfit(terms, given, wanted)
    if len(given) == len(wanted) and not _first_misfit(terms, given, wanted):
        return ""  # the rest is given as an array
    rest = wanted.pop()
    element = rest.arguments[0] if rest and rest.name == ARRAY else None
    return _first_misfit(terms, given, wanted + [element] * len(given))


def _first_misfit(terms: Terms, given: tuple[Term, ...], wanted: list[Type | None]) -> str:
    for value, wanted_type in zip(given, wanted, strict=False):
        if why := values.misfit(terms, value, wanted_type):
            return why
    return ""


def _is_visible(terms: Terms, method: Member, call: Demand) -> bool:
    file, modifiers = terms.place.file, method.definition.modifiers
    if not method.definition.kind.is_callable:  # what a class or a record has by itself
        return True
    if "private" in modifiers:
        return method.file.path == file.path
    if "public" in modifiers or method.owner.kind is Kind.INTERFACE:
        return True
    if method.file.outline.package == file.outline.package:
        return True
    return "protected" in modifiers and call.need is not Need.NEW


def _unhandled(terms: Terms, overloads: list[Member], call: Demand) -> str:
    """The call may mean any of them, so each must throw."""
    types, place = terms.types, terms.place
    if call.handled is None or types.resolver.project.may_hold(place.file.path, "SneakyThrows"):
        return ""
    handlers = [types.read(place, each) for each in call.handled]
    thrown = [exceptions.unhandled(types, each, handlers) for each in overloads]
    return f"nothing catches or declares {values.shown(thrown[0])}" if all(thrown) else ""
