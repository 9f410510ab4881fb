"""What the change from one tree to another broke."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

from gitnexus_kit import deadline
from gitnexus_kit.analysis.breakage import Break, Breakage
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.branch.comparison import Comparison
from gitnexus_kit.branch.difference import Difference, source_kinds
from gitnexus_kit.branch.unchecked import Step, Unchecked
from gitnexus_kit.checkers import Pool
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import CommitTree, Tree
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import clone_cache
from gitnexus_kit.symbols.outline import Kind
from gitnexus_kit.symbols.outlines import Outliner

# The parser and the type checkers get this share of the time, so that what they did find is given.
_SHARE_OF_TIME = 0.85
_SECONDS_UNTIL_RETRY = 30  # where a file or a checker failed, since another try may find more


class Breaks(NamedTuple):
    found: tuple[Break, ...] = ()  # the sure and the possible ones, by path and line
    unchecked: tuple[Unchecked, ...] = ()  # the files that could not be compared or searched
    is_out_of_time: bool = False  # the search was cut off, so more may be broken

    @property
    def sure(self) -> list[Break]:
        return [each for each in self.found if each.is_sure]

    @property
    def may_hide_more(self) -> list[Unchecked]:
        return [file for file in self.unchecked if file.may_hide_broken]


def find_breaks(
    repo: Repo, settings: Settings, base: Tree, head: Tree, seconds: float, pool: Pool | None = None
) -> Breaks:
    """It returns within `seconds`. It raises GitError if git cannot list a tree."""
    until = time.monotonic() + seconds * _SHARE_OF_TIME
    try:
        return deadline.within(seconds, lambda: _find(repo, settings, base, head, until, pool))
    except deadline.OutOfTime:
        if time.monotonic() < until:  # the time that ran out is the caller's own
            raise
        return Breaks(is_out_of_time=True)


def _find(
    repo: Repo, settings: Settings, base: Tree, head: Tree, until: float, pool: Pool | None
) -> Breaks:
    difference = Difference(base, head, source_kinds(repo, settings))
    if not (difference.paths or difference.lost_assets):
        return Breaks()
    cache = clone_cache.CloneCache(repo)
    slot = clone_cache.slot_of(repo, "breaks", base.commit if isinstance(base, CommitTree) else "")
    key = (difference.digest(), ascii(settings.type_checkers), Break._fields)
    if stored := cache.load(slot, key):
        expires_at, rows = stored
        if time.time() < expires_at:
            return _unpacked(rows)
    with Outliner(repo, until) as outliner:
        comparison = Comparison(repo, difference, outliner)
        with comparison.checkers(repo, settings, until, pool) as checkers:
            found = comparison.breaks(checkers)
    breaks = Breaks(tuple(found), tuple(comparison.unchecked))
    if outliner.is_final:
        has_gaps = breaks.unchecked or any(each.is_cut_short or each.failures for each in checkers)
        expires_at = time.time() + _SECONDS_UNTIL_RETRY if has_gaps else float("inf")
        cache.save(slot, key, (expires_at, _packed(breaks)))
    return breaks


def _packed(breaks: Breaks) -> tuple[list[Any], list[Any]]:
    """As the plain values that the cache takes."""
    found = []
    for each in breaks.found:
        symbols = [{**symbol._asdict(), "kind": symbol.kind.value} for symbol in each.symbols]
        found.append({**each._asdict(), "symbols": symbols, "breakage": each.breakage.value})
    return found, [{**file._asdict(), "step": file.step.value} for file in breaks.unchecked]


def _unpacked(rows: tuple[list[Any], list[Any]]) -> Breaks:
    found_rows, unchecked_rows = rows
    found = []
    for row in found_rows:
        symbols = tuple(Symbol(**each | {"kind": Kind(each["kind"])}) for each in row["symbols"])
        found.append(Break(**row | {"symbols": symbols, "breakage": Breakage(row["breakage"])}))
    unchecked = [Unchecked(**row | {"step": Step(row["step"])}) for row in unchecked_rows]
    return Breaks(tuple(found), tuple(unchecked))
