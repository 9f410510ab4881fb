"""Describes each changed definition: its callers, what became of them, and its tests."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.branch.comparison import Comparison, SideCheckers
from gitnexus_kit.branch.unchecked import Step
from gitnexus_kit.impact import changed as changed_definitions
from gitnexus_kit.impact.callers import Callers, Tie
from gitnexus_kit.impact.changed import Changed
from gitnexus_kit.impact.graph_links import GraphLinks
from gitnexus_kit.impact.holders import Holder, Holders
from gitnexus_kit.impact.reach import Walk, caller_of, walk_all
from gitnexus_kit.impact.report import Origin, PossibleCaller, Status, Symbol, Tested
from gitnexus_kit.impact.untested import Doubt, Doubts
from gitnexus_kit.impact.updates import Direct, Updates

_ORDER = ("signature", "removed", "renamed", "moved", "body", "added")


def describe(
    comparison: Comparison,
    checkers: SideCheckers,
    breaks: list[Break],
    holders: Holders,
    graph: GraphLinks,
    until: float,
) -> list[Symbol]:
    """Those with a broken caller come first."""
    changes = comparison.changes
    origins = changed_definitions.origins(changes)
    changed = changed_definitions.definitions(changes, origins)
    starts = [_holder_of(changes, holders, each) for each in changed]
    callers = Callers(changes.after, holders, graph, checkers.after, until)
    callers.find(start for start, each in zip(starts, changed, strict=True) if each.after)
    for path, cause in sorted(callers.unparsed.items()):
        if path not in comparison.spread.unparsed and path not in changes.not_compared:
            comparison.leave_out(path, Step.SEARCH, cause)
    updates = Updates(changes, changed, origins, breaks, holders, graph, checkers.before)
    directs, walks = [], []
    for start, each in zip(starts, changed, strict=True):
        directs.append(updates.of(each, callers.steps[start] if each.after else {}))
        walks.append(Walk(start, each.located.definition.name, directs[-1].steps.values()))
    walk_all(walks, callers)
    symbols = list(map(_symbol, changed, starts, directs, walks))
    in_need = [
        (start, each) for start, each in zip(starts, symbols, strict=True) if each.needs_test
    ]
    doubts = Doubts(changes.after, holders, callers).about([start for start, _ in in_need])
    for start, symbol in in_need:
        _judge_tests(symbol, doubts[start], comparison)
    return sorted(symbols, key=_urgency)


def _holder_of(changes: ChangeSet, holders: Holders, changed: Changed) -> Holder:
    path, definition = changed.located
    if changed.after:
        return holders.of(changes.files[path].after, definition)
    return Holder(path, definition.qualified, definition.name, definition.is_test)


def _symbol(changed: Changed, start: Holder, direct: Direct, walk: Walk) -> Symbol:
    path, definition = changed.located
    symbol = Symbol(
        name=definition.name,
        qualified_name=definition.qualified,
        kind=definition.kind.value,
        path=path,
        line=definition.name_line,
        change=changed.change,
        also_changed=changed.edit,
        in_test_code=start.is_test_code,
        tests=walk.tests,
        tested=Tested.YES if walk.tests else Tested.NOT_SOUGHT,
    )
    symbol.added_parameters, symbol.removed_parameters = changed.parameter_changes()
    if changed.before and changed.change in ("moved", "renamed"):
        old_path, old = changed.before
        symbol.was = Origin(old.qualified, old_path, old.name_line)
    statuses = {(each.path, each.qualified): status for each, status in direct.statuses.items()}
    for caller in walk.callers:
        status = statuses.get((caller.path, caller.qualified_name)) if caller.depth == 1 else None
        symbol.callers.append(caller._replace(status=status))
    for step in direct.lost:
        caller = caller_of(step, definition.name, 1, step.is_in_graph)
        symbol.callers.append(caller._replace(status=Status.LOST, lost=True))
    for step in sorted(direct.steps.values(), key=lambda step: (step.caller.path, step.line)):
        if step.tie is Tie.POSSIBLE:
            possible = PossibleCaller(step.caller.name, step.caller.path, step.line)
            symbol.possible_callers.append(possible)
    return symbol


def _judge_tests(symbol: Symbol, doubt: Doubt, comparison: Comparison) -> None:
    if doubt.test_code:
        symbol.tested, symbol.doubted_because_of = Tested.POSSIBLY, [doubt.test_code.path]
    elif doubt.unread_files:
        is_excused = all(map(comparison.is_skipped, doubt.unread_files))
        symbol.tested = Tested.POSSIBLY if is_excused else Tested.UNKNOWN
        symbol.doubted_because_of = list(doubt.unread_files)
    else:
        symbol.tested = Tested.NO


def _urgency(symbol: Symbol) -> tuple[object, ...]:
    is_broken = any(caller.status is Status.BROKEN for caller in symbol.callers)
    order = _ORDER.index(symbol.change)
    return (not is_broken, symbol.in_test_code, order, -len(symbol.users), symbol.path, symbol.line)
