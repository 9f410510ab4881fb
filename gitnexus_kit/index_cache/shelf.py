"""The user's folder of entries. Each appears and disappears by one rename, so it needs no lock."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitnexus_kit.engines.snapshot import members_in
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user

GIGABYTE = 10**9

_DRAFT = ".tmp"
_ABANDONED_SECONDS = 3600
_SPARE_SHARE = 0.1


def folder() -> str:
    return user.cache_path("indexes")


def paths(prefix: str = "") -> list[str]:
    """The most recently used first."""
    found = [os.path.join(folder(), n) for n in files.names_in(folder()) if n.startswith(prefix)]
    return sorted(found, key=used_at, reverse=True)


def used_at(path: str) -> float:
    return files.modified_at(os.path.join(path, entries.DESCRIPTION))


def mark_used(path: str) -> None:
    with suppress(OSError):
        os.utime(os.path.join(path, entries.DESCRIPTION))


def bytes_in(path: str) -> int:
    try:
        return sum(os.path.getsize(os.path.join(path, name)) for name in members_in(path))
    except OSError:  # it is being evicted
        return 0


def require_room(place: str, size: int) -> None:
    """A tenth of the disk stays free, or a gigabyte of a large one."""
    usage = shutil.disk_usage(place)
    if usage.free - size < min(usage.total * _SPARE_SHARE, GIGABYTE):
        raise KitError(f"the disk has too little room for {size / 10**6:,.0f} MB")


@contextmanager
def draft() -> Iterator[str]:
    os.makedirs(folder(), mode=0o700, exist_ok=True)  # an index holds source text
    path = tempfile.mkdtemp(_DRAFT, dir=folder())
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def add(drafted: str, name: str) -> str:
    path = os.path.join(folder(), name)
    remove(path)
    with suppress(OSError):  # another process has just added the same
        os.rename(drafted, path)
    return path


def remove(path: str) -> None:
    with draft() as bin_, suppress(OSError):
        os.rename(path, os.path.join(bin_, "old"))


def prune(most_bytes: float) -> tuple[int, int]:
    """Evicts the least recently used. Gives their number and their bytes."""
    for name in os.listdir(folder()) if os.path.isdir(folder()) else ():
        path = os.path.join(folder(), name)
        if name.endswith(_DRAFT) and time.time() - files.modified_at(path) > _ABANDONED_SECONDS:
            shutil.rmtree(path, ignore_errors=True)
    kept, evicted = 0, list[int]()
    for path in paths():
        size = bytes_in(path)
        if evicted or kept + size > most_bytes:
            remove(path)
            evicted.append(size)
        kept += size
    return len(evicted), sum(evicted)
