"""Which nodes a question is about."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import Node
from gitnexus_kit.analysis.indexed_graph import TYPE_KINDS, node_of
from gitnexus_kit.model import GraphCall
from gitnexus_kit.text import squash


class Subject(NamedTuple):
    nodes: frozenset[Node]
    types: dict[Node, str]  # those of them that are types, with their kinds
    with_constructors: frozenset[Node]  # a class is answered together with these


def subject_of(call: GraphCall, graph: CurrentGraph) -> Subject:
    names = {*call.targets, *call.symbols} if call.shape == "paths" else set(call.targets)
    kinds = _by_name(names, graph)
    if not names or (call.shape == "paths" and call.files):
        kinds |= dict.fromkeys(_in_files(call.files, graph), "")
    elif in_named_files := _of_files(kinds, call.files, graph):
        kinds = in_named_files
    if not kinds:
        kinds = dict.fromkeys(_by_id(names, graph), "")
    for name in () if graph.indexed.has_table else names:
        unplaced = Node("", name)  # without a table, nothing tells which definition a name is
        if graph.changes_at(unplaced, inward=True):
            kinds.setdefault(unplaced, "")
    types = {node: kind for node, kind in kinds.items() if kind in TYPE_KINDS}
    constructors = {node for owner in types for node in _constructors(owner, graph)}
    made = {owner for node in kinds for owner in _made_by(node, graph)}
    return Subject(frozenset(kinds), types, frozenset({*kinds, *constructors, *made}))


def _by_name(names: set[str], graph: CurrentGraph) -> dict[Node, str]:
    kinds = {}
    for name in sorted(names):
        for change in graph.changes.links_named(name):
            for node in (change.link.source, change.link.target):
                is_unlisted = not (node.is_indexed and graph.indexed.has_table)
                if node.name == name and node.path and is_unlisted:
                    kinds[node] = ""
        for definition in graph.changes.definitions_named(name):
            kinds[definition.node] = definition.kind
        for row in graph.indexed.defined(name):
            kinds[node_of(row)] = row.kind
    return kinds


def _of_files(
    kinds: dict[Node, str], files: tuple[str, ...], graph: CurrentGraph
) -> dict[Node, str]:
    """Those that lie in one of the files, as indexed or after a move."""
    tails = tuple(f"/{given}" for given in files)
    arrived = set()
    for definition in graph.changes.moves():
        if f"/{definition.path}".endswith(tails):
            arrived.add(definition.node)
    return {
        node: kind
        for node, kind in kinds.items()
        if node in arrived or f"/{node.path}".endswith(tails)
    }


def _in_files(files: tuple[str, ...], graph: CurrentGraph) -> list[Node]:
    tails = tuple(f"/{given}" for given in files)
    paths = {path for given in files for path in graph.indexed.files_ending_in(given)}
    paths.update(path for path in graph.changes.extent.edited if f"/{path}".endswith(tails))
    nodes = [node for path in paths for node in graph.indexed.nodes_in(path)]
    nodes += [each.node for path in paths for each in graph.changes.definitions_in(path)]
    return nodes


def _by_id(names: set[str], graph: CurrentGraph) -> list[Node]:
    """For an id that joins a file's name and a symbol's, such as src_auth_login."""
    ids = [squash(name) for name in names]
    candidates = {each.node for each in graph.changes.definitions()}
    for path in graph.indexed.files_spelled_in(ids):
        candidates.update(graph.indexed.nodes_in(path))
    for change in () if graph.indexed.has_table else graph.changes.links():
        candidates.update((change.link.source, change.link.target))
    nodes = []
    for node in candidates:
        stem = node.path.rpartition("/")[2].rpartition(".")[0]
        if node.name and node.path and any(each.endswith(squash(stem + node.name)) for each in ids):
            nodes.append(node)
    return nodes


def _constructors(owner: Node, graph: CurrentGraph) -> list[Node]:
    nodes = []
    for row in graph.indexed.defined_in(owner.path):
        if row.name in (owner.name, "constructor"):
            around = graph.indexed.owner_of(node_of(row))
            if around is None or around.name == owner.name:
                nodes.append(node_of(row))
    return nodes


def _made_by(node: Node, graph: CurrentGraph) -> list[Node]:
    """The kit links a call that makes an object to its class, where an engine may not."""
    owner = graph.indexed.owner_of(node) if node.name == "constructor" else None
    return [node_of(owner)] if owner else []
