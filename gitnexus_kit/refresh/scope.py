"""Whether an incremental run is enough."""

from __future__ import annotations

import time

from gitnexus_kit import engines, text
from gitnexus_kit.freshness import effects, structure
from gitnexus_kit.freshness.comparison import Comparison
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.freshness.ledger import Ledger

_OUTLINE_SECONDS = 60


def needs_full_rebuild(index: GuardedIndex) -> str:
    """Why an incremental run would leave the index wrong; empty if it would not."""
    ledger, last_run = index.ledger(always_survey=True), index.last_run()
    if last_run.damage or not ledger.has_digests:
        return last_run.damage
    differences = ledger.all_differences()
    if last_run.edited_in(ledger).keys() - differences.keys():
        return "files changed while they were being indexed"
    if _resolves_otherwise(index, ledger):
        return "module-resolution settings changed"
    if unsound := last_run.unsound(ledger):
        return f"{first_of(unsound)}, which an incremental run may have got wrong"
    if not last_run.knows_history(ledger):
        return "the kit did not see how this index was built"
    if len(differences) > effects.MOST_FILES:
        return f"more than {effects.MOST_FILES:,} files changed"
    return first_of(structure.reaching(ledger, versions_of_drift(index, ledger)))


def versions_of_drift(index: GuardedIndex, ledger: Ledger) -> structure.Versions:
    skipped, unseen = index.last_run().skipped_by_engine, ledger.unseen()
    changes = {
        path: (indexed, on_disk or None)
        for path, (indexed, on_disk) in ledger.all_differences().items()
        if indexed or not (path in unseen or skipped.get(path) == on_disk)
    }
    return Comparison(ledger, time.monotonic() + _OUTLINE_SECONDS).versions(changes)


def first_of(reasons: dict[str, str]) -> str:
    return f"{text.quote(min(reasons))} {reasons[min(reasons)]}" if reasons else ""


def resolution(index: GuardedIndex) -> dict[str, str]:
    digests = index.engine.read_index(index.repo)[1] or {}
    return engines.indexer_of(index.name).resolution_digests(index.repo, digests)


def _resolves_otherwise(index: GuardedIndex, ledger: Ledger) -> bool:
    last_run, now = index.last_run(), resolution(index)
    names = (path.rpartition("/")[2] for path in ledger.all_differences())
    if any(map(index.engine.steers_resolution, names)) or last_run.unresolved(ledger):
        return True
    return any(digest for _, digest in last_run.resolution_of(ledger).items() ^ now.items())
