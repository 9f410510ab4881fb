"""Derived data in SQLite. A file that cannot be used reads as empty, and is made again.

A store is of one of two kinds. A sealed one is written once and then only replaced, so its
readers take no lock and never see it change. A shared one is changed by many hooks at once.
"""

import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from operator import methodcaller
from typing import Any, NamedTuple

from gitnexus_kit.state import files

MOST_SHARED_BYTES = 512 * 1024 * 1024

_PAGE_BYTES = 4096
_LOCK_WAIT_SECONDS = 0.1
# SQLite has no checksums, and reads some damage as other data. So a sealed file is given this
# modification time, which any later write takes from it.
_SEAL_SECONDS = 1_000_000_000
# SQLite takes only valid Unicode, which a file's name need not be.
_TEXT_CODEC = "unicode_escape"


class Schema(NamedTuple):
    version: int  # from 1; a file with another is never read
    tables: str
    indexes: str = ""


class Store:
    def __init__(self, path: str, connection: sqlite3.Connection | None) -> None:
        self._path = path
        self._connection = connection

    @staticmethod
    def write_sealed(path: str, schema: Schema, tables: Mapping[str, Sequence[Any]]) -> None:
        """Replaces the file in one step with these rows, given by table. Raises OSError."""
        files.make_folder(os.path.dirname(path))
        draft = files.draft_of(path)
        try:
            with closing(_connect(draft, "mode=rwc")) as connection:
                _fill(connection, schema, tables)
            os.utime(draft, (_SEAL_SECONDS, _SEAL_SECONDS))
            if not _is_sealed(draft):
                raise OSError(f"the file system does not keep the modification time of {path}")
            files.replace(draft, path)
        except (sqlite3.Error, OverflowError) as error:
            raise OSError(f"{path} could not be written: {error}") from error
        finally:
            files.remove(draft)

    @classmethod
    def open_sealed(cls, path: str, schema: Schema) -> "Store":
        """It goes on reading this file, even if another takes its place."""
        if not _is_sealed(path):
            return cls(path, None)
        try:
            store = cls(path, _connect(path, "mode=ro&immutable=1"))
        except sqlite3.Error:
            return cls(path, None)
        if store.run("PRAGMA user_version") != [(schema.version,)]:
            store.close()
        return store

    @classmethod
    def open_shared(cls, path: str, schema: Schema) -> "Store":
        """One that outgrows its limit starts over, empty. Its users must check what they read."""
        if not os.path.isfile(path):
            files.remove(path)  # such as a FIFO, which SQLite would wait for
        try:
            files.make_folder(os.path.dirname(path))
            store = cls(path, _connect(path, "mode=rwc"))
        except (OSError, sqlite3.Error):
            return cls(path, None)
        store.run("PRAGMA synchronous = OFF")
        store.run(f"PRAGMA max_page_count = {MOST_SHARED_BYTES // _PAGE_BYTES}")
        version = store.run("PRAGMA user_version")
        if version == [(0,)]:
            store.run(schema.tables)
            store.run(f"PRAGMA user_version = {schema.version}")
        elif store.is_usable and version != [(schema.version,)]:
            store.discard()
        return store

    @property
    def is_usable(self) -> bool:
        """If not, a statement may have given no rows for that reason."""
        return self._connection is not None

    def run(self, statement: str, *values: object) -> list[Any]:
        """The rows that one statement gives. After a failure, every statement gives none."""
        if self._connection is None:
            return []
        try:
            return self._connection.execute(statement, _escaped(values)).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if "is locked" in str(error):  # Python 3.10 does not give SQLite's error code
                self.close()
            else:
                self.discard()
            return []

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    __del__ = close

    def discard(self) -> None:
        self.close()
        files.remove(self._path)


def _connect(path: str, options: str) -> sqlite3.Connection:
    # Hooks cannot afford to import `pathlib` or `urllib` for the three signs that a URI reserves.
    name = os.path.abspath(path).replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    connection = sqlite3.connect(
        f"file:{name}?{options}",
        uri=True,
        timeout=_LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,  # work under a deadline may run in a thread of its own
    )
    connection.text_factory = methodcaller("decode", _TEXT_CODEC)
    return connection


def _fill(
    connection: sqlite3.Connection, schema: Schema, tables: Mapping[str, Sequence[Any]]
) -> None:
    connection.executescript("PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY")
    connection.executescript(f"PRAGMA user_version = {schema.version}; {schema.tables}")
    connection.execute("BEGIN")
    for table, rows in tables.items():
        if rows:
            placeholders = ", ".join("?" * len(rows[0]))
            statement = f"INSERT INTO {table} VALUES ({placeholders})"
            connection.executemany(statement, map(_escaped, rows))
    connection.execute("COMMIT")
    connection.executescript(schema.indexes)  # faster now than row by row


def _escaped(values: Iterable[object]) -> list[object]:
    return [
        value.encode(_TEXT_CODEC).decode("ascii") if isinstance(value, str) else value
        for value in values
    ]


def _is_sealed(path: str) -> bool:
    return os.path.isfile(path) and files.modified_at(path) == _SEAL_SECONDS
