"""What an index's drift changes in its graph. It is worked out once for each state of the tree."""

from __future__ import annotations

import time

from gitnexus_kit.freshness import run_record
from gitnexus_kit.freshness.ledger import Difference, Ledger
from gitnexus_kit.model import Freshness
from gitnexus_kit.state import cache, layout
from gitnexus_kit.symbols.effects import Effects
from gitnexus_kit.symbols.graph import IndexedGraph, TooLarge

MOST_FILES = 1000
_TOO_LARGE = "too large"


def of(
    ledger: Ledger,
    freshness: Freshness,
    graph: IndexedGraph,
    until: float,
    being_indexed: dict[str, Difference],
) -> Effects:
    """`being_indexed` is what a running refresh found. Raises TooLarge."""
    differences = ledger.all_differences()
    suspects = run_record.load(ledger.repo, ledger.engine.name).edited_in(ledger)
    versions = {path: differences.get(path) for path in (*freshness.drifting, *freshness.unseen)}
    for path in (path for path, why in freshness.doubts if why != run_record.MOVED):
        versions[path] = None  # no outline shows what is wrong in other files
        suspects = {other: held for other, held in suspects.items() if other != path}
    # Where the refresh has taken a third version, the graph may soon hold that one.
    third = {
        path: (taken, differences.get(path, (indexed, indexed))[1])
        for path, (indexed, taken) in being_indexed.items()
        if differences.get(path) != (indexed, taken)
    }
    key = (ledger.info.stamp, bool(graph.table), versions, third, suspects)
    path = layout.EFFECTS.of(ledger.repo, ledger.engine.name)
    if stored := cache.load(path, key):
        if stored == _TOO_LARGE:
            raise TooLarge
        return Effects(**stored)

    from gitnexus_kit.freshness.comparison import Comparison

    comparison = Comparison(ledger, until)
    try:
        effects = comparison.effects(graph, versions, third, suspects)
    except TooLarge:
        if time.monotonic() < until:  # or else it was only slow
            cache.store(path, key, _TOO_LARGE)
        raise
    if comparison.is_final and not (graph.table and graph.table.is_damaged):
        cache.store(path, key, effects.as_dict())
    return effects
