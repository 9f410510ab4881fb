"""The places that a change has broken, or may have."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, one_per_place
from gitnexus_kit.analysis.breaking import (
    assets,
    copies,
    gone,
    java,
    listed,
    misdirected,
    pytest_fixtures,
    subtypes,
    through_modules,
    type_errors,
    type_only,
    unexported,
)
from gitnexus_kit.analysis.breaking.calls import Calls
from gitnexus_kit.analysis.breaking.expected import Expected
from gitnexus_kit.analysis.breaking.go_builds import GoBuilds
from gitnexus_kit.analysis.breaking.interfaces import Interfaces
from gitnexus_kit.analysis.breaking.overrides import Overrides
from gitnexus_kit.analysis.breaking.replacements import Replacements
from gitnexus_kit.analysis.breaking.unimplemented import Unimplemented
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checker, NoChecker
from gitnexus_kit.analysis.reached import Reached

__all__ = ["Break", "Breakage", "find"]

_NO_CHECKER = NoChecker()


def find(
    changes: ChangeSet, spread: Reached, before: Checker = _NO_CHECKER, after: Checker = _NO_CHECKER
) -> list[Break]:
    """One for each name on each line, by path and line. Those that are only possible are too."""
    has_checker = after is not _NO_CHECKER
    before = unexported.WithUnexported(before, changes.before.project)
    after = unexported.WithUnexported(after, changes.after.project)
    classes = subtypes.affected(changes, spread)
    replacements = Replacements(changes)
    absent = gone.find(changes, spread, before, after)
    absent = misdirected.with_uses(list(misdirected.find(changes)), absent)
    absent += through_modules.find(changes, spread)
    candidates = [
        *_doubted(absent, replacements),
        *type_only.find(changes),
        *assets.find(changes),
        *pytest_fixtures.find(changes),
        *listed.find(changes, spread),
        *Calls(changes, spread).find(after),
        *Unimplemented(changes, spread, classes).find(),
        *Overrides(changes, classes).find(),
        *Interfaces(changes, spread).find(),
        *copies.find(changes),
        *unexported.find(changes),
    ]
    candidates += _doubted(java.find(changes, spread, candidates), replacements)
    candidates = list(_without_unfinished(changes, candidates))
    if has_checker:
        candidates += type_errors.find(changes, candidates, before, after)
    expected, go_builds = Expected(changes, candidates), GoBuilds(changes.after.project)
    breaks = []
    for each in candidates:
        is_explained = expected.covers(each) or go_builds.is_apart(each)
        breaks.append(each._replace(is_sure=False) if is_explained else each)
    return one_per_place(breaks)


def _doubted(breaks: list[Break], replacements: Replacements) -> list[Break]:
    return [
        each._replace(is_sure=False) if replacements.may_mend(each) else each for each in breaks
    ]


def _without_unfinished(changes: ChangeSet, breaks: list[Break]) -> Iterator[Break]:
    """A file in the middle of an edit breaks no other, and nothing in it is sure."""
    for each in breaks:
        if each.was_in not in changes.unfinished or each.was_in == each.path:
            yield each._replace(is_sure=False) if each.path in changes.unfinished else each
