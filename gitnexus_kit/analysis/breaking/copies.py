"""Go's definitions that were copied to another file of their package, which then has two."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.project import Project, folder_of, name_of, stem_of
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition
from gitnexus_kit.text import quote

_MAY_REPEAT = ("_", "init", "main")
_BUILD_LINE = re.compile(r"^//(?:go:build| ?\+build) ", re.MULTILINE)
_SYSTEMS = name_set("""
    386 aix amd64 android arm arm64 darwin dragonfly freebsd hurd illumos ios js linux loong64 mips
    mips64 mips64le mipsle nacl netbsd openbsd plan9 ppc ppc64 ppc64le riscv64 s390x solaris sparc64
    wasip1 wasm windows zos
""")


def find(changes: ChangeSet) -> Iterator[Break]:
    """Both places are given, since nothing tells which of them should go."""
    project = changes.after.project
    for path, file in changes.files.items():
        if not path.endswith(".go") or not _is_always_built(project, path):
            continue
        for added in _added_in(changes, file):
            for other in _others_with(project, file.after, added):
                twin = other.qualified(added.qualified)[0]
                yield _break(path, added, other.path)
                yield _break(other.path, twin, path)


def _added_in(changes: ChangeSet, file: FileChange) -> Iterator[Definition]:
    for before, after in changes.sure_pairs(file):
        is_global = after and not (after.holder or after.block or after.name in _MAY_REPEAT)
        if after and is_global and not before and (after.owner or not after.is_property):
            yield after


def _others_with(project: Project, file: SourceFile, added: Definition) -> Iterator[SourceFile]:
    for path in project.files_in(folder_of(file.path)):
        if path == file.path or not path.endswith(".go") or not project.may_hold(path, added.name):
            continue
        other = project.source(path) if _is_always_built(project, path) else None
        if other is None or other.outline.package != file.outline.package:
            continue
        # Programs that share a folder are run one by one.
        are_programs = file.member("", "main") and other.member("", "main")
        twins = [each for each in other.qualified(added.qualified) if not each.holder]
        if not are_programs and any(each.is_property == added.is_property for each in twins):
            yield other


def _is_always_built(project: Project, path: str) -> bool:
    *front, last = stem_of(path).removesuffix("_test").split("_")
    is_ignored = name_of(path).startswith(("_", ".")) or "testdata" in path.split("/")
    is_for_one_system = bool(front) and last in _SYSTEMS
    return not (is_ignored or is_for_one_system or _BUILD_LINE.search(project.text(path)))


def _break(path: str, definition: Definition, other_path: str) -> Break:
    return Break(
        path=path,
        line=definition.name_line,
        name=definition.name,
        was_in=other_path,
        symbols=(),
        holder=definition.qualified,
        is_sure=True,
        breakage=Breakage.TWICE,
        reason=f"{quote(other_path)} defines {code(definition.qualified)} too",
    )
