"""Which definitions a use may reach when the resolver cannot say."""

from __future__ import annotations

from collections import defaultdict

from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.graph import Node
from gitnexus_kit.analysis.indexed_graph import VALUE_KINDS, IndexedGraph, node_of
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.meanings import Missing, Place, Role, Symbol, Unknown
from gitnexus_kit.analysis.nodes import Nodes
from gitnexus_kit.analysis.rules.base import Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import CALL, INSTANCE, UNKNOWN, UNPLACED
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind, Use
from gitnexus_kit.text import is_test

_MOST_PARSED_NAMESAKES = 20  # files; with more, every namesake in the index is a candidate


def may_reach(path: str, use: Use, home: SourceFile, definition: Definition) -> bool:
    """Whether the form of a use that is not resolved allows it to mean this definition."""
    family = family_of(path)
    language = rules.class_for(family)
    if family != family_of(home.path) or definition.kind.only_groups:
        return False
    # Neither the code under test nor another test is written against a test's own objects.
    if (
        is_test(home.path)
        and home.path != path
        and (not is_test(path) or home.is_local(definition))
    ):
        return False
    is_member = bool(definition.owner) or definition.is_property
    if home.is_local(definition) and not definition.is_property:
        return home.path == path and not use.receiver
    if use.receiver == UNPLACED:
        return True
    if not use.receiver:
        is_export = definition.is_exported and not definition.owner  # `exports.run = ...`
        return not is_member or is_export or language.members_are_bare or definition.kind.is_type
    if definition.is_static and (
        use.receiver[0] == UNKNOWN or use.receiver[-1] in (CALL, INSTANCE)
    ):
        return False  # the receiver is an object
    if language.names_start_paths and all(step.isidentifier() for step in use.receiver):
        return True
    if use.is_call:
        return is_member or language.modules_are_values or language is Rules
    # Without a call, this is mostly a field of some other object.
    return is_member and definition.kind.is_callable and not language.methods_are_apart


class Candidates:
    def __init__(self, changes: ChangeSet, indexed: IndexedGraph, nodes: Nodes) -> None:
        self._changes, self._indexed, self._nodes = changes, indexed, nodes
        self._by_name: dict[tuple[str, str], tuple[list[Located], list[Node]]] = {}
        self._changed_homes: dict[str, set[str]] = defaultdict(set)
        for path, file in changes.files.items():
            for definition in file.after.outline.definitions:
                self._changed_homes[definition.name].add(path)

    def for_use(self, path: str, use: Use, names: frozenset[str]) -> list[Node]:
        nodes = []
        for name in sorted(names):
            namesakes, unparsed = self._named(name, family_of(path))
            nodes += unparsed
            for home, definition in namesakes:
                file = self._changes.after.project.source(home)
                if file and may_reach(path, use, file, definition):
                    nodes.append(self._nodes.of(self._changes.after, home, definition))
            if not self._indexed.has_table and (use.is_call or not use.receiver):
                nodes.append(Node("", name))
        return [node for node in nodes if node.is_indexed or node in self._nodes.added]

    def bases_of(self, file: SourceFile, owner: Definition) -> list[Symbol]:
        """The types that those of its bases may be which are not resolved."""
        after = self._changes.after
        names: set[str] = set()
        for base in owner.bases:
            meaning = after.evaluator_for(file.path).evaluate(
                Place(file, owner.holder), base, Role.TYPE
            )
            if isinstance(meaning, Unknown | Missing):
                names |= meaning.names
        types = []
        for name in sorted(names):
            use = Use(name, (), owner.holder, owner.name_line, is_call=False)
            namesakes, _ = self._named(name, family_of(file.path))
            for path, definition in namesakes:
                home = after.project.source(path)
                is_other_type = definition.kind.is_type and definition != owner
                if home and is_other_type and may_reach(file.path, use, home, definition):
                    types.append(Symbol.of(path, definition))
        return types

    def overriding(self, file: SourceFile, use: Use, reached: Symbol) -> list[Node]:
        """The methods that this use runs instead, on an object of a subtype."""
        if reached.kind is not Kind.METHOD:
            return []
        after = self._changes.after
        dispatch = Dispatch(after)
        namesakes, unparsed = self._named(reached.name, family_of(reached.path))
        nodes = list(unparsed)
        for home, definition in namesakes:
            method = Symbol.of(home, definition)
            if method != reached and dispatch.may_run(file, use, reached, method):
                nodes.append(self._nodes.of(after, home, definition))
        return nodes

    def _named(self, name: str, family: str) -> tuple[list[Located], list[Node]]:
        """The present definitions of a name, and the nodes of those that were not parsed."""
        if (name, family) not in self._by_name:
            self._by_name[name, family] = self._look_up(name, family)
        return self._by_name[name, family]

    def _look_up(self, name: str, family: str) -> tuple[list[Located], list[Node]]:
        rows = [row for row in self._indexed.defined(name) if row.kind not in VALUE_KINDS]
        rows = [row for row in rows if family_of(row.path) == family]
        unchanged = {row.path for row in rows} - self._changes.files.keys()
        homes = {home for home in self._changed_homes[name] if family_of(home) == family}
        if len(unchanged) <= _MOST_PARSED_NAMESAKES:
            homes |= unchanged
        namesakes = []
        for home in sorted(homes):
            if file := self._changes.after.project.source(home):
                unchanged.discard(home)
                definitions = [each for each in file.named(name) if each.kind is not Kind.VARIABLE]
                namesakes += [Located(home, definition) for definition in definitions]
        return namesakes, [node_of(row) for row in rows if row.path in unchanged]
