"""Whether an incremental run is enough."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitnexus_kit import engines, text
from gitnexus_kit.analysis import incremental
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.freshness import graph_drift, versions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.symbols.outlines import Outliner

_OUTLINE_SECONDS = 60


def needs_full_rebuild(index: GuardedIndex) -> str:
    """Why an incremental run would leave the index wrong; empty if it would not."""
    stat_cache, last_run = index.stat_cache(always_scan=True), index.last_run()
    if last_run.damage or not stat_cache.has_digests:
        return last_run.damage
    differences = stat_cache.all_differences()
    if last_run.edited_in(stat_cache).keys() - differences.keys():
        return "files changed while they were being indexed"
    if _resolves_otherwise(index, stat_cache):
        return "module-resolution settings changed"
    if unsound := last_run.unsound(stat_cache):
        return f"{first_of(unsound)}, which an incremental run may have got wrong"
    if not last_run.knows_history(stat_cache):
        return "the kit did not see how this index was built"
    if len(differences) > graph_drift.MOST_FILES:
        return f"more than {graph_drift.MOST_FILES:,} files changed"
    with changes_to_index(index, stat_cache) as changes:
        return first_of(incremental.reaching_other_files(changes))


@contextmanager
def changes_to_index(index: GuardedIndex, stat_cache: StatCache) -> Iterator[ChangeSet]:
    """The drift that a run would take in."""
    skipped, unseen = index.last_run().skipped_by_engine, stat_cache.unseen()
    differences = {
        path: (indexed, on_disk or None)
        for path, (indexed, on_disk) in stat_cache.all_differences().items()
        if indexed or not (path in unseen or skipped.get(path) == on_disk)
    }
    with Outliner(index.repo, time.monotonic() + _OUTLINE_SECONDS) as outliner:
        yield versions.change_set(stat_cache, outliner, differences)


def first_of(reasons: dict[str, str]) -> str:
    return f"{text.quote(min(reasons))} {reasons[min(reasons)]}" if reasons else ""


def resolution(index: GuardedIndex) -> dict[str, str]:
    digests = index.engine.read_index(index.repo)[1] or {}
    return engines.indexer_of(index.name).resolution_digests(index.repo, digests)


def _resolves_otherwise(index: GuardedIndex, stat_cache: StatCache) -> bool:
    last_run, now = index.last_run(), resolution(index)
    names = (path.rpartition("/")[2] for path in stat_cache.all_differences())
    if any(map(index.engine.holds_import_settings, names)) or last_run.unresolved(stat_cache):
        return True
    return any(digest for _, digest in last_run.resolution_of(stat_cache).items() ^ now.items())
