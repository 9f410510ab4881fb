"""The import settings that an index was built with, for one whose run the kit did not watch."""

from __future__ import annotations

import os

from gitnexus_kit import engines, text
from gitnexus_kit.freshness import indexed_text
from gitnexus_kit.freshness.stat_cache import Difference, StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import is_commit_id

_UNKNOWN = "unknown"  # in place of a digest; no file on disk matches it


def of(stat_cache: StatCache, digests: dict[str, str]) -> dict[str, str]:
    """By path, as the indexer's `resolution_digests`. `digests` are those of the index."""
    indexer = engines.indexer_of(stat_cache.engine.name)
    resolved = indexer.resolution_digests(stat_cache.repo, digests)
    for path, digest in resolved.items():
        # Of a file that the index has no digest of, only the time can tell.
        if digest and path not in digests and _is_newer_than_index(stat_cache, path):
            resolved[path] = _UNKNOWN
    edited = stat_cache.differing(
        {path: digests[path] for path in resolved.keys() & digests.keys()}
    )
    for path, content in indexed_text.fetch(stat_cache, {p: digests[p] for p in edited}).items():
        resolved[path] = _UNKNOWN if content is None else indexer.resolution_digest(path, content)
    for path in _deleted_option_files(stat_cache):
        resolved[path] = _UNKNOWN
    return resolved


def difference(stat_cache: StatCache, path: str, resolved: str | None) -> Difference | None:
    """Of a manifest. None unless the indexed commit has it with the `resolved` settings."""
    repo, commit = stat_cache.repo, stat_cache.info.commit or ""
    if not is_commit_id(commit) or "\n" in path:
        return None
    (earlier,) = commands.read_blobs(repo.root, [f"{commit}:{path}"])
    indexer = engines.indexer_of(stat_cache.engine.name)
    if earlier is None or indexer.resolution_digest(path, earlier) != resolved:
        return None
    later = text.read_source(repo.path(path))
    return stat_cache.digest_of(earlier), None if later is None else stat_cache.digest_of(later)


def _is_newer_than_index(stat_cache: StatCache, path: str) -> bool:
    status = os.stat(stat_cache.repo.path(path))
    return max(status.st_mtime, status.st_ctime) > stat_cache.info.written_at


def _deleted_option_files(stat_cache: StatCache) -> list[str]:
    """Those of the indexed commit that are gone, unless they went before the index was written."""
    commit, names = stat_cache.info.commit or "", stat_cache.engine.option_files
    if not (names and is_commit_id(commit)):
        return []
    absent = []
    for folder in filter(stat_cache.has_indexed, stat_cache.folders):
        if "\n" not in folder and _is_newer_than_index(stat_cache, folder):
            paths = (f"{folder}/{name}".lstrip("/") for name in names)
            absent += [path for path in paths if not os.path.lexists(stat_cache.repo.path(path))]
    if not absent:
        return []
    blobs = commands.read_blobs(stat_cache.repo.root, [f"{commit}:{path}" for path in absent])
    return [path for path, blob in zip(absent, blobs, strict=True) if blob is not None]
