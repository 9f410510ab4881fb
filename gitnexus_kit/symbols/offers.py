"""Whether two versions of a file offer the same to the code that uses it."""

from __future__ import annotations

from gitnexus_kit.symbols.expression import UNKNOWN
from gitnexus_kit.symbols.outline import Definition, Import, NoOutline, Outline


def are_same(before: Outline | NoOutline, after: Outline | NoOutline) -> bool:
    """The bodies of functions may differ, and so may comments, lines and further plain imports."""
    if isinstance(before, NoOutline) or isinstance(after, NoOutline):
        return False
    if _offered_by(before) != _offered_by(after):
        return False
    old_imports, new_imports = _imports_of(before), _imports_of(after)
    if any(entry.is_wildcard or entry.is_reexport for entry in new_imports - old_imports):
        return False
    return old_imports <= new_imports


def _offered_by(outline: Outline) -> tuple[object, ...]:
    return (
        [_without_body(definition) for definition in outline.definitions],
        {_without_body(field) for field in outline.fields},
        [error.tokens for error in outline.errors],
        outline.package,
        outline.listed_names,
        outline.is_open,
    )


def _without_body(definition: Definition) -> Definition:
    placeless = definition._replace(first_line=0, name_line=0, last_line=0, block=())
    if not definition.kind.is_callable or definition.tokens == definition.signature:
        return placeless
    returned = () if UNKNOWN in definition.value[:1] else definition.value
    return placeless._replace(tokens="", unnamed="", value=returned)


def _imports_of(outline: Outline) -> set[Import]:
    return {entry._replace(line=0) for entry in outline.imports}
