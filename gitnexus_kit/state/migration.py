"""Reads what releases up to cc0a1cf stored with `marshal`. The kit writes none of these formats."""

from __future__ import annotations

import io
import os
from itertools import pairwise
from typing import Any

from gitnexus_kit.state import files

_TABLE_LAYOUT = 2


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
