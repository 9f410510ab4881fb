"""Copies a fresh index into the cache."""

from __future__ import annotations

import os
from contextlib import suppress

from gitnexus_kit import engines
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git.repo import head_commit
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import project, shelf, symbols_file
from gitnexus_kit.index_cache.entry import BadEntry, Entry
from gitnexus_kit.index_cache.wanted import Wanted
from gitnexus_kit.model import KitError
from gitnexus_kit.state import stats
from gitnexus_kit.symbols import table as symbol_table


def limit_of(index: GuardedIndex) -> float:
    return float(index.settings.cache["maxGigabytes"]) * shelf.GIGABYTE


def save(index: GuardedIndex) -> None:
    """Call it with the run lock held. Raises KitError or OSError, and then has kept nothing."""
    if not (limit := limit_of(index)):
        return
    if (size := _size(index)) > limit:
        raise KitError("it is larger than cache.maxGigabytes")
    with shelf.draft() as draft:
        shelf.require_room(draft, size)
        entry, clone = copy(index, draft), project.ensure_clone_id(index.repo)
        for path in shelf.copies_of(entry.name, clone):
            with suppress(BadEntry):
                if entries.read(path).vectors > entry.vectors:
                    return
        shelf.add(draft, entry.name, clone)
    shelf.prune(limit)


def copy(index: GuardedIndex, folder: str) -> Entry:
    repo, engine, wanted = index.repo, index.engine, Wanted.of(index)
    before = _stat_data(index)
    _require_fresh(index, wanted)
    os.mkdir(os.path.join(folder, entries.INDEX))
    engines.snapshot_of(index.name).copy_out(repo, os.path.join(folder, entries.INDEX))
    if table := symbol_table.open_table(repo, index.name, wanted.info.stamp):
        symbols = table.whole()
        if not table.is_damaged:
            symbols_file.write(folder, symbols)
    run, past, digests = index.last_run(), index.history(), engine.read_index(repo)[1] or {}
    entry = Entry(
        engine=index.name,
        engine_version=wanted.engine_version,
        options=wanted.options,
        tree=wanted.tree,
        root=repo.root,
        commit=head_commit(repo) or "",
        embedding_model=wanted.embedding_model,
        vectors=wanted.info.vectors or 0,
        graph_only=past.graph_only,
        is_whole=run.whole_stamp == wanted.info.stamp,
        is_history_known=run.knows_history(index.stat_cache()),
        seconds=past.seconds,
        other_files=dict(sorted(digests.items() - wanted.tree.items())),
        skipped_by_engine=run.skipped_by_engine,
        import_settings=index.stat_cache().import_settings,
        resolution=engines.indexer_of(index.name).resolution_digests(repo, digests),
    )
    _require_fresh(index, wanted)
    if _stat_data(index) != before:
        raise KitError("the index is being written")
    entries.write(folder, entry)
    return entry


def _require_fresh(index: GuardedIndex, wanted: Wanted) -> None:
    inspection = index.inspect()
    stat_cache, freshness = inspection.stat_cache, inspection.freshness
    is_same = stat_cache and stat_cache.info.stamp == wanted.info.stamp
    is_proved = freshness.state == "fresh" and freshness.evidence == "content"
    if not (is_same and is_proved) or engines.indexer_of(index.name).is_busy(index.repo):
        raise KitError("the index is not fresh; run `gitnexus-kit refresh`")


def _stat_data(index: GuardedIndex) -> list[tuple[int, ...]]:
    inside = tuple(os.path.join(path, "") for path in index.engine.outputs(index.repo))
    paths = index.engine.inputs(index.repo)
    return [stats.of_input(path) for path in paths if path.startswith(inside)]


def _size(index: GuardedIndex) -> int:
    folder = index.engine.outputs(index.repo)[0]
    names = engines.snapshot_of(index.name).worth_keeping(folder)
    return sum(os.path.getsize(os.path.join(folder, name)) for name in names)
