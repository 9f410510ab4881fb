"""What is broken where two lines of work meet, as in a merge, a pull or a rebase."""

from __future__ import annotations

import time

from gitnexus_kit.analysis.breakage import Break, Breakage, one_per_place
from gitnexus_kit.branch.breaks import Breaks, find_breaks
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import Tree
from gitnexus_kit.settings import Settings


def breaks_of_both(
    repo: Repo, settings: Settings, first: Tree, second: Tree, result: Tree, until: float
) -> Breaks:
    """The uses that worked on one side and are broken in `result`, unless the other had them so.

    If one side removes a function and the other adds a call of it, only that other side shows
    that the call once worked. So `result` is compared with both.
    """
    breaks = new_breaks(repo, settings, first, second, result, until)
    if breaks.is_out_of_time:
        return breaks
    more = new_breaks(repo, settings, second, first, result, until)
    found = tuple(one_per_place([*breaks.found, *more.found]))
    return Breaks(found, breaks.unchecked, more.is_out_of_time)


def new_breaks(
    repo: Repo, settings: Settings, base: Tree, other: Tree, result: Tree, until: float
) -> Breaks:
    """What `result` breaks of `base`, without what `other` had broken already."""
    breaks = find_breaks(repo, settings, base, result, until - time.monotonic())
    if not breaks.found:
        return breaks
    earlier = find_breaks(repo, settings, base, other, until - time.monotonic())
    if earlier.is_out_of_time:
        return earlier
    known = set(map(_without_line, earlier.found))
    new = [each for each in breaks.found if _without_line(each) not in known]
    return breaks._replace(found=tuple(new))


def _without_line(broken: Break) -> tuple[str, str, str, Breakage]:
    return (broken.path, broken.holder, broken.name, broken.breakage)
