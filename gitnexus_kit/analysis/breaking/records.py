"""The parameters of types that are made from their fields: dataclasses, and Go's structs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit.analysis.breaking.fit import Signature
from gitnexus_kit.analysis.breaking.lineage import Lineage, own_members
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind, Parameter, Passing

DECORATORS = name_set("dataclass define frozen mutable")

_NO_FIELD = re.compile(r"""["']?(?:\w+\.)?ClassVar\b""")
_DEFAULTS = {"default", "default_factory", "factory"}
_ANY_KEYWORD = Parameter("", Passing.OTHER_KEYWORDS, is_optional=True)
_ANY_POSITION = Parameter("", Passing.REST, is_optional=True)


def go_literals(file: SourceFile, struct: Definition) -> Iterator[Signature]:
    """A literal names some fields or gives them all. A conversion looks like one with one value."""
    names = [each.name for each in file.outline.fields if each.owner == struct.qualified]
    names += [base[-1] for base in struct.bases]
    keyed = tuple(Parameter(name, Passing.KEYWORD, is_optional=True) for name in names)
    yield Signature((Parameter("", Passing.POSITION, is_optional=True), *keyed))
    yield Signature(tuple(Parameter(name, Passing.POSITION) for name in names))


def python_fields(lineage: Lineage, position: int) -> Signature | None:
    """Of the class at this position among the declarations, if its fields make its constructor."""
    classes = list(lineage.declarations())[position:]
    file, owner = classes[0]
    if ("NamedTuple",) in [base[-1:] for base in owner.bases]:
        return Signature(tuple(_fields(file, owner)))
    if not _is_record(owner) or _option(owner, "init=False"):
        return None
    fields: dict[str, Parameter] = {}
    for file, ancestor in reversed(classes):
        if _is_record(ancestor):
            fields.update((each.name, each) for each in _fields(file, ancestor))
    if lineage.may_hide("__dataclass_fields__"):  # a library's dataclass adds fields in front
        return Signature((_ANY_POSITION, _ANY_KEYWORD))
    return Signature(tuple(fields.values()))


def _is_record(owner: Definition) -> bool:
    return not DECORATORS.isdisjoint(owner.decorators)


def _option(owner: Definition, written: str) -> bool:
    return any(written in each.replace(" ", "") for each in owner.modifiers)


def _fields(file: SourceFile, owner: Definition) -> Iterator[Parameter]:
    passing = Passing.KEYWORD if _option(owner, "kw_only=True") else Passing.EITHER
    is_attrs = _is_record(owner) and "dataclass" not in owner.decorators
    options = {
        call.spot.line: set(call.keywords) for call in file.outline.calls if call.name == "field"
    }
    for field in own_members(file, owner):
        written, said = "".join(field.written_types), options.get(field.name_line)
        is_declared = written or (is_attrs and said is not None)
        if field.kind is not Kind.VARIABLE or not is_declared or _NO_FIELD.match(written):
            continue
        name = field.name.lstrip("_") if is_attrs else field.name
        if written.endswith("KW_ONLY"):
            passing = Passing.KEYWORD
        elif said is None:
            yield Parameter(name, passing, is_optional=field.has_body)
        elif "init" not in said:  # options are only written where they differ from the default
            own = Passing.KEYWORD if "kw_only" in said else passing
            has_default = bool(said & _DEFAULTS) or (is_attrs and _has_default_method(file, field))
            yield Parameter(name, own, has_default)


def _has_default_method(file: SourceFile, field: Definition) -> bool:
    """As attrs has it after `@size.default`."""
    return any(use.receiver == (field.name,) for use in file.uses_named("default"))
