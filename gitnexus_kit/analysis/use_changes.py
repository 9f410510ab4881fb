"""The calls and other uses that one file gains and loses, as links of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.candidates import Candidates
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.graph import Link, LinkChange, Node, Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.nodes import Nodes
from gitnexus_kit.analysis.resolver import Broken, Outcome, Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.analysis.spread import ReachedFile
from gitnexus_kit.symbols.outline import Use

_USE_KINDS = ("calls", "uses")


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
    targets: frozenset[Node]  # with overloads and constructors: all that an engine may link it to

    @property
    def form(self) -> Use:
        return self.use._replace(line=0)

    @property
    def names(self) -> frozenset[str]:
        possible = self.outcome.names if isinstance(self.outcome, Possible) else frozenset()
        return possible | {self.use.name} | {target.name for target in self.targets}


class UseChanges:
    def __init__(self, context: Context, file: ReachedFile, is_unverified: bool) -> None:
        """Of an unverified file, the index is compared with the later version directly."""
        self._context, self._file, self._is_unverified = context, file, is_unverified
        self._changes, self._nodes, self._change = context.changes, context.nodes, file.change
        self._before = self._by_source(self._changes.before, self._change.before)
        self._after = self._by_source(self._changes.after, self._change.after)
        if is_unverified:
            self._before = {source: [] for source in context.indexed.nodes_in(self._change.path)}
        # A definition that has moved is compared in its new file, with its uses in the old one.
        self._origins: dict[Node, SourceFile] = {}
        for arrival, departure in self._changes.moves.items():
            node = self._nodes.of(self._changes.before, *departure)
            if departure.path == self._change.path:
                self._before.pop(node, None)
            elif arrival.path == self._change.path:
                self._origins[node] = self._changes.files[departure.path].before
        for origin in set(self._origins.values()):
            for node, uses in self._by_source(self._changes.before, origin).items():
                if node in self._origins:
                    self._before[node] = uses

    def links(self) -> Iterator[LinkChange]:
        for source in {**self._before, **self._after}:
            earlier, later = self._before.get(source, []), self._after.get(source, [])
            names = self._names_in_question(earlier, later)
            if source in self._origins:
                names = {use.name for use in (*earlier, *later)}
            if not names and not self._is_unverified:
                continue
            origin = self._origins.get(source, self._change.before)
            before = [self._earlier(origin, use) for use in earlier if use.name in names]
            after = [self._later(use) for use in later if use.name in names]
            held = self._held(source, origin, earlier, before)
            for reference in after:
                yield from self._gained(source, reference, before, held)
            yield from self._lost(held, before, after, later)

    def _by_source(self, side: Resolver, file: SourceFile) -> dict[Node, list[Use]]:
        by_source = defaultdict(list)
        for use in file.outline.uses:
            by_source[self._nodes.source_of(side, file, use.holder, use.line)].append(use)
        return dict(by_source)

    def _names_in_question(self, earlier: list[Use], later: list[Use]) -> set[str]:
        forms = {use._replace(line=0) for use in earlier} ^ {use._replace(line=0) for use in later}
        names = {use.name for use in forms}
        names.update(use.name for use in later if self._file.may_lead_elsewhere(use))
        return names

    def _earlier(self, file: SourceFile, use: Use) -> Reference:
        outcome = self._changes.before.resolve(file, use)
        symbols = outcome.symbols if isinstance(outcome, Resolved) else ()
        return Reference(use, outcome, self._targets(self._changes.before, symbols, use))

    def _later(self, use: Use) -> Reference:
        outcome = self._changes.resolve(self._change, use)
        if isinstance(outcome, Broken):  # it is told as broken, so its link does not count as lost
            targets = self._targets(self._changes.before, outcome.lost_symbols, use)
            return Reference(use, outcome, targets)
        symbols = outcome.symbols if isinstance(outcome, Resolved) else ()
        return Reference(use, outcome, self._targets(self._changes.after, symbols, use))

    def _targets(self, side: Resolver, symbols: tuple[Symbol, ...], use: Use) -> frozenset[Node]:
        targets: set[Node] = set()
        for symbol in symbols:
            targets.update(self._nodes.of_symbol(side, symbol))
            if use.is_call:
                targets.update(self._nodes.constructors_of(side, symbol))
        return frozenset(targets)

    def _held(
        self, source: Node, file: SourceFile, earlier: list[Use], before: list[Reference]
    ) -> set[Link]:
        """The links that the graph has from this source."""
        held = set()
        if self._context.trusts_index:
            sources = {source}
            for holder, line in {use.holder: use.line for use in earlier}.items():
                sources.update(self._nodes.around(self._changes.before, file, holder, line))
            for node in sources:
                held.update(self._context.indexed.links(node, inward=False))
            return {link for link in held if link.kind in _USE_KINDS}
        for reference in before:
            held.update(self._sure_links(self._changes.before, source, reference))
            if isinstance(reference.outcome, Possible) and reference.use.is_call:
                held.update(Link("calls", source, Node("", name)) for name in reference.names)
        return held

    def _sure_links(self, side: Resolver, source: Node, reference: Reference) -> Iterator[Link]:
        use = reference.use
        for symbol in reference.outcome.symbols if isinstance(reference.outcome, Resolved) else ():
            if not use.is_call and (symbol.kind.is_type or symbol.kind.only_groups):
                continue  # a mention of a type is no link that a graph holds
            kind = "uses" if symbol.kind.is_callable else "reads"
            if use.is_call:
                kind = "calls"
            for target in self._nodes.of_symbol(side, symbol, use):
                if kind != "reads" or target.is_indexed or target in self._nodes.added:
                    yield Link(kind, source, target)

    def _gained(
        self, source: Node, reference: Reference, before: list[Reference], held: set[Link]
    ) -> Iterator[LinkChange]:
        use, outcome = reference.use, reference.outcome
        held_targets = {link.target for link in held}
        alike = [each for each in before if each.use.is_call or not use.is_call]
        if isinstance(outcome, Possible):
            is_old = any(
                each.form == reference.form and each.names == reference.names for each in before
            )
            for target in self._context.candidates.for_use(self._change.path, use, outcome.names):
                if target not in held_targets and (not is_old or target in self._nodes.added):
                    kind = "calls" if use.is_call else "uses"
                    yield LinkChange(Status.POSSIBLE, Link(kind, source, target), use.line)
            return
        reached_before: set[Node] = set()
        for each in alike:
            reached_before.update(
                link.target for link in self._sure_links(self._changes.before, source, each)
            )
        gained = []
        for link in self._sure_links(self._changes.after, source, reference):
            is_held = link.target in held_targets
            is_made = link.target.name == use.name and any(
                target in held_targets and target.name != use.name for target in reference.targets
            )
            if link.target not in reached_before and not is_held and not is_made:
                gained.append(link)
        status = Status.POSSIBLE if self._is_near_error(use) else Status.GAINED
        for link in gained:
            yield LinkChange(status, link, use.line)
        if gained and use.is_call and isinstance(outcome, Resolved):
            for target in self._context.candidates.overriding(outcome.symbols[0]):
                if target not in held_targets:
                    yield LinkChange(Status.POSSIBLE, Link("calls", source, target), use.line)

    def _is_near_error(self, use: Use) -> bool:
        """There, the parser may have given the use to the wrong definition."""
        if not self._change.has_new_errors:
            return False
        around = self._change.after.enclosing(use.holder, use.line)
        if not around:
            return True
        first, last = around[0].first_line, around[0].last_line
        errors = self._change.after.outline.errors
        return any(error.first_line <= last and first <= error.last_line for error in errors)

    def _lost(
        self, held: set[Link], before: list[Reference], after: list[Reference], later: list[Use]
    ) -> Iterator[LinkChange]:
        still = {(each.form, each.targets, each.names) for each in after}
        gone = [each for each in before if (each.form, each.targets, each.names) not in still]
        everything: list[Reference] | None = None
        for link in held:
            accounted = [each for each in gone if link.target.name in each.names]
            if not (accounted or self._is_unverified) or _keeps(after, link, accounted):
                continue
            if everything is None:  # it may still be reached under another name
                everything = [self._later(use) for use in later]
            if _keeps(everything, link, accounted):
                continue
            if status := self._status_of_unreached(link, accounted, everything):
                yield LinkChange(status, link)

    def _status_of_unreached(
        self, link: Link, gone: list[Reference], now: list[Reference]
    ) -> Status | None:
        name = link.target.name
        was_sure = any(link.target in each.targets for each in gone)
        namesakes = [each for each in now if name in each.names and _may_link(each, link, gone)]
        if any(isinstance(each.outcome, Possible) for each in namesakes):
            return Status.POSSIBLY_LOST if gone else None
        if self._change.has_new_errors and self._changes.after.project.may_hold(
            self._change.path, name
        ):
            return Status.POSSIBLY_LOST
        # The engine may have made this link for a use that leads to a namesake, and still do.
        if namesakes and not was_sure:
            return Status.POSSIBLY_LOST if gone else None
        return Status.LOST


def _may_link(reference: Reference, link: Link, gone: list[Reference]) -> bool:
    """A call that has become a mere mention is no call any more."""
    was_call = link.kind == "calls" and any(each.use.is_call for each in gone)
    return reference.use.is_call or not was_call


def _keeps(references: list[Reference], link: Link, gone: list[Reference]) -> bool:
    return any(link.target in each.targets and _may_link(each, link, gone) for each in references)
