"""The indexed graph as the symbol table holds it, read piece by piece and within a limit."""

from __future__ import annotations

from gitnexus_kit.symbols.modules import module_words
from gitnexus_kit.symbols.table import Defined, SymbolTable

# Path, name, and the line in the table. A definition that the table lacks has its present line,
# negated. A file has no name, and a name that could not be placed has no path; their line is 0.
Node = tuple[str, str, int]
Link = tuple[str, Node, Node]  # its kind, its source and its target

TYPE_KINDS = ("class", "interface", "struct", "enum", "trait", "record", "type", "typealias")
VALUE_KINDS = ("variable", "const", "property", "static")
MOST_STEPS = 200_000


class TooLarge(Exception):
    pass


def file_node(path: str) -> Node:
    return path, "", 0


def node_of(defined: Defined) -> Node:
    return defined.path, defined.name, defined.start_line


class IndexedGraph:
    """Empty without a table. Raises TooLarge after `steps`: a row read is a step."""

    def __init__(self, table: SymbolTable | None, steps: int = MOST_STEPS) -> None:
        self.table, self._steps_left = table, steps
        self._named: dict[str, list[Defined]] = {}
        self._outlines: dict[str, list[Defined]] = {}
        self._targets: dict[str, set[Node]] = {}
        self._files: dict[str, list[str]] = {}
        self._links: dict[tuple[str, str, bool], dict[Node, list[Link]]] = {}

    def spend(self, steps: int) -> None:
        self._steps_left -= steps + 1
        if self._steps_left < 0:
            raise TooLarge

    def defined(self, name: str) -> list[Defined]:
        if name not in self._named:
            self._named[name] = self.table.defined(name) if self.table else []
            self.spend(len(self._named[name]))
        return self._named[name]

    def outline(self, path: str) -> list[Defined]:
        if path not in self._outlines:
            self._outlines[path] = self.table.outline(path) if self.table else []
            self.spend(len(self._outlines[path]))
        return self._outlines[path]

    def files_named(self, word: str) -> list[str]:
        if self.table and not self._files:
            for path in self.table.paths():
                for module_word in module_words(path):
                    self._files.setdefault(module_word, []).append(path)
        self.spend(len(self._files.get(word, [])))
        return self._files.get(word, [])

    def files_named_by(self, paths: tuple[str, ...]) -> list[str]:
        """At least those that end in one of these paths."""
        stems = (path.rpartition("/")[2].rpartition(".")[0] for path in paths)
        return [found for stem in stems if stem for found in self.files_named(stem)]

    def links(self, node: Node, inward: bool) -> list[Link]:
        if not self.table or node[2] < 0:
            return []
        key = (node[0], node[1], inward)
        if key not in self._links:
            rows, found = self.table.links_at(*key), self._links.setdefault(key, {})
            self.spend(len(rows))
            for from_path, to_path, kind, to_name, from_name, to_line, from_line in rows:
                source, target = (from_path, from_name, from_line), (to_path, to_name, to_line)
                found.setdefault(target if inward else source, []).append((kind, source, target))
        return self._links[key].get(node, [])

    def nodes_in(self, path: str) -> list[Node]:
        return [file_node(path), *dict.fromkeys(map(node_of, self.outline(path)))]

    def owner_of(self, node: Node) -> Defined | None:
        """The innermost definition around it, where the engine records extents."""
        around = [one for one in self.outline(node[0]) if one.start_line < node[2] <= one.end_line]
        return around[-1] if around else None

    def targets_of(self, path: str) -> set[Node]:
        if path not in self._targets:
            links = (link for node in self.nodes_in(path) for link in self.links(node, False))
            self._targets[path] = {target for _, _, target in links}
        return self._targets[path]

    def users_of(self, path: str) -> set[str]:
        """The other files with any link into this one."""
        links = self.table.links_to(path) if self.table else []
        self.spend(len(links))
        return {link.source_path for link in links} - {path}
