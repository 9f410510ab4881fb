"""What one index defines, and which files use which. It is derived data, in a sealed store."""

import posixpath
import time
from typing import NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import layout
from gitnexus_kit.state.clone_cache import CloneCache, slot_of
from gitnexus_kit.state.store import Schema, Store

_RETRY_SECONDS = 1800

# The columns of `definitions` and `links` are the fields of `Defined` and `Linked`, in order.
_SCHEMA = Schema(
    version=2,
    tables="""
        CREATE TABLE about (stamp, fixed_edges);
        CREATE TABLE files (stem, path, PRIMARY KEY (stem, path)) WITHOUT ROWID;
        CREATE TABLE definitions (name, kind, path, start_line, end_line, id);
        CREATE TABLE links (
            source_path, target_path, kind, target_name, source_name, target_line, source_line
        );
    """,
    indexes="""
        CREATE INDEX definitions_by_name ON definitions (name);
        CREATE INDEX definitions_by_path ON definitions (path);
        CREATE INDEX links_by_target ON links (target_path, target_name);
        CREATE INDEX links_by_source ON links (source_path, source_name);
    """,
)


class Defined(NamedTuple):
    name: str
    kind: str  # in lower case: function, class, method, ...
    path: str  # relative, with forward slashes
    start_line: int  # from 1 and inclusive; 0 where the engine does not say
    end_line: int
    id: str = ""  # by which the engine's tools take it, where its answers are repaired


class Linked(NamedTuple):
    source_path: str
    target_path: str
    kind: str  # calls, imports, inherits, overrides or uses
    target_name: str = ""  # empty for an import of a whole file
    source_name: str = ""  # empty for a file's top level
    # Where each end is defined, to tell apart one file's definitions of a name. 0 if unknown.
    target_line: int = 0
    source_line: int = 0


class Symbols(NamedTuple):
    definitions: list[Defined]
    links: list[Linked]
    fixed_edges: str = ""  # a digest of the edges that no edit to a body should move


class SymbolTable:
    """Paths are relative, with forward slashes. Links include those within one file."""

    def __init__(self, store: Store, stamp: str, fixed_edges: str) -> None:
        self._store = store
        self.stamp = stamp
        self.fixed_edges = fixed_edges

    @property
    def is_damaged(self) -> bool:
        """If so, look-ups may have come back empty for that reason."""
        return not self._store.is_usable

    def defined(self, name: str) -> list[Defined]:
        return self._definitions("name = ?", name)

    def outline(self, path: str) -> list[Defined]:
        """In the order of the file, with a class before its members."""
        return self._definitions("path = ?", path)

    def links_to(self, path: str) -> list[Linked]:
        return self._links("target_path = ?", path)

    def links_from(self, path: str) -> list[Linked]:
        return self._links("source_path = ?", path)

    def links_at(self, path: str, name: str, inward: bool) -> list[Linked]:
        """The links into, or else out of, a file's definitions of one name."""
        if inward:
            return self._links("target_path = ? AND target_name = ?", path, name)
        return self._links("source_path = ? AND source_name = ?", path, name)

    def files_named(self, stem: str) -> list[str]:
        """The files that have this name without the extension."""
        rows = self._store.run("SELECT path FROM files WHERE stem = ? ORDER BY path", stem)
        return [path for (path,) in rows]

    def files(self) -> list[tuple[str, str]]:
        """Each with its name without the extension first."""
        return self._store.run("SELECT stem, path FROM files")

    def whole(self) -> Symbols:
        return Symbols(self._definitions("1"), self._links("1"), self.fixed_edges)

    def _definitions(self, condition: str, *values: str) -> list[Defined]:
        query = f"SELECT * FROM definitions WHERE {condition} ORDER BY rowid"
        return [Defined(*row) for row in self._store.run(query, *values)]

    def _links(self, condition: str, *values: str) -> list[Linked]:
        query = f"SELECT * FROM links WHERE {condition} ORDER BY rowid"
        return [Linked(*row) for row in self._store.run(query, *values)]


def table_path(repo: Repo, engine_name: str) -> str:
    return layout.SYMBOLS.of(repo, engine_name)


def open_table(repo: Repo, engine_name: str, stamp: str) -> SymbolTable | None:
    """None if the table is absent, damaged, or from another index than the one with `stamp`."""
    table = open_latest(repo, engine_name)
    return table if table and table.stamp == stamp else None


def open_latest(repo: Repo, engine_name: str) -> SymbolTable | None:
    """For ruling a call out before the tree is checked. Compare its `stamp` before acting on it."""
    return open_file(table_path(repo, engine_name))


def open_file(path: str) -> SymbolTable | None:
    store = Store.open_sealed(path, _SCHEMA)
    for stamp, fixed_edges in store.run("SELECT stamp, fixed_edges FROM about"):
        return SymbolTable(store, stamp, fixed_edges)
    return None


def write_table(repo: Repo, engine_name: str, stamp: str, symbols: Symbols) -> None:
    """Raises OSError, and then leaves the earlier table."""
    tables: dict[str, list[tuple[object, ...]]] = {
        "about": [(stamp, symbols.fixed_edges)],
        "files": [(_stem(path), path) for path in _paths_in(symbols)],
        "definitions": [*sorted(symbols.definitions, key=_place_in_outline)],
        "links": [*symbols.links],
    }
    Store.write_sealed(table_path(repo, engine_name), _SCHEMA, tables)
    CloneCache(repo).forget(_failure_slot(repo, engine_name))


def _paths_in(symbols: Symbols) -> set[str]:
    paths = {definition.path for definition in symbols.definitions}
    for link in symbols.links:
        paths.update((link.source_path, link.target_path))
    return paths


def _stem(path: str) -> str:
    stem, _extension = posixpath.splitext(posixpath.basename(path))
    return stem


def _place_in_outline(definition: Defined) -> tuple[str, int, int]:
    return definition.path, definition.start_line, -definition.end_line


def note_failure(repo: Repo, engine_name: str, stamp: str) -> None:
    CloneCache(repo).save(_failure_slot(repo, engine_name), stamp, time.time())


def is_due(repo: Repo, engine_name: str, stamp: str) -> bool:
    """Whether this index has no table, and taking one has not failed a short while ago."""
    if open_table(repo, engine_name, stamp):
        return False
    failed_at = CloneCache(repo).load(_failure_slot(repo, engine_name), stamp)
    return failed_at is None or time.time() - failed_at > _RETRY_SECONDS


def _failure_slot(repo: Repo, engine_name: str) -> str:
    return slot_of(repo, engine_name, "symbols failed")
