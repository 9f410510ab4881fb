"""One engine's index of one checkout: its freshness, its last run, its history and its symbols."""

import time
from typing import TYPE_CHECKING, NamedTuple

from gitnexus_kit import deadline, engines
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.freshness import drift, run_record
from gitnexus_kit.freshness.stat_cache import DamagedStatCache, Difference, StatCache
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import fallback, stats
from gitnexus_kit.text import quote, shortened

if TYPE_CHECKING:  # a call without drift needs neither
    from gitnexus_kit.state.history import History
    from gitnexus_kit.symbols.table import SymbolTable

LONGEST_SECONDS = 20  # a hook that runs into its host's timeout lets the call through
# Hashing stops by itself at the limit. Anything else is cut off this much later.
_GRACE_SECONDS = 3
_TOO_SLOW = "checking this tree takes longer than a call may wait; it goes on in the background"


class EarlierIndex:
    """What goes with the index as it was before the latest refresh."""

    def __init__(self, table: "SymbolTable | None", being_indexed: dict[str, Difference]) -> None:
        self.table = table
        self.being_indexed = being_indexed  # how the tree differed when that refresh began


class Inspection(NamedTuple):
    freshness: Freshness
    stat_cache: StatCache | None = None  # None if the check failed
    out_of_time: bool = False
    earlier: EarlierIndex | None = None  # if that index was inspected, not the current one

    @property
    def flows_lag(self) -> bool:
        return bool(self.stat_cache and self.stat_cache.info.flows_lag)


class GuardedIndex:
    def __init__(self, repo: Repo, engine: Engine, settings: Settings) -> None:
        self.repo, self.engine, self.settings, self.name = repo, engine, settings, engine.name

    def inspect(
        self, within: float | None = None, unchecked: str = "", asked_from: Repo | None = None
    ) -> Inspection:
        """Never raises for a git or file error: that is the state `unknown`.

        A hook says `within` how many seconds it needs the answer; the settings may allow fewer.
        `unchecked` is why a match would prove nothing. A fallback in `asked_from` counts too.
        """
        if self.repo.distrust:
            return self.unknown(self.repo.distrust)
        try:
            if within is None:
                stat_cache, freshness = self._compare(None)
            else:
                limit = time_limit(self.settings, within)
                until = time.monotonic() + limit - _GRACE_SECONDS
                stat_cache, freshness = deadline.within(limit, lambda: self._compare(until))
        except deadline.OutOfTime:
            return self.unknown(_TOO_SLOW)._replace(out_of_time=True)
        except (OSError, KitError, DamagedStatCache) as error:
            return self.unknown(shortened(str(error) or repr(error), 500))
        lifted = _grant(asked_from) or _grant(self.repo) or self._failure(freshness, stat_cache)
        if unchecked and freshness.state == "fresh":
            freshness = freshness._replace(state="unknown", cause=unchecked)
        return Inspection(freshness=_with_phase(freshness, lifted), stat_cache=stat_cache)

    def unknown(self, cause: str) -> Inspection:
        freshness = drift.blank(self.repo, self.name)._replace(state="unknown", cause=cause)
        return Inspection(freshness=_with_phase(freshness, ""))

    def stat_cache(self, until: float | None = None, always_scan: bool = False) -> StatCache:
        """Brought up to date. The tree is skipped if there is nothing to compare it to."""
        stat_cache = self._empty_stat_cache()
        valid = stat_cache.load()
        if valid and not (stat_cache.has_digests or always_scan):
            return stat_cache
        moved = stats.moved_folders(self.repo.root, stat_cache.folders) if valid else []
        if valid and not moved:
            return stat_cache

        from gitnexus_kit.freshness.tree_scan import TreeScan  # a warm call lists no folder

        try:
            if valid:
                TreeScan(stat_cache, until).revisit(moved)
            else:
                TreeScan(stat_cache, until).rebuild(always_scan)
        except DamagedStatCache:
            stat_cache = self._empty_stat_cache()
            TreeScan(stat_cache, until).rebuild(always_scan)
        return stat_cache

    def lags_head(self, freshness: Freshness) -> bool:
        """Whether the engine refuses some calls, although its index has the right content."""
        commits = {freshness.indexed_commit, freshness.head_commit}
        is_other = len(commits) == 2 and None not in commits
        return self.engine.counts_commits and freshness.state == "fresh" and is_other

    def needs_upkeep(self, inspection: Inspection) -> bool:
        """Whether a refresh has something to mend although no file drifts."""
        lags = inspection.flows_lag or self.lags_head(inspection.freshness)
        return lags or self.has_unknown_history(inspection)

    def has_unknown_history(self, inspection: Inspection) -> bool:
        stat_cache = inspection.stat_cache
        return bool(
            stat_cache and stat_cache.has_digests and not self.last_run().knows_history(stat_cache)
        )

    def is_whole(self) -> bool:
        """Whether it is as a full rebuild by the kit left it."""
        return self.last_run().whole_stamp == self.stat_cache().info.stamp

    def last_run(self) -> run_record.RunRecord:
        return run_record.load(self.repo, self.name)

    def history(self) -> "History":
        from gitnexus_kit.state import history  # a call without drift does not ask

        return history.load(self.repo, self.name)

    def _empty_stat_cache(self) -> StatCache:
        return StatCache(self.repo, self.engine, self.settings.source_kinds(self.name))

    def _compare(self, until: float | None) -> tuple[StatCache, Freshness]:
        try:
            return (stat_cache := self.stat_cache(until)), drift.of(stat_cache)
        except DamagedStatCache:
            self._empty_stat_cache().discard()
            return (stat_cache := self.stat_cache(until)), drift.of(stat_cache)

    def _failure(self, freshness: Freshness, stat_cache: StatCache) -> str:
        if freshness.state == "fresh":
            return ""
        past = self.history()
        good_index_since = (
            stat_cache.info.state == "ready" and stat_cache.info.stamp != past.failed_stamp
        )
        if not past.error or good_index_since:
            return ""
        return f"the last refresh failed ({quote(past.error)})"


def indexes_in_use(repo: Repo, settings: Settings) -> list[GuardedIndex]:
    return [GuardedIndex(repo, engine, settings) for engine in engines.in_use(repo, settings)]


def time_limit(settings: Settings, within: float = LONGEST_SECONDS) -> float:
    """The seconds after which one part of a hook's work is cut off."""
    return min(within, settings.check_timeout_seconds, LONGEST_SECONDS) + _GRACE_SECONDS


def _grant(repo: Repo | None) -> str:
    grant = fallback.current(repo) if repo else None
    return f"a fallback was granted ({quote(grant.reason)})" if grant else ""


def _with_phase(freshness: Freshness, why_lifted: str) -> Freshness:
    if why_lifted or freshness.state == "unknown":
        return freshness._replace(phase="classical_fallback", fallback=why_lifted)
    if freshness.state in ("fresh", "drifting"):
        return freshness
    return freshness._replace(phase="must_refresh")
