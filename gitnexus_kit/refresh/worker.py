"""The background worker: one per index. It serves requests until none is left, then ends."""

from __future__ import annotations

import contextlib
import sys
import time
from dataclasses import replace
from functools import partial

from filelock import FileLock

from gitnexus_kit import engines, settings
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import processes, requests, schedule, session, worktrees
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.refresh.requests import Request
from gitnexus_kit.state import conversation, events, files, layout

_LONGEST_WAIT_FOR_GIT_SECONDS = 600


def main(root: str, engine_name: str) -> None:
    repo = git_repo.find(root)
    if repo is None or repo.root != root:
        return
    engine = engines.get(engine_name)
    lock = FileLock(layout.WORKER_LOCK.of(repo, engine_name))
    try:
        while requests.pending(repo, engine_name):
            if session.take(lock):
                try:
                    _serve_all(repo, engine)
                finally:
                    lock.release()
            elif files.is_locked(lock.lock_file):
                return  # the worker that holds the lock will find our request
            else:
                time.sleep(0.02)  # it was only a guard's look at the lock
        conversation.forget_old(repo)
    except Exception as error:
        events.record_error(repo, "worker", error)


def _serve_all(repo: Repo, engine: Engine) -> None:
    while True:
        # A killed worker's requests get one more try only: they may be what killed it.
        batch = [*requests.drop_from_hand(repo, engine.name), *_take(repo, engine.name)]
        if not batch:
            return
        _serve(repo, engine, batch)
        requests.drop_from_hand(repo, engine.name)


def _take(repo: Repo, engine_name: str) -> list[Request]:
    """All requests, once git has finished: until then hook managers hide unstaged edits."""
    give_up = time.monotonic() + _LONGEST_WAIT_FOR_GIT_SECONDS
    while True:
        pending = requests.pending(repo, engine_name)
        gits = {request.git_process for request in pending.values()}
        has_own_request = 0 in gits  # one that no git command made
        if has_own_request or time.monotonic() > give_up or not any(map(processes.is_alive, gits)):
            break
        time.sleep(0.1)
    # A request from an agent does not wait for git, and leaves git's own for afterwards.
    in_time = time.monotonic() <= give_up
    taken = []
    for path, request in pending.items():
        if not (in_time and processes.is_alive(request.git_process)):
            taken.append(path)
    requests.take_in_hand(repo, engine_name, taken)
    return [pending[path] for path in taken]


def _serve(repo: Repo, engine: Engine, batch: list[Request]) -> None:
    current = settings.load(repo)
    requests.read_ahead(repo, current)
    index = GuardedIndex(repo, engine, current)
    inspection, past = index.inspect(), index.history()
    state = inspection.freshness.state
    if git_repo.is_rebasing(repo):
        batch = [request for request in batch if not request.git_process]
    batch = [request for request in batch if not request.check_only]
    explicit = any(request.explicit for request in batch)
    worktrees.forget_removed(repo, current)
    if batch and not explicit and state != "fresh" and session.restore(index, RefreshLog(index)):
        inspection, past = index.inspect(), index.history()
        state = inspection.freshness.state
    if not explicit:
        unasked_build = state == "missing" and not any(request.may_build for request in batch)
        has_chores = index.needs_upkeep(inspection) or any(request.symbols for request in batch)
        no_work = state == "fresh" and not has_chores
        if not batch or no_work or state == "unknown" or unasked_build or past.is_backing_off():
            return
    if all(request.is_routine for request in batch):
        in_turn = all(request.in_turn for request in batch)
        if schedule.seconds_put_off(index, inspection, in_turn):
            return
    embeddings = current.embeddings and all(request.embeddings for request in batch)
    options = RunOptions(
        full=any(request.full for request in batch),
        pdg=any(request.pdg for request in batch),
        # A failed attempt can cost a full rebuild, so only a person starts the next one.
        embeddings=embeddings and (explicit or not past.embeddings_error),
        unattended=True,
    )
    reason = ", ".join(dict.fromkeys(request.reason for request in batch))
    is_awaited = partial(requests.is_awaited, repo, engine.name)
    with session.user_slot(current.max_background_refreshes, is_awaited):
        options = replace(options, is_background=not is_awaited())
        # A failure is in the log and the history, where `status` shows it.
        with contextlib.suppress(KitError, OSError):
            session.run(index, RefreshLog(index), options, reason, even_if_fresh=explicit)


if __name__ == "__main__":
    main(*sys.argv[1:])
