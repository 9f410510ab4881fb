"""Takes the definitions and links out of graph.json."""

from __future__ import annotations

import json
import os
from typing import Any

from gitnexus_kit.engines.graphify import manifest
from gitnexus_kit.engines.graphify.location import GRAPH, output_folder
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

_KINDS = {
    "calls": "calls",
    **dict.fromkeys(("imports", "imports_from", "re_exports"), "imports"),
    **dict.fromkeys(("inherits", "implements", "extends"), "inherits"),
}
_FOLLOW_BODIES = ("calls", "contains", "method", "rationale_for")
_DATA_FILES = (".json", ".yaml", ".yml", ".toml", ".xml")  # their keys are nodes too


def take(repo: Repo) -> Symbols:
    try:
        return _symbols(repo, json.loads(files.read(os.path.join(output_folder(repo.root), GRAPH))))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise KitError(f"Graphify's {GRAPH} was not understood: {error!r}") from None


def _symbols(repo: Repo, graph: dict[str, Any]) -> Symbols:
    nodes = _code_nodes(repo, graph)
    links, fixed = [], set()
    for edge in graph.get("links") or graph.get("edges") or ():
        relation = edge.get("relation")
        source, target = nodes.get(edge["source"]), nodes.get(edge["target"])
        if relation not in _FOLLOW_BODIES:
            fixed.add((str(relation), edge["source"], edge["target"]))
        kind = _KINDS.get(relation)
        if kind and source and target and (kind != "imports" or source.path != target.path):
            links.append(_link(source, target, kind))
    definitions = [node for node in nodes.values() if node.name]
    return Symbols(definitions, list(dict.fromkeys(links)), files.short_key(sorted(fixed)))


def _code_nodes(repo: Repo, graph: dict[str, Any]) -> dict[str, Defined]:
    """By id."""
    nodes = {}
    paths: dict[str, str] = {}  # by the graph's spelling
    for node in graph["nodes"]:
        file = node.get("source_file")
        if node.get("file_type") != "code" or not file:
            continue
        if file not in paths:
            paths[file] = manifest.relative_path(repo, file)
        path = paths[file]
        if path and not path.endswith(_DATA_FILES):
            nodes[node["id"]] = _definition(node, path)
    return nodes


def _link(source: Defined, target: Defined, kind: str) -> Linked:
    return Linked(
        source_path=source.path,
        target_path=target.path,
        kind=kind,
        target_name=target.name,
        source_name=source.name,
        target_line=target.start_line if target.name else 0,
        source_line=source.start_line if source.name else 0,
    )


def _definition(node: dict[str, Any], path: str) -> Defined:
    """A file's own node gets no name. Graphify records no last line."""
    label = node["label"]
    line = str(node.get("source_location") or "").removeprefix("L").partition("-")[0]
    is_file = f"/{node['source_file']}".endswith(f"/{label}")
    if label.endswith("()"):
        kind = "method" if label.startswith(".") else "function"
    else:
        kind = "class" if node.get("_callable_class") else "symbol"
    name = "" if is_file else label.removesuffix("()").rpartition(".")[2]
    return Defined(name, kind, path, start_line=int(line) if line.isdigit() else 0, end_line=0)
