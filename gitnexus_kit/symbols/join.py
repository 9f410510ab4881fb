"""Joins the files' differences with the symbol table, to find the links that come and go."""

from __future__ import annotations

from gitnexus_kit.symbols import difference, modules
from gitnexus_kit.symbols.effects import DefinitionChange, LinkChange
from gitnexus_kit.symbols.graph import (
    TYPE_KINDS,
    VALUE_KINDS,
    IndexedGraph,
    Node,
    file_node,
    node_of,
)
from gitnexus_kit.symbols.outline import CALLED, LOCAL, MEMBER, Definition, Outline, Use
from gitnexus_kit.symbols.resolver import Candidate, Resolver, is_value, last_word
from gitnexus_kit.symbols.source_file import SourceFile, bindings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # The outlines of those unchanged files that hold one of some words; of all, for no words.
    Unchanged = Callable[[list[str], set[str]], dict[str, Outline]]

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
        self._graph, self._files, self._outlines, self._naming = graph, files, unchanged, naming
        self._changed = {file.path: file for file in reversed(files)}
        self._read: dict[str, SourceFile | None] = {}
        self._resolver = Resolver(graph, self._changed, self._unchanged)
        self._links: dict[tuple[str, str, Node, Node], int] = {}
        self.definitions = [change for file in files for change in self._changes_in(file)]
        self._new = {change[1] for change in self.definitions if change[0] == "added"}
        self._gone = {change[1] for change in self.definitions if change[0] == "removed"}
        # Names that may lead elsewhere now, wherever they are used.
        self._rebound = {node[1] for node in (*self._new, *self._gone)}
        self._lost_bases: set[str] = set()
        self._exported: set[str] = set()  # those of them that other files can use
        self._exporting: set[str] = set()  # the files through which they are reached

    def links(self) -> list[LinkChange]:
        for file in self._files:
            self._note_rebinding(file)
        for node in self._gone:
            for inward in (True, False):
                for kind, source, target in self._graph.links(node, inward):
                    self._links["-", kind, source, target] = 0
        for file in (*self._files, *self._dependents()):
            self._compare_imports(file)
            self._compare_uses(file)
            self._compare_receivers(file)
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

    def _note_rebinding(self, file: SourceFile) -> None:
        """Other files reach names through this one's imports, and through its classes' bases."""
        names: set[str] = set()
        imports = difference.imports_only_in(file.new, file.old)
        imports += difference.imports_only_in(file.old, file.new)
        for name, some in bindings([one for one in imports if not one.holder]).items():
            for one in some:
                if one.reexported or modules.family_of(file.path) == "python":
                    homes = self._resolver.files_of(file.path, one) if name == "*" else []
                    names |= {name, *(d.name for home in homes for d in self._graph.outline(home))}
        for old, new in file.pairs:
            if old and new and old.bases != new.bases:
                before, now = ({*map(last_word, side.bases)} for side in (old, new))
                self._lost_bases |= before - now
                names |= {name for base in before ^ now for name in self._members(file, base)}
        self._rebound |= names
        names |= {
            only.name
            for old, new in file.pairs
            if (only := old or new) and not (old and new) and not _is_local(file, only, bool(new))
        }
        if names or not (file.old.language and file.new.language):
            self._exporting.add(file.path)
            self._exported |= names

    def _members(self, file: SourceFile, type_name: str) -> set[str]:
        return {
            one.name
            for ancestor in self._resolver.ancestors(file, type_name)
            for type_ in self._resolver.candidates(file, ancestor)
            for one in self._graph.outline(type_.path)
            if one.kind not in (*TYPE_KINDS, *VALUE_KINDS)
            and self._resolver.owner_of(node_of(one), one.kind) in (ancestor, None)
        }

    def _dependents(self) -> list[SourceFile]:
        """The unchanged files that use a rebound name, through barrels or one other file."""
        paths, awaited = set[str](), set[str]()
        for path in self._exporting:
            reached = list(self._graph.users_of(path))
            direct, seen = len(reached), set(reached)
            for at, user in enumerate(reached):
                if at < direct or modules.passes_names_on(user):
                    reached += (further := self._graph.users_of(user) - seen)
                    seen |= further
            paths |= seen
            if modules.shares_names_with_folder(path):
                beside = self._graph.files_named(modules.folder_of(path).rpartition("/")[2])
                paths |= {other for other in beside if modules.same_package(other, path)}
            if not self._changed[path].old.language:  # an import may have been waiting for it
                paths |= set(self._graph.files_named(modules.folder_of(path).rpartition("/")[2]))
                if not modules.shares_names_with_folder(path):
                    awaited |= {w for w in modules.module_words(path) if w}
        awaited = {word for word in awaited if not self._graph.files_named(word)}
        paths.update(self._naming(awaited) if awaited and self._graph.table else ())
        others = sorted(paths - self._changed.keys())
        found = self._outlines(others, self._exported or self._rebound) if others else {}
        return [SourceFile(self._graph, path, outline, outline) for path, outline in found.items()]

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

    def _compare_uses(self, file: SourceFile) -> None:
        imports = difference.imports_only_in(file.new, file.old)
        rebound = bindings(imports + difference.imports_only_in(file.old, file.new))
        added = set(difference.uses_only_in(file.new, file.old))
        by_name: dict[str, list[Use]] = {}
        for use in file.new.uses:
            by_name.setdefault(use[0], []).append(use)
            is_rebound = (use[4] or use[0]) in rebound or ("*" in rebound and not use[3] & MEMBER)
            if use in added or is_rebound or file.trust == "doubted":
                self._add(file, use, anywhere=True)
            elif use[0] in self._rebound:
                self._add(file, use, anywhere=False)
        doubtful = [(use, False) for use in difference.uses_only_in(file.old, file.new)]
        doubtful += [
            (use, True)
            for use in file.new.uses
            if not use[3] & LOCAL
            and (use[0] in self._rebound or (use[4] or use[0]) in rebound or "*" in rebound)
        ]
        old_bound = bindings(file.old.imports)
        for use, is_new in doubtful:
            names = {use[0], *(one.name for one in old_bound.get(use[0], ()))}
            if "default" in names:
                names |= {one.node[1] for one in self._resolver.targets(file, use)[0]}
            self._drop(file, use, is_new, names, by_name)
        if file.trust == "doubted":
            self._drop_unnamed(file)

    def _compare_receivers(self, file: SourceFile) -> None:
        """`store.save()` leads elsewhere when the definition makes another kind of store."""
        if file.old is file.new or file.trust != "indexed":
            return
        before, now = ({use[:2] for use in side.uses} for side in (file.old, file.new))
        gained, lost = (self._types_by_holder(file, some) for some in (now - before, before - now))
        for use in file.new.uses:
            if use[1] in gained and use[1] in lost and use[3] == MEMBER | CALLED:
                source, targets = file.source_of(use), self._resolver.targets(file, use)[0]
                made, unmade = gained[use[1]] - lost[use[1]], lost[use[1]] - gained[use[1]]
                new = [one.node for one in targets if self._type_of(one.node) in made]
                held = [link[2] for link in self._graph.links(source, False)]
                for node in (node for node in new if node not in held):
                    self._links.setdefault(("+", "calls", source, node), use[2])
                for node in held if new else ():
                    if node[1] == use[0] and self._type_of(node) in unmade:
                        self._links["-", "calls", source, node] = 0

    def _type_of(self, member: Node) -> str | None:
        """From its file's outline, since some engines do not say where a type ends."""
        file = self._changed.get(member[0]) or self._unchanged(member[0])
        alike = file.named.get(member[1], ()) if file else ()
        found = (one for one in alike if file and file.nodes.get(id(one)) == member)
        return next(("".join(one.qualified.split(".")[-2:-1]) for one in found), None)

    def _types_by_holder(self, file: SourceFile, uses: set[tuple[str, str]]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, holder in uses:
            if any(one.kind in TYPE_KINDS for one in self._resolver.candidates(file, name)):
                found.setdefault(holder, set()).update(self._resolver.ancestors(file, name))
        return found

    def _add(self, file: SourceFile, use: Use, anywhere: bool) -> None:
        """With `anywhere` false, the use is old and counts only if it leads somewhere new."""
        targets, is_sure = self._resolver.targets(file, use)
        source, kind = file.source_of(use), "calls" if use[3] & CALLED else "uses"
        if not targets and file.trust == "none" and anywhere and not use[3] & LOCAL:
            names = {use[0], *(one.name for one in file.bound.get(use[0], ()) if one.name)}
            self._links.update({("+", kind, source, ("", name, 0)): use[2] for name in names})
        held = {
            self._member(link[2])
            for node in file.sources_of(use, is_new=True)[: 1 if source[2] < 0 else None]
            if node == source or node[1] == use[1].rpartition(".")[2]
            for link in self._graph.links(node, False)
        }
        for target in targets:
            is_news = anywhere or target.node in self._new or self._was_linked(source, use)
            if (
                is_news
                and self._member(target.node) not in held
                and self._is_link(use, target, is_sure)
            ):
                self._links.setdefault(("+", kind, source, target.node), use[2])

    def _member(self, node: Node) -> object:
        """The same for overloads, between which a name cannot choose."""
        return node[:2], node[2] < 0 or self._resolver.owner_of(node)

    def _was_linked(self, source: Node, use: Use) -> bool:
        return any(link[2][1] == use[0] for link in self._graph.links(source, False))

    def _is_link(self, use: Use, target: Candidate, is_sure: bool) -> bool:
        """A mention of a type or of someone's field is no link that a graph holds."""
        if use[3] & CALLED:
            return is_sure or not is_value(target)
        return is_sure and target.kind not in TYPE_KINDS

    def _drop(
        self, file: SourceFile, use: Use, is_new: bool, names: set[str], now: dict[str, list[Use]]
    ) -> None:
        """The links that this use had, unless one of the present uses still accounts for them."""
        sources = file.sources_of(use, is_new)
        if file.trust == "none" and not is_new and not use[3] & LOCAL:
            own, kind = file.source_of(use, False), "calls" if use[3] & CALLED else "uses"
            found = [c.node for name in names for c in self._resolver.candidates(file, name)]
            targets = found or [("", name, 0) for name in names if name]
            held = [(kind, own, target) for target in targets]
        else:
            held = [link for source in sources for link in self._graph.links(source, False)]
        for kind, source, target in held:
            if kind in ("calls", "uses") and target[1] in names:
                spellings = names | {
                    alias for alias, some in file.bound.items() if some[0].name == target[1]
                }
                left = [
                    each
                    for name in spellings
                    for each in now.get(name, ())
                    if source in file.sources_of(each, True)[: None if source[1] else 0]
                    or source == file.source_of(each)
                ]
                if not any(self._may_lead(file, each, use, target) for each in left):
                    self._links["-", kind, source, target] = 0

    def _may_lead(self, file: SourceFile, use: Use, lost: Use, target: Node) -> bool:
        if lost[3] & CALLED and not use[3] & CALLED:
            return False
        if not target[0]:
            return True
        targets, is_sure = self._resolver.targets(file, use)
        if is_sure:
            return any(self._member(one.node) == self._member(target) for one in targets)
        has_rival = any(self._member(one.node) != self._member(target) for one in targets)
        return not (has_rival and self._resolver.owner_of(target) in self._lost_bases)

    def _drop_unnamed(self, file: SourceFile) -> None:
        named: dict[Node, set[str]] = {}
        for use in file.new.uses:
            names = {use[0], *(one.name for one in file.bound.get(use[0], ()))}
            for source in file.sources_of(use, True):
                named.setdefault(source, set()).update(names)
        for source in {file_node(file.path), *file.nodes.values()}:
            for kind, _, target in self._graph.links(source, False):
                is_implied = self._resolver.owner_of(target) in named.get(source, ())
                if kind == "calls" and target[1] not in named.get(source, ()) and not is_implied:
                    self._links["-", kind, source, target] = 0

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
        if is_old and name not in self._rebound:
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


def _is_local(file: SourceFile, one: Definition, is_new: bool) -> bool:
    holders = file.holders(one.holder, one.name_line, is_new)
    return one.kind != "method" and any(each.kind in ("function", "method") for each in holders)
