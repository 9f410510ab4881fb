"""Uses of a class that has left their package, in files with a static wildcard import."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.types import Types
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Broken, Resolved
from gitnexus_kit.symbols.outline import Use


def find(changes: ChangeSet, files: list[FileChange]) -> Iterator[Break]:
    types = Types(changes.after)
    for file in files:
        if file.path.endswith(".java") and _has_only_old_static_wildcards(file):
            for use in file.after.uses_among(changes.removed.keys()):
                lost = _lost_class(changes, file, use)
                if lost and not _may_be_supplied(types, file, use):
                    yield from absence.breaks(
                        changes, file, use, Broken(use.name, lost.path, (lost,))
                    )


def _has_only_old_static_wildcards(file: FileChange) -> bool:
    """A library's package, or a wildcard that is new, may bring a class in the place of ours."""
    wildcards = [each for each in file.after.outline.imports if each.is_wildcard]
    are_static = all(each.module.rpartition(".")[2][:1].isupper() for each in wildcards)
    return bool(wildcards) and are_static and all(same_uses(file.before, e) for e in wildcards)


def _lost_class(changes: ChangeSet, file: FileChange, use: Use) -> Symbol | None:
    if use.receiver or not same_uses(file.before, use):
        return None
    earlier = changes.earlier_outcome(file, use)
    if not (isinstance(earlier, Resolved) and earlier.symbols[0] in changes.removed[use.name]):
        return None
    lost = earlier.symbols[0]
    return lost if lost.kind.is_type and not lost.owner else None


def _may_be_supplied(types: Types, file: FileChange, use: Use) -> bool:
    source = file.after
    is_imported = any(each.name == use.name for each in source.outline.imports)
    if (
        is_imported
        or use.name in source.outline.type_parameters
        or jdk.may_need_no_import(use.name)
    ):
        return True
    if isinstance(types.resolver.resolve(source, use), Resolved) or source.named(use.name):
        return True
    around = [Symbol.of(file.path, e) for e in source.enclosing(use.holder) if e.kind.is_type]
    return any(types.family(each).may_inherit(use.name) for each in around)
