"""Reads what Graphify writes about its graph. Most checks read only the graph's two ends."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import unicodedata
from datetime import datetime, timezone
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.engines.base import ANY_LINEAGE, IndexInfo
from gitnexus_kit.engines.graphify import model_output
from gitnexus_kit.engines.graphify.location import GRAPH, MANIFEST, output_folder
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

SCHEMA_VERSION = 1
BUILD_STATE = ".graphify_build_state.json"
_SCAN_ROOT = ".graphify_root"
_STAT_CACHE = os.path.join("cache", "stat-index.json")
_MODEL_CACHE = os.path.join("cache", "semantic")
_OUTDATED = "outdated"  # in place of a digest that stands beside an older version's symbols
_MOST_BYTES = 128 * 1024 * 1024
_END_BYTES = 4096

Rows = dict[str, dict[str, Any]]


class Damaged(KitError):
    """Not as Graphify leaves it after a finished run."""


def paths(repo: Repo) -> list[str]:
    return [_path(repo, name) for name in (GRAPH, MANIFEST, BUILD_STATE, _SCAN_ROOT, _STAT_CACHE)]


def read_index(repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
    if not os.path.lexists(_path(repo, GRAPH)):
        return IndexInfo(state="missing", cause="there is no index"), None
    _require_whole_checkout(repo)
    written = {
        name: files.modified_at(_path(repo, name)) for name in (GRAPH, MANIFEST, BUILD_STATE)
    }
    last_written = datetime.fromtimestamp(max(written.values()), timezone.utc)
    try:
        commit = _commit_of_graph(_path(repo, GRAPH))
        rows = _rows(repo)
        _require_same_run(repo)
    except Damaged as error:
        return IndexInfo(state="incomplete", cause=str(error)), None
    # A blank digest marks a file whose extraction failed.
    digests = {path: row["ast_hash"] for path, row in rows.items() if row["ast_hash"]}
    digests.update(dict.fromkeys(_stamped_unread(repo, rows), _OUTDATED))
    is_patched = files.read_json(_path(repo, BUILD_STATE)).get("full_clean") is False
    index = IndexInfo(
        state="ready",
        commit=commit,
        indexed_at=last_written.isoformat(timespec="seconds"),
        stamp=" ".join(map(repr, written.values())),
        written_at=written[GRAPH],
        lineage=ANY_LINEAGE if is_patched else "",
        outdated_extractions=_outdated_extractions(repo, rows),
    )
    return index, digests


def _outdated_extractions(repo: Repo, rows: Rows) -> tuple[str, ...]:
    """`update` blanks the digest of the text that a model read, and keeps what it extracted."""
    has_digest = any(row.get("semantic_hash") for row in rows.values())
    if not (has_digest or os.path.isdir(_path(repo, _MODEL_CACHE))):
        return ()  # no model had a part, so the graph need not be read
    sources = model_output.sources_of(files.read_json(_path(repo, GRAPH)))
    outdated = set()
    for path in {relative_path(repo, source) for source in sources} & rows.keys():
        if rows[path]["ast_hash"] not in ("", rows[path].get("semantic_hash")):
            outdated.add(path)
    return tuple(sorted(outdated))


def hidden_edits(repo: Repo) -> list[str]:
    """The edited files that `update` would pass over, because their mtime is as it was."""
    rows = _rows(repo)
    hidden = _stamped_unread(repo, rows)
    for path, row in rows.items():
        status = _stat(repo.path(path))
        if status and row["ast_hash"] and status.st_mtime == row.get("mtime"):
            digest = hashlib.md5(text.read_source(repo.path(path)) or b"", usedforsecurity=False)
            if digest.hexdigest() != row["ast_hash"]:
                hidden.append(path)
    return sorted(set(hidden))


def _stamped_unread(repo: Repo, rows: Rows) -> list[str]:
    """The files whose new digest a run recorded without reading them again.

    That happens to an edit that keeps size and mtime, and to one that is saved during the run.
    Graphify's cache of stat data then says that it read the file before it last changed, while
    the manifest's row is from after that.
    """
    cache = files.read_json(_path(repo, _STAT_CACHE))
    unread = []
    for path, row in rows.items():
        entry, seen = cache.get(path), row.get("seen")
        read_at = entry.get("indexed_at_ns") if isinstance(entry, dict) else None
        if not (isinstance(read_at, int) and isinstance(seen, float) and row["ast_hash"]):
            continue
        status = _stat(repo.path(path))
        if status and read_at < status.st_ctime_ns <= seen * 1e9:
            unread.append(path)
    return unread


def _rows(repo: Repo) -> Rows:
    path = _path(repo, MANIFEST)
    try:
        data = text.read_bytes(path, _MOST_BYTES)
        stored = None if data is None else json.loads(data)
    except KitError as error:
        raise Damaged(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise Damaged(f"{text.quote(path)} is not valid JSON: {error}") from None
    if data is None:
        raise Damaged(f"the graph has no {MANIFEST} to say which files it holds")
    if not isinstance(stored, dict) or not all(map(_is_row, stored.values())):
        raise Damaged(f"{text.quote(path)} does not hold file hashes in a known form")
    rows = {}
    for stored_path, row in stored.items():
        if relative := relative_path(repo, stored_path):
            rows[relative] = row
    return rows


def _is_row(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("ast_hash"), str)


def relative_path(repo: Repo, stored: str) -> str:
    """A path as the disk spells it, since Graphify composes accents. Empty if it lies outside."""
    path = stored.removeprefix(repo.root.replace(os.sep, "/") + "/")
    if os.path.isabs(path) or path.startswith("../") or "\0" in path:
        return ""
    if path.isascii():
        return path
    parts: list[str] = []
    for part in path.split("/"):
        folder = os.path.join(repo.root, *parts)
        spellings = {} if part.isascii() else _spellings(folder, files.modified_at(folder))
        parts.append(spellings.get(part, part))
    return "/".join(parts)


@functools.lru_cache(maxsize=64)
def _spellings(folder: str, modified_at: float) -> dict[str, str]:
    """The names in a folder by their composed form. A name that is already so wins."""
    names = files.names_in(folder)
    return {unicodedata.normalize("NFC", name): name for name in names} | {
        name: name for name in names
    }


def _commit_of_graph(path: str) -> str | None:
    """It stays behind when a commit changes no node or edge, so it never decides freshness."""
    if not os.path.isfile(path):
        raise Damaged(f"{text.quote(path)} is not a regular file")
    with open(path, "rb") as file:
        head = file.read(_END_BYTES)
        file.seek(max(0, os.fstat(file.fileno()).st_size - _END_BYTES))
        tail = file.read()
    schema = re.search(rb'"graph":\s*\{[^{}]*"schema_version":\s*([^,}\s]+)', head)
    if schema and schema[1] != str(SCHEMA_VERSION).encode():
        shown = text.quote(schema[1].decode(errors="replace"))
        raise KitError(f"the graph has schema version {shown}, which this kit does not know")
    # A graph that is cut off after an inner object ends in a brace too.
    end = re.search(
        rb'(?:"built_at_commit":\s*"(\w*)"|\]|_tokens":\s*\d+|false|true)\s*}\s*$', tail
    )
    if not head.lstrip().startswith(b"{") or not end:
        raise Damaged(f"{text.quote(path)} is cut off or damaged; delete it, then refresh")
    return end[1].decode() if end[1] else None


def _require_same_run(repo: Repo) -> None:
    """A run writes the graph, then the manifest, then the graph's size."""
    graph = os.stat(_path(repo, GRAPH))
    size = files.read_json(_path(repo, BUILD_STATE)).get("graph_size", graph.st_size)
    if size != graph.st_size and graph.st_mtime > files.modified_at(_path(repo, MANIFEST)):
        raise Damaged(f"{GRAPH} was replaced after its manifest was written")


def _require_whole_checkout(repo: Repo) -> None:
    """Refreshing the graph of one folder from the root would widen it without being asked."""
    named = files.read(_path(repo, _SCAN_ROOT)).decode("utf-8-sig", errors="replace").strip()
    scanned = os.path.realpath(repo.path(named.replace("\0", "")))
    if scanned.startswith(os.path.join(repo.root, "")):
        raise KitError(
            f"the graph covers only {text.quote(named)}, and the kit guards whole checkouts; "
            "run `graphify update .` to widen it"
        )


def _path(repo: Repo, name: str) -> str:
    return os.path.join(output_folder(repo.root), name)


def _stat(path: str) -> os.stat_result | None:
    return os.stat(path) if os.path.isfile(path) else None
