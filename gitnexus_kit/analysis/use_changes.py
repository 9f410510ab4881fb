"""The calls and other uses that one file gains and loses, as links of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from gitnexus_kit.analysis.graph import Change, Link, LinkChange, Node, Status
from gitnexus_kit.analysis.references import Context, Reference, References
from gitnexus_kit.analysis.resolver import Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.analysis.spread import ReachedFile
from gitnexus_kit.symbols.expression import Expression
from gitnexus_kit.symbols.outline import Kind, Spot, Use

_USE_KINDS = ("calls", "uses")


class UseChanges:
    def __init__(self, context: Context, file: ReachedFile, is_unverified: bool) -> None:
        """Of an unverified file, the index is compared with the later version directly."""
        self._context, self._file, self._is_unverified = context, file, is_unverified
        self._changes, self._nodes, self._change = context.changes, context.nodes, file.change
        self._references = References(context)
        self._calls: dict[SourceFile, dict[Spot, tuple[Expression, ...]]] = {}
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
        swapped_members = self._members_of_swapped_types()
        redeclared = self._redeclared_variables()
        for source in {**self._before, **self._after}:
            earlier, later = self._before.get(source, []), self._after.get(source, [])
            reopened = swapped_members[source] | swapped_members[None]
            rebound = {use.name for use in later if not redeclared.isdisjoint(use.receiver)}
            origin = self._origins.get(source, self._change.before)
            reargued = self._with_other_arguments(origin, earlier, later)
            names = self._names_in_question(earlier, later) | reopened | rebound | reargued
            if source in self._origins:
                names = {use.name for use in (*earlier, *later)}
            if not names and not self._is_unverified:
                continue
            before = [self._references.earlier(origin, use) for use in earlier if use.name in names]
            after = [
                self._references.later(self._change, use) for use in later if use.name in names
            ]
            held = self._held(source, origin, earlier, before)
            held_targets = {link.target for link in held}
            known = [reference for reference in before if reference.use.name not in reopened]
            yield from self._possible(source, known, after, held_targets)
            # An engine may link a use that is written otherwise now, although it means the same.
            forms = {reference.form for reference in after if reference.use.name not in rebound}
            as_linked = [reference for reference in before if reference.form in forms]
            yield from self._gained(source, as_linked, after, held_targets)
            yield from self._other_overloads(source, after, reargued, held_targets)
            yield from self._lost(held, before, after, later)

    def _redeclared_variables(self) -> set[str]:
        """An engine may only now link a use through one, as when a field gains an initialiser."""
        names = set()
        for pair in self._change.pairs if self._context.trusts_index else ():
            is_reworded = pair.change in (Change.SIGNATURE, Change.BODY)
            if is_reworded and pair.definition.kind is Kind.VARIABLE:
                names.add(pair.definition.name)
        return names

    def _with_other_arguments(
        self, origin: SourceFile, earlier: list[Use], later: list[Use]
    ) -> set[str]:
        """The names of the calls that stay, with arguments that may select another overload."""
        if not self._changes.after.evaluator_for(self._change.path).rules.has_overloads:
            return set()
        before = {use._replace(line=0): self._arguments(origin, use) for use in earlier}
        names = set()
        for use in later:
            known = before.get(use._replace(line=0))
            if known is not None and known != self._arguments(self._change.after, use):
                names.add(use.name)
        return names

    def _arguments(self, file: SourceFile, use: Use) -> set[tuple[Expression, ...]]:
        if file not in self._calls:
            self._calls[file] = {call.spot: call.arguments for call in file.outline.calls}
        return {self._calls[file].get(spot, ()) for spot in file.spots_of(use)}

    def _other_overloads(
        self, source: Node, after: list[Reference], names: set[str], held: set[Node]
    ) -> Iterator[LinkChange]:
        """Overloads are told apart only by their number of parameters, so each may be meant."""
        for reference in after:
            use, outcome = reference.use, reference.outcome
            if use.name not in names or not isinstance(outcome, Resolved):
                continue
            side, symbol = self._changes.after, outcome.symbols[0]
            overloads = self._nodes.constructors_of(side, symbol, use)
            overloads = overloads or self._nodes.of_symbol(side, symbol, use)
            if len(overloads) > 1:
                for target in set(overloads) - held:
                    yield LinkChange(Status.POSSIBLE, Link("calls", source, target), use.line)

    def _members_of_swapped_types(self) -> dict[Node | None, set[str]]:
        """When `list[Disk]` becomes `list[Cloud]`, an unchanged `item.save()` may lead elsewhere.

        By source: the members of the types that it has begun to name. Under None are those that a
        type's own body names, since its fields serve all its methods.
        """
        members: dict[Node | None, set[str]] = defaultdict(set)
        evaluator = self._changes.after.evaluator_for(self._change.path)
        for source in self._before.keys() & self._after.keys():
            named_before = {use.name for use in self._before[source]}
            for use in self._after[source]:
                outcome = (
                    None
                    if use.name in named_before
                    else self._references.later(self._change, use).outcome
                )
                if not (isinstance(outcome, Resolved) and outcome.symbols[-1].kind.is_type):
                    continue
                around = self._change.after.enclosing(use.holder, use.line)
                is_field = around and not any(each.kind.is_callable for each in around)
                for ancestor in evaluator.members.ancestry(outcome.symbols[-1]).types:
                    members[None if is_field else source] |= evaluator.members.names_in(ancestor)
        return members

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
            held.update(self._references.sure_links(self._changes.before, source, reference))
            if isinstance(reference.outcome, Possible) and reference.use.is_call:
                held.update(Link("calls", source, Node("", name)) for name in reference.names)
        return held

    def _possible(
        self, source: Node, before: list[Reference], after: list[Reference], held: set[Node]
    ) -> Iterator[LinkChange]:
        """A use that was there before is news only for a definition that was not."""
        known = {(reference.form, reference.names) for reference in before}
        for reference in after:
            use = reference.use
            is_new = (reference.form, reference.names) not in known
            for target in self._references.possible_targets(self._change.after, reference):
                is_held = target in held and bool(target.path)
                if not is_held and (is_new or target in self._nodes.added):
                    link = Link("calls" if use.is_call else "uses", source, target)
                    yield LinkChange(Status.POSSIBLE, link, use.line)

    def _gained(
        self, source: Node, before: list[Reference], after: list[Reference], held: set[Node]
    ) -> Iterator[LinkChange]:
        known: set[Link] = set()
        for reference in before:
            for link in self._references.sure_links(self._changes.before, source, reference):
                known.update((link, link._replace(kind="uses")))  # a call is a use too
        for reference in after:
            use, outcome = reference.use, reference.outcome
            if not isinstance(outcome, Resolved):
                continue
            # An engine holds one link for making an object: to the class, or to its constructor.
            is_made = outcome.symbols[0].kind.is_type and not held.isdisjoint(reference.targets)
            links = self._references.sure_links(self._changes.after, source, reference)
            gained = [link for link in links if link not in known and link.target not in held]
            if is_made or not gained:
                continue
            status = Status.POSSIBLE if self._is_near_error(use) else Status.GAINED
            for link in gained:
                yield LinkChange(status, link, use.line)
            candidates = self._context.candidates
            for target in candidates.overriding(self._change.after, use, outcome.symbols[0]):
                if target not in held:
                    yield LinkChange(Status.POSSIBLE, gained[0]._replace(target=target), use.line)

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
                everything = [self._references.later(self._change, use) for use in later]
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
