"""Reads what releases up to cc0a1cf stored with `marshal`. The kit writes none of these formats."""

from __future__ import annotations

import io
import marshal
import os
import shutil
from itertools import pairwise
from typing import Any

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout

_TABLE_LAYOUT = 2
_RENAMED_FIELDS = {
    "suspects": "edited_during_run",
    "declined": "skipped_by_engine",
    "steering": "import_settings",
    "doubts": "unsound",
}
_ENGINES = ("gitnexus", "graphify", "code-review-graph")
_ENGINE_CACHES = ("ledger", "before-run/ledger", "effects", "ignored-source", "manifests")
_ENGINE_MARKS = ("version", "symbols-failed")


def remove_old_caches(repo: Repo) -> None:
    """Nothing reads them, and they are large in a large project."""
    shutil.rmtree(os.path.join(layout.folder_of(repo, clone=True), "outlines"), ignore_errors=True)
    names = ["tracked", "tracked-ignored"]
    for engine in _ENGINES:
        names += [f"{engine}/{name}" for name in (*_ENGINE_CACHES, *_ENGINE_MARKS)]
    for name in names:
        files.remove(os.path.join(layout.folder_of(repo), name))


def record(path: str) -> dict[str, Any] | None:
    """A run record, a baseline or the last good settings, in today's shape. None if damaged."""
    stored: dict[str, Any] | None = files.unpack(files.read(path))
    if not stored or stored.get("damaged"):
        return None
    fields = {_RENAMED_FIELDS.get(name, name): value for name, value in stored.items()}
    if packed := fields.pop("signatures_before_run", None):
        fields["signatures_before_run"] = marshal.loads(packed)
    return fields


def install_journal(path: str) -> dict[str, Any] | None:
    stored = files.unpack(files.read(path))
    if not stored:
        return None
    (_version, clone), suffix, folders, steps = stored
    return {
        "version": layout.INSTALL_JOURNAL.version,
        "clone": clone,
        "suffix": suffix,
        "folders": folders,
        "steps": [(name, _file_state(old), _file_state(new)) for name, old, new in steps],
    }


def _file_state(state: tuple[bytes, int | None] | str | None) -> dict[str, Any] | None:
    if state is None:
        return None
    if isinstance(state, str):
        return {"link": state}
    content, mode = state
    return {"hex": content.hex(), "mode": mode}


def symbols_of_entry(folder: str) -> tuple[list[Any], list[Any], str] | None:
    """The definitions, links and fixed edges in a cache entry's hash table; None without one.

    That file is the length of a head, the head, the offsets of the buckets, and the buckets.
    """
    file = io.BytesIO(files.read(os.path.join(folder, "symbols")))
    head = files.unpack(file.read(int.from_bytes(file.read(4), "big")))
    if not head or head[0] != _TABLE_LAYOUT:
        return None
    _layout, _stamp, _size, bucket_count = head
    offsets = [int.from_bytes(file.read(8), "big") for _ in range(bucket_count + 1)]
    definitions, links, fixed_edges = [], [], ""
    for start, end in pairwise(offsets):
        bucket = files.unpack(file.read(end - start))
        if bucket is None:
            return None
        for key, rows in bucket.items():
            if key.startswith("file "):
                definitions += rows
            elif key.startswith("from "):
                links += rows
            elif key == "fixed edges":
                [(fixed_edges,)] = rows
    return definitions, links, fixed_edges
