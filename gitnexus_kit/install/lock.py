"""One change to a clone's wiring at a time, from reading the files to writing them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import journal, record
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout

_COMMAND_WAIT_SECONDS = 600  # the other run may be downloading an engine


class BusyError(KitError):
    pass


def path_of(repo: Repo) -> str:
    return layout.INSTALL_LOCK.of(repo)


@contextmanager
def for_command(repo: Repo, tell: Callable[[str], None]) -> Iterator[None]:
    """For `init` and `uninstall`, which also clean up after a run that was killed."""
    if files.is_locked(path_of(repo)):
        tell("Waiting for another `init` or `uninstall` in this clone.")
    with held(repo, _COMMAND_WAIT_SECONDS):
        if journal.recover(repo):
            tell("An earlier run was cut off; the files that it had changed are put back.")
        yield


@contextmanager
def held(repo: Repo, seconds: float) -> Iterator[None]:
    lock = _acquire(path_of(repo), seconds)
    try:
        yield
    finally:
        if not (os.path.exists(record.path_of(repo)) or record.other_checkouts(repo)):
            files.remove(path_of(repo))
            with suppress(OSError):
                os.rmdir(layout.folder_of(repo, clone=True))
        lock.release()


def _acquire(path: str, seconds: float) -> FileLock:
    """The last `uninstall` removes the file, and a lock on a removed file keeps no one out."""
    while True:
        lock = FileLock(path, timeout=seconds)
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(path))
        try:
            with open(path, "ab") as first_seen:
                lock.acquire()
                if os.path.samestat(os.fstat(first_seen.fileno()), os.stat(path)):
                    return lock
        except (FileNotFoundError, FileExistsError):
            pass  # the folder went meanwhile, perhaps just as filelock was making it
        except Timeout:
            raise BusyError(
                "another `init` or `uninstall` is at work in this clone; let it end, or stop it"
            ) from None
        lock.release()
