"""The graph as an index holds it, read from the symbol table piece by piece."""

from __future__ import annotations

from collections import defaultdict

from gitnexus_kit.analysis.graph import Link, Node
from gitnexus_kit.symbols.table import Defined, Linked, SymbolTable
from gitnexus_kit.text import squash

# As engines name them.
TYPE_KINDS = ("class", "interface", "struct", "enum", "trait", "record", "type", "typealias")
VALUE_KINDS = ("variable", "const", "property", "static")
MOST_ROWS = 200_000


class TooLarge(Exception):
    """A limit was met. The message names it, as a sentence without its full stop."""


def node_of(defined: Defined) -> Node:
    return Node(defined.path, defined.name, defined.start_line)


def _link_of(row: Linked) -> Link:
    source = Node(row.source_path, row.source_name, row.source_line)
    target = Node(row.target_path, row.target_name, row.target_line)
    return Link(row.kind, source, target)


class IndexedGraph:
    """It is empty without a table."""

    def __init__(self, table: SymbolTable | None, most_rows: int = MOST_ROWS) -> None:
        self._table, self._rows_left = table, most_rows
        self.has_table = table is not None
        self._by_name: dict[str, list[Defined]] = {}
        self._by_path: dict[str, list[Defined]] = {}
        self._links: dict[tuple[str, str, bool], dict[Node, list[Link]]] = {}

    def defined(self, name: str) -> list[Defined]:
        if name not in self._by_name:
            self._by_name[name] = self._table.defined(name) if self._table else []
            self._spend(len(self._by_name[name]))
        return self._by_name[name]

    def defined_in(self, path: str) -> list[Defined]:
        if path not in self._by_path:
            self._by_path[path] = self._table.outline(path) if self._table else []
            self._spend(len(self._by_path[path]))
        return self._by_path[path]

    def nodes_in(self, path: str) -> list[Node]:
        return [Node(path), *dict.fromkeys(map(node_of, self.defined_in(path)))]

    def files_ending_in(self, tail: str) -> list[str]:
        stem = tail.rpartition("/")[2].rpartition(".")[0]
        alike = self._table.files_named(stem) if self._table and stem else []
        return [path for path in alike if f"/{path}".endswith(f"/{tail}")]

    def files_spelled_in(self, ids: list[str]) -> list[str]:
        """Those whose name, without case and punctuation, is a part of one of these."""
        files = self._table.files() if self._table and ids else []
        return [path for stem, path in files if any(squash(stem) in each for each in ids)]

    def links(self, node: Node, inward: bool) -> list[Link]:
        if not self._table or not node.is_indexed:
            return []
        key = (node.path, node.name, inward)
        if key not in self._links:
            rows = self._table.links_at(node.path, node.name, inward)
            self._spend(len(rows))
            self._links[key] = defaultdict(list)
            for link in map(_link_of, rows):
                self._links[key][link.near(inward)].append(link)
        return self._links[key].get(node, [])

    def links_of_file(self, path: str) -> list[Link]:
        """Those out of it and those into it."""
        if not self._table:
            return []
        rows = [*self._table.links_from(path), *self._table.links_to(path)]
        self._spend(len(rows))
        return [_link_of(row) for row in rows]

    def owner_of(self, node: Node) -> Defined | None:
        """The innermost definition around it, where the engine records extents."""
        owner = None
        for defined in self.defined_in(node.path):
            if defined.start_line < node.line <= defined.end_line:
                owner = defined
        return owner

    def _spend(self, rows: int) -> None:
        self._rows_left -= rows + 1
        if self._rows_left < 0:
            raise TooLarge(f"It takes more than the limit of {MOST_ROWS:,} rows of the index")
