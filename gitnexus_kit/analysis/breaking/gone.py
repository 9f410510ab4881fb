"""Uses of a name that the change has removed, moved, renamed or hidden."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import access
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.breaking.receivers import receiver_of
from gitnexus_kit.analysis.breaking.targets import Verdict, verdict_on
from gitnexus_kit.analysis.candidates import may_reach
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.checker import Checker, Position
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.implied import is_implied
from gitnexus_kit.analysis.meanings import Place, Role, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Broken, External, Outcome, Possible, Resolved
from gitnexus_kit.analysis.rules.base import Route
from gitnexus_kit.symbols.expression import SELF, UNKNOWN
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import, Kind, Spot, Use
from gitnexus_kit.text import quote


class _Open(NamedTuple):
    """A use that the resolver cannot follow now, and that may have reached what is gone."""

    file: FileChange
    use: Use
    lost: Symbol


class Gone:
    def __init__(self, changes: ChangeSet, spread: Reached) -> None:
        self._changes, self._spread = changes, spread
        self._open: list[_Open] = []
        self._may_be_global: list[tuple[Position, list[Break]]] = []
        self._member_names: dict[Symbol, set[str]] = {}  # by type, after the change
        self._lines: dict[str, list[list[str]]] = {}  # by path: before and after

    def find(self, before: Checker, after: Checker) -> list[Break]:
        breaks: list[Break] = []
        for file in self._spread.all_files():
            outline = file.after.outline
            uses: list[Use | Import] = [*outline.imports, *outline.uses]
            for use in uses:
                if self._spread.is_in_question(file.path, use) or self._changes.carried(file, use):
                    breaks += self._judge(file, use)
        return [*breaks, *self._settle(before, after)]

    def _judge(self, file: FileChange, use: Use | Import) -> list[Break]:
        outcome = self._changes.resolve(file, use)
        if isinstance(outcome, Broken):
            breaks = self._at_each_place(file, use, outcome, is_sure=True)
            if isinstance(use, Use) and self._could_be_global(file, use):
                self._may_be_global.append((Position(file.path, _spots(file, use)[0]), breaks))
                return []
            return breaks
        if isinstance(use, Import):
            return []
        if isinstance(outcome, Resolved):
            return list(self._if_hidden(file, use, outcome.symbols[0]))
        if use.name in self._changes.removed and same_uses(file.before, use):
            return self._judge_unfollowed(file, use, outcome)
        return []

    def _judge_unfollowed(self, file: FileChange, use: Use, outcome: Outcome) -> list[Break]:
        changes = self._changes
        earlier, removed = changes.earlier_outcome(file, use), changes.removed[use.name]
        if isinstance(earlier, Resolved) and earlier.symbols[0] in removed:
            lost = earlier.symbols[0]
            owner = receiver_of(changes.after, file.after, use).type if lost.owner else None
            is_of_library = not use.receiver and isinstance(outcome, External)
            if is_of_library and not self._was_own_member(file, use, lost):
                return []
            if owner and self._lacks(owner, lost):
                if not changes.subtype_may_have(file.path, use, owner):
                    return self._of_symbol(file, use, lost, is_sure=True)
                self._open.append(_Open(file, use, lost))
            elif isinstance(outcome, Possible) or (owner and use.receiver):
                self._open.append(_Open(file, use, lost))
        elif isinstance(earlier, Possible) and not isinstance(outcome, External):
            for lost in removed:
                if self._may_have_reached(file, use, lost):
                    self._open.append(_Open(file, use, lost))
        return []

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
        owner = self._owner_now(lost)
        if owner is None:  # where a whole type is gone, it is the uses of the type that tell
            return not lost.owner
        return not self._has(owner, lost)

    def _has(self, owner: Symbol, lost: Symbol) -> bool:
        """By inheritance, or in another file."""
        members = self._changes.after.evaluator_for(owner.path).members
        role = Role.CALLED if lost.kind.is_callable else Role.VALUE
        # Go may declare it once for each set of build tags, and no look-up picks one of those.
        if owner not in self._member_names:
            types = Lineage(self._changes.after, [owner]).types
            self._member_names[owner] = {name for each in types for name in members.names_in(each)}
        is_declared = lost.name in self._member_names[owner]
        return is_declared or isinstance(members.of(owner, lost.name, role), Symbol)

    def _settle(self, before: Checker, after: Checker) -> Iterator[Break]:
        """A use is broken if it led to what is gone, and no longer leads anywhere."""
        wanted = [position for position, _ in self._may_be_global]
        for file, use, _ in self._open:
            wanted += [Position(file.path, spot) for spot in file.after.spots_of(use)]
        leads_somewhere = after.definitions(list(dict.fromkeys(wanted))) if wanted else {}
        for position, breaks in self._may_be_global:
            if position not in leads_somewhere:
                yield from breaks
        left: list[tuple[_Open, Spot, Position | None]] = []
        for each in self._open:
            for spot in _spots(each.file, each.use):
                if Position(each.file.path, spot) not in leads_somewhere:
                    left.append((each, spot, self._as_before(each.file, each.use, spot)))
        earlier = list(dict.fromkeys(position for _, _, position in left if position))
        led_to = before.definitions(earlier) if earlier else {}
        for (file, use, lost), spot, position_before in left:
            answer = led_to.get(position_before) if position_before else None
            verdict = verdict_on(self._changes.before.project, answer, [lost])
            if verdict is not Verdict.ELSEWHERE:
                is_sure = verdict is Verdict.THERE and self._is_gone_for_good(file, use, lost)
                yield self._of_symbol(file, use, lost, is_sure)[0]._replace(line=spot.line)

    def _as_before(self, file: FileChange, use: Use, spot: Spot) -> Position | None:
        """The same place in the earlier version, known by its line's text."""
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

    def _is_gone_for_good(self, file: FileChange, use: Use, lost: Symbol) -> bool:
        """A checker is as silent about what a library that is not installed may have."""
        if not lost.owner:  # as behind `export const Jwt = { verify }`
            project, others = self._changes.after.project, self._changes.files.keys() - {file.path}
            return not any(project.may_hold(path, use.name) for path in others & project.paths)
        owner = self._owner_now(lost)
        if owner is None or use.receiver == (SELF,):  # a subclass may supply what `self` lacks
            return False
        return self._lacks(owner, lost)

    def _owner_now(self, member: Symbol) -> Symbol | None:
        owner = Dispatch(self._changes.before).owner_of(member)
        is_there = owner and self._changes.after.evaluator_for(owner.path).definitions_of(owner)
        return owner if is_there else None

    def _lacks(self, owner: Symbol, lost: Symbol) -> bool:
        rules = self._changes.after.evaluator_for(owner.path).rules
        if owner.kind is Kind.TYPE or not (rules.types_are_closed or rules.modules_are_values):
            return False
        if is_implied(self._changes.after.project, lost):
            return False
        lineage = Lineage(self._changes.after, [owner])
        overloads = self._changes.files[lost.path].before.qualified(lost.qualified)
        was_override = any("Override" in each.decorators for each in overloads)
        return not (self._has(owner, lost) or lineage.may_hide(lost.name, or_demand=was_override))

    def _could_be_global(self, file: FileChange, use: Use) -> bool:
        """JavaScript's hosts and type packages have more global names than any list."""
        if use.receiver or family_of(file.path) != "javascript" or not file.after.spots_of(use):
            return False
        return all((entry.alias or entry.name) != use.name for entry in file.after.outline.imports)

    def _if_hidden(self, file: FileChange, use: Use, symbol: Symbol) -> Iterator[Break]:
        home = self._changes.files.get(symbol.path)
        if not (home and home.before.qualified(symbol.qualified) and same_uses(file.before, use)):
            return
        why = access.refusal(self._changes.after, file.after, use, symbol)
        if why and not access.refusal(self._changes.before, file.after, use, symbol):
            reason = f"{code(symbol.qualified)} in {quote(symbol.path)} {why}"
            about = (symbol.path, (symbol,), use.holder, True, Breakage.HIDDEN, reason)
            for spot in _spots(file, use):
                yield Break(file.path, spot.line, use.name, *about)

    def _of_symbol(self, file: FileChange, use: Use, lost: Symbol, is_sure: bool) -> list[Break]:
        return self._at_each_place(file, use, Broken(use.name, lost.path, (lost,)), is_sure)

    def _at_each_place(
        self, file: FileChange, use: Use | Import, broken: Broken, is_sure: bool
    ) -> list[Break]:
        breakage, reason = self._explain(file, use, broken)
        about = (broken.name, broken.was_in, broken.lost_symbols, use.holder, is_sure)
        return [Break(file.path, spot.line, *about, breakage, reason) for spot in _spots(file, use)]

    def _explain(self, file: FileChange, use: Use | Import, broken: Broken) -> tuple[Breakage, str]:
        changes, was_in = self._changes, quote(broken.was_in)
        if not broken.lost_symbols:
            if broken.was_in in changes.files and changes.files[broken.was_in].is_removed:
                return Breakage.GONE, f"{was_in} is gone"
            if home := self._module_asked(file, use):
                return Breakage.GONE, f"{quote(home)} no longer has {code(broken.name)}"
            return Breakage.GONE, f"this place no longer reaches {code(broken.name)}"
        lost = broken.lost_symbols[0]
        reason = f"{was_in} no longer has {code(lost.qualified)}"
        if successor := changes.successor(lost):
            if successor.path != lost.path:
                return Breakage.MOVED, f"{reason}: it has moved to {quote(successor.path)}"
            return Breakage.RENAMED, f"{reason}: it is now {code(successor.qualified)}"
        home_now = changes.file(lost.path)
        if not (home_now and home_now.after.qualified(lost.qualified)):
            return Breakage.GONE, reason
        is_member = lost.qualified != lost.name
        asked = "" if is_member else self._module_asked(file, use)
        if asked == lost.path:
            return Breakage.HIDDEN, f"{was_in} no longer exports {code(broken.name)}"
        lacking = quote(asked) + " no longer has" if asked else "this place no longer reaches"
        return Breakage.HIDDEN, f"{lacking} {code(broken.name)}: it is still in {was_in}"

    def _module_asked(self, file: FileChange, use: Use | Import) -> str:
        """The file from which an import takes the name, or the module before its dot."""
        evaluator = self._changes.before.evaluator_for(file.path)
        entries = [use] if isinstance(use, Import) else []
        if isinstance(use, Use) and use.receiver[:1] != (UNKNOWN,):
            first = (*use.receiver, use.name)[0]
            imports = file.after.outline.imports
            entries = [e for e in imports if evaluator.rules.bound_name(file.after, e) == first]
        for entry in entries:
            located = evaluator.names.locate(Place(file.after, entry.holder), entry.module)
            paths = evaluator.rules.files_of(located.module) if isinstance(located, Route) else []
            if len(paths) == 1:
                return paths[0]
        return ""


def _spots(file: FileChange, use: Use | Import) -> tuple[Spot, ...]:
    spots = file.after.spots_of(use) if isinstance(use, Use) else ()
    return spots or (Spot(use.line, 0),)
