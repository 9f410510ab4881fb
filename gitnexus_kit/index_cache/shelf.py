"""The user's folder of entries. Each appears and disappears by one rename, so it needs no lock.

An entry's folder is called `<name>-<clone>.<bytes>`, so that one listing tells whose each entry is
and how full the cache is. Release 0.1.0 wrote the name alone.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock

from gitnexus_kit.engines.snapshot import members_in
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user
from gitnexus_kit.text import quote

GIGABYTE = 10**9

_DRAFT = ".tmp"
_DRAFT_LOCK = "lock"
_SPARE_SHARE = 0.1


class Removed(NamedTuple):
    entries: int
    size: int  # in bytes


def folder() -> str:
    return user.cache_path("indexes")


def paths(prefix: str = "") -> list[str]:
    """The most recently used first."""
    names = [name for name in files.names_in(folder()) if name.startswith(prefix)]
    return sorted((os.path.join(folder(), name) for name in names), key=used_at, reverse=True)


def is_from(path: str, clone: str) -> bool:
    """Whether that clone made this entry."""
    return bool(clone) and clone in os.path.basename(path)


def used_at(path: str) -> float:
    return files.modified_at(os.path.join(path, entries.DESCRIPTION))


def mark_used(path: str) -> None:
    with suppress(OSError):
        os.utime(os.path.join(path, entries.DESCRIPTION))


def bytes_in(path: str) -> int:
    if (size := _size_in_name(path)) is not None:
        return size
    try:
        return sum(os.path.getsize(os.path.join(path, name)) for name in members_in(path))
    except OSError:  # it is being evicted
        return 0


def _size_in_name(path: str) -> int | None:
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return int(suffix) if suffix.isdecimal() else None


def require_room(place: str, size: int) -> None:
    """A tenth of the disk stays free, or a gigabyte of a large one."""
    usage = shutil.disk_usage(place)
    if usage.free - size < min(usage.total * _SPARE_SHARE, GIGABYTE):
        raise KitError(f"the disk has too little room for {size / 10**6:,.0f} MB")


@contextmanager
def draft() -> Iterator[str]:
    """An empty folder to work in. Its lock tells it from one that a killed process left."""
    os.makedirs(folder(), exist_ok=True)
    files.make_private(folder())  # an index holds source text
    path = tempfile.mkdtemp(_DRAFT, dir=folder())
    try:
        with FileLock(os.path.join(path, _DRAFT_LOCK)):
            content = os.path.join(path, "content")
            os.mkdir(content)
            yield content
    finally:
        shutil.rmtree(path, ignore_errors=True)


def abandoned_drafts() -> list[str]:
    if not os.path.isdir(folder()):
        return []
    drafts = [os.path.join(folder(), n) for n in os.listdir(folder()) if n.endswith(_DRAFT)]
    return [path for path in drafts if not files.is_locked(os.path.join(path, _DRAFT_LOCK))]


def copies_of(name: str, clone: str) -> list[str]:
    return paths(f"{name}-{clone}.")


def add(drafted: str, name: str, clone: str) -> None:
    for path in copies_of(name, clone):
        remove(path)
    with suppress(OSError):  # another process has just added the same
        os.rename(drafted, os.path.join(folder(), f"{name}-{clone}.{bytes_in(drafted)}"))


def remove(path: str) -> None:
    """It makes no file or folder, since the disk may be full."""
    if not path.endswith(_DRAFT):
        hidden = f"{path}.{os.urandom(4).hex()}{_DRAFT}"
        with suppress(OSError):
            os.rename(path, hidden)
            path = hidden
    files.remove(path)  # a stray file or link
    shutil.rmtree(path, ignore_errors=True)


def remove_all(unwanted: list[str]) -> Removed:
    """These entries, and the drafts of killed processes. Raises KitError if any of it stays."""
    size = sum(map(bytes_in, unwanted))
    for path in unwanted:
        remove(path)
    for path in (*unwanted, *abandoned_drafts()):  # an entry that resisted is a draft by now
        remove(path)
        if os.path.lexists(path):
            raise KitError(f"{quote(path)} could not be removed from the cache; delete it yourself")
    return Removed(len(unwanted), size)


def prune(most_bytes: float) -> Removed:
    """Evicts the least recently used."""
    total, evicted = 0, []
    for path in paths():
        size = bytes_in(path)
        total += size
        if total > most_bytes or not most_bytes:
            evicted.append(path)
        elif _size_in_name(path) is None:
            with suppress(OSError):
                os.rename(path, f"{path}.{size}")  # so that it is measured only once
    return remove_all(evicted)
