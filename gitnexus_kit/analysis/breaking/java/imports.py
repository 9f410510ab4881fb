"""Java code that has lost the import of a library's type, or has moved and left it behind."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.types import Types
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import External, Resolved
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.demand import Need
from gitnexus_kit.symbols.outline import Import, Use
from gitnexus_kit.text import quote


def find(changes: ChangeSet, files: list[FileChange]) -> Iterator[Break]:
    """`files` are the changed ones."""
    types = Types(changes.after)
    given_up = {entry.name: entry for file in files for entry in _used_less(changes, file)}
    for file in files:
        own = {entry.name: entry for entry in _of_libraries(changes, file)}
        imported = given_up | own
        for use in file.after.uses_among(imported.keys() - _bound(file.after)):
            entry = imported[use.name]
            did_without = use.name not in own and same_uses(file.before, use)
            if not (use.receiver or did_without or _may_be_supplied(types, file.after, use, entry)):
                yield from _breaks(file, use, entry)


def _of_libraries(changes: ChangeSet, file: FileChange) -> list[Import]:
    named = [each for each in file.before.outline.imports if each.name[:1].isupper()]
    return [e for e in named if isinstance(changes.before.resolve(file.before, e), External)]


def _used_less(changes: ChangeSet, file: FileChange) -> Iterator[Import]:
    """Code that uses them may have moved to another file."""
    for entry in _of_libraries(changes, file):
        if len(file.after.uses_named(entry.name)) < len(file.before.uses_named(entry.name)):
            yield entry


def _bound(file: SourceFile) -> set[str]:
    return {*file.outline.type_parameters, *(each.name for each in file.outline.imports)}


def _may_be_supplied(types: Types, file: SourceFile, use: Use, entry: Import) -> bool:
    resolver, outline = types.resolver, file.outline
    # A package can have more types than the checkout shows: generated ones, and a library's.
    is_at_home = entry.module.split(".")[:2] == outline.package.split(".")[:2]
    if is_at_home or jdk.may_need_no_import(use.name) or outline.errors or file.named(use.name):
        return True
    if isinstance(resolver.resolve(file, use), Resolved):
        return True
    for wildcard in (each for each in outline.imports if each.is_wildcard):
        outcome = resolver.resolve(file, wildcard)
        if not (isinstance(outcome, External) and outcome.module):
            return True
    for call in outline.calls:  # an anonymous class inherits from what it names
        if call.body_lines and min(call.body_lines) <= use.line <= max(call.body_lines):
            return True
    is_nested = entry.module.rpartition(".")[2][:1].isupper()  # as `Map.Entry` is
    if entry.module.startswith("java.") and entry.name in jdk.FULL_NAMES and not is_nested:
        return False  # no library's base is taken to have a `List` of its own
    around = [Symbol.of(file.path, e) for e in file.enclosing(use.holder) if e.kind.is_type]
    return any(types.family(each).may_inherit(use.name) for each in around)


def _breaks(file: FileChange, use: Use, entry: Import) -> Iterator[Break]:
    reason = f"{quote(file.path)} does not import {code(f'{entry.module}.{entry.name}')}"
    # A switch names the constants of an enum without an import.
    labels = [each for each in file.after.outline.demands if each.need is Need.LABEL]
    label_lines = {each.line for each in labels if each.given[0].text == use.name}
    for spot in file.after.spots_of(use):
        if spot.line in label_lines:
            continue
        yield Break(
            path=file.path,
            line=spot.line,
            name=use.name,
            was_in=file.path,
            symbols=(),
            holder=use.holder,
            is_sure=True,
            breakage=Breakage.GONE,
            reason=reason,
        )
