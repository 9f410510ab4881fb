"""Whether code-review-graph indexes submodules. It asks a variable anew at each full build."""

from __future__ import annotations

import os
import sqlite3

from gitnexus_kit.engines.code_review_graph import database
from gitnexus_kit.git.repo import Repo, by_checkout

VARIABLE = "CRG_RECURSE_SUBMODULES"


def are_indexed(repo: Repo) -> bool:
    """As the variable says. Where it is not set, as the graph was built."""
    if choice := os.environ.get(VARIABLE):
        return choice.lower() in ("1", "true", "yes")
    if not os.path.exists(repo.path(".gitmodules")):
        return False
    try:
        rows = database.read(repo, _file_rows)
    except (OSError, sqlite3.Error):
        return False  # there is no graph to follow
    prefix = database.path_prefix(repo)
    paths = [str(path).removeprefix(prefix) for (path,) in rows if str(path).startswith(prefix)]
    return any(by_checkout(repo.root, paths))


def _file_rows(connection: sqlite3.Connection) -> list[tuple[object]]:
    return connection.execute("SELECT file_path FROM nodes WHERE kind = 'File'").fetchall()
