"""What may stand in for a definition that is gone, so that its uses are only possibly broken."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis.breakage import Break, Breakage
from gitnexus_kit.analysis.breaking import records
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import folder_of, name_of
from gitnexus_kit.symbols.outline import Definition, Kind

_GONE = (Breakage.GONE, Breakage.MOVED, Breakage.RENAMED)
_INDEX_SIGNATURE = re.compile(r"(?:static |readonly )*\[[^:]*: ?(?!number|symbol| )")
_ADD_NO_MEMBER = {*records.DECORATORS, "final", "runtime_checkable", "total_ordering", "unique"}
# TypeScript's compiler sees no member that a decorator adds.
_DECORATORS_ADD_MEMBERS = ("python", "javascript")


class Replacements:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes

    def may_mend(self, broken: Break) -> bool:
        if broken.breakage not in _GONE:
            return False
        members = [lost for lost in broken.symbols[:1] if lost.owner]
        return self._is_now_json(broken) or any(map(self._may_be_supplied, members))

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


def _openings(owner: Definition, language: str) -> set[str]:
    if language in _DECORATORS_ADD_MEMBERS:
        return set(owner.decorators) - _ADD_NO_MEMBER
    return set(filter(_INDEX_SIGNATURE.match, owner.modifiers))
