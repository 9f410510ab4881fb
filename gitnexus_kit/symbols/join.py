"""Joins the files' differences with the symbol table, to find the links that come and go."""

from __future__ import annotations

from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.changed_uses import ChangedUses
from gitnexus_kit.symbols.effects import DefinitionChange, LinkChange
from gitnexus_kit.symbols.graph import (
    IndexedGraph,
    Node,
    file_node,
    node_of,
)
from gitnexus_kit.symbols.outline import MEMBER, Definition
from gitnexus_kit.symbols.rebinding import Rebinding
from gitnexus_kit.symbols.resolver import Resolver, last_word
from gitnexus_kit.symbols.source_file import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitnexus_kit.symbols.changed_uses import Links
    from gitnexus_kit.symbols.rebinding import Unchanged

_CODE_KINDS = ("function", "method", "class")


class Join:
    def __init__(
        self,
        graph: IndexedGraph,
        files: list[SourceFile],
        unchanged: Unchanged,
        naming: Callable[[set[str]], list[str]],
    ) -> None:
        """`naming` gives the files anywhere that hold one of some words."""
        self._graph, self._files, self._outlines = graph, files, unchanged
        self._changed = {file.path: file for file in reversed(files)}
        self._read: dict[str, SourceFile | None] = {}
        self._resolver = Resolver(graph, self._changed, self._unchanged)
        self._links: Links = {}
        self.definitions = [change for file in files for change in self._changes_in(file)]
        self._new = {change[1] for change in self.definitions if change[0] == "added"}
        self._gone = {change[1] for change in self.definitions if change[0] == "removed"}
        self._rebinding = Rebinding(graph, self._resolver, self._changed, unchanged, naming)
        self._rebinding.names.update(node[1] for node in (*self._new, *self._gone))

    def links(self) -> list[LinkChange]:
        for file in self._files:
            self._rebinding.note(file)
        for node in self._gone:
            for inward in (True, False):
                for kind, source, target in self._graph.links(node, inward):
                    self._links["-", kind, source, target] = 0
        uses = ChangedUses(
            self._graph, self._resolver, self._file_at, self._rebinding, self._new, self._links
        )
        for file in (*self._files, *self._rebinding.dependents()):
            self._compare_imports(file)
            uses.compare(file)
            self._compare_bases(file)
        return [(*link, line) for link, line in sorted(self._links.items())]

    def _changes_in(self, file: SourceFile) -> list[DefinitionChange]:
        found: list[DefinitionChange] = []
        for old, new in file.pairs:
            one, change = new or old, difference.change_of(old, new)
            assert one
            node = file.nodes.get(id(one)) or (file.path, one.name, -one.name_line)
            if file.trust == "doubted" and self._graph.table:
                is_lacking = (
                    node[2] < 0 and one.kind in _CODE_KINDS and one.qualified.count(".") < 2
                )
                change = "added" if is_lacking else ""
            if change and one.kind not in ("module", "extension"):
                lines = (new.first_line, new.last_line) if new else (0, 0)
                found.append((change, node, one.qualified, one.kind, *lines))
        if file.trust == "doubted":
            found += [
                ("removed", node_of(one), one.name, one.kind, 0, 0)
                for one in self._graph.outline(file.path)
                if one.kind in _CODE_KINDS and one.name not in file.words
            ]
        return found

    def _file_at(self, path: str) -> SourceFile | None:
        return self._changed.get(path) or self._unchanged(path)

    def _unchanged(self, path: str) -> SourceFile | None:
        if path not in self._read:
            outline = self._outlines([path], set()).get(path)
            self._read[path] = SourceFile(self._graph, path, outline, outline) if outline else None
        return self._read[path]

    def _compare_imports(self, file: SourceFile) -> None:
        own, files_of = file_node(file.path), self._resolver.files_of
        if not file.new.language:
            for inward in (True, False):
                for link in self._graph.links(own, inward):
                    self._links[("-", *link)] = 0
            return
        added = difference.imports_only_in(file.new, file.old)
        lost = difference.imports_only_in(file.old, file.new)
        is_any_new = any(not other.old.language for other in self._files)
        if not (added or lost or is_any_new or file.trust == "doubted"):
            return
        held = [link for link in self._graph.links(own, False) if link[0] == "imports"]
        present = {path: one for one in file.new.imports for path in files_of(file.path, one)}
        before = {path for one in file.old.imports for path in files_of(file.path, one)}
        for path, one in present.items():
            is_new_file = path in self._changed and not self._changed[path].old.language
            is_news = path not in before or is_new_file or file.trust == "doubted"
            if is_news and not any(target[0] == path for _, _, target in held):
                self._links["+", "imports", own, file_node(path)] = one.line
        for path in before - present.keys():
            unheld = [("imports", own, file_node(path))] * (file.trust == "none")
            for link in [link for link in held if link[2][0] == path] or unheld:
                self._links[("-", *link)] = 0

    def _compare_bases(self, file: SourceFile) -> None:
        for old, new in file.pairs:
            node = file.nodes.get(id(new)) if new else None
            if new is None or node is None:
                continue
            before, now = ({*map(last_word, side.bases if side else ())} for side in (old, new))
            held = [link for link in self._graph.links(node, False) if link[0] == "inherits"]
            for link in held:
                if link[2][1] in before - now:
                    self._links[("-", *link)] = 0
            for written in new.bases:
                self._inherit(file, new, node, written, last_word(written) in before)
            if node in self._new and new.kind == "method":
                self._override(file, new, node)

    def _inherit(
        self, file: SourceFile, type_: Definition, node: Node, written: str, is_old: bool
    ) -> None:
        name, package = last_word(written), last_word(written.rpartition(".")[0])
        if is_old and name not in self._rebinding.names:
            return
        held = {link[2][:2] for link in self._graph.links(node, False)}
        use = (name, type_.holder, type_.name_line, MEMBER if package else 0, package)
        found = [one.node for one in self._resolver.targets(file, use)[0] if one.kind != "method"]
        for target in found or [("", name, 0)] * (file.trust == "none"):
            if target[:2] not in held and target != node and (not is_old or target in self._new):
                self._links["+", "inherits", node, target] = type_.name_line

    def _override(self, file: SourceFile, method: Definition, node: Node) -> None:
        owner = "".join(method.qualified.split(".")[-2:-1])
        bases = self._resolver.ancestors(file, owner)[1:]
        for one in self._resolver.candidates(file, method.name):
            if one.owner in bases:
                self._links["+", "overrides", node, one.node] = method.name_line
