"""The versions in which an index and the disk hold each drifting file."""

from typing import NamedTuple

from gitnexus_kit.freshness import run_record
from gitnexus_kit.freshness.stat_cache import Difference, StatCache
from gitnexus_kit.model import Freshness


class Drift(NamedTuple):
    differences: dict[str, Difference]
    unverified: list[str]  # edited while they were indexed, so the index may hold any version
    unsound: list[str]  # no outline shows what is wrong with these, since it lies in other files
    settings: list[str]  # they steer the engine, and are among the `differences`
    # Where a running refresh has taken a third version, the graph may soon hold that one.
    being_indexed: dict[str, Difference]


def of(stat_cache: StatCache, freshness: Freshness, being_indexed: dict[str, Difference]) -> Drift:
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
