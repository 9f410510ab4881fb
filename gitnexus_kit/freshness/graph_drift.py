"""What an index's drift changes in its graph. It is worked out once for each state of the tree."""

from __future__ import annotations

from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.indexed_graph import TooLarge
from gitnexus_kit.freshness import drifting_files
from gitnexus_kit.freshness.stat_cache import Difference, StatCache
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness
from gitnexus_kit.state.clone_cache import CloneCache, slot_of
from gitnexus_kit.symbols.table import SymbolTable

MOST_FILES = 5000
_FORMAT = 2


def of(
    stat_cache: StatCache,
    freshness: Freshness,
    table: SymbolTable | None,
    until: float,
    being_indexed: dict[str, Difference] | None = None,
    is_for_question: bool = True,
) -> ChangeLookup:
    """`being_indexed` is how the tree differed when a running refresh began. Raises TooLarge.

    For a question, a large change is only worked out where it is looked up.
    """
    if len(freshness.drifting) > MOST_FILES:
        raise TooLarge(f"More than the limit of {MOST_FILES:,} files differ from the index")
    drift = drifting_files.of(stat_cache, freshness, being_indexed or {})
    key = (_FORMAT, stat_cache.info.stamp, bool(table), *drift)
    cache, slot = CloneCache(stat_cache.repo), _slot(stat_cache.repo, stat_cache.engine.name)
    if stored := cache.load(slot, key):
        return ChangeLookup.unpacked(stored)

    # A call that finds the result in the cache is spared the import of the whole resolver.
    from gitnexus_kit.freshness.drift_comparison import DriftComparison

    comparison = DriftComparison(stat_cache, drift, table, until)
    changes = comparison.if_small() if is_for_question and table else comparison.whole()
    if changes is None:  # it is too large, and what is found on demand is not cached
        return comparison.on_demand()
    if comparison.is_final and not (table and table.is_damaged):
        cache.save(slot, key, changes.packed())
    return changes


def forget(repo: Repo, engine_name: str) -> None:
    CloneCache(repo).forget(_slot(repo, engine_name))


def _slot(repo: Repo, engine_name: str) -> str:
    return slot_of(repo, engine_name, "graph changes")
