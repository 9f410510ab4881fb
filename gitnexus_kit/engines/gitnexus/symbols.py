"""Takes the definitions and links out of a GitNexus graph with its `cypher` command."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitnexus_kit.engines import capture, outputs
from gitnexus_kit.engines.gitnexus import install, metadata, registry, speed
from gitnexus_kit.engines.gitnexus.engine import ENGINE
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

# GitNexus gives a statement 30 s and builds the answer as one string, so a large graph is
# taken in pages. This counts nodes and edges of all kinds, of which about a third are rows.
ELEMENTS_PER_PAGE = 400_000
_SECONDS_PER_PAGE = 300
_DEFINITION_CELLS = 6
_LINK_CELLS = 9

# The answer is a Markdown table that escapes nothing, except that a list is written as JSON.
# So each of our rows is one list. They are collected into two cells, because GitNexus takes five
# times as long to fetch them one by one. Locals have their position at the end of their id.
_STATEMENT = """
MATCH (n) WHERE n.startLine IS NOT NULL AND n.name IS NOT NULL
  AND NOT label(n) IN ['Section', 'BasicBlock']
  AND NOT (label(n) IN ['Variable', 'Const'] AND n.id =~ '.*@[0-9]+:[0-9]+')
  AND offset(id(n)) % {pages} = {page}
RETURN collect([label(n), n.name, n.filePath, CAST(n.startLine AS STRING),
  CAST(n.endLine AS STRING), n.id]) AS r
UNION ALL
MATCH (a)-[e:CodeRelation]->(b) WHERE e.type IN {relations}
  AND offset(id(a)) % {pages} = {page}
RETURN collect([e.type, a.filePath, label(a), a.name, CAST(a.startLine AS STRING),
  b.filePath, label(b), b.name, CAST(b.startLine AS STRING)]) AS r
"""
# All that `impact` follows by default.
_KINDS = {
    "CALLS": "calls",
    "IMPORTS": "imports",
    "USES": "uses",
    **dict.fromkeys(("EXTENDS", "IMPLEMENTS"), "inherits"),
    **dict.fromkeys(("METHOD_OVERRIDES", "METHOD_IMPLEMENTS"), "overrides"),
}


class _End(NamedTuple):
    """One end of a link. A whole file has no name and no line."""

    path: str
    name: str = ""
    line: int = 0


def take(repo: Repo, command: list[str]) -> Symbols:
    if repo.root not in registry.entries():  # a path that it does not know may match as a name
        raise KitError("this checkout is not in the GitNexus registry")
    outputs.refuse_links(repo, ENGINE)
    return from_rows(_rows(repo, command))


def from_rows(rows: Iterable[list[str]]) -> Symbols:
    definitions, links = [], []
    for row in rows:
        if len(row) == _DEFINITION_CELLS:
            kind, name, path, start, end, key = row
            definitions.append(Defined(name, kind.lower(), path, _line(start), _line(end), key))
            continue
        relation, *cells = row
        kind = _KINDS[relation]
        source, target = _end(*cells[:4]), _end(*cells[4:])
        if not (source.path and target.path) or (kind == "imports" and source.path == target.path):
            continue
        links.append(
            Linked(
                source_path=source.path,
                target_path=target.path,
                kind=kind,
                target_name=target.name,
                source_name=source.name,
                target_line=target.line,
                source_line=source.line,
            )
        )
    return Symbols(definitions, list(dict.fromkeys(links)))


def _end(path: str, label: str, name: str, start: str) -> _End:
    return _End(path) if label == "File" else _End(path, name, _line(start))


def _line(from_zero: str) -> int:
    return int(from_zero) + 1 if from_zero.isdigit() else 0


def _rows(repo: Repo, command: list[str]) -> Iterator[list[str]]:
    fields = metadata.load_or_nothing(registry.index_folder(repo.root))
    pages = metadata.elements(fields) // ELEMENTS_PER_PAGE + 1
    env: dict[str, str | None] = {
        **install.variables_for(command),
        "GITNEXUS_LBUG_EXTENSION_INSTALL": "load-only",
        "npm_config_offline": "true",
        **speed.variables(command, 0),
    }
    for page in range(pages):
        statement = " ".join(
            _STATEMENT.format(relations=list(_KINDS), pages=pages, page=page).split()
        )
        invocation = Invocation([*command, "cypher", "--repo", repo.root, statement], env)
        yield from parse_answer(capture.output_of(invocation, repo.root, _SECONDS_PER_PAGE))


def parse_answer(output: bytes) -> list[list[str]]:
    try:
        answer = json.loads(output)
        if answer == []:
            return []
        if "error" in answer:
            raise KitError(f"GitNexus refused the query: {answer['error']}")
        table = answer["markdown"].split("\n")[2:]  # below the heading and its rule
        rows = []
        for line in table:
            rows += json.loads(line[2:-2] or "[]")  # between "| " and " |"
        are_whole = all(len(row) in (_DEFINITION_CELLS, _LINK_CELLS) for row in rows)
        if len(table) != answer["row_count"] or not are_whole:
            raise ValueError("rows are missing or cut off")
    except (ValueError, KeyError, TypeError) as error:
        raise KitError(f"the answer of GitNexus was not understood: {error}") from None
    return [[cell or "" for cell in row] for row in rows]
