"""Which index a server answers from around a refresh."""

from __future__ import annotations

import time

from gitnexus_kit import deadline, engines
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.state import files, layout

_CALL_LATENCY_SECONDS = 5  # between a hook's pass and the server's look at the index


def old_graph_seconds(index: GuardedIndex, stat_cache: StatCache) -> float:
    """A server that looked at the index just before a refresh ended is slow to look again."""
    window, written_at = engines.calls_of(index.name).reload_seconds, stat_cache.info.written_at
    left = written_at + window - time.time()
    if not 0 < left <= window:
        return 0
    lead = written_at - files.modified_at(layout.LAST_QUERY.of(index.repo, index.name))
    return left if 0 <= lead < window + _CALL_LATENCY_SECONDS else 0


def earlier_index(
    index: GuardedIndex, now: Inspection, seconds: float, has_answered: bool = False
) -> Inspection | None:
    """The index before the kit's refresh, while that one writes or the server has not noticed.

    Without drift, a call that is still to be made waits for the server instead.
    """
    stat_cache = now.stat_cache
    if stat_cache is None or now.freshness.phase == "classical_fallback":
        return None
    is_running = files.is_locked(layout.RUN_LOCK.of(index.repo, index.name))
    is_too_late = has_answered or now.freshness.drifting
    if not is_running and not (is_too_late and old_graph_seconds(index, stat_cache)):
        return None

    from gitnexus_kit.freshness import before_run  # few calls come during a refresh

    try:
        earlier = before_run.inspect(index, time.monotonic() + seconds)
    except deadline.OutOfTime:
        return None
    if not (earlier and earlier.stat_cache):
        return None
    is_untouched = now.freshness.drifting and earlier.stat_cache.info.stamp == stat_cache.info.stamp
    return None if is_untouched else earlier
