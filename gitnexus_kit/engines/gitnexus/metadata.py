"""Reads the metadata that GitNexus writes beside its database."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

from gitnexus_kit import text
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.model import KitError

# GitNexus reads the second only when the first is absent, not when it is damaged.
FILE_NAMES = ("gitnexus.json", "meta.json")
DATABASE = "lbug"
DEFAULT_MAX_FILE_BYTES = 512 * 1024
_MOST_FILE_BYTES = 32 * 1024 * 1024  # GitNexus allows no higher limit
MOST_ELEMENTS = 100_000_000  # nodes, edges or vectors
MOST_BYTES = 128 * 1024 * 1024


_MISSING = IndexInfo(state="missing", max_file_bytes=DEFAULT_MAX_FILE_BYTES)
_ID_BYTES = slice(28, 44)
_SEARCH_STATUS = ("capabilities", "fts", "status")
_NO_SEARCH = (
    "keyword search is unavailable, so `query` finds little or nothing. To fetch the extension, "
    "run `gitnexus-kit refresh --full` online with GITNEXUS_LBUG_EXTENSION_INSTALL=auto"
)


class Unreadable(KitError):
    pass


class Metadata(NamedTuple):
    path: str  # empty if there is no such file
    fields: dict[str, Any]


def load(folder: str) -> Metadata:
    for name in FILE_NAMES:
        path = os.path.join(folder, name)
        data = text.read_bytes(path, MOST_BYTES)
        if data is None:
            continue
        try:
            fields = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"{text.quote(path)} is not valid JSON: {error}") from None
        if not isinstance(fields, dict):
            raise Unreadable(f"{text.quote(path)} does not hold a JSON object")
        return Metadata(path, fields)
    return Metadata(path="", fields={})


def load_or_nothing(folder: str) -> dict[str, Any]:
    try:
        return load(folder).fields
    except KitError:
        return {}


def read_index(folder: str) -> tuple[IndexInfo, dict[str, str] | None]:
    try:
        path, fields = load(folder)
    except KitError as error:
        return IndexInfo(state="incomplete", cause=str(error)), None
    if not path:
        return _MISSING._replace(cause="there is no index"), None
    digests = fields.get("fileHashes")
    commit, indexed_at = field(fields, str, "lastCommit"), field(fields, str, "indexedAt")
    if not commit and digests is None:
        return _MISSING._replace(cause="the first indexing run has not finished"), None
    cause = _damage(folder, fields)
    index = IndexInfo(
        state="incomplete" if cause else "ready",
        cause=cause,
        commit=commit or None,
        indexed_at=indexed_at,
        stamp=indexed_at or "",
        written_at=_put_in_place_at(path),
        max_file_bytes=number(fields, _MOST_FILE_BYTES, "indexCoverage", "maxFileSizeBytes")
        or DEFAULT_MAX_FILE_BYTES,
        vectors=number(fields, MOST_ELEMENTS, "stats", "embeddings"),
        vectors_pending="embeddingCheckpoint" in fields,
        pdg=fields.get("pdg") not in (None, False),
        lineage="" if cause else _identity(database(folder, fields)),
        search_gap=_NO_SEARCH if field(fields, str, *_SEARCH_STATUS) == "unavailable" else "",
    )
    return index, None if cause else digests


def database(folder: str, fields: dict[str, Any]) -> str:
    """In the shared store of later releases, the metadata names it."""
    named = field(fields, str, "graphPath") or DATABASE
    return os.path.join(folder, named.replace("\0", ""))


def _identity(path: str) -> str:
    """The id in the database's header. A full rebuild makes a new database, with a new id."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        header = file.read(_ID_BYTES.stop)
    return header[_ID_BYTES].hex() if header.startswith(b"LBUG") else ""


def field(fields: Any, kind: type, *keys: str) -> Any:
    """A nested field if it has this type, else None."""
    for key in keys:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields if isinstance(fields, kind) else None


def number(fields: Any, most: int, *keys: str) -> int:
    """A nested whole number from 0 to `most`. Anything else gives 0, as if it were absent."""
    value = field(fields, int, *keys)
    return value if type(value) is int and 0 <= value <= most else 0


def elements(fields: dict[str, Any]) -> int:
    """How many nodes and edges the graph has."""
    return sum(number(fields, MOST_ELEMENTS, "stats", kind) for kind in ("nodes", "edges"))


def _put_in_place_at(path: str) -> float:
    """The file is written under another name. Its rename shows only in the ctime."""
    status = os.stat(path)
    return max(status.st_mtime, status.st_ctime)


def _damage(folder: str, fields: dict[str, Any]) -> str:
    digests = fields.get("fileHashes", {})
    if not isinstance(digests, dict) or not all(
        isinstance(digest, str) for digest in digests.values()
    ):
        return "the file hashes in the metadata are damaged"
    if fields.get("incrementalInProgress"):
        return "a write to the index has not finished"
    if fields.get("graphWriteCollapsed"):
        return "the last write lost most of the graph"
    if digests and field(fields, int, "stats", "nodes") == 0:
        return "the graph is empty although files were indexed"
    path = database(folder, fields)
    if not os.path.exists(path):
        return "the graph database is missing"
    if field(fields, dict, "capabilities", "graph") and not os.path.getsize(path):
        return "the graph database is empty"
    return ""
