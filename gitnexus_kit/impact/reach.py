"""Walks from changed definitions up to their indirect callers and to the tests that run them."""

from __future__ import annotations

from collections.abc import Iterable

from gitnexus_kit.impact.callers import Callers, Step, Tie
from gitnexus_kit.impact.holders import Holder
from gitnexus_kit.impact.report import Caller

DEPTH = 3
_ENOUGH_TESTS = 10  # with so many, a test's helper is not followed to its own tests


class Walk:
    """Along sure calls. Past `DEPTH`, it goes on only until it has met a test."""

    def __init__(self, start: Holder, name: str, direct: Iterable[Step]) -> None:
        self.callers: list[Caller] = []
        self.tests: list[Caller] = []
        self.level: dict[Holder, Caller] = {}
        self._seen = {start}
        self._depth = 1
        for step in _in_order(direct):
            self._enter(step, name, step.is_in_graph)
        self._leave_helpers()

    def go_up(self, callers: Callers) -> None:
        below, self.level = self.level, {}
        self._depth += 1
        for callee, reached in below.items():
            for step in _in_order(callers.steps[callee].values()):
                if step.caller not in self._seen:
                    is_in_graph = step.is_in_graph and reached.source == "graph"
                    self._enter(step, callee.name or callee.qualified, is_in_graph)
        self._leave_helpers()

    @property
    def is_done(self) -> bool:
        return not self.level or (self._depth >= DEPTH and bool(self.tests))

    def _leave_helpers(self) -> None:
        if len(self.tests) >= _ENOUGH_TESTS:
            self.level = {each: at for each, at in self.level.items() if not each.is_test_code}

    def _enter(self, step: Step, callee: str, is_in_graph: bool) -> None:
        holder = step.caller
        caller = caller_of(step, callee, self._depth, is_in_graph)
        if self._depth <= DEPTH:
            self.callers.append(caller)
        if holder.is_test:
            self.tests.append(caller._replace(name=holder.name or holder.qualified))
        elif holder not in self._seen:  # one that calls itself is its own caller
            self.level[holder] = caller
        self._seen.add(holder)


def walk_all(walks: list[Walk], callers: Callers) -> None:
    """In step, so that the project is searched once for each level."""
    while walks := [walk for walk in walks if not walk.is_done]:
        callers.find_quickly(holder for walk in walks for holder in walk.level)
        for walk in walks:
            walk.go_up(callers)


def caller_of(step: Step, callee: str, depth: int, is_in_graph: bool) -> Caller:
    return Caller(
        name=step.caller.name,
        qualified_name=step.caller.qualified,
        path=step.caller.path,
        line=step.line,
        depth=depth,
        source="graph" if is_in_graph else "name",
        calls=callee,
        in_test_code=step.caller.is_test_code,
    )


def _in_order(steps: Iterable[Step]) -> list[Step]:
    sure = [step for step in steps if step.tie is Tie.SURE]
    return sorted(sure, key=lambda step: (step.caller.is_test_code, step.caller.path, step.line))
