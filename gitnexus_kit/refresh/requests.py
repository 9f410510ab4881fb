"""Asking for a background refresh, and seeing whether one runs. This is on the guard's path.

No request is lost: it is written before the worker's lock is looked at, and a worker looks
for requests once more after it has let go of that lock. A request in hand stays on disk until
it is served, for the next worker to find if this one is killed.
"""

import os
import sys
import time
from typing import NamedTuple

from gitnexus_kit import engines
from gitnexus_kit.engines import outputs
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Activity
from gitnexus_kit.refresh import processes
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, history, layout

_WORKER_START_SECONDS = 15  # a request this young counts as running although no lock is held yet
_LARGE_GIT_INDEX_BYTES = 100_000  # about a thousand files


class Request(NamedTuple):
    reason: str
    full: bool = False
    pdg: bool = False
    embeddings: bool = True
    explicit: bool = False  # the user asked: run it despite earlier failures
    may_build: bool = False  # may build a first index
    check_only: bool = False  # only finish the stat cache
    symbols: bool = False  # take the symbol table, even if the index is fresh
    awaited: bool = False  # a query waits for it
    in_turn: bool = False  # an agent is about to edit
    git_process: int = 0  # wait until it has ended

    @property
    def is_routine(self) -> bool:
        """It comes from git, or from the start or end of a turn, and may be put off."""
        return not (self.explicit or self.may_build or self.awaited or self.symbols)


def submit(repo: Repo, engine: str, request: Request) -> None:
    path = layout.REQUESTS.of(repo, engine, f"{time.time_ns()}-{os.urandom(4).hex()}")
    files.write_json(path, request._asdict())
    if not files.is_locked(layout.WORKER_LOCK.of(repo, engine)):
        worker = [sys.executable, "-m", "gitnexus_kit.refresh.worker", repo.root, engine]
        processes.start_detached(worker, path)


def offer(repo: Repo, engine: str, settings: Settings, request: Request) -> bool:
    """Submits a hook's request if a refresh will follow. Raises OSError if it cannot be stored."""
    if not hooks_may_refresh(repo, engine, settings):
        return False
    if not request.symbols and outputs.needs_person(repo, engines.get(engine)):
        return False
    submit(repo, engine, request)
    return True


def read_ahead(repo: Repo, settings: Settings) -> None:
    """Starts `reading_ahead` in a large checkout, once after each change to what git tracks."""
    git_index, mark = os.path.join(repo.git_dir, "index"), layout.READ_AHEAD.of(repo)
    if not settings.auto_refresh or repo.distrust or not os.path.isfile(git_index):
        return
    is_large = os.path.getsize(git_index) > _LARGE_GIT_INDEX_BYTES
    if is_large and files.modified_at(mark) < files.modified_at(git_index):
        files.touch(mark)
        command = [sys.executable, "-m", "gitnexus_kit.refresh.reading_ahead", repo.root]
        processes.start_detached(command, mark)


def hooks_may_refresh(repo: Repo, engine: str, settings: Settings) -> bool:
    allowed = settings.auto_refresh and not repo.distrust
    return allowed and not history.load(repo, engine).is_backing_off()


def pending(repo: Repo, engine: str) -> dict[str, Request]:
    return _read(layout.REQUESTS.of(repo, engine))


def take_in_hand(repo: Repo, engine: str, paths: list[str]) -> None:
    folder = layout.REQUESTS_IN_HAND.of(repo, engine)
    files.make_folder(folder)
    for path in paths:
        os.replace(path, os.path.join(folder, os.path.basename(path)))


def drop_from_hand(repo: Repo, engine: str) -> list[Request]:
    """Call it with the worker's lock held. Gives what was in hand."""
    held = _read(layout.REQUESTS_IN_HAND.of(repo, engine))
    for path in held:
        os.unlink(path)
    return list(held.values())


def _read(folder: str) -> dict[str, Request]:
    """By path. A damaged request still asks for a plain refresh."""
    blank = Request(reason="damaged request")._asdict()
    paths = [os.path.join(folder, name) for name in files.names_in(folder)]
    return {path: Request(**files.read_fields(path, blank)) for path in paths}


def is_running(repo: Repo, engine: str) -> bool:
    folder = layout.REQUESTS.of(repo, engine)
    # In the order in which the work passes through them, so that it cannot slip between two.
    for name in reversed(files.names_in(folder)):
        path = os.path.join(folder, name)
        is_young = abs(time.time() - files.modified_at(path)) < _WORKER_START_SECONDS
        if is_young or files.is_locked(path):  # by its worker, however long that takes to start
            return True
    locks = (layout.WORKER_LOCK, layout.RUN_LOCK)
    return any(files.is_locked(lock.of(repo, engine)) for lock in locks)


def activity(repo: Repo, engine: str) -> tuple[Activity, float]:
    """What a refresh is doing, and for how many seconds it has been running."""
    if not is_running(repo, engine):
        return "idle", 0
    if files.is_locked(layout.RUN_LOCK.of(repo, engine)):
        began = files.modified_at(layout.RUN_STARTED.of(repo, engine))
        return "running", max(0.0, time.time() - began) if began else 0
    gits = [request.git_process for request in pending(repo, engine).values()]
    if gits and all(map(processes.is_alive, gits)):
        return "git", 0
    return "queued", 0


def is_awaited(repo: Repo, engine: str) -> bool:
    waiting = (
        *pending(repo, engine).values(),
        *_read(layout.REQUESTS_IN_HAND.of(repo, engine)).values(),
    )
    return any(request.awaited for request in waiting)


def wait(repo: Repo, engine: str, deadline: float) -> None:
    """Returns when a refresh has ended, when none runs, or at this monotonic time."""
    record = history.path(repo, engine)
    before = files.modified_at(record)
    while time.monotonic() < deadline and is_running(repo, engine):
        time.sleep(0.05)
        if files.modified_at(record) != before:
            return
