"""Reads code-review-graph's database, and leaves no file or lock of the kit's beside it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from gitnexus_kit.engines.base import ANY_LINEAGE, IndexInfo
from gitnexus_kit.engines.code_review_graph import location
from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote

SCHEMA_VERSION = 13  # the columns that the kit reads are the same in all earlier ones
UNFINISHED = "a write to the index has not finished"
FOREIGN = "the graph was built in another folder"
_LOCK_WAIT_SECONDS = 1
_TRIES = 3
_MOST_BYTES_VERIFIED = 32 * 1024 * 1024  # verifying reads every page

Result = TypeVar("Result")


class _DiskState(NamedTuple):
    size: int
    mtime_ns: int
    log_size: int


def read(repo: Repo, query: Callable[[sqlite3.Connection], Result]) -> Result:
    """What `query` makes of one state of the database."""
    path = location.database(repo.root)
    for _ in range(_TRIES):
        before = _state(path)
        if before.log_size:
            break
        # With nothing in the log, even a read-only connection would leave two new files behind.
        try:
            result = _read(path, "immutable=1", query)
        except sqlite3.DatabaseError:
            if _state(path) == before:
                raise
        if _state(path) == before:
            return result
    tracked_links.refuse(repo.root, path, f"{path}-shm")  # a reader writes to the second
    return _read(path, "mode=ro", query)


def _read(path: str, mode: str, query: Callable[[sqlite3.Connection], Result]) -> Result:
    uri = f"{Path(path).as_uri()}?{mode}"
    with closing(sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS)) as connection:
        connection.execute("BEGIN")
        return query(connection)


def _state(path: str) -> _DiskState:
    status = os.stat(path)
    try:
        log_size = os.stat(f"{path}-wal").st_size
    except FileNotFoundError:
        log_size = 0
    return _DiskState(status.st_size, status.st_mtime_ns, log_size)


def read_index(repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
    path = location.database(repo.root)
    if not os.path.exists(path):
        return IndexInfo(state="missing", cause="there is no index"), None
    if not os.path.isfile(path):
        raise KitError(f"{quote(path)} is not a regular file")
    verify = os.path.getsize(path) <= _MOST_BYTES_VERIFIED
    try:
        return read(repo, lambda connection: _index(repo, connection, verify))
    except sqlite3.OperationalError as error:  # locked, not readable, or another program's tables
        raise KitError(f"{quote(path)} could not be read: {error}") from None
    except sqlite3.Error as error:
        return IndexInfo(state="incomplete", cause=f"the graph database is damaged: {error}"), None


def _index(
    repo: Repo, connection: sqlite3.Connection, verify: bool
) -> tuple[IndexInfo, dict[str, str] | None]:
    (schema_entries,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if not schema_entries:
        return IndexInfo(state="missing", cause="the graph database is empty"), None
    metadata = dict(connection.execute("SELECT key, CAST(value AS TEXT) FROM metadata"))
    version = metadata.get("schema_version") or "none"
    if version not in map(str, range(1, SCHEMA_VERSION + 1)):
        raise KitError(
            f"the graph has schema version {quote(version)}, which this kit does not know"
        )
    if metadata.get("build_state", "complete") != "complete":
        return IndexInfo(state="incomplete", cause=UNFINISHED), None
    if not metadata.get("last_updated"):  # the server makes an empty graph at its first call
        return IndexInfo(state="missing", cause="there is no index"), None
    if verify:
        _verify(connection)
    rows = connection.execute(
        "SELECT file_path, coalesce(file_hash, ''), updated_at FROM nodes WHERE kind = 'File'"
    ).fetchall()
    prefix = path_prefix(repo)
    for path, _, _ in rows:
        if path and not str(path).startswith(prefix):
            cause = f"{FOREIGN}, and holds {quote(str(path))}"
            return IndexInfo(state="incomplete", cause=cause), None
    times = [updated_at for _, _, updated_at in rows]
    written_at = max((time for time in times if isinstance(time, float)), default=0.0)
    index = IndexInfo(
        state="ready",
        commit=metadata.get("git_head_sha") or None,
        indexed_at=_with_zone(metadata["last_updated"]),
        # `last_updated` moves in whole seconds, and also when a run changes nothing.
        stamp=f"{len(rows)} {max(map(str, times), default=metadata['last_updated'])}",
        lineage=ANY_LINEAGE if metadata.get("last_build_type") == "incremental" else "",
        written_at=written_at,
        flows_lag=_flows_lag(connection, metadata, written_at),
    )
    return index, {path.removeprefix(prefix): str(digest) or "none" for path, digest, _ in rows}


def _verify(connection: sqlite3.Connection) -> None:
    for table in ("nodes", "edges"):
        (outcome,) = connection.execute(f"PRAGMA quick_check({table})").fetchone()
        if outcome != "ok":
            raise sqlite3.DatabaseError(f"its table of {table} does not pass SQLite's check")


def _flows_lag(connection: sqlite3.Connection, metadata: dict[str, str], written_at: float) -> bool:
    """A run that renews flows and communities writes every one of them again, after the nodes."""
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if not tables >= {"flows", "flow_memberships", "communities"}:
        return False
    (oldest,) = connection.execute(
        "SELECT CAST(strftime('%s', min(created_at)) AS INTEGER) "
        "FROM (SELECT created_at FROM flows UNION ALL SELECT created_at FROM communities)"
    ).fetchone()
    if oldest is None:
        return "last_postprocessed_at" not in metadata
    # Those times are in whole seconds, and a deleted file leaves no time at all.
    lost_step = connection.execute(
        "SELECT 1 FROM flow_memberships WHERE node_id NOT IN (SELECT id FROM nodes)"
    ).fetchone()
    return bool(lost_step) or oldest < int(written_at)


def path_prefix(repo: Repo) -> str:
    return os.path.join(repo.root, "").replace("\\", "/")


def _with_zone(local_time: str) -> str | None:
    try:
        return datetime.fromisoformat(local_time).astimezone().isoformat()
    except (ValueError, OverflowError):
        return None
