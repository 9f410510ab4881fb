"""Records that cannot be made again. They are JSON, which outlives an upgrade of Python.

Each carries a checksum: damage that leaves valid JSON could otherwise make a stale index fresh.
"""

from __future__ import annotations

import json
import zlib
from typing import Any

from gitnexus_kit.state import files


def encode(record: dict[str, Any]) -> bytes:
    return json.dumps({"checksum": _checksum(record), "record": record}).encode() + b"\n"


def read(path: str) -> dict[str, Any] | None:
    """None if the file is absent, damaged or in another format."""
    stored = files.read_json(path)
    record = stored.get("record")
    if isinstance(record, dict) and stored.get("checksum") == _checksum(record):
        return record
    return None


def _checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())
