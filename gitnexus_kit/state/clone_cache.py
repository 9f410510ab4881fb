"""Values that are slow to work out, in one store that all worktrees of a clone share.

A slot holds one value, for as long as its key and the kit's version stay the same. Keys and
values are of the types that `marshal` takes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from gitnexus_kit import __version__
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout
from gitnexus_kit.state.store import Schema, Store

Value = TypeVar("Value")

_SCHEMA = Schema(version=1, tables="CREATE TABLE IF NOT EXISTS slots (name PRIMARY KEY, packed)")


class CloneCache:
    """A store that is damaged, locked or not writable is a cache that holds nothing."""

    def __init__(self, repo: Repo) -> None:
        self._store = Store.open_shared(layout.CACHE.of(repo), _SCHEMA)

    def load(self, slot: str, key: object) -> Any:
        """None unless the slot was saved with this key."""
        for label, value in self._contents(slot):
            if label == (__version__, slot, key):
                return value
        return None

    def save(self, slot: str, key: object, value: object) -> None:
        packed = files.pack(((__version__, slot, key), value))
        self._store.run("INSERT OR REPLACE INTO slots VALUES (?, ?)", slot, packed)
        # SQLite does not notice all damage to its index, which can hide a slot for good.
        if not self._contents(slot) and self._store.is_usable:
            self._store.discard()

    def _contents(self, slot: str) -> list[tuple[tuple[str, str, object], Any]]:
        """Damage can change a cell's type, or lead to another row."""
        rows = self._store.run("SELECT packed FROM slots WHERE name = ?", slot)
        contents = [files.unpack(packed) for (packed,) in rows if isinstance(packed, bytes)]
        return [(label, value) for label, value in filter(None, contents) if slot in label]

    def forget(self, slot: str) -> None:
        self._store.run("DELETE FROM slots WHERE name = ?", slot)


def slot_of(repo: Repo, *words: str) -> str:
    """The name of a slot that belongs to one worktree."""
    return " ".join((*words, repo.git_dir))


def get(repo: Repo, subject: str, key: object, compute: Callable[[], Value]) -> Value:
    """This worktree's value, or else the computed one. With the key None, nothing is cached."""
    if key is None:
        return compute()
    cache, slot = CloneCache(repo), slot_of(repo, subject)
    value: Value | None = cache.load(slot, key)
    if value is None:
        value = compute()
        cache.save(slot, key, value)
    return value
