"""What a gate is, the graphs that it can point to, and whether one could answer now."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from gitnexus_kit import engines
from gitnexus_kit.analysis.assessment import Effect
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.questions import graph_call
from gitnexus_kit.policy.suggestions import tool_of
from gitnexus_kit.symbols import table as symbol_table

if TYPE_CHECKING:  # most gated calls are let through without a check
    from gitnexus_kit.guard.gather import Findings

DATA_KINDS = ("variable", "const", "static", "property")
_PASSING = ("fresh", "drift-warning", "live-unaffected", "live-moved", "live-corrected")
_MOST_DRIFTING = 20  # where the settings let any drift through, a gate still stops at this


class Objection(NamedTuple):
    gate: Gate
    subject: object  # what is settled once the agent has insisted, or has been advised
    attempt: object  # the same for a repeated call
    lines: tuple[str, ...]


class Graph(NamedTuple):
    engine: str
    suggest: dict[str, str]
    kinds: frozenset[str]
    table: symbol_table.SymbolTable  # maybe of an older index, until `would_be_right` has looked


class Gate:
    key: str  # under `gates` in the settings
    rule: str
    counter: str
    counted: str  # the counter's label in the scorecard
    about: str  # for the brief
    needs: tuple[str, ...]  # the suggestions that an engine's entry in the catalog must have

    def objections(self, context: HookContext) -> list[Objection]:
        """Rules a call out cheaply before it looks at the working tree."""
        raise NotImplementedError

    def remember(self, context: HookContext, call: GraphCall, is_answered: bool) -> None:
        """Notes what a completed graph call settles for this agent."""

    def is_asked_for(self, context: HookContext, call: GraphCall) -> bool:
        suggest = context.settings.catalog[call.engine].get("suggest", {})
        return any(call.tool == tool_of(suggest[key]) for key in self.needs if key in suggest)

    def is_settled(self, context: HookContext, subject: object) -> bool:
        return context.conversation.has("settled", self.key, subject)

    def settle(self, context: HookContext, subject: object) -> None:
        context.conversation.first_time("settled", self.key, subject)

    def engines(self, context: HookContext) -> list[str]:
        able = []
        for name in context.settings.engines or engines.MODULES:
            suggest = context.settings.catalog[name].get("suggest", {})
            if all(key in suggest for key in self.needs):
                able.append(name)
        return able

    def graphs(self, context: HookContext) -> list[Graph]:
        graphs = []
        for name in self.engines(context):
            if table := symbol_table.open_latest(context.repo, name):
                suggest = context.settings.catalog[name]["suggest"]
                graphs.append(Graph(name, suggest, context.settings.source_kinds(name), table))
        return graphs

    def try_call(
        self,
        context: HookContext,
        engine: str,
        symbols: tuple[str, ...] = (),
        files: tuple[str, ...] = (),
    ) -> Findings:
        """What the guard would find for the call that this gate suggests. This sweeps the tree."""
        from gitnexus_kit.guard.gather import gather  # most gated calls never get here

        tool = tool_of(context.settings.catalog[engine]["suggest"][self.needs[0]])
        call = graph_call(engine, tool, {}, context.settings)
        call = call._replace(symbols=symbols, targets=symbols, files=files)
        return gather(context, call, within=context.settings.aside_timeout_seconds)


def relative(context: HookContext, path: str) -> str | None:
    """The path within the checkout, empty for its root; None if it lies outside."""
    if "\0" in path:
        return None
    root, real = os.path.join(context.repo.root, ""), os.path.join(os.path.realpath(path), "")
    return real[len(root) : -1].replace(os.sep, "/") if real.startswith(root) else None


def would_pass(findings: Findings) -> bool:
    return findings.verdict().rule in _PASSING


def would_be_right(findings: Findings, graph: Graph) -> bool:
    """Whether the call would pass, no drift bears on it, and the table is of this index."""
    stat_cache, freshness = findings.inspection.stat_cache, findings.facts.freshness
    if not stat_cache or stat_cache.info.stamp != graph.table.stamp or not would_pass(findings):
        return False
    if not freshness.drifting:
        return True

    assessment = findings.facts.assessment
    is_explained = assessment is not None and assessment.effect in (Effect.UNAFFECTED, Effect.MOVED)
    names_drifting_file = not set(findings.call.files).isdisjoint(freshness.drifting)
    return is_explained and not findings.facts.touched and not names_drifting_file
