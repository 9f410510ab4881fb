"""A file that holds one value, for as long as its key and the kit's version stay the same.

It is for the few values that a call without drift reads. Such a call should not pay for the
import of SQLite. All other values belong in `clone_cache`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from gitnexus_kit import __version__
from gitnexus_kit.state import files

Value = TypeVar("Value")


def get(path: str, key: object, compute: Callable[[], Value]) -> Value:
    """The stored value, or else the computed one. With the key None, nothing is cached."""
    value: Value | None = None if key is None else load(path, key)
    if value is None:
        value = compute()
        if key is not None:
            store(path, key, value)
    return value


def load(path: str, key: object) -> Any:
    stored = files.unpack(files.read(path))
    return stored[1] if stored and stored[0] == (__version__, key) else None


def store(path: str, key: object, value: object) -> None:
    files.try_write(path, files.pack(((__version__, key), value)))
