"""One indexing run, between a record of the files before it and a comparison after it."""

from __future__ import annotations

import shlex
import time
from contextlib import suppress
from dataclasses import dataclass

from gitnexus_kit import engines, text
from gitnexus_kit.engines import outputs
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.refresh import runner
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import stats


@dataclass(frozen=True)
class Result:
    embedded: bool  # it was asked to
    wrote: bool = False
    had_the_chance: frozenset[str] = frozenset()  # files whose drift is this run's fault
    failure: runner.RunFailed | None = None


def needs_full_rebuild(index: GuardedIndex) -> str:
    """Why an incremental run would leave the index wrong; empty if it would not."""
    ledger, last_run = index.ledger(always_survey=True), index.last_run()
    if last_run.damage or not ledger.has_digests:
        return last_run.damage
    differences = ledger.all_differences()
    if last_run.suspects_in(ledger).keys() - differences.keys():
        return "files changed while they were being indexed"
    steered = any(index.engine.steers_resolution(path.rpartition("/")[2]) for path in differences)
    if last_run.resolution is None:  # an index built without the kit has only whole-file digests
        indexed = index.engine.read_index(index.repo)[1] or {}
        resolved_otherwise = any(
            ledger.digest_of(text.read_source(index.repo.path(path)) or b"") != indexed[path]
            for path in _resolution(index).keys() & indexed.keys()
        )
    else:
        resolved_otherwise = last_run.resolution != _resolution(index)
    if steered or resolved_otherwise or last_run.unresolved(ledger):
        return "module-resolution settings changed"
    return ""


def attempt(
    index: GuardedIndex, log: RefreshLog, command: list[str], options: RunOptions
) -> Result:
    repo, before = index.repo, _steady_ledger(index)
    vet = outputs.Watch(repo, lambda: outputs.vet(repo, index.engine, options.unattended))
    vet()  # planning writes too
    run = engines.indexer_of(index.name).plan(repo, command, before.info, options)
    for notice in run.notices:
        log.tell(notice)
    record = index.last_run().begun(before)
    resolution_before, unseen_before = _resolution(index), before.unseen()
    record.save(repo, index.name)
    log.write(f"$ {shlex.join(run.invocation.argv)}")

    failure = None
    time_limit = index.settings.refresh_timeout_seconds if options.unattended else None
    if run.preparation:
        with suppress(runner.RunFailed):
            runner.run(run.preparation, repo.root, time_limit, log.relay, vet=vet)
    try:
        runner.run(run.invocation, repo.root, time_limit, log.relay, run.vetted, vet)
    except runner.RunFailed as error:
        failure = error
        log.write(str(error))

    after = index.ledger(always_survey=True)
    moved = record.moved_during_run(after)
    wrote = after.info.state == "ready" and after.info.stamp != before.info.stamp
    rebuilt = wrote and not failure and (options.full or before.info.state == "missing")
    if rebuilt:
        record = record.rebuilt()
    if rebuilt or (wrote and record.resolution is None):
        record = record.resolved(after, resolution_before, _resolution(index))
    if rebuilt and options.full:
        record = record.offered_all(after, apart_from=moved | unseen_before | after.unseen())
    record = record.ended(after)
    record.save(repo, index.name)
    differing = {*after.all_differences(), *record.in_doubt(after)}
    # A file that came and went during the run is in neither picture, and no fault of the engine.
    known = {path for path, _ in before.signatures()} | before.all_differences().keys()
    at_fault = known & differing if after.has_digests else known
    if not wrote:
        at_fault |= differing & resolution_before.keys()
    return Result(run.embeds, wrote, frozenset(at_fault - moved), failure)


def _resolution(index: GuardedIndex) -> dict[str, str]:
    digests = index.engine.read_index(index.repo)[1] or {}
    return engines.indexer_of(index.name).resolution_digests(index.repo, digests)


def _steady_ledger(index: GuardedIndex) -> Ledger:
    """Waits out the clock tick of files written a moment ago, which would count as moved."""
    ledger = index.ledger(always_survey=True)
    for pause_ns in (2 * stats.TICK_NS, stats.COARSE_TICK_NS):
        if all(signature is not None for _, signature in ledger.signatures()):
            break
        time.sleep(pause_ns / 1e9)
        ledger = index.ledger(always_survey=True)
    return ledger
