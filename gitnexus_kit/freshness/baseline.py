"""Judges each new index against the one before, whoever started the run between them."""

from __future__ import annotations

import time
from collections.abc import Callable

from gitnexus_kit import engines
from gitnexus_kit.engines.base import ANY_LINEAGE
from gitnexus_kit.freshness import link_check, run_record, structure
from gitnexus_kit.freshness.comparison import Comparison
from gitnexus_kit.freshness.ledger import Difference, Ledger
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, known_checkouts, layout
from gitnexus_kit.symbols import table as symbol_table

Digests = dict[str, str]

_SECONDS = 60  # for the parser, where no hook sets a limit


def doubts(
    ledger: Ledger, digests: Digests, watched: Callable[[Digests], Digests], until: float | None
) -> dict[str, str]:
    """The files that incremental runs took in and may have left wrong edges for, with reasons."""
    repo, info, name = ledger.repo, ledger.info, ledger.engine.name
    path = layout.BASELINE.of(repo, name)
    last, rebuilt = files.unpack(files.read(path)), run_record.load(repo, name).rebuilt_stamp
    found: dict[str, str] = last["doubts"] if last and last["stamp"] != rebuilt else {}
    if last and last["stamp"] == info.stamp:
        return found
    if not last:
        known_checkouts.add(repo.root)
    if not last or not info.lineage or info.lineage not in (last["lineage"], ANY_LINEAGE):
        found = {}
    else:
        old, new = watched(last["digests"]), watched(digests)
        changes = {p: (old.get(p), new.get(p)) for p, _ in old.items() ^ new.items()}
        found |= _unsound(ledger, changes, last["commit"], until or time.monotonic() + _SECONDS)
    seen = {"stamp": info.stamp, "lineage": info.lineage, "commit": info.commit}
    files.try_write(path, files.pack({**seen, "digests": digests, "doubts": found}))
    return found


def _unsound(
    ledger: Ledger, changes: dict[str, Difference], commit: str | None, until: float
) -> dict[str, str]:
    repo, engine = ledger.repo, ledger.engine
    versions = Comparison(ledger, until).versions(changes, commit)
    reasons = structure.reaching(ledger, versions)
    table = symbol_table.open_latest(repo, engine.name)
    if reasons or not (changes and table and engine.loses_links):
        return reasons
    try:
        now = engines.indexer_of(engine.name).symbols(repo, [])
    except KitError:
        return dict.fromkeys(changes, "could not be checked in the graph")
    return link_check.Earlier.of(table, versions).wrong_in(now, engine.resolves_all)
