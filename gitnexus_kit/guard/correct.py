"""Works out what the drift means for one question."""

from __future__ import annotations

import time

from gitnexus_kit import deadline
from gitnexus_kit.freshness import drift, effects
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.freshness.relevance import relative
from gitnexus_kit.model import Correction, GraphCall, KitError
from gitnexus_kit.state import events
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.bearing import Bearing
from gitnexus_kit.symbols.effects import DefinitionChange, Effects
from gitnexus_kit.symbols.graph import IndexedGraph, TooLarge

UNKNOWN = Correction(outcome="unknown")


def correction(
    call: GraphCall, index: GuardedIndex, inspection: Inspection, seconds: float
) -> Correction:
    """Never raises: whatever goes wrong, the rules for whole files are left."""
    ledger, freshness = inspection.ledger, inspection.freshness
    if not (ledger and ledger.has_digests) or len(freshness.drifting) > effects.MOST_FILES:
        return UNKNOWN
    until = time.monotonic() + seconds * 0.8  # the parser gives up before the whole is cut off

    def work() -> Correction:
        table = inspection.table or symbol_table.open_table(
            index.repo, index.name, ledger.info.stamp
        )
        found = effects.of(
            ledger, freshness, IndexedGraph(table), until, inspection.being_indexed or {}
        )
        asked = call.replace(files=tuple(relative(given, freshness.root) for given in call.files))
        result = _for_question(asked, index, found, IndexedGraph(table))
        if table and table.is_damaged:
            return UNKNOWN
        rest = drift.narrowed(freshness, set(found.unread))
        why = found.unread[rest.drifting[0]] if rest.drifting else ""
        return result.replace(compared=found.compared, rest=rest, why_unread=why)

    try:
        return deadline.within(seconds, work)
    except (deadline.OutOfTime, TooLarge, OSError, KitError):
        return UNKNOWN
    except Exception as error:
        events.record_error(index.repo, "correction", error)
        return UNKNOWN


def take_table(index: GuardedIndex, inspection: Inspection, seconds: float) -> None:
    """For an index that was built without the kit. It is read once, which takes a moment."""
    ledger = inspection.ledger
    if not ledger or not symbol_table.is_due(index.repo, index.name, ledger.info.stamp):
        return

    from gitnexus_kit.refresh import symbols
    from gitnexus_kit.refresh.log import RefreshLog

    try:
        deadline.within(seconds, lambda: symbols.take(index, RefreshLog(index)))
    except deadline.OutOfTime:
        symbol_table.note_failure(index.repo, index.name, ledger.info.stamp)


def _for_question(
    call: GraphCall, index: GuardedIndex, found: Effects, graph: IndexedGraph
) -> Correction:
    shape, bearing = call.shape, Bearing(call, found, graph)
    is_nameless = not (call.symbols or call.files)
    changed = tuple(one for one in found.definitions if one[0] != "moved")
    if shape == "changes" or (shape == "reach" and is_nameless):
        return Correction(outcome="corrected", definitions=changed)
    is_placed = bool(bearing.asked) and found.has_table
    if shape == "search":
        definitions, links = bearing.search()
    elif shape == "paths" and is_placed:
        definitions, links = bearing.paths()
    elif shape == "reach":
        definitions, links = bearing.reach()
    elif shape == "neighbours":
        definitions, links = bearing.neighbours()
        unseen = ("bases",) if call.with_code else ("bases", "body")
        moved = [("moved", *one[1:]) for one in definitions if one[0] in unseen]
        definitions = [one for one in definitions if one[0] not in unseen]
        definitions += [one for one in moved if _has_moved(one, graph)]
    elif not found.edited:
        definitions, links = [one for one in found.definitions if one[1] in bearing.asked], []
    else:  # the question is about the whole graph
        if shape != "paths":
            return UNKNOWN
        return Correction(outcome="touched", definitions=changed, edited=tuple(found.edited))
    told = Correction(
        outcome="unaffected",
        definitions=tuple(definitions),
        links=tuple(links),
        labels=bearing.labels(links),
        asked=frozenset(bearing.asked),
    )
    if links or any(one[0] != "moved" for one in definitions):
        if shape == "paths":
            paths = {*(one[1][0] for one in definitions), *(link[2][0] for link in links)}
            return told.replace(outcome="touched", edited=tuple(sorted(paths & {*found.edited})))
        return told.replace(outcome="corrected")
    is_guessed = index.settings.catalog[index.name].get("guessesNames") and not is_placed
    is_short_sighted = shape == "reach" and not found.has_table and found.links
    if shape != "search" and found.edited and (is_guessed or is_short_sighted):
        return UNKNOWN
    moved = [one for one in definitions if one[1] in bearing.asked]
    return told.replace(outcome="moved" if moved else "unaffected", definitions=tuple(moved))


def _has_moved(change: DefinitionChange, graph: IndexedGraph) -> bool:
    _, (path, name, line), _, _, first, last = change
    return not any(
        first <= one.start_line == line and one.end_line in (0, last)
        for one in graph.outline(path)
        if one.name == name
    )
