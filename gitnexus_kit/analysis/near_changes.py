"""What a large change does to a graph, worked out only at the nodes that a question reaches.

`Spread` starts from the change and finds all that it touches, which after a long pull is half of
the project. This starts from a node, finds the uses that may lead to it or out of it, and compares
where each leads on both sides. The comparison itself is the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager

from gitnexus_kit.analysis import structure_changes
from gitnexus_kit.analysis.change_lookup import ChangeLookup, Extent, extent_of, parts_of
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.graph import BrokenUse, Change, GraphChanges, LinkChange, Node
from gitnexus_kit.analysis.join import Join, one_for_each_link
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.near_search import NearSearch
from gitnexus_kit.analysis.reached import Reached, ReachedFile
from gitnexus_kit.analysis.resolver import Possible, Resolver
from gitnexus_kit.analysis.use_changes import UseChanges
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import


class NearChanges(ChangeLookup):
    """A look-up may parse files and meet gaps, so `extent` speaks only for those made so far."""

    def __init__(
        self,
        join: Join,
        additions: GraphChanges,
        parsing: AbstractContextManager[object],
        until: float,
    ) -> None:
        """`additions` count as a part of the change. Files are parsed only within `parsing`."""
        with parsing:
            known = join.without_search().joined(additions)
        super().__init__(extent_of(known)._replace(has_links=True), parts_of(known))
        self._join, self._changes, self._additions = join, join.context.changes, additions
        self._parsing, self._search = parsing, NearSearch(self._changes, until)
        self._found: dict[tuple[Node, bool], list[LinkChange]] = defaultdict(list)
        self._seen_ends: set[tuple[Node, bool]] = set()
        self._sought: dict[str, set[str]] = {}  # by name: the files that define it
        self._compared: dict[str, set[str]] = defaultdict(set)  # by path: the names
        self._compared_imports: set[str] = set()
        self._uses: dict[str, UseChanges] = {}
        self._may_be_broken: set[str] = set()  # paths
        self._whole: GraphChanges | None = None
        with parsing:
            self._compare_new_subtypes()

    @property
    def extent(self) -> Extent:
        known = extent_of(self._whole) if self._whole else super().extent
        partly_compared = dict(known.partly_compared)
        for path, cause in (
            self._search.unreadable | self._changes.after.project.unparsed()
        ).items():
            if path not in known.not_compared:
                partly_compared.setdefault(path, cause.value)
        unsearched = sorted(self._search.unsearched_names.union(known.unsearched_names))
        return known._replace(
            partly_compared=partly_compared, unsearched_names=unsearched, has_links=True
        )

    def unsearched_near(self, nodes: Iterable[Node]) -> list[str]:
        return self.extent.unsearched_names  # only what is near has been sought

    def links_at(self, node: Node, inward: bool) -> list[LinkChange]:
        if (node, inward) not in self._seen_ends:
            with self._parsing:
                if inward:
                    self._look_into(node)
                else:
                    self._look_out_of(node)
            self._seen_ends.add((node, inward))
        return one_for_each_link([*super().links_at(node, inward), *self._found[node, inward]])

    def links_named(self, name: str) -> list[LinkChange]:
        with self._parsing:
            self._look_for(name)
        links = super().links_named(name)
        for (node, inward), found in self._found.items():
            if inward and node.name == name:
                links += found
        return links

    def broken_near(self, nodes: Iterable[Node]) -> list[BrokenUse]:
        reached = Reached()
        with self._parsing:
            names: dict[str, set[str]] = defaultdict(set)  # by family
            for node in nodes:
                names[family_of(node.path)] |= self._contract_names(node)
            for family in sorted(names.keys() - {""}):
                dependents = self._search.dependents_of(names[family], family)
                reached.dependents |= dependents.files
                reached.contract_names |= dependents.names
            for path in self._may_be_broken:
                if file := self._changes.file(path):
                    reached.files[path] = _in_question(file, self._compared[path])
            return [*super().broken(), *self._join.broken_uses(reached)]

    def links(self) -> list[LinkChange]:
        return self._all_changes().links

    def broken(self) -> list[BrokenUse]:
        return self._all_changes().broken

    def _all_changes(self) -> GraphChanges:
        """For a question about the whole graph."""
        if self._whole is None:
            with self._parsing:
                self._whole = self._join.whole().joined(self._additions)
        return self._whole

    def _contract_names(self, node: Node) -> set[str]:
        """Those under which a change that bears on its callers is known: also its type's."""
        names = {node.name, *self._owners_of(node)} - {""}
        file = self._file(node.path)
        for definition in file.after.named(node.name) if file else ():
            if definition.kind.is_type:
                members = self._changes.after.evaluator_for(node.path).members
                ancestry = members.ancestry(Symbol.of(node.path, definition))
                names.update(each.name for each in ancestry.types)
        return names

    def _owners_of(self, node: Node) -> set[str]:
        owners = {each.owner_name for each in self.definitions_of([node])}
        if indexed := self._join.context.indexed.owner_of(node):
            owners.add(indexed.name)
        return owners - {""}

    def _compare_new_subtypes(self) -> None:
        """They are linked to methods that they inherit, and so never name."""
        for file in self._changes.files.values():
            if file.path not in self._join.unverified and any(map(_has_new_bases, file.pairs)):
                reached = _in_question(file, set())
                self._keep(structure_changes.type_links(self._join.context, reached, False))

    def _look_into(self, node: Node) -> None:
        if not node.name:
            for path in self._search.importers_of(node.path):
                self._compare_imports(path)
            return
        self._look_for(node.name, node.path)
        if node.name in self._changes.after.evaluator_for(node.path).rules.constructors:
            for owner in self._owners_of(node):  # making an object calls it
                self._look_for(owner, node.path)

    def _look_for(self, name: str, *known_homes: str) -> None:
        if name in self._sought and self._sought[name].issuperset(known_homes):
            return
        homes = {*known_homes, *self._sought.get(name, ())}
        homes.update(row.path for row in self._join.context.indexed.defined(name))
        for definition in self.definitions_named(name):
            homes.update((definition.path, definition.node.path))
        for path, names in self._search.users_of(name, homes).items():
            self._compare(path, names)
        self._sought[name] = homes

    def _look_out_of(self, node: Node) -> None:
        if not node.name:
            self._compare_imports(node.path)
        changed = self.definitions_of([node])
        # What has moved is compared in its new file, with its uses in the old one.
        paths = {node.path, *(each.path for each in changed if each.change is Change.OTHER_FILE)}
        names = {node.name}
        for file in filter(None, map(self._file, paths)):
            for side in (file.before, file.after):
                for use in side.outline.uses:
                    if not node.name or node.name in use.holder.split("."):
                        names.add(use.name)
                for definition in side.named(node.name):
                    names.update(*definition.bases)
        for path in paths:
            self._compare(path, names)

    def _compare_imports(self, path: str) -> None:
        if path not in self._compared_imports and (file := self._file(path)):
            self._keep(structure_changes.import_links(self._join.context, file, False))
            self._compared_imports.add(path)

    def _compare(self, path: str, names: set[str]) -> None:
        names = names - self._compared[path]
        file = self._file(path) if names else None
        if file is None or path in self._join.unverified:  # those are compared whole
            return
        context = self._join.context
        if path not in self._uses:
            self._uses[path] = UseChanges(context, file, is_unverified=False)
        redirected = self._uses[path].redirected_among(file.after.uses_among(names))
        may_differ = bool(redirected) or path in self._changes.files
        if may_differ or _has_lost_import(self._changes.after, file, names):
            self._may_be_broken.add(path)
        if may_differ:
            self._keep(self._uses[path].links(redirected, only=names))
        self._keep(structure_changes.type_links(context, _in_question(file, names), False))
        self._compared[path] |= names

    def _file(self, path: str) -> FileChange | None:
        changes = self._changes
        is_code = path in changes.files or (path in changes.after.project.paths and family_of(path))
        return changes.file(path) if is_code else None

    def _keep(self, links: Iterable[LinkChange]) -> None:
        for change in links:
            self._found[change.link.target, True].append(change)
            self._found[change.link.source, False].append(change)


def _has_new_bases(pair: Pair) -> bool:
    return bool(pair.after and pair.after.bases) and pair.change in (Change.ADDED, Change.BASES)


def _in_question(file: FileChange, names: set[str]) -> ReachedFile:
    reached = ReachedFile(file, names, unchanged=set())
    for entry in file.after.outline.imports:
        if _is_one_of(entry, names):
            reached.imports_in_question.add(entry._replace(line=0))
    return reached


def _has_lost_import(after: Resolver, file: FileChange, names: set[str]) -> bool:
    for entry in file.after.outline.imports:
        if _is_one_of(entry, names) and isinstance(after.resolve(file.after, entry), Possible):
            return True
    return False


def _is_one_of(entry: Import, names: set[str]) -> bool:
    return not names.isdisjoint((entry.name, entry.alias, entry.module.rpartition(".")[2]))
