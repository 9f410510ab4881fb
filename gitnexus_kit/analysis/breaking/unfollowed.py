"""Uses that bear the name of a removed definition, and that the resolver cannot follow now."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.breaking.lost_members import LostMembers
from gitnexus_kit.analysis.breaking.receivers import receiver_of
from gitnexus_kit.analysis.breaking.targets import Verdict, verdict_on
from gitnexus_kit.analysis.candidates import may_reach
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.checker import Checker, Position
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Broken, External, Possible, Resolved
from gitnexus_kit.symbols.expression import SELF
from gitnexus_kit.symbols.outline import Spot, Use


class _Suspect(NamedTuple):
    """A use, with a removed definition that it did or may have reached."""

    file: FileChange
    use: Use
    lost: Symbol
    is_sure: bool = False  # the types that the code states settle it, and no checker is asked


class Unfollowed:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes, self._members = changes, LostMembers(changes)
        self._suspects: list[_Suspect] = []
        self._lines: dict[str, list[list[str]]] = {}  # by path: before and after

    def add(self, file: FileChange, use: Use, outcome: Possible | External) -> None:
        removed = self._changes.removed.get(use.name)
        if not (removed and same_uses(file.before, use)):
            return
        earlier = self._changes.earlier_outcome(file, use)
        if isinstance(earlier, Resolved) and earlier.symbols[0] in removed:
            self._suspects += self._having_reached(file, use, earlier.symbols[0], outcome)
        elif isinstance(earlier, Possible) and isinstance(outcome, Possible):
            for lost in removed:
                if self._may_have_reached(file, use, lost):
                    self._suspects.append(_Suspect(file, use, lost))

    def breaks(self, before: Checker, after: Checker) -> Iterator[Break]:
        """A use is broken if it led to what is gone, and no longer leads anywhere."""
        for suspect in self._suspects:
            if suspect.is_sure:
                yield from self._breaks_of(suspect)
        places = list(self._leading_nowhere(after))
        earlier = [self._as_before(suspect, spot) for suspect, spot in places]
        asked = list(dict.fromkeys(filter(None, earlier)))
        led_to = before.definitions(asked) if asked else {}
        for (suspect, spot), position in zip(places, earlier, strict=True):
            answer = led_to.get(position) if position else None
            verdict = verdict_on(self._changes.before.project, answer, [suspect.lost])
            if verdict is not Verdict.ELSEWHERE:
                is_sure = verdict is Verdict.THERE and self._is_gone_for_good(suspect)
                yield self._breaks_of(suspect)[0]._replace(line=spot.line, is_sure=is_sure)

    def _breaks_of(self, suspect: _Suspect) -> list[Break]:
        file, use, lost, _ = suspect
        return absence.breaks(self._changes, file, use, Broken(use.name, lost.path, (lost,)))

    def _having_reached(
        self, file: FileChange, use: Use, lost: Symbol, outcome: Possible | External
    ) -> Iterator[_Suspect]:
        changes = self._changes
        is_of_library = not use.receiver and isinstance(outcome, External)
        if is_of_library and not self._was_own_member(file, use, lost):
            return
        owner = receiver_of(changes.after, file.after, use).type if lost.owner else None
        if owner and self._members.surely_lacks(owner, lost):
            yield _Suspect(file, use, lost, not changes.subtype_may_have(file.path, use, owner))
        elif isinstance(outcome, Possible) or (owner and use.receiver):
            yield _Suspect(file, use, lost)

    def _was_own_member(self, file: FileChange, use: Use, lost: Symbol) -> bool:
        before = self._changes.before
        own = receiver_of(before, file.before, use).type
        is_imported = any(entry.name == use.name for entry in file.after.outline.imports)
        members = Lineage(before, [own]).named(use.name) if own else []
        return not is_imported and lost in [each.symbol for each in members]

    def _may_have_reached(self, file: FileChange, use: Use, lost: Symbol) -> bool:
        home = self._changes.files[lost.path].before
        # A field that is only read is as much gone as a method that is called.
        as_call = use._replace(is_call=True) if use.receiver and lost.owner else use
        overloads = home.qualified(lost.qualified)
        if not any(may_reach(file.path, as_call, home, each) for each in overloads):
            return False
        owner = self._members.owner_now(lost)
        if owner is None:  # where a whole type is gone, it is the uses of the type that tell
            return not lost.owner
        return not self._members.has(owner, lost)

    def _leading_nowhere(self, after: Checker) -> Iterator[tuple[_Suspect, Spot]]:
        """The places of the unsure suspects for which the checker finds no definition now."""
        unsure = [suspect for suspect in self._suspects if not suspect.is_sure]
        asked = []
        for file, use, _, _ in unsure:
            asked += [Position(file.path, spot) for spot in file.after.spots_of(use)]
        leads_somewhere = after.definitions(list(dict.fromkeys(asked))) if asked else {}
        for suspect in unsure:
            for spot in absence.spots_of(suspect.file, suspect.use):
                if Position(suspect.file.path, spot) not in leads_somewhere:
                    yield suspect, spot

    def _as_before(self, suspect: _Suspect, spot: Spot) -> Position | None:
        """The same place in the earlier version, known by its line's text."""
        file, use = suspect.file, suspect.use
        if file.before is file.after:
            return Position(file.path, spot) if file.after.spots_of(use) else None
        if file.path not in self._lines:
            sides = (self._changes.before, self._changes.after)
            self._lines[file.path] = [side.project.text(file.path).splitlines() for side in sides]
        old, new = self._lines[file.path]
        for earlier in same_uses(file.before, use):
            for other in file.before.spots_of(earlier) if isinstance(earlier, Use) else ():
                is_same_text = old[other.line - 1 : other.line] == new[spot.line - 1 : spot.line]
                if is_same_text and other.column == spot.column:
                    return Position(file.path, other)
        return None

    def _is_gone_for_good(self, suspect: _Suspect) -> bool:
        """A checker is as silent about what a library that is not installed may have."""
        file, use, lost, _ = suspect
        defaults = [entry.alias for entry in file.after.outline.imports if entry.name == "default"]
        if not use.receiver and use.name in defaults:  # a component exports one without a name
            return False
        if not lost.owner:  # as behind `export const Jwt = { verify }`
            project, others = self._changes.after.project, self._changes.files.keys() - {file.path}
            return not any(project.may_hold(path, use.name) for path in others & project.paths)
        owner = self._members.owner_now(lost)
        if owner is None or use.receiver == (SELF,):  # a subclass may supply what `self` lacks
            return False
        return self._members.surely_lacks(owner, lost)
