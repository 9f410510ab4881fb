"""Whether a refresh that no call waits for pays yet.

A corrected answer is a right one, so a slow indexer may pause for as long as all drift can be
corrected. No timer runs: the first hook after the pause starts the refresh.
"""

from __future__ import annotations

import time

from gitnexus_kit import deadline
from gitnexus_kit.analysis.indexed_graph import TooLarge
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import GuardedIndex, Inspection, time_limit
from gitnexus_kit.model import KitError
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.state import events
from gitnexus_kit.symbols import table as symbol_table

CHEAP_SECONDS = 10  # a refresh that took less is never put off
PAUSE_PER_SECOND = 200  # so the indexer runs for half a percent of the time
MOST_FILES = 100  # each edit has all drifting files compared again, which then takes seconds


def seconds_put_off(index: GuardedIndex, inspection: Inspection, in_turn: bool = False) -> float:
    """How much longer the refresh can wait; 0 if it is due. `in_turn`: an agent is at work."""
    left = _pause_left(index, in_turn)
    if not left or _needs_fresh_index(index, inspection):
        return 0
    return left if _can_be_corrected(index, inspection) else 0


def _pause_left(index: GuardedIndex, in_turn: bool) -> float:
    if not mode_of(index.settings).puts_off_refreshes:
        return 0
    past = index.history()
    if past.error or past.seconds < CHEAP_SECONDS:
        return 0
    pause = min(past.seconds * PAUSE_PER_SECOND, index.settings.refresh_pause_minutes * 60)
    if in_turn:
        pause *= 2  # an edit during a run costs another, so the turn's end gets the first chance
    elapsed = time.time() - past.finished_at
    return pause - elapsed if 0 <= elapsed < pause else 0  # the clock may have been set back


def _needs_fresh_index(index: GuardedIndex, inspection: Inspection) -> bool:
    """For something that no correction helps: a commit, a gate, or a tool of the engine's."""
    settings, freshness = index.settings, inspection.freshness
    has_gates = any(level != "off" for level in settings.gates.values())
    has_other_commit = freshness.indexed_commit != freshness.head_commit
    is_refused = index.engine.counts_commits and has_other_commit
    return settings.pre_commit == "require" or has_gates or is_refused


def _can_be_corrected(index: GuardedIndex, inspection: Inspection) -> bool:
    freshness, stat_cache = inspection.freshness, inspection.stat_cache
    if not (stat_cache and stat_cache.has_digests and 0 < len(freshness.drifting) <= MOST_FILES):
        return False
    if freshness.unverified_files or index.needs_upkeep(inspection):
        return False
    table = symbol_table.open_table(index.repo, index.name, stat_cache.info.stamp)
    if table is None:
        return False
    seconds = time_limit(index.settings)  # what takes longer would not fit into a call either
    until = time.monotonic() + seconds
    try:
        changes = deadline.within(
            seconds,
            lambda: graph_drift.of(stat_cache, freshness, table, until, is_for_question=False),
        )
    except (deadline.OutOfTime, TooLarge, OSError, KitError):
        return False
    except Exception as error:  # a fault in the analysis must not keep the index stale
        events.record_error(index.repo, "schedule", error)
        return False
    extent = changes.extent
    has_gaps = extent.not_compared or extent.partly_compared or extent.unsearched_names
    return not (has_gaps or table.is_damaged)
