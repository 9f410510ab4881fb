"""A refresh under the index's lock, for the worker, the command line and the commit hook."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from gitnexus_kit import engines
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness import check
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.refresh import log, proof, requests, symbols
from gitnexus_kit.refresh.attempt import Job
from gitnexus_kit.state import files, history

_POLL_SECONDS = 0.2
_LOOK_SECONDS = 0.02


def run(job: Job, options: RunOptions, reason: str, even_if_fresh: bool) -> Freshness:
    if job.repo.distrust:
        raise KitError(job.repo.distrust)
    with _run_lock(job) as joined:
        joined |= _outwait_engine(job)
        inspection = check.inspect(job.repo, job.engine, job.settings)
        done = inspection.freshness.state == "fresh" and not (options.full or options.pdg)
        if done and joined and even_if_fresh and options.embeddings and inspection.ledger:
            past = history.load(job.repo, job.engine.name)
            done = proof.embeddings_state(inspection.ledger.info, past) not in proof.LACKING_VECTORS
        freshness = inspection.freshness
        if not done or (even_if_fresh and not joined):
            freshness = proof.refresh(job, options, reason)
        symbols.take(job)
        return freshness


def _outwait_engine(job: Job) -> bool:
    """Lets a run of the engine's own hook end, and says whether there was one."""
    indexer = engines.indexer_of(job.engine.name)
    if not indexer.is_busy(job.repo):
        return False
    job.tell(f"{job.engine.title} is already indexing; waiting for it.")
    give_up = time.monotonic() + job.settings.refresh_timeout_seconds
    while time.monotonic() < give_up and indexer.is_busy(job.repo):
        time.sleep(_POLL_SECONDS)
    return True


@contextmanager
def _run_lock(job: Job) -> Iterator[bool]:
    """Holds the lock, and says whether another refresh had to end first."""
    path = requests.run_lock(job.repo, job.engine.name)
    lock, joined, shown = FileLock(path), False, ""
    while not take(lock):
        if not files.is_locked(path):
            time.sleep(_LOOK_SECONDS)
            continue  # it was only a guard's look at the lock
        if not joined:
            job.say("A refresh is already running; following it.")
        joined, line = True, log.last_line(requests.log_path(job.repo, job.engine.name))
        if line != shown:
            job.progress(shown := line)
        time.sleep(_POLL_SECONDS)
    try:
        yield joined
    finally:
        lock.release()


@contextmanager
def user_slot(most: int) -> Iterator[None]:
    """One of the user's few places for a background run, across all repositories."""
    from gitnexus_kit.state import user

    held = None
    try:
        slots = [FileLock(user.state_path("slots", f"{number}.lock")) for number in range(most)]
        while not (held := next(filter(take, slots), None)):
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
