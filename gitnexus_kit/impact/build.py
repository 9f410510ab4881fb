"""Makes the report. It is right with an index of the base, of the branch, or one that is behind."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gitnexus_kit.analysis import broken, meanings
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.uses_of import Site, Uses
from gitnexus_kit.branch import unchecked
from gitnexus_kit.branch.comparison import Comparison
from gitnexus_kit.branch.difference import Difference
from gitnexus_kit.branch.sides import Sides
from gitnexus_kit.branch.unchecked import Step
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import trees
from gitnexus_kit.impact.callers import Callers
from gitnexus_kit.impact.report import PossibleCaller, Report, Symbol, Use
from gitnexus_kit.notes import review
from gitnexus_kit.refresh import session, symbols
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import wired_files
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import Definition
from gitnexus_kit.symbols.outlines import Outliner

_SECONDS = 300
_ORDER = ("removed", "signature", "body", "added")


class Changed(NamedTuple):
    path: str
    definition: Definition
    change: Change

    @property
    def symbol(self) -> meanings.Symbol:
        return meanings.Symbol.of(self.path, self.definition)


def report(index: GuardedIndex, sides: Sides, skip: Sequence[str] = ()) -> Report:
    """A file that matches a pattern in `skip` is not held to hide a finding."""
    _prepare(index)
    until = time.monotonic() + _SECONDS
    with Outliner(index.repo, until) as outliner:
        kinds = index.settings.source_kinds(index.name)
        comparison = Comparison(Difference(sides.base, sides.head, kinds), outliner, skip)
        changes = comparison.changes
        broken_uses = _broken_uses(comparison)
        callers = Callers(index, changes, until)
        changed = _symbols(comparison, callers, broken_uses)
    _add_notes(index, changed)
    caller_gaps = list(callers.left_out)
    if changed and callers.has_graph and _differs_from_checkout(index, sides.head):
        caller_gaps.append("Callers are those of the working tree, which differs from this commit")
    with_symbols = {symbol.path for symbol in changed}
    top_level = [path for path, file in changes.files.items() if file.has_other_top_level]
    return Report(
        base=sides.base.commit,
        base_ref=sides.base_ref,
        engine=index.name,
        files=comparison.count,
        symbols=changed,
        broken=broken_uses,
        left_out=[*caller_gaps, *unchecked.sentences(comparison.unchecked)],
        top_level=[path for path in top_level if path not in with_symbols],
        unchecked=comparison.unchecked,
        callers_complete=not caller_gaps,
    )


def _prepare(index: GuardedIndex) -> None:
    """Nothing is indexed. A checkout without an index may get one from the cache."""
    if index.inspect().freshness.state == "missing":
        session.restore(index, RefreshLog(index))
    symbols.take(index, RefreshLog(index))


def _broken_uses(comparison: Comparison) -> list[Use]:
    uses = []
    for use in broken.find(comparison.changes, comparison.spread):
        if use.is_sure:
            uses.append(Use(use.name, use.path, use.line, use.was_in))
    return list(dict.fromkeys(uses))


def _symbols(comparison: Comparison, callers: Callers, broken_uses: list[Use]) -> list[Symbol]:
    changes = comparison.changes
    changed = [each for file in changes.files.values() for each in _changed_in(changes, file)]
    present = [each.symbol for each in changed if each.change is not Change.REMOVED]
    earlier = [each.symbol for each in changed if each.change is not Change.ADDED]
    now = Uses(changes.after, present, sys.maxsize)
    # A use can only have been lost in a file that the change has reached.
    before = Uses(changes.before, earlier, sys.maxsize, within=set(comparison.spread.files))
    for path, cause in sorted(now.unparsed.items()):
        if path not in comparison.spread.unparsed and path not in changes.not_compared:
            comparison.leave_out(path, Step.SEARCH, cause)
    still_naming = {(use.name, use.path) for use in broken_uses}
    reported = []
    for each in changed:
        definition, sites = each.definition, now.sites.get(each.symbol, [])
        sure_before = _callers_among(before.sites.get(each.symbol, []), definition)
        is_removed = each.change is Change.REMOVED
        reach = callers.reach(
            each.symbol, is_removed, _callers_among(sites, definition), sure_before
        )
        symbol = Symbol(
            name=definition.name,
            qualified_name=definition.qualified,
            kind=definition.kind.value,
            path=each.path,
            line=definition.name_line,
            change=each.change.value,
            tests=reach.tests,
            possible_callers=_possible_callers(sites, {(c.name, c.path) for c in reach.callers}),
        )
        for caller in reach.callers:
            is_broken = is_removed and (symbol.name, caller.path) in still_naming
            symbol.callers.append(replace(caller, lost=False) if is_broken else caller)
        reported.append(symbol)
    reported.sort(key=lambda s: (_ORDER.index(s.change), -len(s.users), s.path, s.line))
    return reported


def _callers_among(sites: list[Site], definition: Definition) -> list[Site]:
    """A mention of a type in an annotation makes no caller."""
    return [
        site for site in sites if site.is_sure and (site.use.is_call or not definition.kind.is_type)
    ]


def _possible_callers(sites: list[Site], known: set[tuple[str, str]]) -> list[PossibleCaller]:
    possible = []
    for file, use, is_sure, _ in sites:
        name = use.holder.rpartition(".")[2]
        if not is_sure and (name, file.path) not in known:
            possible.append(PossibleCaller(name, file.path, use.line))
    return list(dict.fromkeys(possible))


def _changed_in(changes: ChangeSet, file: FileChange) -> Iterator[Changed]:
    """A change to what a function defines inside itself is a change to its body."""
    outer = []
    with_other_body: set[str] = set()
    for pair in changes.sure_pairs(file):
        side = file.after if pair.after else file.before
        functions = [
            each for each in side.enclosing(pair.definition.holder) if each.kind.is_callable
        ]
        if functions and pair.change not in (None, Change.LINES):
            with_other_body.update(function.qualified for function in functions)
        elif not functions and not pair.definition.kind.only_groups:
            outer.append(pair)
    for pair in outer:
        change = Change.SIGNATURE if pair.change is Change.BASES else pair.change
        if change is not None and change is not Change.LINES:
            yield Changed(file.path, pair.definition, change)
        elif pair.definition.qualified in with_other_body:
            yield Changed(file.path, pair.definition, Change.BODY)


def _add_notes(index: GuardedIndex, changed: list[Symbol]) -> None:
    if not changed:
        return
    in_force = review.of(index.repo, [(symbol.path, "") for symbol in changed]).in_force
    for symbol in changed:
        for note in (checked.note for checked in in_force):
            if any(review.bears_on(a, symbol.path, symbol.qualified_name) for a in note.anchors):
                about = {"kind": note.kind, "title": note.title, "path": note.path}
                symbol.notes.append({**about, "approved": note.approved})


def _differs_from_checkout(index: GuardedIndex, head: trees.Tree) -> bool:
    """The graph is corrected for the working tree, and for no other commit."""
    if isinstance(head, trees.WorkingTree):
        return False
    checkout = trees.WorkingTree(head.root, wired=wired_files.names(index.repo))
    return any(map(language_of, trees.differing(head, checkout)))
