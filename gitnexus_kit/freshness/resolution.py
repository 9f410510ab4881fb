"""The settings that decide where imports lead, such as `main` in a package.json.

Only that part of such a file counts, so its digests here are the indexer's `resolution_digests`.
"""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.state import file_cache, layout, stats


def changed_since(stat_cache: StatCache, resolved: dict[str, str]) -> set[str]:
    """The files whose settings are no longer these. One that came or went counts too."""
    repo, name = stat_cache.repo, stat_cache.engine.name
    resolved = {**dict.fromkeys(stat_cache.option_files(), ""), **resolved}
    seen = {
        p: stats.settled(repo.path(p)) for p in resolved.keys() - stat_cache.import_settings.keys()
    }

    def compare() -> set[str]:
        now = engines.indexer_of(name).resolution_digests(repo, resolved)
        changed = set()
        for path, signature in seen.items():
            is_gone = signature == ()
            if now.get(path, "" if is_gone else resolved[path]) != resolved[path]:
                changed.add(path)
        return changed

    if not any(resolved[path] or signature != () for path, signature in seen.items()):
        return set()
    key = None if None in seen.values() else (resolved, seen)
    return file_cache.get(layout.CHECK_RESULTS.of(repo, f"{name}-manifests"), key, compare)
