"""Why one version of the project certainly does not meet a demand of Java code."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking.java import containers, overloads, values
from gitnexus_kit.analysis.breaking.java.terms import Lookup, Terms
from gitnexus_kit.analysis.breaking.java.types import Type
from gitnexus_kit.analysis.breaking.java.values import shown
from gitnexus_kit.analysis.breaking.lineage import Member, own_members
from gitnexus_kit.symbols.demand import Demand, Need
from gitnexus_kit.symbols.outline import Kind


def why(terms: Terms, demand: Demand) -> str:
    """A clause; empty if the demand may be met."""
    if demand.need in (Need.CALL, Need.FIELD, Need.WRITE):
        return _of_member(terms, demand)
    subject = terms.type_of(demand.subject)
    if demand.need is Need.VALUE:
        return values.misfit(terms, demand.given[0], subject)
    if demand.need in (Need.EXTEND, Need.IMPLEMENT) and terms.is_missing(demand.subject.text):
        return f"this place has no {code(demand.subject.text.partition('<')[0])}"
    if not (subject and subject.symbol):
        return ""
    file, definition = terms.types.declaration(subject.symbol)
    if file.outline.errors:
        return ""
    itself = Member(file, definition, definition)
    match demand.need:
        case Need.NEW | Need.CHAIN:
            return _of_construction(terms, demand, subject, itself)
        case Need.EXTEND if not _is_extensible(itself):
            return f"{shown(subject)} cannot be extended"
        case Need.IMPLEMENT if definition.kind is not Kind.INTERFACE:
            return f"{shown(subject)} is no interface"
        case Need.LABEL | Need.ALL_LABELS if definition.kind is Kind.ENUM:
            return _of_labels(terms, demand, subject, itself)
        case Need.KEYS:
            return _of_annotation(terms, demand, subject, itself)
    return ""


def _of_member(terms: Terms, demand: Demand) -> str:
    subject, lookup = demand.subject, terms.look_up(demand.subject)
    if lookup is None:
        container = terms.type_of(subject.of) if len(demand.given) == 1 else None
        given = containers.lambda_parameters(container, subject.text) if container else ()
        return values.size_misfit(terms, demand.given[0], len(given)) if given else ""
    if not lookup.members:
        return f"{shown(lookup.owner)} has no {code(subject.text)}"
    if demand.need is Need.CALL:
        return overloads.misfit(terms, lookup, demand)
    if demand.need is Need.WRITE and all(_is_fixed(terms, each) for each in lookup.members):
        return f"{code(subject.text)} is final"
    return ""


def _is_fixed(terms: Terms, field: Member) -> bool:
    """Only the constructors and initializers of its own class can set a final field."""
    if "final" not in field.definition.modifiers:
        return False
    file = terms.place.file
    around = file.enclosing(terms.place.holder)[:1]
    is_in_method = any(each.kind.is_callable and each.written_types for each in around)
    return is_in_method or field.file.path != file.path


def _is_extensible(itself: Member) -> bool:
    definition = itself.definition
    is_record = definition.parameters is not None
    return definition.kind is Kind.CLASS and not (is_record or "final" in definition.modifiers)


def _of_construction(terms: Terms, demand: Demand, made: Type, itself: Member) -> str:
    file, owner, _ = itself
    is_abstract = owner.kind is not Kind.CLASS or "abstract" in owner.modifiers
    if demand.need is Need.NEW and is_abstract:
        return f"{shown(made)} cannot be made with `new`"
    if terms.types.resolver.project.may_hold(file.path, "lombok"):
        return ""
    constructors = []
    for each in file.member(owner.qualified, owner.name):
        if each.kind.is_callable and each.parameters is not None:
            constructors.append(Member(file, owner, each))
    if owner.parameters is not None or not constructors:  # a record, or a class without any
        stated = owner._replace(parameters=owner.parameters or ())
        constructors.append(Member(file, owner, stated))
    terms.consulted += [each.symbol for each in constructors]
    return overloads.misfit(terms, Lookup(made, constructors), demand)


def _of_labels(terms: Terms, demand: Demand, enum: Type, itself: Member) -> str:
    constants = {}
    for each in own_members(itself.file, itself.owner):
        if each.kind is Kind.VARIABLE and not each.written_types:
            constants[each.name] = Member(itself.file, itself.owner, each).symbol
    labels = [each.text for each in demand.given]
    if demand.need is Need.LABEL:
        terms.consulted += [constants[each] for each in labels if each in constants]
        return "" if labels[0] in constants else f"{shown(enum)} has no {code(labels[0])}"
    for name, constant in constants.items():
        if name not in labels:
            terms.consulted.append(constant)
            return f"this switch has no case for {code(name)}"
    return ""


def _of_annotation(terms: Terms, demand: Demand, annotation: Type, itself: Member) -> str:
    elements = [each for each in own_members(itself.file, itself.owner) if each.kind.is_callable]
    keys = [each.text for each in demand.given]
    for element in elements:
        if element.name in keys or not element.has_body:  # its body is its default
            terms.consulted.append(Member(itself.file, itself.owner, element).symbol)
    for key in keys:
        if key not in [each.name for each in elements]:
            return f"{shown(annotation)} has no {code(key)}"
    for element in elements:
        if not (element.name in keys or element.has_body):
            return f"{shown(annotation)} needs {code(element.name)}"
    return ""
