"""Manifests such as package.json, which drift only when the part that resolves imports changes."""

from __future__ import annotations

import time

from gitnexus_kit.freshness import stats
from gitnexus_kit.state import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.ledger import Ledger


def changed(ledger: Ledger, resolved: dict[str, str]) -> set[str]:
    """`resolved` holds their digests as of the last run that resolved every import."""
    repo, engine, started = ledger.repo, ledger.engine, time.time_ns()
    seen = {
        path: stats.trusted(stats.of_path(repo.path(path)), started)
        for path in resolved.keys() - ledger.steering.keys()  # those are in the ledger
    }
    if not seen:
        return set()
    cache = repo.state(engine.name, "manifests")
    known = files.unpack(files.read(cache))
    if known and known[:2] == (resolved, seen) and None not in seen.values():
        return set(known[2])
    now = engine.indexer().resolution_digests(repo, resolved)
    found = {path for path in seen if now.get(path, resolved[path]) != resolved[path]}
    files.try_write(cache, files.pack((resolved, seen, found)))
    return found
