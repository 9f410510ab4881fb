"""Which definitions of a file now ask something else of their callers or their subtypes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.rules.base import Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind, Passing


class Contract(NamedTuple):
    """Code that holds this name may no longer fit."""

    name: str
    is_shared: bool  # other files can be affected
    is_type: bool = False  # so can code that names one of its subtypes


def changed_in(file: FileChange, rules: Rules) -> Iterator[Contract]:
    if file.is_added or file.is_removed or file.before is file.after:
        return
    before, after = _terms(file.before, rules), _terms(file.after, rules)
    for qualified in sorted(before.keys() | after.keys()):
        if before.get(qualified) == after.get(qualified):
            continue
        old, new = file.before.qualified(qualified), file.after.qualified(qualified)
        definition, side = (new[0], file.after) if new else (old[0], file.before)
        is_shared = not side.is_local(definition)
        owner_name = definition.owner.rpartition(".")[2]
        is_constructor = definition.name in (*rules.constructors, owner_name)
        if old and new:
            is_sought = is_shared and not is_constructor
            yield Contract(definition.name, is_sought, definition.kind.is_type)
        if old and not rules.constructors and definition.kind is Kind.METHOD:
            yield Contract(owner_name, is_shared, is_type=True)  # it may not fit an interface now
        owners = [each for each in file.after.qualified(definition.owner) if each.kind.is_type]
        if not (owners and file.before.qualified(definition.owner)):
            continue
        if not old and _is_constant(definition, owners[0]) and file.path.endswith(".java"):
            # A switch that must cover the enum names its other constants, and perhaps no more.
            members = [e for e in file.before.outline.definitions if e.owner == definition.owner]
            yield from (Contract(each.name, is_shared) for each in members[:1])
        is_demanded = any(is_required(each, owners[0]) for each in new)
        if is_demanded and not rules.constructors:  # its other methods lead to the types that fit
            others = [
                e.name for e in file.before.outline.definitions if e.owner == owners[0].qualified
            ]
            yield from (Contract(name, is_shared) for name in others[:1])
        is_supplied = definition.kind.is_callable and not new
        if is_constructor or is_demanded or is_supplied or _is_given(definition, owners[0], rules):
            yield Contract(owner_name, is_shared, is_type=True)


def is_required(member: Definition, owner: Definition) -> bool:
    """Whether each type that can be made of `owner` must implement it."""
    if "abstract" in member.modifiers or "abstractmethod" in member.decorators:
        return True
    is_optional = not {"?", "static", "private"}.isdisjoint(member.modifiers)
    is_member = not member.kind.is_type
    return owner.kind is Kind.INTERFACE and is_member and not (member.has_body or is_optional)


def _is_constant(member: Definition, owner: Definition) -> bool:
    return owner.kind is Kind.ENUM and member.kind is Kind.VARIABLE and not member.written_types


def _is_given(member: Definition, owner: Definition, rules: Rules) -> bool:
    """Whether it may be a field that is filled when an object is made, as a dataclass's is."""
    if member.kind is not Kind.VARIABLE or not member.written_types:
        return False
    if not rules.constructors:
        return True
    is_plain_class = not (owner.decorators or owner.bases)
    return (
        "__init__" in rules.constructors and member.holder == owner.qualified and not is_plain_class
    )


def _terms(file: SourceFile, rules: Rules) -> dict[str, list[object]]:
    """By qualified name: all that decides whether a call or an override fits."""
    terms: dict[str, list[object]] = defaultdict(list)
    for definition in file.outline.definitions:
        if not definition.kind.only_groups:
            terms[definition.qualified].append(_terms_of(definition, rules))
    if not rules.constructors:  # a literal names the fields
        for field in file.outline.fields:
            terms[field.qualified].append(field.kind)
    return terms


def _terms_of(definition: Definition, rules: Rules) -> object:
    """Types are left out where the kit does not compare them."""
    parameters = []
    for parameter in definition.parameters or ():
        is_named = parameter.passing in (Passing.EITHER, Passing.KEYWORD)
        name = parameter.name if is_named else ""
        written = parameter.type if rules.types_are_closed else ""
        parameters.append(parameter._replace(name=name, type=written))
    is_function = definition.kind.is_callable
    words = [each for each in definition.modifiers if not (is_function and each.startswith("@"))]
    results = definition.written_types if rules.types_are_closed else ()
    marks = (words, definition.decorators, definition.has_body)
    return definition.kind, parameters, results, definition.bases, marks
