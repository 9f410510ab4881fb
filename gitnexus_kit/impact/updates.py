"""Tells the direct callers that a branch updated from those that it forgot, left or dropped."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break, Breakage
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checker
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Possible
from gitnexus_kit.analysis.uses_of import Uses
from gitnexus_kit.impact.callers import Step, Steps, Tie, steps_of
from gitnexus_kit.impact.changed import Changed
from gitnexus_kit.impact.graph_links import GraphLinks
from gitnexus_kit.impact.holders import Holder, Holders
from gitnexus_kit.impact.report import Status

_NAME_AND_BRACKET = re.compile(r"[\w$#]+(?P<bracket>\s*(?:<[^()\n]*>)?\()?")
_FORMATTING = re.compile(r"\s+|,\s*(?=[)\]}])")
_MOST_LINES_OF_A_CALL = 60


class Direct(NamedTuple):
    """The direct callers of one changed definition."""

    steps: Steps  # with the broken ones, which are sure
    statuses: dict[Holder, Status]
    lost: list[Step]


class Updates:
    def __init__(
        self,
        changes: ChangeSet,
        changed: list[Changed],
        origins: dict[Located, Located],
        breaks: list[Break],
        holders: Holders,
        graph: GraphLinks,
        checker_before: Checker,
    ) -> None:
        self._changes, self._holders, self._graph = changes, holders, graph
        self._holders_before = Holders(changes.before.project)
        self._breaks: dict[Symbol, list[Break]] = defaultdict(list)
        for each in breaks:
            if each.breakage not in (Breakage.UNIMPLEMENTED, Breakage.OVERRIDE):
                for symbol in each.symbols:
                    self._breaks[symbol].append(each)
        self._became = {}
        for new, old in origins.items():
            holder = holders.of(changes.files[new.path].after, new.definition)
            self._became[old.path, old.definition.qualified] = holder
        earlier = [Symbol.of(*each.before) for each in changed if each.before]
        self._uses_before = Uses(
            changes.before, earlier, sys.maxsize, set(changes.files), checker_before
        )

    def of(self, changed: Changed, now: Steps) -> Direct:
        steps, before = dict(now), self._steps_before(changed)
        statuses = {
            holder: self._status(changed, step, before.get(holder)) for holder, step in now.items()
        }
        for step in self._broken_steps(changed):
            was = now.get(step.caller) or before.get(step.caller) or step
            if step.tie is Tie.SURE:
                steps[step.caller] = step._replace(is_in_graph=was.is_in_graph)
                statuses[step.caller] = Status.BROKEN
            elif statuses.get(step.caller) is not Status.BROKEN:
                steps.setdefault(step.caller, step)
                statuses[step.caller] = Status.POSSIBLY_BROKEN
        # A file's top level stands in a graph for much else, so only a whole file is lost.
        paths_now = {holder.path for holder in steps}
        if changed.before and changed.located.path in paths_now:
            paths_now.add(changed.before.path)
        lost = []
        for holder, step in before.items():
            is_covered = holder in steps or (not holder.qualified and holder.path in paths_now)
            if is_covered or step.tie is not Tie.SURE:
                continue
            if line := self._line_that_may_still_use(changed, holder):
                steps[holder] = Step(holder, line, Tie.POSSIBLE)
            else:
                lost.append(step)
        return Direct(steps, statuses, lost)

    def _steps_before(self, changed: Changed) -> Steps:
        """Those in changed files, and the graph's. Each is filed under what its caller became."""
        if changed.before is None:
            return {}
        path, definition = changed.before
        steps = {}
        read = steps_of(self._holders_before, self._uses_before, [Symbol.of(path, definition)])
        for holder, step in read.items():
            steps[self._now(holder)] = step
        callee = Holder(path, definition.qualified, definition.name)
        for holder, line, is_lost in self._graph.to(self._changes.before, callee):
            holder = self._now(holder)
            if holder in steps:
                steps[holder] = steps[holder]._replace(tie=Tie.SURE, is_in_graph=True)
            elif is_lost or changed.change in ("removed", "renamed"):
                steps[holder] = Step(holder, line, Tie.SURE, is_in_graph=True)
        return steps

    def _now(self, holder: Holder) -> Holder:
        """What a holder at the base has become. A nested one goes with the one around it."""
        outer = holder.qualified
        while outer:
            if new := self._became.get((holder.path, outer)):
                inner = holder.qualified.removeprefix(outer)
                moved = holder._replace(path=new.path, qualified=new.qualified + inner)
                return moved if inner else new
            outer = outer.rpartition(".")[0]
        return holder

    def _broken_steps(self, changed: Changed) -> Iterator[Step]:
        """A broken import is no caller where a use in the same file is broken too."""
        breaks = self._breaks.get(Symbol.of(*changed.before), []) if changed.before else []
        steps = []
        for each in reversed(breaks):  # so that a caller is left with its first line
            if file := self._changes.after.project.source(each.path):
                holder = self._holders.at(file, each.holder, each.line)
                steps.append(Step(holder, each.line, Tie.SURE if each.is_sure else Tie.POSSIBLE))
        with_use = {(step.caller.path, step.tie) for step in steps if step.caller.qualified}
        for step in steps:
            file = self._changes.after.project.source(step.caller.path)
            is_import = file and any(entry.line == step.line for entry in file.outline.imports)
            if not (is_import and (step.caller.path, step.tie) in with_use):
                yield step

    def _status(self, changed: Changed, now: Step, before: Step | None) -> Status:
        file = self._changes.files.get(now.caller.path)
        if file is None:
            return Status.UNCHANGED
        if changed.before is None or (before is None and now.spots):
            return Status.NEW
        if changed.change == "renamed" and not now.spots:
            return Status.UPDATED
        came_along = before and before.caller.path != file.path
        if changed.change == "moved" and not came_along:
            paths = (changed.before.path, changed.located.path)
            names = (changed.located.definition.name, "")
            if file.path in paths or any(each.name in names for each in file.changed_imports):
                return Status.UPDATED
        if before and before.spots and now.spots:
            is_same = _calls(self._holders_before, before) == _calls(self._holders, now)
        else:
            qualified = now.caller.qualified
            old, new = file.before.qualified(qualified), file.after.qualified(qualified)
            is_same = [each.tokens for each in old] == [each.tokens for each in new]
        return Status.UNCHANGED if is_same else Status.UPDATED

    def _line_that_may_still_use(self, changed: Changed, holder: Holder) -> int:
        """0 if it has no use of the old name that leads nobody knows where."""
        after = self._changes.after
        file = after.project.source(holder.path) if holder.path in after.project.paths else None
        if not (file and changed.before):
            return 0
        for use in file.uses_named(changed.before.definition.name):
            is_own = self._holders.at(file, use.holder, use.line) == holder
            if is_own and isinstance(after.resolve(file, use), Possible):
                return use.line
        return 0


def _calls(holders: Holders, step: Step) -> list[str]:
    """The text of each use, from the name to the end of its arguments, without formatting."""
    calls = []
    for line, column in step.spots:
        lines = holders.lines(step.caller.path)[line - 1 : line + _MOST_LINES_OF_A_CALL]
        text = "\n".join(lines).encode(errors="replace")[column:].decode(errors="replace")
        calls.append(_FORMATTING.sub("", _up_to_closing_bracket(text)).replace("'", '"'))
    return sorted(calls)


def _up_to_closing_bracket(text: str) -> str:
    start = _NAME_AND_BRACKET.match(text)
    if not start or not start["bracket"]:
        return start[0] if start else ""
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return text[: bracket.end()]
    return text
