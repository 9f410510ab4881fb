"""Makes the report. It is right with an index of the base, of the branch, or one that is behind."""

from __future__ import annotations

import time
from collections.abc import Sequence

from gitnexus_kit.analysis.breakage import Break, one_per_place
from gitnexus_kit.branch import own_code, unchecked
from gitnexus_kit.branch.comparison import Comparison
from gitnexus_kit.branch.difference import Difference
from gitnexus_kit.branch.sides import Sides
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import trees
from gitnexus_kit.impact.graph_links import GraphLinks
from gitnexus_kit.impact.holders import Holders
from gitnexus_kit.impact.report import BrokenUse, Report, Symbol
from gitnexus_kit.impact.symbols import describe
from gitnexus_kit.notes import review
from gitnexus_kit.refresh import session, symbols
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import wired_files
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outlines import Outliner

_SECONDS = 300
# `typeCheckSeconds` is for one question, and a report asks about many definitions.
_QUESTIONS_OF_TIME = 15
_HISTORY_NOT_SEARCHED = (
    "The branch has too many commits to search them all, so a use may be broken that only "
    "worked between two of them"
)


def report(index: GuardedIndex, sides: Sides, skip: Sequence[str] = ()) -> Report:
    """A file that matches a pattern in `skip` is not held to hide a finding."""
    _prepare(index)
    until = time.monotonic() + _SECONDS
    seconds = index.settings.type_check_seconds * _QUESTIONS_OF_TIME
    settings = index.settings._replace(type_check_seconds=seconds)
    difference = Difference(sides.base, sides.head, settings.source_kinds(index.name))
    with Outliner(index.repo, until) as outliner:
        comparison = Comparison(index.repo, difference, outliner, skip)
        changes = comparison.changes
        holders = Holders(changes.after.project)
        graph = GraphLinks(index, changes.after, holders, until)
        with comparison.checkers(index.repo, settings, until) as checkers:
            breaks = comparison.breaks(checkers)
            changed = describe(comparison, checkers, breaks, holders, graph, until)
    _add_notes(index, changed)
    in_own_code = own_code.breaks(index.repo, index.settings, sides)
    breaks = one_per_place([*breaks, *in_own_code.found])
    history_gaps = [_HISTORY_NOT_SEARCHED] if in_own_code.is_out_of_time else []
    caller_gaps = list(graph.left_out)
    if changed and graph.has_graph and _differs_from_checkout(index, sides.head):
        caller_gaps.append("Some callers are those of the working tree, which is not this commit")
    checker_gaps = [
        f"Some uses in {language} stay possible: {failure}"
        for language, failure in sorted(checkers.after.failures.items())
    ]
    if checkers.after.is_cut_short:
        checker_gaps.append("Some uses stay possible, since the type checkers ran out of time")
    with_symbols = {symbol.path for symbol in changed}
    with_symbols.update(symbol.was.path for symbol in changed if symbol.was)
    edited = [path for path, file in changes.files.items() if file.is_edited]
    return Report(
        base=sides.base.commit,
        base_ref=sides.base_ref,
        engine=index.name,
        files=comparison.count,
        symbols=changed,
        broken=[_broken_use(each) for each in breaks if each.is_sure],
        possibly_broken=[_broken_use(each) for each in breaks if not each.is_sure],
        left_out=[
            *caller_gaps,
            *unchecked.sentences(comparison.unchecked),
            *checker_gaps,
            *history_gaps,
        ],
        top_level=[path for path in edited if path not in with_symbols],
        unchecked=comparison.unchecked,
        callers_complete=not caller_gaps,
    )


def _prepare(index: GuardedIndex) -> None:
    """Nothing is indexed. A checkout without an index may get one from the cache."""
    if index.inspect().freshness.state == "missing":
        session.restore(index, RefreshLog(index))
    symbols.take(index, RefreshLog(index))


def _broken_use(use: Break) -> BrokenUse:
    return BrokenUse(use.name, use.path, use.line, use.was_in, use.breakage.value, use.reason)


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
