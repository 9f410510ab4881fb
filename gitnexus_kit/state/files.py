"""Atomic writes, and reads that take a damaged file for an absent one."""

from __future__ import annotations

import contextlib
import json
import marshal
import os
import stat
import sys
import time
import zlib
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from gitnexus_kit.state import layout

_PAUSES_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)

# What moves when a file changes.
stat_data: Callable[[os.stat_result], tuple[int, ...]] = attrgetter(
    "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)


def make_folder(folder: str) -> None:
    """Makes its parents too, but never again a git folder that has been removed.

    The kit's state folder above it becomes private, whoever made that.
    """
    _make_with_parents(folder)
    above, separator, _ = (folder + os.sep).rpartition(os.sep + layout.FOLDER + os.sep)
    top = os.path.join(above, layout.FOLDER)
    if separator and _is_open_to_others(top) and _holds_state(top):
        make_private(top)


def make_private(folder: str) -> None:
    """The kit's folders hold copies of files that only their owner may read."""
    with contextlib.suppress(OSError):  # it is another user's, or the file system has no modes
        os.chmod(folder, stat.S_IRWXU)


def _is_open_to_others(folder: str) -> bool:
    # On Windows a folder takes its rights from its parent, and the mode tells nothing.
    return os.name == "posix" and bool(os.stat(folder).st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _holds_state(folder: str) -> bool:
    """A folder of the user's can have the kit's name too."""
    if os.path.isfile(os.path.join(os.path.dirname(folder), "HEAD")):
        return True
    from gitnexus_kit.state import user  # it imports platformdirs

    return (os.path.realpath(folder) + os.sep).startswith(user.scope().root + os.sep)


def _make_with_parents(folder: str) -> None:
    if not folder or os.path.isdir(folder):
        return
    parent, name = os.path.split(folder)
    if parent != folder and (name != layout.FOLDER or _is_users(folder)):
        _make_with_parents(parent)
    try:
        os.mkdir(folder)
    except FileExistsError:
        if not os.path.isdir(folder):
            raise


def _is_users(folder: str) -> bool:
    """Only asked when the parent is absent too, since the import is slow."""
    if os.path.exists(os.path.dirname(folder)):
        return False
    from gitnexus_kit.state import user  # it imports platformdirs

    return user.is_own_folder(folder)


def draft_of(path: str) -> str:
    """A name beside the file, under which its replacement is written."""
    return f"{path}.{os.urandom(6).hex()}.tmp"


def write(path: str, data: bytes) -> None:
    make_folder(os.path.dirname(path))
    temporary = draft_of(path)
    try:
        with open(temporary, "wb") as file:
            file.write(data)
        replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def replace(new: str, path: str) -> None:
    """Windows refuses while another process has the file open, which a hook does for a moment."""
    for pause in _PAUSES_SECONDS:
        try:
            return os.replace(new, path)
        except PermissionError:
            time.sleep(pause)
    return os.replace(new, path)


def try_write(path: str, data: bytes) -> bool:
    """For derived data, which a full or read-only disk only makes slower to get."""
    try:
        write(path, data)
    except OSError:
        return False
    return True


def try_append(path: str, data: bytes) -> int:
    """Appends in one write, so that processes never interleave. Gives the new size, or 0."""
    try:
        if not os.path.exists(path):
            make_folder(os.path.dirname(path))
        with open(path, "ab", buffering=0) as file:
            file.write(data)
            return file.tell()
    except OSError:
        return 0


def read(path: str) -> bytes:
    """Empty for a device or a FIFO too, to which a branch can commit a link."""
    try:
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            return file.readall() if stat.S_ISREG(status.st_mode) and status.st_size else b""
    except OSError:
        return b""


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)


def names_in(folder: str, with_drafts: bool = False) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return sorted(name for name in names if with_drafts or not name.endswith(".tmp"))


def touch(path: str, moment: float | None = None) -> None:
    try:
        os.utime(path, None if moment is None else (moment, moment))
    except OSError:
        if try_write(path, b"") and moment is not None:
            with contextlib.suppress(OSError):
                os.utime(path, (moment, moment))


def modified_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0


def is_locked(path: str) -> bool:
    """Looks at a lock that another process holds. Warm calls ask, so `filelock` is not imported."""
    try:
        with open(path, "rb", opener=_open_without_waiting) as file:
            try:
                if sys.platform == "win32":
                    import msvcrt

                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                else:
                    import fcntl

                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                return True
    except OSError:
        pass
    return False


def read_json(path: str) -> dict[str, Any]:
    data = read(path)
    try:
        value = json.loads(data) if data else {}
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read_fields(path: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """The defaults, each replaced by the stored value if that has the same type."""
    stored = read_json(path)
    return {
        key: stored[key] if type(stored.get(key)) is type(default) else default
        for key, default in defaults.items()
    }


def write_json(path: str, value: dict[str, Any]) -> None:
    write(path, json.dumps(value, separators=(",", ":")).encode() + b"\n")


def pack(value: Any) -> bytes:
    """Fast-loading bytes with a checksum: `marshal` alone reads some damage as other data."""
    body = marshal.dumps(value)
    return zlib.crc32(body).to_bytes(4, "big") + body


def unpack(data: bytes) -> Any:
    """What `pack` was given, or None if the bytes are damaged."""
    body = memoryview(data)[4:]
    if not body or zlib.crc32(body).to_bytes(4, "big") != data[:4]:
        return None
    try:
        return marshal.loads(body)
    except (ValueError, EOFError, TypeError):
        return None


def short_key(*parts: object) -> str:
    """A file name for some values. It is a checksum, not a secure digest."""
    data = ascii(parts).encode()
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
