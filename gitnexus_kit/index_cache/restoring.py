"""Makes a cached index a checkout's own."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress

from gitnexus_kit import engines, text
from gitnexus_kit.engines import outputs, pins
from gitnexus_kit.engines.indexer import Report
from gitnexus_kit.engines.snapshot import Arrival, copy_members, members_in
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.freshness.run_record import RunRecord
from gitnexus_kit.git.repo import head_commit
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import shelf, symbols_file
from gitnexus_kit.index_cache.entry import BadEntry, Entry
from gitnexus_kit.index_cache.wanted import Wanted
from gitnexus_kit.model import KitError
from gitnexus_kit.state import events, files, history, layout
from gitnexus_kit.symbols import table as symbol_table

_UNFINISHED = "restoring a cached index has not finished"


def restore_best(index: GuardedIndex, tell: Report) -> bool:
    """An exact match; for a checkout without an index, the nearest. Hold the run lock."""
    if not index.settings.cache["maxGigabytes"] or not shelf.paths(index.name):
        return False
    if _why_not_writable(index):
        return False
    started, wanted = time.monotonic(), Wanted.of(index)
    best = wanted.exact(tell)
    if not best and wanted.info.state == "missing":
        best = wanted.nearest(tell)
    if not best:
        return False
    try:
        restore(wanted, best.path, best.entry, started)
    except BadEntry as error:
        shelf.remove(best.path)
        raise KitError(f"the entry was dropped, because {error}") from None
    is_exact = best.entry.tree == wanted.tree
    tell("Restored from the cache." if is_exact else "Starting from the cache.")
    return True


def require_replaceable(index: GuardedIndex) -> None:
    if why := _why_not_writable(index) or engines.snapshot_of(index.name).obstacle(index.repo):
        raise KitError(
            f"the {index.engine.title} index is not replaced, because {why}; "
            "`gitnexus-kit refresh` updates it in place"
        )


def _why_not_writable(index: GuardedIndex) -> str:
    repo = index.repo
    outputs.vet(repo, index.engine, unattended=False)
    if tracked := outputs.committed(repo, index.engine):
        return f"git tracks {text.name_some(tracked, 3)}"
    if engines.indexer_of(index.name).is_busy(repo):
        return "the index is being written"
    return ""


def restore(wanted: Wanted, path: str, entry: Entry, started: float) -> None:
    """The present index is touched only when a whole, checked copy lies beside it."""
    index = wanted.index
    repo, staging = index.repo, layout.RESTORING.of(index.repo, index.name)
    shutil.rmtree(staging, ignore_errors=True)
    files.make_folder(staging)
    try:
        shelf.require_room(staging, entries.size_of(entry))
        copy_members(path, staging, members_in(path))
        entries.verify(staging, entry)
        symbols = symbols_file.read(staging)
        require_replaceable(index)  # as late as can be: a download or a copy takes time
        index.last_run()._replace(damage=_UNFINISHED).save(repo, index.name)
        is_exact = entry.tree == wanted.tree
        folder = os.path.join(staging, entries.INDEX)
        has_all = is_exact and _holds_only_present_text(index, entry)
        arrival = Arrival(folder, entry.root, head_commit(repo) if has_all else None)
        engines.snapshot_of(index.name).put_in_place(repo, wanted.command, arrival)
        _take_over(wanted, entry, symbols)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shelf.mark_used(path)
    seconds = round(time.monotonic() - started, 2)
    saved = round(max(0.0, entry.seconds - seconds), 2) if is_exact else 0.0
    events.record(
        repo, "restore", engine=index.name, seconds=seconds, saved=saved, counters=["restores"]
    )


def _holds_only_present_text(index: GuardedIndex, entry: Entry) -> bool:
    """Docs never drift, but the engine must not take an index of other docs for HEAD's."""
    return not index.stat_cache(always_scan=True).differing(entry.other_files)


def _take_over(wanted: Wanted, entry: Entry, symbols: symbol_table.Symbols | None) -> None:
    index = wanted.index
    repo, stamp = index.repo, index.engine.read_index(index.repo)[0].stamp
    if symbols:
        with suppress(OSError):  # the index is good without its table, which is taken again
            symbol_table.write_table(repo, index.name, stamp, symbols)
    files.remove(layout.BASELINE.of(repo, index.name))
    graph_drift.forget(repo, index.name)
    RunRecord(
        edited_during_run={},
        skipped_by_engine=entry.skipped_by_engine,
        import_settings=entry.import_settings,
        resolution=entry.resolution,
        watched_stamp=stamp,
        rebuilt_stamp=stamp if entry.is_history_known else "",
        whole_stamp=stamp if entry.is_whole else "",
    ).save(repo, index.name)
    if not index.settings.engine_command:
        pins.pin(repo, index.name, wanted.command)
    past = index.history()._replace(error="", failures=0, failed_stamp="", finished_at=time.time())
    seconds = past.seconds or entry.seconds
    history.save(repo, index.name, past._replace(graph_only=entry.graph_only, seconds=seconds))
