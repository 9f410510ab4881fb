"""Code that counts on a name being absent, or may get it otherwise, is only possibly broken."""

from __future__ import annotations

import re
from collections import defaultdict

from gitnexus_kit import text
from gitnexus_kit.analysis.breakage import Break, Breakage
from gitnexus_kit.analysis.breaking.global_names import GlobalNames
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Possible, Resolved
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import, Use

_ABSENT = (Breakage.GONE, Breakage.MOVED, Breakage.RENAMED, Breakage.HIDDEN)
_SLOTS = re.compile(r"\bslots *= *True")


class Expected:
    def __init__(self, changes: ChangeSet, breaks: list[Break]) -> None:
        self._changes, self._globals = changes, GlobalNames(changes.after.project)
        # The files that set a member as they are loaded. What a test sets is only that test's.
        self._writers: dict[Symbol, set[str]] = defaultdict(set)
        names = {each.name for each in breaks if each.breakage in _ABSENT and each.symbols}
        for path in {each.path for each in breaks if not text.is_test(each.path)}:
            if file := changes.after.project.source(path):
                self._note_writes(file, names)

    def covers(self, broken: Break) -> bool:
        file = self._changes.after.project.source(broken.path)
        if file is None:
            return False
        # As in a test that shows that the old call is now refused.
        if any(first <= broken.line <= last for first, last in file.outline.may_fail):
            return True
        if broken.breakage is Breakage.CALL:
            return False
        if any(self._is_probed(file, probe, broken) for probe in file.outline.probes):
            return True
        if broken.breakage not in _ABSENT:
            return False
        return self._is_written(file, broken) or self._globals.may_be_meant(file, broken.name)

    def _note_writes(self, file: SourceFile, names: set[str]) -> None:
        for write in file.outline.writes:
            if write.name in names and not write.holder:
                outcome = self._changes.before.resolve(file, write)
                if isinstance(outcome, Resolved):
                    self._writers[outcome.symbols[0]].add(file.path)

    def _is_written(self, file: SourceFile, broken: Break) -> bool:
        """As by `order.tag = "new"`, which needs no `tag` and gives the object one."""
        if broken.breakage is Breakage.RENAMED or any(map(self._has_no_slot, broken.symbols[:1])):
            return False
        for entry in file.outline.imports:
            is_made = entry.name == broken.name and entry.is_optional and not entry.binds
            if is_made and not _comes_after(file, entry, broken):
                return True  # as in `patch("lib.DEBUG", create=True)`
        for write in file.outline.writes:
            if not _comes_after(file, write, broken) and self._is_about(file, write, broken):
                return True
        return any(self._writers[lost] - {file.path} for lost in broken.symbols[:1])

    def _has_no_slot(self, lost: Symbol) -> bool:
        """Whether its class has slots, and none of them can take it. A base may have one."""
        project = self._changes.after.project
        home = project.source(lost.path) if lost.owner else None
        if home is None:
            return False
        for owner in home.qualified(lost.owner):
            has_slots = home.member(lost.owner, "__slots__") or any(
                map(_SLOTS.search, owner.modifiers)
            )
            if has_slots and not owner.bases:
                lines = project.text(lost.path).split("\n")[owner.first_line - 1 : owner.last_line]
                words = re.findall(r"\w+", "\n".join(lines))
                return {lost.name, "__dict__", "__setattr__"}.isdisjoint(words)
        return False

    def _is_probed(self, file: SourceFile, probe: Use, broken: Break) -> bool:
        """`getattr(order, "fee", None)` fetches from one object, and guards no use of another."""
        if not self._is_about(file, probe, broken):
            return False
        owners = [lost.owner.rpartition(".")[2] for lost in broken.symbols if lost.owner]
        is_of_an_object = owners and not any(owner in probe.receiver[-1:] for owner in owners)
        is_test = any(use.holder == probe.holder for use in file.uses_named("hasattr"))
        if is_test or not is_of_an_object:
            return True
        if isinstance(self._changes.before.resolve(file, probe), Possible):
            return True
        return any(
            use.receiver == probe.receiver for use in file.uses_on([broken.line], broken.name)
        )

    def _is_about(self, file: SourceFile, member: Use, broken: Break) -> bool:
        """Whether a probe or a write may concern the object that the broken use does."""
        if member.name != broken.name:
            return False
        outcome = self._changes.before.resolve(file, member)
        if isinstance(outcome, Resolved) and outcome.symbols[0] in broken.symbols:
            return True
        if isinstance(outcome, Possible) and member.holder == broken.holder:
            return True
        objects = [(use.holder, use.receiver) for use in file.uses_on([broken.line], broken.name)]
        return (member.holder, member.receiver) in objects


def _comes_after(file: SourceFile, write: Use | Import, broken: Break) -> bool:
    if write.line != broken.line:
        return write.holder == broken.holder and write.line > broken.line
    # `cart.items = cart.items + more` reads it first.
    lines = [spot.line for use in file.uses_named(write.name) for spot in file.spots_of(use)]
    written = [each.line for each in file.outline.writes if each.name == write.name]
    return lines.count(write.line) > written.count(write.line)
