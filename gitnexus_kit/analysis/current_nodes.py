"""Ties the definitions that the code has now to the nodes of the current graph."""

from __future__ import annotations

from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import Change, Node
from gitnexus_kit.analysis.indexed_graph import VALUE_KINDS, node_of
from gitnexus_kit.analysis.sites import Site
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.symbols.table import Defined


class CurrentNodes:
    def __init__(self, graph: CurrentGraph) -> None:
        self._indexed, self._changes = graph.indexed, graph.changes

    def of(self, path: str, definition: Definition) -> Node:
        """It is not indexed if the definition is new, or the engine has no node for it."""
        place = (path, definition.qualified, definition.first_line)
        for change in self._changes.definitions_named(definition.name):
            if (change.path, change.qualified, change.first_line) == place:
                return change.node
        rows = []
        for row in self._indexed.defined_in(path):
            # An engine may count a comment above a definition to it.
            starts_above = row.start_line < definition.first_line <= row.end_line
            starts_within = definition.first_line <= row.start_line <= definition.last_line
            is_alike = starts_within or (starts_above and row.end_line == definition.last_line)
            if row.name == definition.name and is_alike:
                rows.append(row)
        if not rows:
            return Node(path, definition.name, definition.name_line, is_indexed=False)
        return node_of(min(rows, key=lambda row: abs(row.start_line - definition.name_line)))

    def path_of(self, node: Node) -> str:
        """Its file now, also after a move."""
        for change in self._changes.definitions_of([node]):
            if change.change is Change.OTHER_FILE:
                return change.path
        return node.path

    def row_of(self, node: Node) -> Defined | None:
        """An engine may hold a function and also the constant that it is assigned to."""
        rows = self._indexed.defined_in(node.path) if node.is_indexed else []
        own = [row for row in rows if node_of(row) == node]
        return min(own, key=lambda row: row.kind in VALUE_KINDS, default=None)

    def source_of(self, site: Site) -> Node:
        """The caller that a use is told as: the innermost function or type, or else the file."""
        for definition in site.file.enclosing(site.use.holder, site.use.line):
            if definition.kind is Kind.VARIABLE or definition.kind.only_groups:
                continue
            node = self.of(site.file.path, definition)
            is_node = node.is_indexed or self._changes.definitions_of([node])
            if is_node or not site.file.is_local(definition):
                return node
        return Node(site.file.path)

    def around(self, site: Site) -> list[Node]:
        """Every node that might hold a use's link, since engines differ in their nodes."""
        nodes = []
        for definition in site.file.enclosing(site.use.holder, site.use.line):
            nodes.append(self.of(site.file.path, definition))
            if definition.kind.is_callable and not site.file.is_local(definition):
                return nodes
        return [*nodes, Node(site.file.path)]
