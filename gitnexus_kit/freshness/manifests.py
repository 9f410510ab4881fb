"""Manifests such as package.json, which drift only when the part that resolves imports changes."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.state import cache, layout, stats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.ledger import Ledger


def changed(ledger: Ledger, resolved: dict[str, str]) -> set[str]:
    """`resolved` holds their digests as of the last run that resolved every import."""
    repo, engine = ledger.repo, ledger.engine
    seen = {
        path: stats.settled(repo.path(path))
        for path in resolved.keys() - ledger.steering.keys()  # those are in the ledger
    }
    if not seen:
        return set()

    def compare() -> set[str]:
        now = engines.indexer_of(engine.name).resolution_digests(repo, resolved)
        return {path for path in seen if now.get(path, resolved[path]) != resolved[path]}

    key = None if None in seen.values() else (resolved, seen)
    return cache.get(layout.MANIFESTS.of(repo, engine.name), key, compare)
