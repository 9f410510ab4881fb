"""Where code-review-graph keeps its database, and whether that is locked. It is on the hot path."""

from __future__ import annotations

import os
import sys
import time

from gitnexus_kit.engines.base import Variables, with_home
from gitnexus_kit.state import files

# The bytes that SQLite locks: in the database for sole use, and in the -shm file to write.
_LOCK_BYTES = (("", 0x40000000), ("-shm", 120))
_LOOKS = 10
_PAUSE_SECONDS = 0.05


def registry(variables: Variables = os.environ) -> str:
    home = variables.get("CRG_HOME", "").strip() or os.path.join("~", ".code-review-graph")
    return os.path.join(with_home(home, variables), "registry.json")


def entries(variables: Variables = os.environ) -> list[dict[str, object]]:
    listed = files.read_json(registry(variables)).get("repos")
    if not isinstance(listed, list):
        return []
    return [entry for entry in listed if isinstance(entry, dict)]


def database(root: str, variables: Variables = os.environ) -> str:
    return os.path.join(root, _data_folder(root, variables), "graph.db")


def _data_folder(root: str, variables: Variables) -> str:
    for entry in entries(variables):
        folder = entry.get("data_dir")
        if entry.get("path") == root and folder and isinstance(folder, str):
            return folder
    return with_home(variables.get("CRG_DATA_DIR", "").strip(), variables) or ".code-review-graph"


def stays_locked(path: str) -> bool:
    """The server takes a lock for a moment each time that it closes the database."""
    for _ in range(_LOOKS):
        if not any(_is_locked(path + suffix, byte) for suffix, byte in _LOCK_BYTES):
            return False
        time.sleep(_PAUSE_SECONDS)
    return True


def _is_locked(path: str, byte: int) -> bool:
    """Asks without taking the lock. Windows has no such call; there, only a read shows it."""
    if sys.platform == "win32":
        return False
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        os.lseek(descriptor, byte, os.SEEK_SET)
        os.lockf(descriptor, os.F_TEST, 1)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    finally:
        os.close(descriptor)
    return False
