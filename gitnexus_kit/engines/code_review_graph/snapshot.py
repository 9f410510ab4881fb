"""Copies of code-review-graph's database. It names each file by its absolute path."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from gitnexus_kit.engines.code_review_graph import database, location
from gitnexus_kit.engines.code_review_graph.indexer import PACKAGE
from gitnexus_kit.engines.snapshot import Arrival, Snapshot
from gitnexus_kit.git.repo import Repo, branch_of
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

_NAME = "graph.db"
_SEARCH_TABLE = "nodes_fts"
_LOCK_WAIT_SECONDS = 5


class ReviewGraphSnapshot(Snapshot):
    members = re.compile(r"graph\.db")

    def version(self, command: list[str]) -> str:
        return PACKAGE.version_of(command)

    def obstacle(self, repo: Repo) -> str:
        if not os.path.exists(location.database(repo.root)):
            return ""
        try:
            return "the graph holds embeddings" if database.read(repo, _holds_vectors) else ""
        except sqlite3.OperationalError as error:  # such as a lock
            return f"the graph may hold embeddings, and could not be read ({error})"
        except sqlite3.DatabaseError:
            return ""  # a damaged database is what a restore is for

    def copy_out(self, repo: Repo, target: str) -> None:
        with _opened(os.path.join(target, _NAME)) as copy:
            database.read(repo, lambda connection: connection.backup(copy))

    def make_portable(self, folder: str) -> None:
        with _opened(os.path.join(folder, _NAME)) as copy:
            paths = copy.execute("SELECT DISTINCT file_path FROM nodes")
            if any(".." in str(path).split("/") for (path,) in paths):
                raise KitError("its graph names a file outside the checkout")
            _rebuild_search(copy)
            copy.execute("VACUUM")  # free pages hold what was deleted

    def put_in_place(self, repo: Repo, command: list[str], arrival: Arrival) -> None:
        path = location.database(repo.root)
        rules = os.path.join(os.path.dirname(path), ".gitignore")
        if not os.path.exists(os.path.dirname(path)):
            files.write(rules, b"*\n")
        facts = {"repo_root": repo.root, "git_branch": branch_of(repo.root)}
        if arrival.commit:
            facts["git_head_sha"] = arrival.commit
        with _opened(os.path.join(arrival.folder, _NAME)) as copy:
            if arrival.built_in != repo.root:
                old_prefix = arrival.built_in.replace("\\", "/") + "/"
                _relocate(copy, old_prefix, database.path_prefix(repo))
            copy.executemany("REPLACE INTO metadata (key, value) VALUES (?, ?)", facts.items())
            with _opened(path) as own:
                copy.backup(own)  # one transaction, unlike a rename beside a server's open log


def _holds_vectors(connection: sqlite3.Connection) -> bool:
    table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'embeddings'")
    return bool(table.fetchone() and connection.execute("SELECT 1 FROM embeddings").fetchone())


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, _LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except sqlite3.Error as error:
        raise KitError(f"the graph database could not be copied: {error}") from None


def _relocate(copy: sqlite3.Connection, old: str, new: str) -> None:
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    columns = copy.execute(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND upper(c.type) = 'TEXT'"
    ).fetchall()
    # Only where a path starts: with a root of /app, src/app/ must stay.
    start = re.compile(rf"(?<![\w./-]){re.escape(old)}")
    copy.create_function("moved", 1, lambda text: start.sub(lambda _: new, text))
    copy.execute("BEGIN")
    for table_name, column_name in columns:
        table, column = quoted(table_name), quoted(column_name)
        statement = f"UPDATE {table} SET {column} = moved({column})"
        copy.execute(f"{statement} WHERE typeof({column}) = 'text' AND instr({column}, ?)", (old,))
    _rebuild_search(copy)
    copy.execute("COMMIT")


def _rebuild_search(copy: sqlite3.Connection) -> None:
    if copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_SEARCH_TABLE,)).fetchone():
        copy.execute(f"INSERT INTO {_SEARCH_TABLE} ({_SEARCH_TABLE}) VALUES ('rebuild')")


SNAPSHOT = ReviewGraphSnapshot()
