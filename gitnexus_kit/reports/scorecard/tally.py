"""Adds events up: in all, by host, by conversation and by day."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gitnexus_kit.guard import gates
from gitnexus_kit.reports.scorecard.log import Event

_GATES = [gates.get(key) for key in gates.GATES]
# Every counter, with what it counts.
COUNTERS = {
    "graphCalls": "Graph calls that went through",
    "driftRefreshBlocks": "Blocks for drifting files",
    "mustRefreshBlocks": "Blocks for a behind or missing index",
    "staleAnswersWarned": "Calls that went through with a warning",
    "liveCorrections": "Calls that went through with a correction",
    "answersCompleted": "Answers to which callers were added",
    "callersAdded": "Callers added that the graph lacked",
    "brokenUseWarnings": "Warnings about broken uses",
    "classicalFallbackGranted": "Fallbacks granted",
    **{gate.counter: gate.counted for gate in _GATES},
    "overrides": "Gate blocks overridden",
    "refreshes": "Refreshes",
    "restores": "Indexes restored from the cache",
    "refreshFailures": "Refreshes that failed",
    "guardErrors": "Guard errors",
}
# Each gate's rule id, with its key under `gates` in the settings.
GATES = {gate.rule: gate.key for gate in _GATES}
_STALE_BLOCKS = {"driftRefreshBlocks", "mustRefreshBlocks"}


@dataclass
class Group:
    counts: Counter[str] = field(default_factory=Counter)
    prevented: int = 0
    served: int = 0
    waited: float = 0.0
    last_at: float = 0.0


class Tally:
    def __init__(self) -> None:
        self.total = Group()
        self.by_host: dict[str, Group] = defaultdict(Group)
        self.by_conversation: dict[tuple[str, str], Group] = defaultdict(Group)
        self.by_day: dict[str, Group] = defaultdict(Group)
        self.gates: dict[str, Counter[str]] = {gate: Counter() for gate in GATES.values()}
        self.latencies: list[float] = []
        self.refresh_seconds: list[float] = []
        self.fallbacks: dict[str, list[Event]] = defaultdict(list)  # by reason
        self.errors: dict[tuple[str, str], list[Event]] = defaultdict(list)  # by text and place
        self.seconds_saved = 0.0
        self.first_at: float | None = None
        self.events = 0
        self.waits = 0
        self.waits_ended_in_block = 0
        self.unchecked = 0  # stale answers whose index could not be checked
        self.spared = 0  # blocks that `mode: live` would not have made
        self.right_blocked = 0  # blocks of answers that would have been right
        self._just_blocked: set[tuple[str, str]] = set()

    def add(self, event: Event) -> None:
        self.events += 1
        self.seconds_saved += event.saved
        self.first_at = min(event.at, self.first_at or event.at)
        prevented, served = self._prevented(event), _served_stale(event)
        counts = _counts(event)
        for group in self._groups_of(event):
            group.counts.update(counts)
            if prevented:
                group.prevented += 1
            if served:
                group.served += 1
            group.waited += event.waited
            group.last_at = max(group.last_at, event.at)
        if event.event == "verdict":
            self._add_verdict(event)
        elif event.event == "refresh":
            self.refresh_seconds.append(event.seconds)
        elif event.event == "fallback":
            self.fallbacks[event.reason].append(event)
        elif event.event == "error":
            self.errors[event.error, event.place].append(event)

    def _groups_of(self, event: Event) -> list[Group]:
        groups = [self.total, self.by_day[time.strftime("%Y-%m-%d", time.localtime(event.at))]]
        if event.host:
            groups.append(self.by_host[event.host])
        if event.event == "verdict":
            groups.append(self.by_conversation[event.host, event.conversation])
        return groups

    def _add_verdict(self, event: Event) -> None:
        if event.spared:
            self.spared += 1
        if event.right and event.action == "block":
            self.right_blocked += 1
        if event.state == "unknown" and _served_stale(event):
            self.unchecked += 1
        if event.ms is not None:
            self.latencies.append(event.ms)
        if event.waited:
            self.waits += 1
            if event.action == "block":
                self.waits_ended_in_block += 1
        if gate := GATES.get(event.rule):
            outcome = "override" if "overrides" in event.counters else event.action
            self.gates[gate][outcome] += 1

    def _prevented(self, event: Event) -> bool:
        """A block, a correction, or a wait for a fresh answer. A block and its retry are one."""
        asker = (event.host, event.conversation)
        is_retry = asker in self._just_blocked
        if _STALE_BLOCKS.intersection(event.counters):
            self._just_blocked.add(asker)
            return not event.right and not (is_retry and event.waited)
        if "graphCalls" not in event.counters or event.rule == "housekeeping":
            return False
        self._just_blocked.discard(asker)
        is_corrected = "liveCorrections" in event.counters
        return (is_corrected or (event.waited > 0 and event.action == "pass")) and not is_retry


def _counts(event: Event) -> Counter[str]:
    counts = Counter(event.counters)
    if "callersAdded" in counts:
        counts["callersAdded"] = int(event.added)
        counts["answersCompleted"] = 1 if event.added else 0
    if event.rule == "broken-uses":
        counts["brokenUseWarnings"] = 1
    return counts


def _served_stale(event: Event) -> bool:
    # Under a fallback every call is warned, also when the index is right.
    harmless = event.rule == "classical-fallback" and event.state == "fresh"
    return "staleAnswersWarned" in event.counters and not harmless
