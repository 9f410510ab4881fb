"""Ties definitions, on both sides of a change, to the nodes that the index has for them."""

from __future__ import annotations

from functools import cached_property

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.graph import Node
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, node_of
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import BLOCK
from gitnexus_kit.symbols.outline import Definition, Kind, Use
from gitnexus_kit.symbols.table import Defined

_LINES_OF_DOC_COMMENT = 3  # an engine may count these to a definition


class Nodes:
    """A definition keeps its node when it is edited, and when it moves to another file."""

    def __init__(self, changes: ChangeSet, indexed: IndexedGraph, unverified: set[str]) -> None:
        """Of the `unverified` files, the index holds some version that is lost."""
        self._changes, self._indexed, self._unverified = changes, indexed, unverified
        self.added: set[Node] = set()
        self._rows: dict[str, dict[str, list[Defined]]] = {}  # by path and name
        self._of_later: dict[Located, Node] = {}
        for path, file in changes.files.items():
            for before, after in file.pairs:
                if after is None:
                    continue
                place = Located(path, after)
                earlier = Located(path, before) if before else changes.moves.get(place)
                if earlier:
                    self._of_later[place] = self._in_index(earlier)
                else:
                    self._of_later[place] = Node(path, after.name, after.name_line, False)
                    self.added.add(self._of_later[place])

    @cached_property
    def added_names(self) -> set[str]:
        return {node.name for node in self.added}

    def of(self, side: Resolver, path: str, definition: Definition) -> Node:
        place = Located(path, definition)
        if side is self._changes.after and place in self._of_later:
            return self._of_later[place]
        return self._in_index(place)

    def source_of(self, side: Resolver, file: SourceFile, holder: str, line: int) -> Node:
        """The node that a graph gives the link of a use at this place to."""
        for definition in file.enclosing(holder, line):
            # Engines seldom hold links on these.
            if definition.kind is Kind.VARIABLE or definition.kind.only_groups:
                continue
            node = self.of(side, file.path, definition)
            may_be_node = node.is_indexed or node in self.added or file.path in self._unverified
            if may_be_node or not file.is_local(definition):
                return node
        return Node(file.path)

    def around(self, side: Resolver, file: SourceFile, holder: str, line: int) -> list[Node]:
        """Every node that might hold that link, since engines differ in what they take as one."""
        source = self.source_of(side, file, holder, line)
        inner = []
        for definition in file.enclosing(holder, line):
            node = self.of(side, file.path, definition)
            if node == source:
                break
            inner.append(node)
        return [source, *inner]

    def of_symbol(self, side: Resolver, symbol: Symbol, use: Use | None = None) -> list[Node]:
        """One for each overload, or for those that fit a use."""
        evaluator = side.evaluator_for(symbol.path)
        overloads = evaluator.definitions_of(symbol)
        fitting = []
        if use and use.receiver == (BLOCK,):
            fitting = [each for each in overloads if each.is_visible_at(use.line)]
        elif use and evaluator.rules.has_overloads:
            fitting = [each for each in overloads if each.parameter_count == use.argument_count]
        return self._distinct([self.of(side, symbol.path, each) for each in fitting or overloads])

    def constructors_of(self, side: Resolver, symbol: Symbol, use: Use | None = None) -> list[Node]:
        """Engines differ in whether making an object calls its class or its constructor."""
        evaluator = side.evaluator_for(symbol.path)
        file = side.project.source(symbol.path)
        if file is None or not symbol.kind.is_type:
            return []
        nodes = []
        for name in (symbol.name, *evaluator.rules.constructors):
            if overloads := file.member(symbol.qualified, name):
                nodes += self.of_symbol(side, Symbol.of(symbol.path, overloads[0]), use)
        return nodes

    def _distinct(self, nodes: list[Node]) -> list[Node]:
        """An engine may keep one node for all overloads."""
        known = [node for node in nodes if node.is_indexed or node in self.added]
        return list(dict.fromkeys(known or nodes))

    def _in_index(self, place: Located) -> Node:
        path, definition = place
        if not self._indexed.has_table:
            return Node(path, definition.name, definition.name_line)
        alike = self._rows_in(path).get(definition.name, [])
        first_line = definition.first_line
        near = [row for row in alike if first_line <= row.start_line <= definition.name_line]
        if path in self._unverified:
            near = near or alike
        elif len(alike) == 1 and not near:
            lines = range(first_line - _LINES_OF_DOC_COMMENT, definition.last_line + 1)
            near = [row for row in alike if row.start_line in lines]
        if not near:
            return Node(path, definition.name, definition.name_line, is_indexed=False)
        return node_of(min(near, key=lambda row: abs(row.start_line - definition.name_line)))

    def _rows_in(self, path: str) -> dict[str, list[Defined]]:
        if path not in self._rows:
            self._rows[path] = {}
            for row in self._indexed.defined_in(path):
                self._rows[path].setdefault(row.name, []).append(row)
        return self._rows[path]
