"""Judges each new index against the one before, whoever started the run between them."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from gitnexus_kit import engines
from gitnexus_kit.analysis import incremental
from gitnexus_kit.engines.base import ANY_LINEAGE
from gitnexus_kit.freshness import indexed_resolution, link_check, run_record, versions
from gitnexus_kit.freshness.stat_cache import Difference, Provenance, StatCache
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, known_checkouts, layout, migration, records
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.outlines import Outliner

Digests = dict[str, str]

_SECONDS = 60  # for the parser, where no hook sets a limit


def provenance(
    stat_cache: StatCache,
    digests: Digests,
    watched: Callable[[Digests], Digests],
    until: float | None,
) -> Provenance:
    """What is known of the runs that made the stat cache's index, whose digests these are."""
    repo, info, name = stat_cache.repo, stat_cache.info, stat_cache.engine.name
    path = layout.BASELINE.of(repo, name)
    last = records.read(path) or migration.record(path) or {}
    if not last:
        known_checkouts.add(repo.root)

    is_same = last and last["stamp"] == info.stamp
    is_continued = last and info.lineage and info.lineage in (last["lineage"], ANY_LINEAGE)
    known = Provenance.unknown()
    if is_same or is_continued:
        known = _as_of(last, run_record.load(repo, name))
    if is_continued and not is_same:
        old, new = watched(last["digests"]), watched(digests)
        changes = {file: (old.get(file), new.get(file)) for file, _ in old.items() ^ new.items()}
        unsound = _unsound(
            stat_cache, changes, last["commit"], until or time.monotonic() + _SECONDS
        )
        known = known._replace(unsound=known.unsound | unsound)
    if not info.lineage:
        known = known._replace(is_history_known=True)
    if known.resolution is None:
        known = known._replace(resolution=indexed_resolution.of(stat_cache, digests))
    known = known._replace(edited_during_run=_edited(stat_cache, known, digests, watched))

    stored = {
        "stamp": info.stamp,
        "lineage": info.lineage,
        "commit": info.commit,
        "digests": digests,
        **known._asdict(),
    }
    if stored != last:
        files.try_write(path, records.encode(stored))
    return known


def _as_of(last: dict[str, Any], own_runs: run_record.RunRecord) -> Provenance:
    """What was stored about an index, less what the kit's own run of it has settled since."""
    known = Provenance(
        is_history_known=last.get("is_history_known", False),
        unsound=last["unsound"],
        edited_during_run=last.get("edited_during_run", {}),
        resolution=last.get("resolution"),
    )
    if last["stamp"] == own_runs.rebuilt_stamp:
        known = known._replace(is_history_known=True, unsound={})
    if own_runs.has_watched(last["stamp"]):
        known = known._replace(edited_during_run={}, resolution=own_runs.resolution)
    return known


def _edited(
    stat_cache: StatCache,
    known: Provenance,
    digests: Digests,
    watched: Callable[[Digests], Digests],
) -> Digests:
    """A later run passes over such a file, so it stays for as long as its indexed digest does."""
    edited = {}
    for path, digest in known.edited_during_run.items():
        if digests.get(path, "") == digest:
            edited[path] = digest
    for path in stat_cache.engine.edited_during_run(stat_cache.repo, digests):
        edited[path] = digests.get(path, "")
    return watched(edited)


def _unsound(
    stat_cache: StatCache, changes: dict[str, Difference], commit: str | None, until: float
) -> dict[str, str]:
    repo, engine = stat_cache.repo, stat_cache.engine
    table = symbol_table.open_latest(repo, engine.name)
    with Outliner(repo, until) as outliner:
        change_set = versions.change_set(stat_cache, outliner, changes, commit)
        reasons = incremental.reaching_other_files(change_set)
        if reasons or not (changes and table and engine.loses_links):
            return reasons
        expected = link_check.Expected(table, change_set)
    try:
        now = engines.indexer_of(engine.name).symbols(repo, [])
    except KitError:
        return dict.fromkeys(changes, "could not be checked in the graph")
    return expected.wrong_in(now, engine.resolves_all)
