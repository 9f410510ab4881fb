"""Planned changes to files, and applying them all or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from gitnexus_kit import text
from gitnexus_kit.install import interrupts
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

MOST_BYTES = 32 * 1024 * 1024  # Claude Code keeps its history beside its servers
CHANGED_MEANWHILE = "was changed by another program"


@dataclass(frozen=True)
class File:
    data: bytes
    mode: int | None = None  # None: whatever the umask gives


@dataclass(frozen=True)
class Link:
    target: str


State = File | Link | None


@dataclass(frozen=True)
class Change:
    path: str
    before: State
    after: State


class Draft:
    """The file system as it will be. Nothing is written before `apply`."""

    def __init__(self) -> None:
        self._before: dict[str, State] = {}
        self._after: dict[str, State] = {}

    def state(self, path: str, limit: int = MOST_BYTES) -> State:
        """What is at exactly this path: a symlink is not followed."""
        if path not in self._after:
            self._before[path] = self._after[path] = _look(path, limit)
        return self._after[path]

    def place(self, path: str, state: State) -> None:
        """Changes are applied in the order of their last placing, so copy before overwriting."""
        self.state(path)
        del self._after[path]
        self._after[path] = state

    def resolve(self, path: str) -> str:
        """The real path, unless the draft has put a file in the place of a link."""
        return path if isinstance(self._after.get(path), File) else os.path.realpath(path)

    def read(self, path: str) -> bytes | None:
        state = self.state(self.resolve(path))
        if isinstance(state, Link):
            raise KitError(f"{text.quote(path)} is a loop of symbolic links")
        return state.data if state else None

    def write(self, path: str, data: bytes | None, new_mode: int | None = None) -> None:
        """Goes through symlinks and keeps the mode. None deletes."""
        path = self.resolve(path)
        state = self.state(path)
        mode = state.mode if isinstance(state, File) else new_mode
        self.place(path, None if data is None else File(data, mode))

    def changes(self) -> list[Change]:
        changes = []
        for path, after in self._after.items():
            before = self._before[path]
            if before != after:
                changes.append(Change(path, before, after))
        return changes


def missing_folders(changes: list[Change]) -> list[str]:
    """The folders that these changes will make, outermost first."""
    missing = set()
    for change in changes:
        folder = os.path.dirname(change.path)
        while change.after and not os.path.lexists(folder):
            missing.add(folder)
            folder = os.path.dirname(folder)
    return sorted(missing)


def remove_empty(folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


def new_suffix() -> str:
    """For the temporary copy that is written beside a file."""
    return f".{os.urandom(6).hex()}.tmp"


@interrupts.deferred()
def apply(changes: list[Change], suffix: str = "") -> None:
    """In order. After a failure or an interrupt, every file is put back."""
    folders, suffix = missing_folders(changes), suffix or new_suffix()
    done: list[Change] = []
    try:
        for change in changes:
            interrupts.stop_if_asked()
            done.append(change)
            try:
                _put(change.path, change.after, suffix, partial(_require_unchanged, change))
            except KitError:
                done.pop()
                raise
            except OSError as error:
                done.pop()
                reason = error.strerror or error
                raise KitError(f"cannot write {text.quote(change.path)}: {reason}") from error
    except BaseException as error:
        stuck = [change.path for change in reversed(done) if not _put_back(change, suffix)]
        remove_empty(folders)
        if not isinstance(error, KitError):
            raise
        outcome = f"Could not put back {text.name_some(stuck)}" if stuck else "Nothing was changed"
        raise KitError(f"{error}. {outcome}.") from error


def undo(change: Change, suffix: str) -> None:
    """For a change that may not have been made, to a file that may have been edited since."""
    with suppress(OSError):
        os.unlink(change.path + suffix)
    now, after = _look(change.path, None), change.after
    if isinstance(now, File) and isinstance(after, File) and after.mode is None:
        after = File(after.data, now.mode)
    if now == after:
        _put(change.path, change.before, suffix)


def _require_unchanged(change: Change) -> None:
    if _look(change.path, None) != change.before:
        raise KitError(f"{text.quote(change.path)} {CHANGED_MEANWHILE}")


def _put_back(change: Change, suffix: str) -> bool:
    try:
        _put(change.path, change.before, suffix)
    except OSError:
        return False
    return True


def _look(path: str, limit: int | None) -> State:
    if os.path.islink(path):
        return Link(os.readlink(path))
    data = text.read_bytes(path, limit or 2**62)
    return None if data is None else File(data, stat.S_IMODE(os.stat(path).st_mode))


def _put(path: str, state: State, suffix: str, vet: Callable[[], None] = lambda: None) -> None:
    """`vet` runs at the last moment, since a running host writes some of these files too."""
    if state is None:
        vet()
        with suppress(FileNotFoundError):
            os.unlink(path)
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = path + suffix
    try:
        if isinstance(state, Link):
            os.symlink(state.target, temporary)
        else:
            write_new(temporary, state, like=path)
        vet()
        files.replace(temporary, path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def write_new(path: str, state: File, like: str = "") -> None:
    # Private from the start: settings may hold keys.
    first_mode = 0o666 if state.mode is None else 0o600
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
        file.write(state.data)
        file.flush()
        os.fsync(file.fileno())
    if like and hasattr(os, "chown"):
        with suppress(OSError):
            owner = os.lstat(like)
            os.chown(path, owner.st_uid, owner.st_gid)
    if state.mode is not None:
        os.chmod(path, state.mode)
