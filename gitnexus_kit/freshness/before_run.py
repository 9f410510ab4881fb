"""The stat cache and symbol table from before a refresh, to correct answers during it."""

from __future__ import annotations

import os

from gitnexus_kit.freshness import drift
from gitnexus_kit.freshness.index import EarlierIndex, GuardedIndex, Inspection
from gitnexus_kit.freshness.stat_cache import DamagedStatCache, StatCache
from gitnexus_kit.freshness.tree_scan import TreeScan
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout, stats
from gitnexus_kit.symbols import table as symbol_table

_KEPT = {"stat-cache": layout.STAT_CACHE, "symbols": layout.SYMBOLS}


def keep(index: GuardedIndex, is_ready: bool) -> None:
    """Call it with the run lock held, just after a check."""
    for name, place in _KEPT.items():
        kept = layout.BEFORE_RUN.of(index.repo, index.name, name)
        files.remove(kept)
        try:
            if is_ready:
                files.make_folder(os.path.dirname(kept))
                os.link(place.of(index.repo, index.name), kept)  # both are only ever replaced
        except OSError:
            pass  # calls then wait for the refresh, as in the other modes


def inspect(index: GuardedIndex, until: float) -> Inspection | None:
    """The tree against that earlier index."""
    repo, kinds = index.repo, index.settings.source_kinds(index.name)
    stat_cache = StatCache(
        repo, index.engine, kinds, layout.BEFORE_RUN.of(repo, index.name, "stat-cache")
    )
    stat_cache.load()
    if stat_cache.info.state != "ready" or not stat_cache.has_digests:
        return None

    being_indexed = stat_cache.all_differences()
    try:
        TreeScan(stat_cache, until).revisit(stats.moved_folders(repo.root, stat_cache.folders))
        freshness = drift.of(stat_cache, ignore_lock=True)
    except (DamagedStatCache, OSError, KitError):
        return None
    table = symbol_table.open_file(layout.BEFORE_RUN.of(repo, index.name, "symbols"))
    if table and table.stamp != stat_cache.info.stamp:
        table = None
    earlier = EarlierIndex(table, being_indexed)
    return Inspection(freshness=freshness, stat_cache=stat_cache, earlier=earlier)
