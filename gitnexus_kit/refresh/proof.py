"""A refresh: as many runs as it takes to get an index that checks out, and no more."""

from __future__ import annotations

import time
from dataclasses import replace

from gitnexus_kit.engines import commands, outputs, pins
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness import check
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.refresh.attempt import Job, Result, attempt, needs_full_rebuild
from gitnexus_kit.state import events, history
from gitnexus_kit.state.history import History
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


def refresh(job: Job, options: RunOptions, reason: str) -> Freshness:
    """Call it with the run lock held. The result still drifts only if files changed meanwhile."""
    name, started = job.engine.name, time.monotonic()
    job.log(f"Refresh started: {reason}")
    progress = _Refresh(job, options, history.load(job.repo, name))
    try:
        freshness = progress.until_proved()
    except outputs.NeedsPerson as error:  # as a failure, it would lift the block
        job.log(f"Refresh left out: {error}")
        raise
    except (KitError, OSError) as error:
        job.log(f"Refresh failed: {error}")
        _record(job, progress.past, started, reason, error=str(error))
        raise
    job.log(f"Refresh finished: {freshness.state}")
    _record(job, progress.past, started, reason, error="")
    return freshness


def _record(job: Job, past: History, started: float, reason: str, error: str) -> None:
    name, seconds = job.engine.name, round(time.monotonic() - started, 2)
    counters = ["refreshes", "refreshFailures"] if error else ["refreshes"]
    events.record(
        job.repo, "refresh", engine=name, reason=reason, seconds=seconds, counters=counters
    )
    past = past.replace(finished_at=time.time(), error=error)
    if error:
        try:
            stamp = job.engine.read_index(job.repo)[0].stamp
        except (KitError, OSError):
            stamp = ""
        past = past.replace(failures=past.failures + 1, failed_stamp=stamp)
    else:
        past = past.replace(failures=0, failed_stamp="", seconds=float(seconds))
    history.save(job.repo, name, past)


class _Refresh:
    def __init__(self, job: Job, options: RunOptions, past: History) -> None:
        self.job, self.options, self.past = job, options, past

    def until_proved(self) -> Freshness:
        job = self.job
        outputs.vet(job.repo, job.engine, self.options.unattended)
        command = commands.require(job.repo, job.engine, job.settings)
        if not job.settings.engine_command:
            pins.pin(job.repo, job.engine.name, command)
        full, escalated = self.options.full or self._announce(needs_full_rebuild(job)), False
        runs_left = 0 if self.options.unattended else _EXTRA_FOREGROUND_RUNS
        while True:
            result = self._run(command, full)
            freshness = self._check()
            wrong = self._what_is_wrong(freshness, result)
            if wrong and (full or escalated):
                raise KitError(f"the indexer reported success, but {wrong}")
            if wrong:
                full = escalated = self._announce(wrong)
            elif freshness.state != "fresh" and runs_left:
                runs_left -= 1
                job.tell(f"Changed meanwhile: {name_some(freshness.drifting)}. Indexing again.")
                full = self._announce(needs_full_rebuild(job))
            elif not (full or escalated) and (why := self._unfinished(freshness, result)):
                full = escalated = self._announce(why)
            else:
                return freshness

    def _announce(self, why_full: str) -> bool:
        if why_full:
            self.job.tell(f"Rebuilding in full: {why_full}.")
        return bool(why_full)

    def _check(self) -> Freshness:
        job = self.job
        freshness = check.inspect(job.repo, job.engine, job.settings).freshness
        if freshness.state == "unknown":
            raise KitError(f"the index could not be checked: {freshness.cause}")
        return freshness

    def _what_is_wrong(self, freshness: Freshness, result: Result) -> str:
        if freshness.state in ("missing", "incomplete"):
            return freshness.cause
        stuck = [path for path in freshness.drifting if path in result.had_the_chance]
        return f"the index still differs in {name_some(stuck)}" if stuck else ""

    def _unfinished(self, freshness: Freshness, result: Result) -> str:
        """What a run can leave undone although every digest matches."""
        if freshness.state != "fresh":
            return ""
        if result.embedded and not result.wrote and self._lacks_vectors():
            return "embeddings are missing"
        return needs_full_rebuild(self.job)

    def _lacks_vectors(self) -> bool:
        lacking = embeddings_state(self.job.ledger().info, self.past) in LACKING_VECTORS
        return self.options.embeddings and lacking

    def _run(self, command: list[str], full: bool) -> Result:
        job = self.job
        is_fresh = check.inspect(job.repo, job.engine, job.settings).freshness.state == "fresh"
        options = replace(
            self.options, full=full, work_expected=not is_fresh or self._lacks_vectors()
        )
        result = attempt(job, command, options)
        if (failure := result.failure) and result.embedded and not failure.killed:
            self.options = replace(self.options, embeddings=False)
            result = attempt(job, command, replace(options, embeddings=False, work_expected=True))
            if not result.failure:
                job.tell(f"The graph was built without embeddings, because {failure}")
                self.past = self.past.replace(embeddings_error=str(failure))
        if result.failure:
            raise result.failure
        if result.embedded and job.ledger().info.vectors_pending:
            job.tell("Some embeddings could not be built; the next refresh tries them again.")
        if result.wrote:
            self.past = self.past.replace(graph_only=not result.embedded)
            if result.embedded:
                self.past = self.past.replace(embeddings_error="")
        return result
