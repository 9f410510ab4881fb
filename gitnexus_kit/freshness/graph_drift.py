"""What an index's drift changes in its graph. It is worked out once for each state of the tree."""

from __future__ import annotations

import time
from typing import NamedTuple

from gitnexus_kit.analysis.graph import GraphChanges
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge
from gitnexus_kit.freshness import run_record
from gitnexus_kit.freshness.stat_cache import Difference, StatCache
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness
from gitnexus_kit.state.clone_cache import CloneCache, slot_of
from gitnexus_kit.symbols.table import SymbolTable

MOST_FILES = 1000
_TOO_LARGE = "too large"
_WRONG_ELSEWHERE = "may be indexed wrongly"


class Drift(NamedTuple):
    differences: dict[str, Difference]
    unverified: list[str]  # edited while they were indexed, so the index may hold any version
    unsound: list[str]  # no outline shows what is wrong with these, since it lies in other files
    settings: list[str]  # they steer the engine, and are among the `differences`
    # Where a running refresh has taken a third version, the graph may soon hold that one.
    being_indexed: dict[str, Difference]


def of(
    stat_cache: StatCache,
    freshness: Freshness,
    table: SymbolTable | None,
    until: float,
    being_indexed: dict[str, Difference] | None = None,
) -> GraphChanges:
    """`being_indexed` is how the tree differed when a running refresh began. Raises TooLarge."""
    if len(freshness.drifting) > MOST_FILES:
        raise TooLarge
    drift = _drift(stat_cache, freshness, being_indexed or {})
    key = (stat_cache.info.stamp, bool(table), *drift)
    cache, slot = CloneCache(stat_cache.repo), _slot(stat_cache.repo, stat_cache.engine.name)
    stored = cache.load(slot, key)
    if stored == _TOO_LARGE:
        raise TooLarge
    if stored:
        return GraphChanges.from_json(stored)
    try:
        changes, is_final = _work_out(stat_cache, drift, table, until)
    except TooLarge:
        if time.monotonic() < until:  # or else it was only slow
            cache.save(slot, key, _TOO_LARGE)
        raise
    if is_final and not (table and table.is_damaged):
        cache.save(slot, key, changes.to_json())
    return changes


def forget(repo: Repo, engine_name: str) -> None:
    CloneCache(repo).forget(_slot(repo, engine_name))


def _slot(repo: Repo, engine_name: str) -> str:
    return slot_of(repo, engine_name, "graph changes")


def _drift(
    stat_cache: StatCache, freshness: Freshness, being_indexed: dict[str, Difference]
) -> Drift:
    known = stat_cache.all_differences()
    drift = Drift({}, [], [], [], {})
    reasons = dict(freshness.unverified_files)
    for path in (*freshness.drifting, *freshness.unseen):
        is_setting = reasons.get(path) == run_record.RESHAPING
        if is_setting and (difference := known.get(path) or _of_manifest(stat_cache, path)):
            drift.settings.append(path)
            drift.differences[path] = difference
            continue
        if reasons.get(path, run_record.MOVED) != run_record.MOVED:
            drift.unsound.append(path)
            continue
        on_disk = stat_cache.digest_on_disk(path)
        drift.differences[path] = known.get(path, (on_disk, on_disk))
        if path in reasons:
            drift.unverified.append(path)
    for path, (indexed, taken) in being_indexed.items():
        if known.get(path) != (indexed, taken):
            _, on_disk = known.get(path, (indexed, indexed))
            drift.being_indexed[path] = (taken, on_disk)
    return drift


def _of_manifest(stat_cache: StatCache, path: str) -> Difference | None:
    from gitnexus_kit.freshness import indexed_resolution  # few calls meet a changed manifest

    resolved = run_record.load(stat_cache.repo, stat_cache.engine.name).resolution_of(stat_cache)
    return indexed_resolution.difference(stat_cache, path, resolved.get(path))


def _work_out(
    stat_cache: StatCache, drift: Drift, table: SymbolTable | None, until: float
) -> tuple[GraphChanges, bool]:
    """The changes, and whether another try would find the same."""
    # A call that finds the result in the cache is spared the import of the whole resolver.
    from gitnexus_kit.analysis import join, rules
    from gitnexus_kit.freshness import versions
    from gitnexus_kit.symbols.outlines import Outliner

    indexed = IndexedGraph(table)
    with Outliner(stat_cache.repo, until) as outliner:
        change_set = versions.change_set(stat_cache, outliner, drift.differences)
        lost = {path for path, why in change_set.not_compared.items() if why.is_text_lost}
        unverified = {*drift.unverified, *lost, *join.unread_by_engine(change_set, indexed)}
        if table and unverified:  # the table stands in for their earlier version
            differences = dict(drift.differences)
            for path in unverified:
                _, on_disk = differences[path]
                differences[path] = (on_disk, on_disk)
            change_set = versions.change_set(stat_cache, outliner, differences)
        changes = join.graph_changes(change_set, indexed, unverified)
        if drift.being_indexed:
            newer = versions.change_set(stat_cache, outliner, drift.being_indexed)
            changes = changes.joined(join.graph_changes(newer, indexed, trusts_index=False))
    not_compared = [*drift.unsound, *([] if table else drift.unverified)]
    # The resolver follows a change to a language's manifest, but not to the engine's own options.
    not_compared += [
        path for path in drift.settings if path in lost or not rules.family_steered_by(path)
    ]
    changes.not_compared.update(dict.fromkeys(not_compared, _WRONG_ELSEWHERE))
    return changes, outliner.is_final
