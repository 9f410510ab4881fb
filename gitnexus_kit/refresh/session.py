"""A refresh under the index's lock, for the worker, the command line and the commit hook."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from filelock import FileLock, Timeout

from gitnexus_kit import engines
from gitnexus_kit.engines.gitnexus.endpoint import URL as _ENDPOINT
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness import before_run, graph_drift, indexed_text
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.index_cache import restoring, saving
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.refresh import proof, symbols, worktrees
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import files, history, layout, user

_POLL_SECONDS = 0.2
_LOOK_SECONDS = 0.02


def run(
    index: GuardedIndex, log: RefreshLog, options: RunOptions, reason: str, even_if_fresh: bool
) -> Freshness:
    if index.repo.distrust:
        raise KitError(index.repo.distrust)
    with run_lock(index, log) as joined:
        joined |= _outwait_engine(index, log)
        options = _with_chosen_embeddings(index, options)
        inspection = index.inspect()
        is_forced = options.full or options.pdg
        is_restored = not options.full and _restore(index, log, inspection)
        inspection = index.inspect() if is_restored else inspection
        freshness = inspection.freshness
        done = freshness.state == "fresh" and not is_forced and not index.needs_upkeep(inspection)
        if done and even_if_fresh:
            has_docs = not is_restored or freshness.indexed_commit == freshness.head_commit
            done = (joined or is_restored) and has_docs and _has_vectors(index, inspection, options)
        worktrees.remember(index.repo)
        if not done:
            _keep_for_corrections(index, inspection)
            options = replace(options, while_serving=mode_of(index.settings).corrects)
            freshness = proof.refresh(index, log, options, reason)
        symbols.take(index, log)
        if not done and freshness.state == "fresh":
            _save(index, log)
        worktrees.forget_removed(index.repo, index.settings)
        return freshness


def restore(index: GuardedIndex, log: RefreshLog) -> bool:
    """Only the look into the cache, which need not wait for a turn to index."""
    with run_lock(index, log):
        worktrees.remember(index.repo)
        return _restore(index, log, index.inspect())


def _restore(index: GuardedIndex, log: RefreshLog, inspection: Inspection) -> bool:
    state = inspection.freshness.state
    if state in ("fresh", "unknown") or not saving.limit_of(index):
        return False
    before_run.keep(index, is_ready=False)
    try:
        return restoring.restore_best(index, log.tell) or (
            state == "missing"
            and worktrees.save_a_sibling(index)
            and restoring.restore_best(index, log.tell)
        )
    except (KitError, OSError) as error:
        log.tell(f"Nothing was restored from the cache: {error}.")
        return False


def _save(index: GuardedIndex, log: RefreshLog) -> None:
    try:
        saving.save(index)
    except (KitError, OSError) as error:
        log.tell(f"The index was not cached: {error}.")


def _has_vectors(index: GuardedIndex, inspection: Inspection, options: RunOptions) -> bool:
    if not (options.embeddings and inspection.stat_cache):
        return True
    state = proof.embeddings_state(inspection.stat_cache.info, index.history())
    return state not in proof.LACKING_VECTORS


def _with_chosen_embeddings(index: GuardedIndex, options: RunOptions) -> RunOptions:
    """`init --no-embeddings` holds until they are asked for, as by naming an endpoint."""
    past = index.history()
    is_asked = options.embeddings_asked or (not options.unattended and os.environ.get(_ENDPOINT))
    if past.embeddings_declined and options.embeddings and is_asked:
        history.save(index.repo, index.name, past._replace(embeddings_declined=False))
        return options
    return replace(options, embeddings=False) if past.embeddings_declined else options


def _keep_for_corrections(index: GuardedIndex, inspection: Inspection) -> None:
    stat_cache = inspection.stat_cache
    is_wanted = mode_of(index.settings).corrects and inspection.freshness.state != "incomplete"
    before_run.keep(index, bool(is_wanted and stat_cache and stat_cache.has_digests))
    if is_wanted and stat_cache and len(stat_cache.all_differences()) <= graph_drift.MOST_FILES:
        indexed_text.keep_through_run(stat_cache)


def _outwait_engine(index: GuardedIndex, log: RefreshLog) -> bool:
    """Lets a run of the engine's own hook end, and says whether there was one."""
    indexer = engines.indexer_of(index.name)
    if not indexer.is_busy(index.repo):
        return False
    log.tell(f"{index.engine.title} is already indexing; waiting for it.")
    give_up = time.monotonic() + index.settings.refresh_timeout_seconds
    while time.monotonic() < give_up and indexer.is_busy(index.repo):
        time.sleep(_POLL_SECONDS)
    return True


@contextmanager
def run_lock(index: GuardedIndex, log: RefreshLog) -> Iterator[bool]:
    """Holds the lock, and says whether another refresh had to end first."""
    path = layout.RUN_LOCK.of(index.repo, index.name)
    lock, joined, shown = FileLock(path), False, ""
    while not take(lock):
        if not files.is_locked(path):
            time.sleep(_LOOK_SECONDS)
            continue  # it was only a guard's look at the lock
        if not joined:
            log.say("A refresh is already running; following it.")
        joined, line = True, log.last_line()
        if line != shown:
            log.progress(shown := line)
        time.sleep(_POLL_SECONDS)
    try:
        files.touch(layout.RUN_STARTED.of(index.repo, index.name))
        yield joined
    finally:
        lock.release()


@contextmanager
def user_slot(most: int, is_urgent: Callable[[], bool]) -> Iterator[None]:
    """One of the user's few places for a background run. An urgent run does without."""
    held = None
    try:
        slots = [FileLock(user.state_path("slots", f"{number}.lock")) for number in range(most)]
        while not (held := next(filter(take, slots), None)) and not is_urgent():
            time.sleep(_POLL_SECONDS)
    except OSError:
        pass  # without a writable home, an uncapped refresh is better than none
    try:
        yield
    finally:
        if held:
            held.release()


def take(lock: FileLock) -> bool:
    """One try. While it waits, `filelock` would make a removed worktree's git folder again."""
    files.make_folder(os.path.dirname(lock.lock_file))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    return True
