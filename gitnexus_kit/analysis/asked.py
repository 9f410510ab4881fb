"""Which definitions a question about callers means, in the code and in the graph."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.current_nodes import CurrentNodes
from gitnexus_kit.analysis.graph import Node
from gitnexus_kit.analysis.indexed_graph import TYPE_KINDS, node_of
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.subject import subject_of
from gitnexus_kit.engines.answers import Answer, Named
from gitnexus_kit.model import GraphCall
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.text import has_word, squash

_PATH_IN_ID = re.compile(r"\w+:([^:]+):[^:]")  # as in Function:src/a.py:send


class Asked(NamedTuple):
    definitions: list[Located]  # none if it is gone, or its file has no outline
    nodes: set[Node]
    parts: set[Node]  # a class is answered together with its constructors and its file

    @property
    def symbols(self) -> list[Symbol]:
        return list(dict.fromkeys(Symbol.of(*located) for located in self.definitions))

    @property
    def starts(self) -> set[Node]:
        return self.nodes | self.parts


def asked_by(
    call: GraphCall, answer: Answer | None, graph: CurrentGraph, project: Project
) -> Asked:
    """An `answer` that could be read says which symbol the engine took the question to mean."""
    current, answered = CurrentNodes(graph), answer.subject if answer else None
    if answered:
        call = call._replace(targets=(answered.name,), files=(answered.path,))
    nodes = {node for node in subject_of(call, graph).nodes if node.name and node.path}
    if answered:
        rows = graph.indexed.defined(answered.name)
        nodes = {node_of(row) for row in rows if row.id and row.id == answered.id} or nodes
    homes = sorted({current.path_of(node) for node in nodes}) or _homes(call, project)
    # Without any graph, only the question's file can say that it means a nested function.
    may_be_local = bool(call.files) and not (answer or graph.indexed.has_table)
    candidates = []
    project.parse(homes)
    for path in homes:
        file = project.source(path)
        for name in call.targets:
            for definition in file.named(name) if file else ():
                is_in_graph = current.of(path, definition) in nodes
                is_findable = not (nodes or definition.kind.only_groups)
                is_hidden = file is None or (file.is_local(definition) and not may_be_local)
                if is_in_graph or (is_findable and not is_hidden):
                    candidates.append(Located(path, definition))
    if answer and not answered:  # a namesake must not be found in place of what is gone
        candidates = [each for each in candidates if _is_as_spelled(each, call)]
    definitions = _narrowed(candidates, call, answered)
    if definitions:
        nodes = {current.of(*located) for located in definitions} | (nodes if answered else set())
    return Asked(definitions, nodes, {part for node in nodes for part in _parts(node, graph)})


def _homes(call: GraphCall, project: Project) -> list[str]:
    """The files that may define a name which the graph does not have."""
    tails = tuple(f"/{given}" for given in call.files)
    named = {path for path in project.paths if f"/{path}".endswith(tails)} if tails else None
    homes: set[str] = set()
    for family in {family_of(path) for path in named or project.paths} - {""}:
        holders = search.holders_of(project, family, set(call.targets), named or None, As.NAME)
        homes.update(*holders.by_word.values())
    return sorted(homes)


def _narrowed(candidates: list[Located], call: GraphCall, answered: Named | None) -> list[Located]:
    """By a file or an owner that the question spells out, as in `src/a.py::Client.send`."""
    values = [answered.id] if answered else [str(value) for value in call.arguments.values()]
    if by_id := [each for each in candidates if _flat_id(each) in map(squash, values)]:
        return by_id
    written = " ".join(values)
    in_file = [each for each in candidates if has_word(written, each.path)] or candidates
    of_owner = []
    for located in in_file:
        owner, name = located.definition.owner.rpartition(".")[2], located.definition.name
        if owner and (f"{owner}.{name}" in written or f"{owner}::{name}" in written):
            of_owner.append(located)
    return of_owner or in_file


def _flat_id(located: Located) -> str:
    """As in `src_a_client_send`, without case and punctuation."""
    return squash(located.path.rpartition(".")[0] + located.definition.qualified)


def _is_as_spelled(located: Located, call: GraphCall) -> bool:
    """Whether it fits each file, module and owner that the question spells out."""
    spelled = [*call.files, *call.symbols]
    for value in call.arguments.values():
        if in_id := _PATH_IN_ID.match(str(value)):
            spelled.append(in_id[1])
    own = f"{located.path} {located.definition.qualified}"
    return all(has_word(own, word) for word in re.findall(r"\w+", " ".join(spelled)))


def _parts(node: Node, graph: CurrentGraph) -> list[Node]:
    rows = graph.indexed.defined_in(node.path)
    kinds = {row.kind for row in rows if node_of(row) == node}
    if kinds.isdisjoint(TYPE_KINDS):
        return []
    parts = [Node(node.path)] if kinds & {"class", "interface"} else []
    for row in rows:
        if row.kind == "constructor" or row.name == node.name:
            owner = graph.indexed.owner_of(node_of(row))
            if owner and node_of(owner) == node:
                parts.append(node_of(row))
    return parts
