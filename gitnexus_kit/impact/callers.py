"""Who reaches a definition: by the resolver, and by the graph as it would be if indexed now."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import GraphChanges, Node, Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge, node_of
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.uses_of import Site
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.impact.report import Caller
from gitnexus_kit.policy.messages import describe
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import is_test, name_some

DEPTH = 3

_TEST_DEPTH = 8
_ENOUGH_TESTS = 50
_LINES_OF_DOC_COMMENT = 3
_NO_CHANGES = GraphChanges([], [], [], 0, [], {}, {}, [], has_table=False)


class Step(NamedTuple):
    """From a definition to one of its callers."""

    source: Node
    line: int
    is_in_graph: bool
    is_lost: bool = False


class Reach(NamedTuple):
    callers: list[Caller]
    tests: list[Caller]  # they are sought further than callers


class Callers:
    """`left_out` says why callers may be missing."""

    def __init__(self, index: GuardedIndex, branch: ChangeSet, until: float) -> None:
        self.left_out: list[str] = []
        self._branch = branch
        inspection = index.inspect()
        stat_cache, freshness = inspection.stat_cache, inspection.freshness
        table, changes = None, _NO_CHANGES
        if stat_cache and stat_cache.has_digests:
            table = symbol_table.open_table(index.repo, index.name, stat_cache.info.stamp)
        self.has_graph = table is not None
        if not (stat_cache and table):
            cause = describe(freshness) if freshness.cause else "The graph could not be read."
            self.left_out.append(
                f"{cause} Only direct callers are given; run `gitnexus-kit refresh`"
            )
        else:
            try:
                changes = graph_drift.of(stat_cache, freshness, table, until)
            except TooLarge:
                self.left_out.append(
                    "The index is too far behind to correct, so indirect callers are as indexed"
                )
        if changes.not_compared:
            self.left_out.append(
                f"Calls are as indexed in {name_some(sorted(changes.not_compared))}"
            )
        self._graph = CurrentGraph(IndexedGraph(table, sys.maxsize), changes)
        self._changed_nodes: dict[tuple[str, str], list[Node]] = defaultdict(list)
        for change in changes.definitions:
            for path in {change.path, change.node.path}:
                self._changed_nodes[path, change.qualified].append(change.node)

    def reach(self, symbol: Symbol, is_removed: bool, now: list[Site], before: list[Site]) -> Reach:
        """`now` and `before` are its sure uses on the two sides of the branch."""
        side = self._branch.before if is_removed else self._branch.after
        starts = {
            node for each in _made_together(side, symbol) for node in self._nodes(symbol.path, each)
        }
        direct = self._direct_steps(starts, now, before)
        callers: list[Caller] = []
        tests: list[Caller] = []
        seen = set(starts)
        level = [(step, symbol.name, step.is_in_graph) for step in direct]
        for depth in range(1, _TEST_DEPTH + 1):
            if depth > DEPTH and len(tests) >= _ENOUGH_TESTS:
                break
            above = []
            for step, callee, is_in_graph in level:
                node = step.source
                if node in seen and depth > 1:  # one that calls itself is its own caller
                    continue
                source = "graph" if is_in_graph else "name"
                caller = Caller(
                    node.name, node.path, step.line, depth, source, callee, step.is_lost
                )
                if depth <= DEPTH:
                    callers.append(caller)
                if not step.is_lost and self._is_test(node):
                    tests.append(caller)
                if node not in seen and (is_removed or not step.is_lost):
                    further = [each for each in self._steps_in_graph(node) if not each.is_lost]
                    above += [
                        (each, node.name, is_in_graph and each.is_in_graph) for each in further
                    ]
                seen.add(node)
            level = above
        return Reach(callers, tests)

    def _direct_steps(self, starts: set[Node], now: list[Site], before: list[Site]) -> list[Step]:
        """One for each caller. The resolver adds what the engine did not link."""
        steps: dict[Node, Step] = {}
        for node in sorted(starts):
            for step in self._steps_in_graph(node):
                steps.setdefault(step.source, step)
        present = set()
        for site in now:
            source = self._source_of(site)
            present.add((source.path, source.name))
            if source not in steps or steps[source].is_lost:
                steps[source] = Step(source, site.use.line, is_in_graph=False)
        known = present | {(source.path, source.name) for source in steps}
        for site in before:
            source = self._source_of(site)
            if (source.path, source.name) not in known:
                steps.setdefault(source, Step(source, site.use.line, False, is_lost=True))
        return sorted(
            steps.values(), key=lambda step: (step.is_lost, not step.is_in_graph, step.source)
        )

    def _steps_in_graph(self, target: Node) -> Iterator[Step]:
        changes = self._graph.changes_at(target, inward=True)
        lost = {change.link for change in changes if change.status is Status.LOST}
        for link in self._graph.indexed.links(target, inward=True):
            if link.kind != "imports":
                yield Step(link.source, link.source.line, is_in_graph=True, is_lost=link in lost)
        for status, link, line in changes:
            if status is Status.GAINED and link.kind != "imports":
                yield Step(link.source, line, is_in_graph=False)

    def _source_of(self, site: Site) -> Node:
        path = site.file.path
        for definition in site.file.enclosing(site.use.holder, site.use.line):
            if definition.kind is not Kind.VARIABLE and not definition.kind.only_groups:
                if nodes := self._nodes(path, definition):
                    return min(nodes, key=lambda node: abs(node.line - definition.name_line))
                if not site.file.is_local(definition):
                    return Node(path, definition.name, definition.name_line, is_indexed=False)
        return Node(path)

    def _nodes(self, path: str, definition: Definition) -> list[Node]:
        """A definition that has not changed since indexing is still at its indexed lines."""
        lines = range(definition.first_line - _LINES_OF_DOC_COMMENT, definition.name_line + 1)
        if changed := self._changed_nodes.get((path, definition.qualified)):
            return changed
        rows = self._graph.indexed.defined_in(path)
        return [
            node_of(row) for row in rows if row.name == definition.name and row.start_line in lines
        ]

    def _is_test(self, node: Node) -> bool:
        if is_test(node.path):
            return True
        if language_of(node.path) != "rust":  # where tests stand beside the code
            return False
        file = self._branch.after.project.source(node.path)
        return file is not None and any(each.is_test for each in file.named(node.name))


def _made_together(side: Resolver, symbol: Symbol) -> list[Definition]:
    """Engines differ in whether making an object calls the class or its constructor."""
    file = side.project.source(symbol.path)
    if file is None:
        return []
    constructors = side.evaluator_for(symbol.path).rules.constructors
    made = symbol.qualified if symbol.kind.is_type else symbol.owner
    names = (*constructors, made.rpartition(".")[2])
    definitions = list(file.qualified(symbol.qualified))
    if symbol.kind.is_type or symbol.name in names:
        definitions += file.qualified(made)
        definitions += [definition for name in names for definition in file.member(made, name)]
    return definitions
