"""Takes the definitions and links out of code-review-graph's database."""

from __future__ import annotations

import sqlite3

from gitnexus_kit.engines.code_review_graph import database
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

_DEFINITIONS = """
SELECT name,
       CASE WHEN kind = 'Function' AND parent_name <> '' THEN 'method'
            WHEN kind = 'Test' THEN 'function' ELSE lower(kind) END,
       file_path, coalesce(line_start, 0), coalesce(line_end, 0)
FROM nodes WHERE kind <> 'File'
"""
# An edge to a library, or one that the engine could not resolve, has no node at its end.
_LINKS = """
SELECT DISTINCT e.file_path, b.file_path,
       CASE e.kind WHEN 'CALLS' THEN 'calls'
                   WHEN 'IMPORTS_FROM' THEN 'imports' ELSE 'inherits' END,
       CASE b.kind WHEN 'File' THEN '' ELSE b.name END,
       CASE WHEN a.kind <> 'File' THEN a.name ELSE '' END,
       CASE WHEN b.kind <> 'File' THEN coalesce(b.line_start, 0) ELSE 0 END,
       CASE WHEN a.kind <> 'File' THEN coalesce(a.line_start, 0) ELSE 0 END
FROM edges e
JOIN nodes b ON b.qualified_name = e.target_qualified
LEFT JOIN nodes a ON a.qualified_name = e.source_qualified
WHERE e.kind IN ('CALLS', 'INHERITS', 'IMPLEMENTS')
   OR (e.kind = 'IMPORTS_FROM' AND e.file_path <> b.file_path)
"""


def take(repo: Repo) -> Symbols:
    prefix = database.path_prefix(repo)

    def query(connection: sqlite3.Connection) -> Symbols:
        definitions = [
            Defined(name, kind, path.removeprefix(prefix), start, end)
            for name, kind, path, start, end in connection.execute(_DEFINITIONS)
        ]
        links = [
            Linked(source.removeprefix(prefix), target.removeprefix(prefix), *rest)
            for source, target, *rest in connection.execute(_LINKS)
        ]
        return Symbols(definitions, links)

    try:
        return database.read(repo, query)
    except (sqlite3.Error, OSError) as error:
        raise KitError(f"the graph database could not be read: {error}") from None
