"""From a use, on either side of a change, to the nodes and links that it stands for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.candidates import Candidates
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Link, Node
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.nodes import Nodes
from gitnexus_kit.analysis.resolver import Broken, External, Outcome, Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Kind, Use


class Context(NamedTuple):
    """What the comparison of every file needs."""

    changes: ChangeSet
    indexed: IndexedGraph
    nodes: Nodes
    candidates: Candidates
    # Whether the index is known to hold the earlier version. If not, each difference is told.
    trusts_index: bool


class Reference(NamedTuple):
    """A use on one side, with where it leads."""

    use: Use
    outcome: Outcome
    targets: frozenset[Node]  # all that an engine may link it to, such as a class's constructor

    @property
    def form(self) -> Use:
        return self.use._replace(line=0)

    @property
    def names(self) -> frozenset[str]:
        possible = self.outcome.names if isinstance(self.outcome, Possible) else frozenset()
        return possible | {self.use.name} | {target.name for target in self.targets}


class References:
    def __init__(self, context: Context) -> None:
        self._context, self._changes, self._nodes = context, context.changes, context.nodes

    def earlier(self, file: SourceFile, use: Use) -> Reference:
        outcome = self._changes.before.resolve(file, use)
        symbols = outcome.symbols if isinstance(outcome, Resolved) else ()
        return Reference(use, outcome, self._targets(self._changes.before, symbols, use))

    def later(self, file: FileChange, use: Use) -> Reference:
        outcome = self._changes.resolve(file, use)
        if isinstance(outcome, Broken):  # it is told as broken, so its link does not count as lost
            targets = self._targets(self._changes.before, outcome.lost_symbols, use)
            return Reference(use, outcome, targets)
        symbols = outcome.symbols if isinstance(outcome, Resolved) else ()
        return Reference(use, outcome, self._targets(self._changes.after, symbols, use))

    def possible_targets(self, file: SourceFile, reference: Reference) -> list[Node]:
        """For a use in the later version."""
        use, outcome = reference.use, reference.outcome
        candidates = self._context.candidates
        if isinstance(outcome, Possible):
            return candidates.for_use(file.path, outcome.form_of(use), outcome.names)
        if not (isinstance(outcome, External) and use.receiver and use.is_call):
            return []
        # The object is declared as a library's, and may be of a type that the project derives.
        namesakes = candidates.for_use(file.path, use, frozenset([use.name]))
        return [node for node in namesakes if self._may_run_for_library(file, use, node)]

    def _may_run_for_library(self, file: SourceFile, use: Use, node: Node) -> bool:
        dispatch = Dispatch(self._changes.after)
        home = self._changes.after.project.source(node.path) if node.path else None
        for definition in home.named(node.name) if home else ():
            if dispatch.may_run_for_library(file, use, Symbol.of(node.path, definition)):
                return True
        return False

    def _targets(self, side: Resolver, symbols: tuple[Symbol, ...], use: Use) -> frozenset[Node]:
        targets: set[Node] = set()
        for symbol in symbols:
            targets.update(self._nodes.of_symbol(side, symbol, use))
            if use.is_call:
                targets.update(self._nodes.constructors_of(side, symbol, use))
        return frozenset(targets)

    def sure_links(self, side: Resolver, source: Node, reference: Reference) -> Iterator[Link]:
        use = reference.use
        for symbol in reference.outcome.symbols if isinstance(reference.outcome, Resolved) else ():
            targets = self._nodes.of_symbol(side, symbol, use)
            if use.is_call:
                targets += filter(
                    self._is_linked_to, self._nodes.constructors_of(side, symbol, use)
                )
                yield from (Link("calls", source, target) for target in targets)
            elif symbol.kind.is_callable:
                yield from (Link("uses", source, target) for target in targets)
            elif symbol.kind is Kind.VARIABLE:  # a mention of a type is no link that a graph holds
                known = [node for node in targets if node.is_indexed or node in self._nodes.added]
                yield from (Link("reads", source, target) for target in known)

    def _is_linked_to(self, constructor: Node) -> bool:
        """Whether this engine takes making an object for a call of the constructor."""
        if self._changes.after.evaluator_for(constructor.path).rules.has_overloads:
            return True
        links = self._context.indexed.links(constructor, inward=True)
        return any(link.kind == "calls" for link in links)
