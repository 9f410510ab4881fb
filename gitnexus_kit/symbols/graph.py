"""The indexed graph as the symbol table holds it, read piece by piece and within a limit."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    class Defined(Protocol):
        name: str
        kind: str
        path: str
        start_line: int
        end_line: int

    class Linked(Protocol):
        kind: str
        source_path: str
        source_name: str
        source_line: int
        target_path: str
        target_name: str
        target_line: int

    class Table(Protocol):
        def defined(self, name: str) -> Sequence[Defined]: ...
        def outline(self, path: str) -> Sequence[Defined]: ...
        def links_to(self, path: str) -> Sequence[Linked]: ...
        def links_from(self, path: str) -> Sequence[Linked]: ...
        def links_to_name(self, path: str, name: str) -> Sequence[Linked]: ...
        def links_from_name(self, path: str, name: str) -> Sequence[Linked]: ...
        def files_named(self, word: str) -> Sequence[str]: ...


# Path, name, and the line in the table. A definition that the table lacks has its present line,
# negated. A file has no name and line 0.
Node = tuple[str, str, int]
# Kind (calls, uses, inherits or imports), source and target.
Link = tuple[str, Node, Node]

TYPE_KINDS = ("class", "interface", "struct", "enum", "trait", "record", "type", "typealias")
VALUE_KINDS = ("variable", "const", "property", "static")


class TooLarge(Exception):
    pass


def file_node(path: str) -> Node:
    return path, "", 0


class IndexedGraph:
    """Raises TooLarge once it has taken more than `most_steps`: a row read is a step."""

    def __init__(self, table: Table, most_steps: int) -> None:
        self._table, self._steps_left = table, most_steps
        self._named: dict[str, Sequence[Defined]] = {}
        self._outlines: dict[str, Sequence[Defined]] = {}
        self._files: dict[str, Sequence[str]] = {}
        self._links: dict[tuple[str, str | None, bool], dict[Node, list[Link]]] = {}

    def spend(self, steps: int) -> None:
        self._steps_left -= steps + 1
        if self._steps_left < 0:
            raise TooLarge

    def defined(self, name: str) -> Sequence[Defined]:
        if name not in self._named:
            self._named[name] = self._table.defined(name)
            self.spend(len(self._named[name]))
        return self._named[name]

    def outline(self, path: str) -> Sequence[Defined]:
        if path not in self._outlines:
            self._outlines[path] = self._table.outline(path)
            self.spend(len(self._outlines[path]))
        return self._outlines[path]

    def files_named(self, word: str) -> Sequence[str]:
        if word not in self._files:
            self._files[word] = self._table.files_named(word)
            self.spend(len(self._files[word]))
        return self._files[word]

    def links(self, node: Node, inward: bool) -> list[Link]:
        return self._by_node(node[0], node[1], inward).get(node, []) if node[2] >= 0 else []

    def file_links(self, path: str, inward: bool) -> list[Link]:
        """Those of the file and of all that it defines."""
        return [link for some in self._by_node(path, None, inward).values() for link in some]

    def _by_node(self, path: str, name: str | None, inward: bool) -> dict[Node, list[Link]]:
        if (path, name, inward) not in self._links:
            table = self._table
            if name is None:
                rows = (table.links_to if inward else table.links_from)(path)
            else:
                rows = (table.links_to_name if inward else table.links_from_name)(path, name)
            self.spend(len(rows))
            found = self._links[path, name, inward] = {}
            for row in rows:
                source = (row.source_path, row.source_name, row.source_line)
                target = (row.target_path, row.target_name, row.target_line)
                found.setdefault(target if inward else source, []).append((row.kind, source, target))
        return self._links[path, name, inward]
