"""One file's outlines, tied to the nodes that the graph has for it."""

from __future__ import annotations

from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.graph import IndexedGraph, Node, file_node, node_of
from gitnexus_kit.symbols.outline import Definition, Import, Outline, Use

_NO_NODE = ("variable", "module", "extension")  # engines seldom hold links on these


class SourceFile:
    """`trust` says what the table is to the old outline.

    "indexed": made from it. "doubted": made from some version that is lost, so the table itself
    is compared with the new outline. "none": there is no table of it.
    """

    def __init__(
        self, graph: IndexedGraph, path: str, old: Outline, new: Outline, trust: str = "indexed"
    ) -> None:
        self.path, self.old, self.new, self.trust = path, old, new, trust
        self.pairs = difference.paired(old.definitions, new.definitions)
        self._in_table: dict[str, list[Node]] = {}
        for found in graph.outline(path):
            self._in_table.setdefault(found.name, []).append(node_of(found))
        self.nodes: dict[int, Node] = {}  # by the id of an old or new definition
        for before, now in self.pairs:
            if node := self._node(before, now):
                self.nodes.update({id(before): node, id(now): node})
        self.named: dict[str, list[Definition]] = {}
        self._qualified: list[dict[str, list[Definition]]] = [{}, {}]
        for by_name, outline in zip(self._qualified, (old, new), strict=True):
            for one in outline.definitions:
                by_name.setdefault(one.qualified, []).append(one)
        for one in new.definitions:
            self.named.setdefault(one.name, []).append(one)
        self.bound = bindings(new.imports)
        self.words = {use[0] for use in new.uses} | self.bound.keys() | self.named.keys()

    def holders(self, holder: str, line: int, is_new: bool = True) -> list[Definition]:
        """The definitions around a use, the innermost first. Of overloads, the one at its line."""
        found = []
        while alike := self._qualified[is_new].get(holder):
            found.append(next((d for d in alike if d.first_line <= line <= d.last_line), alike[0]))
            holder = found[-1].holder
        return found

    def source_of(self, use: Use, is_new: bool = True) -> Node:
        """The node that the graph gives this use's link to."""
        for one in self.holders(use[1], use[2], is_new):
            node = self.nodes.get(id(one))
            if node and one.kind not in _NO_NODE:
                return node
        return file_node(self.path)

    def sources_of(self, use: Use, is_new: bool) -> list[Node]:
        """Every node that might hold its link, since engines differ in what they take as one."""
        around = (self.nodes.get(id(one)) for one in self.holders(use[1], use[2], is_new))
        return [*filter(None, around), file_node(self.path)]

    def _node(self, before: Definition | None, now: Definition | None) -> Node | None:
        either = before or now
        assert either
        fresh = (self.path, either.name, -(now or either).name_line)
        if before is None:
            return fresh
        alike = self._in_table.get(before.name, [])
        near = [node for node in alike if before.first_line <= node[2] <= before.name_line]
        if near or (alike and self.trust != "indexed"):
            return min(near or alike, key=lambda node: abs(node[2] - before.name_line))
        around = [node for node in alike if node[2] <= before.last_line]
        if len(alike) == 1 and around and before.first_line - 3 <= alike[0][2]:
            return alike[0]
        return None if self.trust == "indexed" else fresh


def bindings(imports: tuple[Import, ...] | list[Import]) -> dict[str, list[Import]]:
    """By the name that each import gives the file to use; "*" for wildcards."""
    found: dict[str, list[Import]] = {}
    for one in imports:
        whole = one.module.replace("::", "/").split("/")
        last = whole[-2] if len(whole) > 1 and whole[-1].lstrip("v").isdigit() else whole[-1]
        parts = last.split(".")
        names = ["*"] if one.wildcard else [one.alias or one.name or parts[0], *parts[1:][-1:]]
        for name in names[:1] if one.alias or one.name else names:
            found.setdefault(name, []).append(one)
    return found
