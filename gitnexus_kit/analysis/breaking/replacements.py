"""What may stand in for a definition that is gone, so that its uses are only possibly broken."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break, Breakage
from gitnexus_kit.analysis.breaking import records
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, folder_of, name_of
from gitnexus_kit.symbols.outline import Definition, Kind

_GONE = (Breakage.GONE, Breakage.MOVED, Breakage.RENAMED)
_INDEX_SIGNATURE = re.compile(r"(?:static |readonly )*\[[^:]*: ?(?!number|symbol| )")
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_AUGMENTATION = re.compile(r"""\bdeclare\s+(?:global\b|module\s*["'])""")
_ADD_NO_MEMBER = {*records.DECORATORS, "final", "runtime_checkable", "total_ordering", "unique"}
# TypeScript's compiler sees no member that a decorator adds.
_DECORATORS_ADD_MEMBERS = ("python", "javascript")


class Replacements:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._augmented: dict[Symbol, bool] = {}

    def may_mend(self, broken: Break) -> bool:
        if broken.breakage not in _GONE:
            return False
        members = [lost for lost in broken.symbols[:1] if lost.owner]
        if self._is_now_json(broken) or any(map(self._may_be_supplied, members)):
            return True
        return any(map(self._is_augmented, broken.symbols[:1]))

    def _is_augmented(self, lost: Symbol) -> bool:
        """TypeScript lets any file add to a module or to its types, with `declare module`."""
        if not lost.path.endswith(_TYPESCRIPT):
            return False
        if lost not in self._augmented:
            project = self._changes.after.project
            holders = search.holders_of(project, "javascript", {lost.name, "declare"}).by_word
            paths = set(holders.get(lost.name, ())).intersection(holders.get("declare", ()))
            self._augmented[lost] = any(_augments(project, path, lost) for path in paths)
        return self._augmented[lost]

    def _is_now_json(self, broken: Break) -> bool:
        """`require("./a")` finds a.json once a.js is gone, and `require("./a.js")` does not."""
        project = self._changes.after.project
        if not broken.was_in.endswith(".js") or broken.was_in in project.paths:
            return False
        user = project.source(broken.path)
        spellings = [name_of(entry.module) for entry in user.outline.imports] if user else []
        has_json = project.content(broken.was_in.removesuffix(".js") + ".json") is not None
        return has_json and name_of(broken.was_in) not in spellings

    def _may_be_supplied(self, member: Symbol) -> bool:
        if (folder_of(member.path), member.owner) in self._new_go_aliases:
            return True
        owner = Dispatch(self._changes.before).owner_of(member)
        if owner is None:
            return False
        lineage = Lineage(self._changes.after, [owner])
        for _, definition in lineage.declarations():
            if any(map(_INDEX_SIGNATURE.match, definition.modifiers)):
                return True
        for opened in self._opened_types:
            if opened in lineage.types or owner in Lineage(self._changes.after, [opened]).types:
                return True
        return False

    @cached_property
    def _new_go_aliases(self) -> set[tuple[str, str]]:
        """By folder and name. A type that becomes an alias has the methods of another."""
        aliases = set()
        for path, file in self._changes.files.items():
            for before, after in file.pairs if path.endswith(".go") else ():
                is_alias = after and after.kind is Kind.TYPE and after.value
                if after and is_alias and not (before and before.value):
                    aliases.add((folder_of(path), after.name))
        return aliases

    @cached_property
    def _opened_types(self) -> list[Symbol]:
        """Those that have gained a way to members which no line declares."""
        opened = []
        for path, file in self._changes.files.items():
            language = file.after.outline.language
            for before, after in file.pairs:
                if not (before and after and after.kind.is_type):
                    continue
                if _openings(after, language) - _openings(before, language):
                    opened.append(Symbol.of(path, after))
        return opened


def _augments(project: Project, path: str, lost: Symbol) -> bool:
    file = project.source(path) if _AUGMENTATION.search(project.text(path)) else None
    for definition in file.named(lost.name) if file else ():
        is_alike = f".{definition.qualified}".endswith(f".{lost.qualified}")
        if is_alike and (lost.owner or definition.owner):
            return True
    return False


def _openings(owner: Definition, language: str) -> set[str]:
    if language in _DECORATORS_ADD_MEMBERS:
        return set(owner.decorators) - _ADD_NO_MEMBER
    return set(filter(_INDEX_SIGNATURE.match, owner.modifiers))
