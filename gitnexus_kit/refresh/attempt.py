"""One indexing run, between a record of the files before it and a comparison after it."""

from __future__ import annotations

import shlex
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from gitnexus_kit import engines
from gitnexus_kit.engines import outputs
from gitnexus_kit.engines.base import ANY_LINEAGE
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness import versions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.refresh import runner, scope, symbols
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import stats
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.outline import Kind
from gitnexus_kit.symbols.outlines import Outliner

_OUTLINE_SECONDS = 10


@dataclass(frozen=True)
class Result:
    embedded: bool  # it was asked to
    wrote: bool = False
    had_the_chance: frozenset[str] = frozenset()  # files whose drift is this run's fault
    failure: runner.RunFailed | None = None


def attempt(
    index: GuardedIndex, log: RefreshLog, command: list[str], options: RunOptions
) -> Result:
    repo, before = index.repo, _steady_stat_cache(index)
    vet = outputs.Watch(repo, lambda: outputs.vet(repo, index.engine, options.unattended))
    vet()  # planning writes too
    run = engines.indexer_of(index.name).plan(repo, command, before.info, options)
    for notice in run.notices:
        log.tell(notice)
    record = index.last_run().begun(before)
    resolution_before, unseen_before = scope.resolution(index), before.unseen()
    record.save(repo, index.name)
    log.write(f"$ {shlex.join(run.invocation.argv)}")

    failure = None
    time_limit = index.settings.refresh_timeout_seconds if options.unattended else None
    if run.preparation:
        with suppress(runner.RunFailed):
            runner.run(run.preparation, repo.root, time_limit, log.relay, vet=vet)
    try:
        invocation = replace(run.invocation, is_background=options.is_background)
        runner.run(invocation, repo.root, time_limit, log.relay, run.vetted, vet)
        if run.follow_up:
            log.write(f"Then: {shlex.join(run.follow_up.argv)}")
            follow_up = replace(run.follow_up, is_background=options.is_background)
            runner.run(follow_up, repo.root, time_limit, log.relay, run.vetted, vet)
        if run.afterwards:
            run.afterwards()
    except runner.RunFailed as error:
        meaning = [said for sign, said in run.explanations.items() if sign in str(error)]
        failure = runner.RunFailed(meaning[0]) if meaning else error
        log.write(str(error))

    after = index.stat_cache(always_scan=True)
    moved = record.moved_during_run(after)
    wrote = after.info.state == "ready" and after.info.stamp != before.info.stamp
    # Some engines write nothing when a rebuild changes nothing.
    is_full = options.full or before.info.state == "missing" or _started_over(before, after)
    rebuilt = not failure and is_full
    rebuilt = rebuilt and (wrote or (after.has_digests and not index.engine.resolves_all))
    if rebuilt:
        record = record.rebuilt(after)
    if rebuilt or (wrote and record.resolution is None):
        record = record.resolved(after, resolution_before, scope.resolution(index))
    if rebuilt and wrote and options.full:
        record = record.offered_all(after, apart_from=moved | unseen_before | after.unseen())
    if wrote:
        record = record._replace(watched_stamp=after.info.stamp)
    record = record.ended(after)
    record.save(repo, index.name)
    rewritten = {
        path for path in moved if before.digest_on_disk(path) == after.indexed_digest(path)
    }
    if wrote and (rewritten := rewritten - after.all_differences().keys()):
        _settle_rewritten(index, log, rewritten, after)
    differing = {*after.all_differences(), *index.last_run().unverified_files(after)}
    # A file that came and went during the run is in neither picture, and no fault of the engine.
    known = {path for path, _ in before.signatures()} | before.all_differences().keys()
    at_fault = known & differing if after.has_digests else known
    if not wrote:
        at_fault |= differing & resolution_before.keys()
    return Result(run.embeds, wrote, frozenset(at_fault - moved), failure)


def _started_over(before: StatCache, after: StatCache) -> bool:
    """Whether the engine chose to make a new database, as it does after an upgrade or a crash."""
    return after.info.lineage not in ("", ANY_LINEAGE, before.info.lineage)


def _settle_rewritten(
    index: GuardedIndex, log: RefreshLog, paths: set[str], after: StatCache
) -> None:
    """The engine may have read such a file half written, which shows in its definitions."""
    symbols.take(index, log)
    table = symbol_table.open_table(index.repo, index.name, after.info.stamp)
    damaged = set()
    with Outliner(index.repo, time.monotonic() + _OUTLINE_SECONDS) as outliner:
        project = versions.on_disk(after, outliner)
        for path in paths:
            file = project.source(path)
            kinds = {definition.kind for definition in file.outline.definitions} if file else set()
            if table and kinds & {Kind.FUNCTION, Kind.CLASS} and not table.outline(path):
                damaged.add(path)
    digests = {path: digest for path in paths if (digest := after.indexed_digest(path))}
    index.last_run().settled(digests, damaged).save(index.repo, index.name)


def _steady_stat_cache(index: GuardedIndex) -> StatCache:
    """Waits out the clock tick of files written a moment ago, which would count as moved."""
    stat_cache = index.stat_cache(always_scan=True)
    for pause_ns in (2 * stats.TICK_NS, stats.COARSE_TICK_NS):
        if all(signature is not None for _, signature in stat_cache.signatures()):
            break
        time.sleep(pause_ns / 1e9)
        stat_cache = index.stat_cache(always_scan=True)
    return stat_cache
