"""The calls and other uses that a file gains and loses, as links of the graph."""

from __future__ import annotations

from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.graph import (
    TYPE_KINDS,
    IndexedGraph,
    Node,
    file_node,
)
from gitnexus_kit.symbols.outline import CALLED, LOCAL, MEMBER, Use
from gitnexus_kit.symbols.resolver import Candidate, Resolver, is_value
from gitnexus_kit.symbols.source_file import SourceFile, bindings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitnexus_kit.symbols.rebinding import Rebinding

    # By sign, kind, source and target: the line of a new link, or 0.
    Links = dict[tuple[str, str, Node, Node], int]


class ChangedUses:
    def __init__(
        self,
        graph: IndexedGraph,
        resolver: Resolver,
        file_at: Callable[[str], SourceFile | None],
        rebinding: Rebinding,
        new: set[Node],
        links: Links,
    ) -> None:
        """Enters what it finds in `links`. `new` holds the definitions that were added."""
        self._graph, self._resolver, self._file_at = graph, resolver, file_at
        self._rebinding, self._new, self._links = rebinding, new, links

    def compare(self, file: SourceFile) -> None:
        self._compare_uses(file)
        self._compare_receivers(file)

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
            elif use[0] in self._rebinding.names:
                self._add(file, use, anywhere=False)
        doubtful = [(use, False) for use in difference.uses_only_in(file.old, file.new)]
        doubtful += [
            (use, True)
            for use in file.new.uses
            if not use[3] & LOCAL
            and (use[0] in self._rebinding.names or (use[4] or use[0]) in rebound or "*" in rebound)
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
        file = self._file_at(member[0])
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
        return not (has_rival and self._resolver.owner_of(target) in self._rebinding.lost_bases)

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
