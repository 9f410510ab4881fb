"""The calls and other uses that one file gains and loses, as links of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Change, Link, LinkChange, Node, Status
from gitnexus_kit.analysis.reached import ReachedFile
from gitnexus_kit.analysis.references import Context, Reference, References
from gitnexus_kit.analysis.resolver import Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import Expression
from gitnexus_kit.symbols.outline import Kind, Spot, Use

_USE_KINDS = ("calls", "uses")
_form = attrgetter(*(field for field in Use._fields if field != "line"))


def links(context: Context, file: ReachedFile, is_unverified: bool) -> Iterator[LinkChange]:
    uses = UseChanges(context, file.change, is_unverified)
    redirected = uses.redirected_among(
        filter(file.may_lead_elsewhere, file.change.after.outline.uses)
    )
    if redirected or file.change.path in context.changes.files:
        yield from uses.links(redirected)


class _Source(NamedTuple):
    """The uses that the graph gives to one node."""

    node: Node
    origin: SourceFile  # where the earlier ones are
    earlier: list[Use]
    later: list[Use]
    reopened: set[str]  # names that may be another type's members now
    rebound: set[str]  # names that are used through a variable which is declared anew
    reargued: set[str]  # names that are called with other arguments
    edited: set[str]  # all of those, and the names whose uses read otherwise


class UseChanges:
    def __init__(self, context: Context, file: FileChange, is_unverified: bool) -> None:
        """Of an unverified file, the index is compared with the later version directly."""
        self._context, self._change, self._is_unverified = context, file, is_unverified
        self._changes, self._nodes = context.changes, context.nodes
        self._references = References(context)
        self._calls: dict[SourceFile, dict[Spot, tuple[Expression, ...]]] = {}

    def redirected_among(self, uses: Iterable[Use]) -> set[Use]:
        """Those that may have other links now, although they read the same."""
        return set(filter(self._may_be_redirected, uses))

    def links(self, redirected: set[Use], only: set[str] | None = None) -> Iterator[LinkChange]:
        """With `only`, just the uses with those names are compared."""
        for source in self._sources:
            names = source.edited | {use.name for use in redirected.intersection(source.later)}
            if only is not None:
                names &= only
            if names or self._is_unverified:
                yield from self._of_source(source, names)

    def _may_be_redirected(self, use: Use) -> bool:
        """Most uses that hold a changed name lead where they led, and need no look at the graph."""
        changes, file = self._changes, self._change
        if file.path in changes.files:
            return True
        outcome = changes.after.resolve(file.after, use)
        if outcome != changes.before.resolve(file.before, use):
            return True
        if isinstance(outcome, Resolved):
            return any(symbol.path in changes.files for symbol in outcome.symbols)
        names = outcome.names if isinstance(outcome, Possible) else {use.name}
        return not self._nodes.added_names.isdisjoint(names)

    def _of_source(self, source: _Source, names: set[str]) -> Iterator[LinkChange]:
        node, origin, references = source.node, source.origin, self._references
        before = [references.earlier(origin, use) for use in source.earlier if use.name in names]
        after = [references.later(self._change, use) for use in source.later if use.name in names]
        held = self._held(node, origin, source.earlier, before)
        held_targets = {link.target for link in held}
        known = [reference for reference in before if reference.use.name not in source.reopened]
        yield from self._possible(node, known, after, held_targets)
        # An engine may link a use that is written otherwise now, although it means the same.
        forms = {reference.form for reference in after if reference.use.name not in source.rebound}
        as_linked = [reference for reference in before if reference.form in forms]
        yield from self._gained(node, as_linked, after, held_targets)
        yield from self._other_overloads(node, after, source.reargued, held_targets)
        yield from self._lost(held, before, after, source.later)

    @cached_property
    def _sources(self) -> list[_Source]:
        file = self._change
        after = self._by_source(self._changes.after, file.after)
        if file.path not in self._changes.files:
            unedited: tuple[set[str], ...] = (set(), set(), set(), set())
            return [
                _Source(node, file.after, uses, uses, *unedited) for node, uses in after.items()
            ]
        before, origins = self._earlier_uses()
        swapped_members = self._members_of_swapped_types(before, after)
        redeclared = self._redeclared_variables()
        sources = []
        for node in {**before, **after}:
            earlier, later = before.get(node, []), after.get(node, [])
            origin = origins.get(node, file.before)
            reopened = swapped_members[node] | swapped_members[None]
            rebound = {use.name for use in later if not redeclared.isdisjoint(use.receiver)}
            reargued = self._with_other_arguments(origin, earlier, later)
            rewritten = {name for name, *_ in set(map(_form, earlier)) ^ set(map(_form, later))}
            edited = rewritten | reopened | rebound | reargued
            if node in origins:
                edited = {use.name for use in (*earlier, *later)}
            sources.append(
                _Source(node, origin, earlier, later, reopened, rebound, reargued, edited)
            )
        return sources

    def _earlier_uses(self) -> tuple[dict[Node, list[Use]], dict[Node, SourceFile]]:
        """By source. A definition that has moved here brings its uses, and its old file."""
        changes, path = self._changes, self._change.path
        before = self._by_source(changes.before, self._change.before)
        if self._is_unverified:
            before = {source: [] for source in self._context.indexed.nodes_in(path)}
        origins: dict[Node, SourceFile] = {}
        for arrival, departure in changes.moves.items():
            if departure.path == path:
                before.pop(self._nodes.of(changes.before, *departure), None)
            elif arrival.path == path:
                node = self._nodes.of(changes.before, *departure)
                origins[node] = changes.files[departure.path].before
        for origin in set(origins.values()):
            for node, uses in self._by_source(changes.before, origin).items():
                if node in origins:
                    before[node] = uses
        return before, origins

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

    def _members_of_swapped_types(
        self, before: dict[Node, list[Use]], after: dict[Node, list[Use]]
    ) -> dict[Node | None, set[str]]:
        """When `list[Disk]` becomes `list[Cloud]`, an unchanged `item.save()` may lead elsewhere.

        By source: the members of the types that it has begun to name. Under None are those that a
        type's own body names, since its fields serve all its methods.
        """
        members: dict[Node | None, set[str]] = defaultdict(set)
        evaluator = self._changes.after.evaluator_for(self._change.path)
        for source in before.keys() & after.keys():
            named_before = {use.name for use in before[source]}
            for use in after[source]:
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
        # Only among overloads does the line matter.
        sources: dict[tuple[str, int], Node] = {}
        for use in file.outline.uses:
            place = (use.holder, use.line if file.is_in_overload(use.holder) else 0)
            if place not in sources:
                sources[place] = self._nodes.source_of(side, file, use.holder, use.line)
            by_source[sources[place]].append(use)
        return dict(by_source)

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
