"""A refresh: as many runs as it takes to get an index that checks out, and no more."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from gitnexus_kit import engines
from gitnexus_kit.engines import commands, outputs, pins
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness import link_check
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.refresh import scope, symbols
from gitnexus_kit.refresh.attempt import Result, attempt
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.refresh.scope import needs_full_rebuild
from gitnexus_kit.state import events, history
from gitnexus_kit.state.history import History
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.text import name_some

# Files that keep changing get this many more runs while a person waits.
_EXTRA_FOREGROUND_RUNS = 2
LACKING_VECTORS = ("missing", "partial")  # the embeddings states that a refresh can cure


def embeddings_state(index: IndexInfo, past: History) -> str:
    if index.vectors is None:
        return "unsupported"
    if not index.vectors:
        return "missing"
    return "partial" if index.vectors_pending or past.graph_only else "complete"


def embedding_download(index: GuardedIndex) -> str:
    """What a refresh would have to download in order to embed; empty if nothing."""
    command = commands.find(index.repo, index.engine, index.settings)
    return engines.indexer_of(index.name).embedding_download(index.repo, command) if command else ""


def refresh(index: GuardedIndex, log: RefreshLog, options: RunOptions, reason: str) -> Freshness:
    """Call it with the run lock held. The result still drifts only if files changed meanwhile."""
    started = time.monotonic()
    log.write(f"Refresh started: {reason}")
    progress = _Refresh(index, log, options)
    try:
        freshness = progress.until_proved()
    except outputs.NeedsPerson as error:  # as a failure, it would lift the block
        log.write(f"Refresh left out: {error}")
        raise
    except (KitError, OSError) as error:
        log.write(f"Refresh failed: {error}")
        _record(index, progress.past, started, reason, error=str(error))
        raise
    log.write(f"Refresh finished: {freshness.state}")
    _record(index, progress.past, started, reason, error="")
    return freshness


def _record(index: GuardedIndex, past: History, started: float, reason: str, error: str) -> None:
    name, seconds = index.name, round(time.monotonic() - started, 2)
    counters = ["refreshes", "refreshFailures"] if error else ["refreshes"]
    events.record(
        index.repo, "refresh", engine=name, reason=reason, seconds=seconds, counters=counters
    )
    past = past._replace(finished_at=time.time(), error=error)
    if error:
        try:
            stamp = index.engine.read_index(index.repo)[0].stamp
        except (KitError, OSError):
            stamp = ""
        past = past._replace(failures=past.failures + 1, failed_stamp=stamp)
    else:
        past = past._replace(failures=0, failed_stamp="", seconds=float(seconds))
    history.save(index.repo, name, past)


class _Refresh:
    def __init__(self, index: GuardedIndex, log: RefreshLog, options: RunOptions) -> None:
        self.index, self.log, self.options, self.past = index, log, options, index.history()

    def until_proved(self) -> Freshness:
        index, log = self.index, self.log
        outputs.vet(index.repo, index.engine, self.options.unattended)
        command = commands.require(index.repo, index.engine, index.settings)
        if not index.settings.engine_command:
            pins.pin(index.repo, index.name, command)
        full, escalated = self.options.full or self._must_be_full(), False
        runs_left = 0 if self.options.unattended else _EXTRA_FOREGROUND_RUNS
        while True:
            check_links = None if full else self._link_check()
            result = self._run(command, full)
            freshness = self._check()
            wrong = self._what_is_wrong(freshness, result) or (check_links() if check_links else "")
            if wrong and (full or escalated):
                raise KitError(f"the indexer reported success, but {wrong}")
            if wrong:
                full = escalated = self._announce(wrong)
            elif freshness.state != "fresh" and runs_left:
                runs_left -= 1
                log.tell(f"Changed meanwhile: {name_some(freshness.drifting)}. Indexing again.")
                full = self._must_be_full()
            elif not (full or escalated) and (why := self._unfinished(freshness, result)):
                full = escalated = self._announce(why)
            else:
                return freshness

    def _must_be_full(self) -> bool:
        index = self.index
        if index.engine.always_rebuilds:
            is_fresh = index.inspect().freshness.state == "fresh"
            if not (is_fresh and index.is_whole()):
                return True
        return self._announce(needs_full_rebuild(index))

    def _link_check(self) -> Callable[[], str]:
        """Call this before an incremental run, and what it gives after it."""
        index, stat_cache = self.index, self.index.stat_cache(always_scan=True)
        if not (stat_cache.has_digests and stat_cache.all_differences()):
            return lambda: ""
        if symbol_table.is_due(index.repo, index.name, stat_cache.info.stamp):
            symbols.take(index, self.log)
        before = symbol_table.open_table(index.repo, index.name, stat_cache.info.stamp)
        with scope.changes_to_index(index, stat_cache) as changes:
            links = link_check.Expected(before, changes) if before and changes.files else None

        def check() -> str:
            now = symbols.take(index, self.log) if links else None
            resolves_all = index.engine.resolves_all
            return scope.first_of(links.wrong_in(now, resolves_all)) if links and now else ""

        return check

    def _announce(self, why_full: str) -> bool:
        if why_full:
            self.log.tell(f"Rebuilding in full: {why_full}.")
        return bool(why_full)

    def _check(self) -> Freshness:
        freshness = self.index.inspect().freshness
        if freshness.state == "unknown":
            raise KitError(f"the index could not be checked: {freshness.cause}")
        return freshness

    def _what_is_wrong(self, freshness: Freshness, result: Result) -> str:
        if freshness.state in ("missing", "incomplete"):
            return freshness.cause
        stuck = [path for path in freshness.drifting if path in result.had_the_chance]
        if unverified := {path: why for path, why in freshness.unverified_files if path in stuck}:
            return scope.first_of(unverified)
        return f"the index still differs in {name_some(stuck)}" if stuck else ""

    def _unfinished(self, freshness: Freshness, result: Result) -> str:
        """What a run can leave undone although every digest matches."""
        if freshness.state != "fresh":
            return ""
        if result.embedded and not result.wrote and self._lacks_vectors():
            return "embeddings are missing"
        return needs_full_rebuild(self.index)

    def _lacks_vectors(self) -> bool:
        lacking = (
            embeddings_state(self.index.stat_cache(always_scan=True).info, self.past)
            in LACKING_VECTORS
        )
        return self.options.embeddings and lacking

    def _run(self, command: list[str], full: bool) -> Result:
        index, log = self.index, self.log
        is_fresh = index.inspect().freshness.state == "fresh"
        options = replace(
            self.options, full=full, work_expected=not is_fresh or self._lacks_vectors()
        )
        result = attempt(index, log, command, options)
        if (failure := result.failure) and result.embedded and not failure.killed:
            self.options = replace(self.options, embeddings=False)
            result = attempt(
                index, log, command, replace(options, embeddings=False, work_expected=True)
            )
            if not result.failure:
                log.tell(f"The graph was built without embeddings, because {failure}")
                self.past = self.past._replace(embeddings_error=str(failure))
        if result.failure:
            raise result.failure
        if result.embedded and index.stat_cache(always_scan=True).info.vectors_pending:
            log.tell("Some embeddings could not be built; the next refresh tries them again.")
        if result.wrote:
            self.past = self.past._replace(graph_only=not result.embedded)
            if result.embedded:
                self.past = self.past._replace(embeddings_error="")
        return result
