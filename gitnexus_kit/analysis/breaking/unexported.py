"""In Go, a member with a name in lower case is one of its own package, whatever its object is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checked, Checker, Position, Settled, Target
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, folder_of
from gitnexus_kit.analysis.sites import RESOLVER
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Kind
from gitnexus_kit.text import quote

_IN_BRACES = r"\b(?:struct|interface)\s*\{(?:[^{}]|\{[^{}]*\})*?"


def find(changes: ChangeSet) -> Iterator[Break]:
    """Each `x.name` in a package that has lost its last member of that name."""
    project = changes.after.project
    for name, symbols in changes.removed.items():
        for lost in symbols:
            if not (lost.path.endswith(".go") and lost.owner and name[:1].islower()):
                continue
            paths = [
                path for path in project.files_in(folder_of(lost.path)) if path.endswith(".go")
            ]
            paths = [path for path in paths if project.may_hold(path, name)]
            if not any(_may_declare(project, path, name) for path in paths):
                for file in filter(None, map(project.source, paths)):
                    yield from _uses_of(lost, file)


def _may_declare(project: Project, path: str, member: str) -> bool:
    """No outline shows the members of a type without a name, so the text is searched too."""
    file = project.source(path)
    if file is None or file.may_hide(member) or any(each.owner for each in file.named(member)):
        return True
    return bool(re.search(rf"{_IN_BRACES}\b{re.escape(member)}\b", project.text(path)))


def _uses_of(lost: Symbol, file: SourceFile) -> Iterator[Break]:
    for use in file.uses_named(lost.name):
        if use.receiver in ((), ("C",)):  # cgo's names are C's
            continue
        for spot in file.spots_of(use):
            yield Break(
                path=file.path,
                line=spot.line,
                name=lost.name,
                was_in=lost.path,
                symbols=(lost,),
                holder=use.holder,
                is_sure=True,
                breakage=Breakage.GONE,
                reason=f"{quote(lost.path)} no longer has {code(lost.qualified)}",
            )


class WithUnexported:
    """A checker that also settles the call of such a method, if its package has only one."""

    def __init__(self, checker: Checker, project: Project) -> None:
        self._checker, self._project = checker, project
        self._names: dict[str, dict[Position, str]] = {}  # by path, of what is called
        self._targets: dict[tuple[str, str], Target | None] = {}  # by folder and name

    def definitions(self, positions: Sequence[Position]) -> dict[Position, Settled]:
        settled = {}
        for position in positions:
            name = self._called_at(position) if position.path.endswith(".go") else ""
            key = (folder_of(position.path), name)
            if name[:1].islower() and key not in self._targets:
                self._targets[key] = self._only_method(*key)
            if target := self._targets.get(key):
                settled[position] = Settled(RESOLVER, (target,))
        rest = [position for position in positions if position not in settled]
        return settled | (self._checker.definitions(rest) if rest else {})

    def errors(self, paths: Sequence[str]) -> dict[str, Checked]:
        return self._checker.errors(paths)

    def gives_errors(self, path: str) -> bool:
        return self._checker.gives_errors(path)

    def _called_at(self, position: Position) -> str:
        path = position.path
        if path not in self._names:
            file = self._project.source(path)
            calls = file.outline.calls if file else ()
            self._names[path] = {Position(path, call.spot): call.name for call in calls}
        return self._names[path].get(position, "")

    def _only_method(self, folder: str, name: str) -> Target | None:
        # No outline shows the fields of a struct without a name, and one may hold a function.
        as_field = re.compile(rf"\b{re.escape(name)}(?::|[ \t]+func\b)")
        targets = []
        for path in self._project.files_in(folder):
            if not (path.endswith(".go") and self._project.may_hold(path, name)):
                continue
            file = self._project.source(path)
            if file is None or as_field.search(self._project.text(path)):
                return None
            for member in file.named(name):
                if member.owner and member.kind is not Kind.METHOD:
                    return None
                targets += [Target(path, member.name_line)] if member.owner else []
        return targets[0] if len(targets) == 1 else None
