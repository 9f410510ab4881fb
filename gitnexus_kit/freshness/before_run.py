"""The ledger and symbol table from before a refresh, so that answers are corrected during it."""

from __future__ import annotations

import os

from gitnexus_kit.freshness import drift
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.freshness.ledger import DamagedLedger, Ledger
from gitnexus_kit.freshness.tree_scan import TreeScan
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout, stats
from gitnexus_kit.symbols import table as symbol_table

_KEPT = {"ledger": layout.LEDGER, "symbols": layout.SYMBOLS}


def keep(index: GuardedIndex, is_ready: bool) -> None:
    """Call it with the run lock held, just after a check."""
    for name, place in _KEPT.items():
        kept = layout.BEFORE_RUN.of(index.repo, index.name, name)
        files.remove(kept)
        try:
            if is_ready:
                files.make_folder(os.path.dirname(kept))
                os.link(place.of(index.repo, index.name), kept)  # both are only ever replaced
        except OSError:
            pass  # calls then wait for the refresh, as in the other modes


def inspect(index: GuardedIndex, until: float) -> Inspection | None:
    """The tree against that earlier index."""
    repo, kinds = index.repo, index.settings.source_kinds(index.name)
    ledger = Ledger(repo, index.engine, kinds, layout.BEFORE_RUN.of(repo, index.name, "ledger"))
    ledger.load()
    if ledger.info.state != "ready" or not ledger.has_digests:
        return None

    being_indexed = ledger.all_differences()
    try:
        TreeScan(ledger, until).revisit(stats.moved_folders(repo.root, ledger.folders))
        freshness = drift.of(ledger, ignore_lock=True)
    except (DamagedLedger, OSError, KitError):
        return None
    table = symbol_table.open_file(layout.BEFORE_RUN.of(repo, index.name, "symbols"))
    if table and table.stamp != ledger.info.stamp:
        table = None
    return Inspection(freshness=freshness, ledger=ledger, table=table, being_indexed=being_indexed)
