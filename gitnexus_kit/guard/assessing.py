"""The step from an inspected index to the assessment of one question."""

from __future__ import annotations

import contextlib
import os
import time

from gitnexus_kit import deadline
from gitnexus_kit.analysis.assess import assess
from gitnexus_kit.analysis.assessment import Assessment, Effect
from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.model import GraphCall, KitError
from gitnexus_kit.state import events, why
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import SymbolTable

UNKNOWN = Assessment(Effect.UNKNOWN)
_PARSER_SHARE = 0.8  # of the time, so that the parser gives up before the whole is cut off


def assessment(
    call: GraphCall, index: GuardedIndex, inspection: Inspection, seconds: float
) -> Assessment:
    result, _ = assessment_with_graph(call, index, inspection, seconds)
    return result


def assessment_with_graph(
    call: GraphCall, index: GuardedIndex, inspection: Inspection, seconds: float
) -> tuple[Assessment, CurrentGraph | None]:
    """With the graph that it rests on. Never raises: the rules for whole files are always left."""
    stat_cache = inspection.stat_cache
    if not (stat_cache and stat_cache.has_digests):
        why.note("assess", "the index has no digests to compare with")
        return UNKNOWN, None
    until = time.monotonic() + seconds * _PARSER_SHARE
    limit = ""
    try:
        return deadline.within(
            seconds, lambda: _compare_and_assess(call, index, inspection, stat_cache, until)
        )
    except deadline.OutOfTime:
        limit = "Comparing the files takes longer than a call may wait"
    except TooLarge as error:
        limit = str(error)
    except (OSError, KitError) as error:
        why.note("assess", f"gave up: {error!r}")
    except Exception as error:
        events.record_error(index.repo, "correction", error)
        why.note("assess", f"failed: {error!r}")
    return UNKNOWN._replace(limit=limit), None


def take_table(index: GuardedIndex, inspection: Inspection, seconds: float) -> None:
    """For an index that was built without the kit. It is read once, which takes a moment."""
    stat_cache = inspection.stat_cache
    if not stat_cache or not symbol_table.is_due(index.repo, index.name, stat_cache.info.stamp):
        return

    # These start the engine, which hardly any call needs.
    from gitnexus_kit.refresh import symbols
    from gitnexus_kit.refresh.log import RefreshLog

    try:
        deadline.within(seconds, lambda: symbols.take(index, RefreshLog(index)))
    except deadline.OutOfTime:
        symbol_table.note_failure(index.repo, index.name, stat_cache.info.stamp)


def with_relative_files(call: GraphCall, root: str) -> GraphCall:
    return call._replace(files=tuple(relative(given, root) for given in call.files))


def relative(given: str, root: str) -> str:
    """Engines take a path, its tail or an absolute path, with either kind of slash."""
    given = given.replace("\\", "/").removeprefix("./")
    if os.path.isabs(given):
        given = os.path.realpath(given).replace(os.sep, "/")
    top = root.replace("\\", "/") + "/"
    # A drive's letter comes in either case.
    return given[len(top) :] if given.lower().startswith(top.lower()) else given


def best_graph(index: GuardedIndex, inspection: Inspection, seconds: float) -> CurrentGraph:
    """The current graph. If the drift cannot be compared, it is the graph as indexed."""
    stat_cache, freshness = inspection.stat_cache, inspection.freshness
    table = _table(index, inspection)
    if stat_cache and stat_cache.has_digests and (freshness.drifting or freshness.unseen):
        until = time.monotonic() + seconds * _PARSER_SHARE
        with contextlib.suppress(deadline.OutOfTime, TooLarge, OSError, KitError):
            return deadline.within(seconds, lambda: _graph(inspection, stat_cache, table, until))
    return CurrentGraph(IndexedGraph(table), ChangeLookup.none(has_table=table is not None))


def _compare_and_assess(
    call: GraphCall,
    index: GuardedIndex,
    inspection: Inspection,
    stat_cache: StatCache,
    until: float,
) -> tuple[Assessment, CurrentGraph | None]:
    table = _table(index, inspection)
    graph = _graph(inspection, stat_cache, table, until)
    guesses_names = bool(index.settings.catalog[index.name].get("guessesNames"))
    result = assess(with_relative_files(call, index.repo.root), graph, guesses_names)
    return (UNKNOWN, None) if table and table.is_damaged else (result, graph)


def _table(index: GuardedIndex, inspection: Inspection) -> SymbolTable | None:
    if inspection.earlier and inspection.earlier.table:
        return inspection.earlier.table
    if inspection.stat_cache is None:
        return None
    return symbol_table.open_table(index.repo, index.name, inspection.stat_cache.info.stamp)


def _graph(
    inspection: Inspection,
    stat_cache: StatCache,
    table: SymbolTable | None,
    until: float,
) -> CurrentGraph:
    being_indexed = inspection.earlier.being_indexed if inspection.earlier else None
    changes = graph_drift.of(stat_cache, inspection.freshness, table, until, being_indexed)
    why.note("changes", changes)
    return CurrentGraph(IndexedGraph(table), changes)
