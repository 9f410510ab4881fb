"""What a large change does to a graph, worked out only at the nodes that a question reaches.

`Spread` starts from the change and finds all that it touches, which after a long pull is half of
the project. This starts from a node, finds the uses that may lead to it or out of it, and compares
where each leads on both sides. The comparison itself is the same.
"""

from __future__ import annotations

import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager

from gitnexus_kit.analysis import search, structure_changes
from gitnexus_kit.analysis.change_lookup import ChangeLookup, extent_of, parts_of
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import BrokenUse, Change, GraphChanges, LinkChange, Node
from gitnexus_kit.analysis.join import Join, one_for_each_link
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Possible, Resolver
from gitnexus_kit.analysis.spellings import Spellings
from gitnexus_kit.analysis.spread import Reached, ReachedFile
from gitnexus_kit.analysis.use_changes import UseChanges
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import
from gitnexus_kit.text import is_test

# Unchanged ones, for one question. A name past this is told as not searched.
MOST_FILES = 1500


class NearChanges(ChangeLookup):
    def __init__(
        self,
        join: Join,
        besides: GraphChanges,
        parsing: AbstractContextManager[object],
        until: float,
        with_tests: bool,
    ) -> None:
        """`besides` is added to it. Files are parsed within `parsing`, and none after `until`."""
        known = join.without_search().joined(besides)
        super().__init__(extent_of(known)._replace(has_links=True), parts_of(known))
        self._join, self._changes, self._besides = join, join.context.changes, besides
        self._parsing, self._until = parsing, until
        paths = self._changes.after.project.paths | self._changes.files.keys()
        self._within = {path for path in paths if with_tests or not is_test(path)}
        self._found: dict[tuple[Node, bool], list[LinkChange]] = defaultdict(list)
        self._done: set[object] = set()  # names, nodes and files that have been looked at
        self._opened: set[str] = set(self._changes.files)
        self._compared: dict[str, set[str]] = defaultdict(set)  # by path: the names
        self._uses: dict[str, UseChanges] = {}
        self._may_be_broken: set[str] = set()  # paths
        self._whole: GraphChanges | None = None

    def links_at(self, node: Node, inward: bool) -> list[LinkChange]:
        if self._is_new((node, inward)):
            with self._parsing:
                if not inward:
                    self._look_out_of(node)
                elif node.name:
                    self._look_into(node)
                else:
                    self._look_at_importers(node.path)
        found = one_for_each_link(self._found.get((node, inward), []))
        known = super().links_at(node, inward)
        return one_for_each_link([*known, *found]) if known else found

    def links_named(self, name: str) -> list[LinkChange]:
        with self._parsing:
            self._look_for(name)
        nodes = [node for node, inward in list(self._found) if inward and node.name == name]
        found = [each for node in nodes for each in self._found[node, True]]
        return [*super().links_named(name), *found]

    def broken_near(self, nodes: Iterable[Node]) -> list[BrokenUse]:
        reached = Reached()
        with self._parsing:
            for name in self._changed_contracts(set(nodes)):
                # A test is broken as much as other code, even if the answer leaves tests out.
                for path, names in self._spellings(name, within=None).items():
                    if file := self._changes.file(path):
                        reached.dependents[path] = file
                        reached.contract_names |= names
            for path in self._may_be_broken:
                if file := self._changes.file(path):
                    reached.files[path] = _in_question(file, self._compared[path])
            return [*super().broken(), *self._join.broken_uses(reached)]

    def links(self) -> list[LinkChange]:
        return self._all_changes().links

    def broken(self) -> list[BrokenUse]:
        return self._all_changes().broken

    def _changed_contracts(self, nodes: set[Node]) -> set[str]:
        """The names by which code reaches those that ask something else of it now."""
        names = set()
        for definition in self.definitions_of(nodes):
            if definition.change not in (Change.BODY, Change.LINES):
                names.add(definition.node.name)
        for node in nodes:
            constructors = self._changes.after.evaluator_for(node.path).rules.constructors
            if node.name in names and node.name in constructors:
                names |= self._owners_of(node)
            for member in self.definitions_in(node.path):  # a class asks what its members ask
                is_own = member.qualified.rpartition(".")[0].rpartition(".")[2] == node.name
                if node.name and is_own and member.change not in (Change.BODY, Change.LINES):
                    names.add(node.name)
        return names

    def _all_changes(self) -> GraphChanges:
        """For a question about the whole graph."""
        if self._whole is None:
            with self._parsing:
                self._whole = self._join.whole().joined(self._besides)
        return self._whole

    def _is_new(self, what: object) -> bool:
        is_new = what not in self._done
        self._done.add(what)
        return is_new

    def _look_into(self, node: Node) -> None:
        rules = self._changes.after.evaluator_for(node.path).rules
        is_listed = node.is_indexed or self.definitions_of([node])
        self._look_for(node.name, home="" if is_listed else node.path)
        if node.name in rules.constructors:  # making an object calls it
            for owner in self._owners_of(node):
                self._look_for(owner)

    def _owners_of(self, node: Node) -> set[str]:
        owners = {each.qualified.rpartition(".")[0] for each in self.definitions_of([node])}
        if indexed := self._join.context.indexed.owner_of(node):
            owners.add(indexed.name)
        return {owner.rpartition(".")[2] for owner in owners} - {""}

    def _look_for(self, name: str, home: str = "") -> None:
        """`home` is a file that defines it, although the graph has no such node."""
        if self._is_new((name, home)):
            for path, names in self._spellings(name, self._within, home).items():
                self._compare(path, names)

    def _spellings(self, name: str, within: set[str] | None, home: str = "") -> dict[str, set[str]]:
        """By path: the names under which a file may use a definition of this name, on any side."""
        homes = {row.path for row in self._join.context.indexed.defined(name)}
        homes.update([home] if home else [])
        for definition in self.definitions_named(name):
            homes.update((definition.path, definition.node.path))
        families = set(map(family_of, homes or self._changes.files)) - {""}
        spellings: dict[str, set[str]] = defaultdict(set)
        for family in sorted(families):
            searched = self._affordable(family, name, {name}, As.NAME, within)
            for side in (self._changes.before, self._changes.after):
                symbols = _symbols_named(side, name, homes & searched if searched else homes)
                found = Spellings(side, family, symbols, sys.maxsize, searched, As.NAME, {name})
                self._note_unparsed(found.unparsed)
                for path in found.files:
                    spellings[path] |= found.names_in(path) | found.local_names[path]
        return spellings

    def _affordable(
        self, family: str, name: str, words: set[str], how: As, within: set[str] | None
    ) -> set[str] | None:
        """The files to search: those `within`, or only the changed ones if they are too many."""
        holders = search.holders_of(self._changes.after.project, family, words, within, how)
        new = set().union(*holders.by_word.values()) - self._opened
        has_time = time.monotonic() < self._until
        if has_time and len(self._opened) + len(new) <= len(self._changes.files) + MOST_FILES:
            self._opened |= new
            return within
        if name not in self.extent.unsearched_names:
            self.extent.unsearched_names.append(name)
        return set(self._changes.files)

    def _look_at_importers(self, path: str) -> None:
        changes, family = self._changes, family_of(path)
        rules = changes.after.evaluator_of(family).rules
        paths = {other for other in changes.files if family_of(other) == family}
        if self._may_have_other_importers(path):
            words = self._import_words(path)
            searched = self._affordable(family, path, words, As.IMPORT, self._within)
            holders = search.holders_of(changes.after.project, family, words, searched, As.IMPORT)
            self._note_unparsed(holders.unreadable)
            paths.update(*holders.by_word.values(), rules.wordless_importers(path))
        paths &= self._within
        changes.after.project.parse(paths)
        for other in sorted(paths):
            self._compare_imports(other)

    def _import_words(self, path: str) -> set[str]:
        """In some languages an import names a definition, and not its file."""
        words: set[str] = set()
        for side in (self._changes.before, self._changes.after):
            rules = side.evaluator_for(path).rules
            words |= rules.module_words(path)
            file = side.project.source(path) if path in side.project.paths else None
            if file and not rules.modules_are_values:
                words.update(each.name for each in file.outline.definitions if not each.owner)
        return words - {""}

    def _may_have_other_importers(self, path: str) -> bool:
        """Whether an import that nobody has edited can have begun or ceased to lead to it."""
        changes = self._changes
        rules = changes.after.evaluator_for(path).rules
        if changes.manifests or not rules.modules_are_values:
            return True
        words = rules.module_words(path)
        for other, file in changes.files.items():
            if (file.is_added or file.is_removed) and words & rules.module_words(other):
                return True
        return False

    def _look_out_of(self, node: Node) -> None:
        if not node.name:
            self._compare_imports(node.path)
        for path in {node.path, *(each.path for each in self.definitions_of([node]))}:
            file = self._file(path)
            names = {node.name}
            for side in (file.before, file.after) if file else ():
                for use in side.outline.uses:
                    if not node.name or node.name in use.holder.split("."):
                        names.add(use.name)
                for definition in side.named(node.name):
                    names.update(*definition.bases)
            for moved in self.definitions_of([node]):  # it is compared with its old file's uses
                origin = self._changes.files.get(moved.node.path)
                if origin and moved.change is Change.OTHER_FILE:
                    names.update(use.name for use in origin.before.outline.uses)
            self._compare(path, names)

    def _compare_imports(self, path: str) -> None:
        if self._is_new(("imports", path)) and (file := self._file(path)):
            self._keep(structure_changes.import_links(self._join.context, file, False))

    def _compare(self, path: str, names: set[str]) -> None:
        names = names - self._compared[path]
        file = self._file(path) if names else None
        if file is None or path in self._join.unverified:  # those are compared whole
            return
        self._compared[path] |= names
        context, reached = self._join.context, _in_question(file, names)
        if path not in self._uses:
            self._uses[path] = UseChanges(context, file, is_unverified=False)
        redirected = self._uses[path].redirected_among(file.after.uses_among(names))
        may_differ = bool(redirected) or path in self._changes.files
        if may_differ or _has_lost_import(self._changes.after, file, names):
            self._may_be_broken.add(path)
        if may_differ:
            self._keep(self._uses[path].links(redirected, only=names))
        self._keep(structure_changes.type_links(context, reached, is_unverified=False))

    def _file(self, path: str) -> FileChange | None:
        changes = self._changes
        is_code = path in changes.files or (path in changes.after.project.paths and family_of(path))
        file = changes.file(path) if is_code else None
        if is_code and file is None and path not in changes.not_compared:
            cause = changes.after.project.parsed(path)
            if isinstance(cause, Unparsed):
                self._note_unparsed({path: cause})
        return file

    def _keep(self, links: Iterable[LinkChange]) -> None:
        for change in links:
            self._found[change.link.target, True].append(change)
            self._found[change.link.source, False].append(change)

    def _note_unparsed(self, causes: Mapping[str, Unparsed]) -> None:
        for path, cause in causes.items():
            if path not in self.extent.not_compared:
                self.extent.partly_compared.setdefault(path, cause.value)


def _symbols_named(side: Resolver, name: str, homes: set[str]) -> set[Symbol]:
    symbols: set[Symbol] = set()
    for path in homes & side.project.paths:
        if file := side.project.source(path):
            symbols.update(Symbol.of(path, definition) for definition in file.named(name))
    return symbols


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
