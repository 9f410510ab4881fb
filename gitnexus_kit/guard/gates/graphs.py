"""The graphs that a gate can point to, and whether one could answer now."""

from __future__ import annotations

import os

from gitnexus_kit import engines
from gitnexus_kit.freshness import symbol_table
from gitnexus_kit.model import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.symbol_table import SymbolTable
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.guard.judge import Hearing

_MOST_DRIFTING = 20  # where the settings let any drift through, a gate still stops at this


class Graph(Record):
    engine: str
    suggest: dict[str, str]
    kinds: frozenset[str]
    table: SymbolTable  # maybe of an older index, until `would_be_right` has compared it


def with_wording(context: HookContext, *keys: str) -> list[str]:
    """The engines whose entry in the catalog has these suggestions."""
    settings = context.settings
    return [
        name
        for name in settings.engines or engines.MODULES
        if all(key in settings.catalog[name].get("suggest", ()) for key in keys)
    ]


def graphs(context: HookContext, *keys: str) -> list[Graph]:
    settings = context.settings
    return [
        Graph(
            engine=name,
            suggest=settings.catalog[name]["suggest"],
            kinds=settings.source_kinds(name),
            table=table,
        )
        for name in with_wording(context, *keys)
        if (table := symbol_table.open_latest(context.repo, name))
    ]


def relative(context: HookContext, path: str) -> str | None:
    """The path within the checkout, empty for its root; None if it lies outside."""
    if "\0" in path:
        return None
    root, real = os.path.join(context.repo.root, ""), os.path.join(os.path.realpath(path), "")
    return real[len(root) : -1].replace(os.sep, "/") if real.startswith(root) else None


def is_settled(context: HookContext, gate: str, subject: object) -> bool:
    return context.conversation.has("settled", gate, subject)


def hear(context: HookContext, engine: str, template: str, **about: tuple[str, ...]) -> Hearing:
    """Puts the call that a gate would suggest to the guard's own judge. This sweeps the tree."""
    from gitnexus_kit.guard.judge import Hearing
    from gitnexus_kit.policy.gates import tool_of
    from gitnexus_kit.policy.questions import graph_call

    call = graph_call(engine, tool_of(template), {}, context.settings).replace(**about)
    return Hearing(context, call, within=context.settings.aside_timeout_seconds)


def would_pass(hearing: Hearing) -> bool:
    return hearing.verdict().rule in ("fresh", "drift-warning")


def would_be_right(hearing: Hearing, graph: Graph) -> bool:
    """Whether the call would pass, no drift bears on it, and the table is of this index."""
    ledger, freshness = hearing.inspection.ledger, hearing.facts.freshness
    if not ledger or ledger.info.stamp != graph.table.stamp or not would_pass(hearing):
        return False
    if not freshness.drifting:
        return True

    from gitnexus_kit.freshness.relevance import touched

    few = len(freshness.drifting) <= _MOST_DRIFTING
    return few and not touched(hearing.call, freshness, ledger)
