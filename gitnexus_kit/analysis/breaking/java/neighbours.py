"""Names that reached the project's own code, and that a library might now be taken to supply."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Role, Symbol
from gitnexus_kit.analysis.resolver import Broken, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import, Use


def find(changes: ChangeSet, files: list[FileChange]) -> Iterator[Break]:
    for file in files:
        if file.path.endswith(".java"):
            yield from _of_lost_classes(changes, file)
            yield from _of_static_imports(changes, file)


def _of_lost_classes(changes: ChangeSet, file: FileChange) -> Iterator[Break]:
    """As `new Tax()` and `Tax.RATE`, after `Tax` has left the file's package."""
    for use in file.after.outline.uses:
        first = (*use.receiver, use.name)[0]
        if first not in changes.removed or not same_uses(file.before, use):
            continue
        naming = use._replace(name=first, receiver=(), is_call=False) if use.receiver else use
        lost = _lost_class(changes, file, naming)
        if lost is None or _is_supplied(changes, file, naming):
            continue
        is_sure = not _may_be_supplied(changes, file, first)
        for each in absence.breaks(changes, file, use, Broken(first, lost.path, (lost,))):
            yield each._replace(is_sure=is_sure)


def _of_static_imports(changes: ChangeSet, file: FileChange) -> Iterator[Break]:
    """A library's base class may have a static member of the name, unless ours has moved."""
    for entry in file.after.outline.imports:
        if entry.name not in changes.removed or not same_uses(file.before, entry):
            continue
        lost = _imported(changes.before, file.before, entry)
        if not (lost and lost.owner and lost in changes.removed[entry.name]):
            continue
        if _imported(changes.after, file.after, entry) is None:
            for each in absence.breaks(changes, file, entry, Broken(lost.name, lost.path, (lost,))):
                yield each._replace(is_sure=_has_gone_elsewhere(changes, lost))


def _imported(resolver: Resolver, source: SourceFile, entry: Import) -> Symbol | None:
    """One static import brings both the methods and the field of its name."""
    for role in (Role.CALLED, Role.VALUE):
        meaning = resolver.evaluator_for(source.path).names.imported(source, entry, role)
        if isinstance(meaning, Symbol):
            return meaning
    return None


def _lost_class(changes: ChangeSet, file: FileChange, use: Use) -> Symbol | None:
    earlier = changes.earlier_outcome(file, use)
    if not (isinstance(earlier, Resolved) and earlier.symbols[0] in changes.removed[use.name]):
        return None
    lost = earlier.symbols[0]
    return lost if lost.kind.is_type and not lost.owner else None


def _has_gone_elsewhere(changes: ChangeSet, lost: Symbol) -> bool:
    for file in changes.files.values():
        if len(file.after.named(lost.name)) > len(file.before.named(lost.name)):
            return True
    return changes.successor(lost) is not None


def _is_supplied(changes: ChangeSet, file: FileChange, use: Use) -> bool:
    source, name = file.after, use.name
    if name in source.outline.type_parameters or source.named(name):
        return True
    for entry in source.outline.imports:
        if entry.name == name or (entry.is_wildcard and name in jdk.PACKAGES.get(entry.module, ())):
            return True
    return isinstance(changes.after.resolve(source, use), Resolved)


def _may_be_supplied(changes: ChangeSet, file: FileChange, name: str) -> bool:
    """By `java.lang`, a library's package, a new wildcard or base, or a file such as Tax.groovy."""
    if any(changes.after.project.may_hold(path, name) for path in changes.not_compared):
        return True
    has_new_base = any(old and new and old.bases != new.bases for old, new in file.pairs)
    if has_new_base or jdk.may_need_no_import(name):
        return True
    wildcards = [entry for entry in file.after.outline.imports if entry.is_wildcard]
    return not all(_brings_no_class(file, wildcard) for wildcard in wildcards)


def _brings_no_class(file: FileChange, wildcard: Import) -> bool:
    is_static = wildcard.module.rpartition(".")[2][:1].isupper()
    return wildcard.module in jdk.PACKAGES or (is_static and bool(same_uses(file.before, wildcard)))
