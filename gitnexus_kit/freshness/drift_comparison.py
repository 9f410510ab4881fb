"""Holds the drifting files against the versions that an index has, and against that index."""

from __future__ import annotations

import sys

from gitnexus_kit.analysis import join, rules
from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.graph import GraphChanges
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.join import Join
from gitnexus_kit.analysis.near_changes import NearChanges
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.freshness import versions
from gitnexus_kit.freshness.drifting_files import Drift
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.table import SymbolTable

# Up to here, working out all that a change does is about as fast as one question, and serves all.
FEW_CHANGED_FILES = 20
_FEW_REACHED_FILES = 300
# A small project is not read ahead, so there a call works out more, for the calls after it.
_SMALL_PROJECT_FILES = 1000
FEW_IN_A_SMALL_PROJECT = 200
_WRONG_ELSEWHERE = "may be indexed wrongly"


class DriftComparison:
    def __init__(
        self, stat_cache: StatCache, drift: Drift, table: SymbolTable | None, until: float
    ) -> None:
        self._until, self._outliner = until, Outliner(stat_cache.repo, until)
        indexed = IndexedGraph(table, sys.maxsize)
        with self._outliner as outliner:
            changes = versions.change_set(stat_cache, outliner, drift.differences)
            lost = {path for path, why in changes.not_compared.items() if why.is_text_lost}
            unverified = {*drift.unverified, *lost, *join.unread_by_engine(changes, indexed)}
            if table and unverified:  # the table stands in for their earlier version
                differences = dict(drift.differences)
                for path in unverified:
                    _, on_disk = differences[path]
                    differences[path] = (on_disk, on_disk)
                changes = versions.change_set(stat_cache, outliner, differences)
            self._join = Join(changes, indexed, unverified)
            self._additions = GraphChanges.none()
            if drift.being_indexed:
                newer = versions.change_set(stat_cache, outliner, drift.being_indexed)
                self._additions = Join(newer, indexed, trusts_index=False).whole()
        not_compared = [*drift.unsound, *([] if table else drift.unverified)]
        # The resolver follows a change to a language's manifest, but not to the engine's options.
        not_compared += [
            path for path in drift.settings if path in lost or not rules.family_steered_by(path)
        ]
        self._additions.not_compared.update(dict.fromkeys(not_compared, _WRONG_ELSEWHERE))

    @property
    def is_final(self) -> bool:
        """Whether another try would find the same."""
        return self._outliner.is_final

    def whole(self, spread: Spread | None = None) -> ChangeLookup:
        with self._outliner:
            return ChangeLookup.of(self._join.whole(spread).joined(self._additions))

    def if_small(self) -> ChangeLookup | None:
        """The whole, unless the change is so large that a question is better served on demand."""
        changes = self._join.context.changes
        is_small_project = len(changes.after.project.paths) <= _SMALL_PROJECT_FILES
        if is_small_project and len(changes.files) <= FEW_IN_A_SMALL_PROJECT:
            return self.whole()
        if len(changes.files) > FEW_CHANGED_FILES:
            return None
        with self._outliner:
            spread = Spread(changes, _FEW_REACHED_FILES)
            return None if spread.has_met_limit else self.whole(spread)

    def on_demand(self) -> ChangeLookup:
        return NearChanges(self._join, self._additions, self._outliner, self._until)
