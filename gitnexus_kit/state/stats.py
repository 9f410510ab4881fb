"""The stat data under which a file's content is known, and the sweep that compares it."""

from __future__ import annotations

import os
import time

from gitnexus_kit.state import files

# Size, mtime, ctime and inode. Empty for an absent file; None if too young to trust.
Signature = tuple[int, ...] | None
# A folder's own signature, its files' names, and one number for their signatures.
Folder = tuple[Signature, bytes, int | None]
Folders = dict[str, Folder]

# A second write within one tick of the file system's clock leaves the times as they were.
TICK_NS = 25_000_000
COARSE_TICK_NS = 2_100_000_000  # file systems that keep whole seconds
_ONLY_AS_PLACE = getattr(os, "O_PATH", os.O_RDONLY)  # Linux opens a folder faster that way


def of_path(path: str) -> tuple[int, ...]:
    try:
        return files.stat_data(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return ()


def of_input(path: str) -> tuple[int, ...]:
    """SQLite's readers make and remove an empty log, and as root they change its ctime."""
    signature = of_path(path)
    if signature and path.endswith("-wal"):
        size, modified, _, inode = signature
        return (size, modified, modified, inode) if size else ()
    return signature


def trusted(signature: tuple[int, ...], taken_after_ns: int) -> Signature:
    """The signature, unless the file could change again without changing it."""
    times = signature[1:3]
    tick = TICK_NS if any(moment % 10**9 for moment in times) else COARSE_TICK_NS
    latest = time.time_ns() + tick
    return None if any(taken_after_ns - tick < moment < latest for moment in times) else signature


def settled(path: str) -> Signature:
    """A key for whatever is read from the file after this."""
    now = time.time_ns()
    return trusted(of_path(path), now)


def combine(signatures: list[Signature]) -> int | None:
    return hash(tuple(signatures)) if all(signatures) else None


def moved_folders(root: str, folders: Folders) -> list[str]:
    """The folders in which anything differs. This sweep is most of what a warm check costs."""
    prefix = os.path.join(root, "")
    look = _look_by_descriptor if os.stat in os.supports_dir_fd else _look_by_path
    moved = []
    for folder, (own, names, combined) in folders.items():
        try:
            if look(prefix + folder, names.split(b"\0") if names else []) != (own, combined):
                moved.append(folder)
        except OSError:
            moved.append(folder)
    return moved


def _look_by_descriptor(folder: str, names: list[bytes]) -> tuple[Signature, int | None]:
    if not names:
        return files.stat_data(os.lstat(folder)), hash(())
    stat = os.stat
    descriptor = os.open(folder, _ONLY_AS_PLACE | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        statuses = [stat(name, dir_fd=descriptor) for name in names]
        return files.stat_data(os.fstat(descriptor)), hash(tuple(map(files.stat_data, statuses)))
    finally:
        os.close(descriptor)


def _look_by_path(folder: str, names: list[bytes]) -> tuple[Signature, int | None]:
    paths = [os.path.join(folder, os.fsdecode(name)) for name in names]
    return files.stat_data(os.lstat(folder)), combine(
        [files.stat_data(os.stat(path)) for path in paths]
    )
