"""One indexing run, between a record of the files before it and a comparison after it."""

from __future__ import annotations

import shlex
import time
from contextlib import suppress
from dataclasses import dataclass

from gitnexus_kit import engines
from gitnexus_kit.engines import outputs
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.indexer import Report, RunOptions
from gitnexus_kit.freshness import doubts as doubts_module
from gitnexus_kit.freshness import ledger as ledger_module
from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.freshness.survey import digest_of
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.refresh import log, requests, runner
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, stats

_FEW_FILES = 10


@dataclass(frozen=True)
class Job:
    """The index to refresh, and where to say how it goes."""

    repo: Repo
    engine: Engine
    settings: Settings
    say: Report = lambda line: None
    progress: Report = lambda line: None

    def ledger(self) -> Ledger:
        kinds = self.settings.source_kinds(self.engine.name)
        return ledger_module.current(self.repo, self.engine, kinds, always_survey=True)

    def log(self, line: str) -> None:
        log.write(requests.log_path(self.repo, self.engine.name), line)

    def tell(self, line: str) -> None:
        self.log(line)
        self.say(line)

    def resolution(self) -> dict[str, str]:
        digests = self.engine.read_index(self.repo)[1] or {}
        return engines.indexer_of(self.engine.name).resolution_digests(self.repo, digests)


@dataclass(frozen=True)
class Result:
    embedded: bool  # it was asked to
    wrote: bool = False
    had_the_chance: frozenset[str] = frozenset()  # files whose drift is this run's fault
    failure: runner.RunFailed | None = None


def needs_full_rebuild(job: Job) -> str:
    """Why an incremental run would leave the index wrong; empty if it would not."""
    ledger, doubts = job.ledger(), doubts_module.load(job.repo, job.engine.name)
    if doubts.damaged:
        return "the record of the last refresh is damaged"
    if not ledger.has_digests:
        return ""
    differences = ledger.all_differences()
    if doubts_module.suspects(doubts, ledger).keys() - differences.keys():
        return "files changed while they were being indexed"
    steered = any(job.engine.steers_resolution(path.rpartition("/")[2]) for path in differences)
    if doubts.resolution is None:  # an index built without the kit has only whole-file digests
        indexed = job.engine.read_index(job.repo)[1] or {}
        resolved_otherwise = any(
            digest_of(ledger, files.read(job.repo.path(path))) != indexed[path]
            for path in job.resolution().keys() & indexed.keys()
        )
    else:
        resolved_otherwise = doubts.resolution != job.resolution()
    if steered or resolved_otherwise or doubts_module.unresolved(doubts, ledger):
        return "module-resolution settings changed"
    return ""


def attempt(job: Job, command: list[str], options: RunOptions) -> Result:
    repo, name = job.repo, job.engine.name
    before = _steady_ledger(job)
    vet = outputs.Watch(repo, lambda: outputs.vet(repo, job.engine, options.unattended))
    vet()  # planning writes too
    run = engines.indexer_of(job.engine.name).plan(repo, command, before.info, options)
    for notice in run.notices:
        job.tell(notice)
    doubts = doubts_module.before_run(doubts_module.load(repo, name), before)
    resolution_before, unseen_before = job.resolution(), before.unseen()
    doubts_module.save(repo, name, doubts)
    job.log(f"$ {shlex.join(run.invocation.argv)}")

    def on_line(line: str) -> None:
        job.log(line)
        job.progress(line)

    failure = None
    time_limit = job.settings.refresh_timeout_seconds if options.unattended else None
    if run.preparation:
        with suppress(runner.RunFailed):
            runner.run(run.preparation, repo.root, time_limit, on_line, vet=vet)
    try:
        runner.run(run.invocation, repo.root, time_limit, on_line, run.vetted, vet)
    except runner.RunFailed as error:
        failure = error
        job.log(str(error))

    after = job.ledger()
    moved = doubts_module.moved_during_run(doubts, after)
    wrote = after.info.state == "ready" and after.info.stamp != before.info.stamp
    rebuilt = wrote and not failure and (options.full or before.info.state == "missing")
    if rebuilt:
        doubts = doubts.replace(suspects={}, damaged=False)
    if rebuilt or (wrote and doubts.resolution is None):
        # The earlier digests win: a file that changed during the run was not resolved by it.
        now = job.resolution()
        resolution = {path: resolution_before.get(path, digest) for path, digest in now.items()}
        doubts = doubts.replace(steering=after.steering, resolution=resolution)
    if rebuilt and options.full:
        not_offered = moved | unseen_before | after.unseen()
        doubts = doubts.replace(declined=_left_out(after, not_offered))
    suspects = doubts_module.suspects(doubts, after)
    if not after.has_digests:
        # A half-written index shows no digests, so the comparison stays open for the next run.
        doubts_module.save(repo, name, doubts)
    else:
        doubts_module.save(repo, name, doubts.replace(suspects=suspects, signatures_before_run=b""))
    differing = {*after.all_differences(), *suspects, *doubts_module.unresolved(doubts, after)}
    # A file that came and went during the run is in neither picture, and no fault of the engine.
    known = {path for path, _ in before.signatures()} | before.all_differences().keys()
    at_fault = known & differing if after.has_digests else known
    if not wrote:
        at_fault |= differing & resolution_before.keys()
    return Result(run.embeds, wrote, frozenset(at_fault - moved), failure)


def _steady_ledger(job: Job) -> Ledger:
    """Waits out the clock tick of files written a moment ago, which would count as moved."""
    ledger = job.ledger()
    for pause_ns in (2 * stats.TICK_NS, stats.COARSE_TICK_NS):
        if all(signature is not None for _, signature in ledger.signatures()):
            break
        time.sleep(pause_ns / 1e9)
        ledger = job.ledger()
    return ledger


def _left_out(ledger: Ledger, not_offered: set[str]) -> dict[str, str]:
    """What a full rebuild declined. Nothing, if it is so much that the engine must have failed."""
    absent = {
        path: on_disk
        for path, (indexed, on_disk) in ledger.all_differences().items()
        if indexed is None and on_disk and path not in not_offered
    }
    taken = sum(len(ledger.indexed_in(folder)) for folder in ledger.folders)
    return absent if taken and len(absent) <= max(taken, _FEW_FILES) else {}
