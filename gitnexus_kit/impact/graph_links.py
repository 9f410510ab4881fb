"""The callers that the graph would have if it were indexed now."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.current_nodes import CurrentNodes
from gitnexus_kit.analysis.graph import Change, Node, Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge, node_of
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.impact.holders import Holder, Holders
from gitnexus_kit.policy.messages import describe
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.outline import Definition
from gitnexus_kit.text import name_some


class GraphLink(NamedTuple):
    caller: Holder
    line: int  # of the caller's name, since a graph does not know that of the call
    is_lost: bool  # the index has it, and the source no longer does


class GraphLinks:
    """`left_out` says why links may be missing."""

    def __init__(
        self, index: GuardedIndex, after: Resolver, holders: Holders, until: float
    ) -> None:
        self.left_out: list[str] = []
        self._project, self._holders = after.project, holders
        inspection = index.inspect()
        stat_cache, freshness = inspection.stat_cache, inspection.freshness
        table, changes = None, ChangeLookup.none()
        if stat_cache and stat_cache.has_digests:
            table = symbol_table.open_table(index.repo, index.name, stat_cache.info.stamp)
        self.has_graph = table is not None
        if not (stat_cache and table):
            cause = describe(freshness) if freshness.cause else "The graph could not be read."
            self.left_out.append(
                f"{cause} Callers were read from the source alone; run `gitnexus-kit refresh`"
            )
        else:
            try:
                changes = graph_drift.of(stat_cache, freshness, table, until, is_for_question=False)
            except TooLarge:
                self.left_out.append(
                    "The index is too far behind to correct, so some callers may be out of date"
                )
        if changes.extent.not_compared:
            self.left_out.append(
                f"Calls are as indexed in {name_some(sorted(changes.extent.not_compared))}"
            )
        self._graph = CurrentGraph(IndexedGraph(table, sys.maxsize), changes)
        self._nodes = CurrentNodes(self._graph)
        self._changes_by_node = {change.node: change for change in changes.definitions()}
        self._gone = {}  # nodes, by the place that the index has for them
        for change in changes.definitions():
            if change.change in (Change.REMOVED, Change.OTHER_FILE):
                self._gone[change.node.path, change.qualified] = change.node

    def to(self, side: Resolver, callee: Holder) -> Iterator[GraphLink]:
        """`side` is the version of the project that has the callee."""
        for node in sorted(self._nodes_of(side, callee)):
            changes = self._graph.changes_at(node, inward=True)
            lost = {change.link for change in changes if change.status is Status.LOST}
            for link in self._graph.indexed.links(node, inward=True):
                if link.kind != "imports":
                    yield GraphLink(*self._holder_of(link.source), is_lost=link in lost)

    def _nodes_of(self, side: Resolver, callee: Holder) -> set[Node]:
        file = side.project.source(callee.path)
        if file is None:
            indexed = self._graph.indexed.defined_in(callee.path)
            return {node_of(row) for row in indexed if row.name == callee.name}
        nodes = set()
        for definition in _made_together(side, file, callee.qualified):
            gone = self._gone.get((file.path, definition.qualified))
            nodes.add(gone or self._nodes.of(file.path, definition))
        return nodes

    def _holder_of(self, node: Node) -> tuple[Holder, int]:
        change = self._changes_by_node.get(node)
        path, qualified = (change.path, change.qualified) if change else (node.path, node.name)
        file = self._project.source(path) if path in self._project.paths else None
        if file and change:
            definitions = file.qualified(qualified)
        else:
            definitions = file.named(node.name) if file else []
        if not (file and definitions):
            return Holder(path, qualified, node.name), node.line
        definition = min(definitions, key=lambda each: abs(each.name_line - node.line))
        line = definition.name_line
        return self._holders.at(file, definition.qualified, line), line


def _made_together(side: Resolver, file: SourceFile, qualified: str) -> list[Definition]:
    """Engines differ in whether making an object calls the class or its constructor."""
    definitions = list(file.qualified(qualified))
    if not definitions:
        return []
    first = definitions[0]
    made = qualified if first.kind.is_type else first.owner
    names = (*side.evaluator_for(file.path).rules.constructors, made.rpartition(".")[2])
    if made and (first.kind.is_type or first.name in names):
        definitions += file.qualified(made)
        definitions += [definition for name in names for definition in file.member(made, name)]
    return definitions
