"""Documents that an engine indexes. They make no edges, so their changes are no drift.

An answer may still quote one, so they are compared with the index when an answer calls for it.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.model import GraphCall
from gitnexus_kit.settings.values import kind_of

_KINDS = ("md", "mdx", "markdown", "rst", "adoc", "txt")
_OWN_FILES = ".gitnexus-kit/"


def may_be_named_in(answer: str) -> bool:
    lowered = answer.lower()
    return any(f".{kind}" in lowered for kind in _KINDS)


def are_asked_about(call: GraphCall) -> bool:
    """Whether a statement asks for sections, which it may get without their files."""
    return call.shape == "paths" and "Section" in str(call.arguments)


def changes_among(stat_cache: StatCache, is_wanted: Callable[[str], bool]) -> list[str]:
    """The wanted documents that are changed or gone. No others are read."""
    wanted = {path: digest for path, digest in _indexed(stat_cache).items() if is_wanted(path)}
    return sorted(stat_cache.differing(wanted))


def all_changes(stat_cache: StatCache) -> list[str]:
    """The documents that are changed, gone or new."""
    indexed = _indexed(stat_cache)
    changes = stat_cache.differing(indexed)
    listing = commands.run(stat_cache.repo.root, "ls-files", "-z", "-co", "--exclude-standard")
    coverage = stat_cache.engine.coverage(stat_cache.repo)
    for path in commands.fields(listing):
        if path in indexed or not _is_document(stat_cache, path):
            continue
        folders = [path[:at] for at, char in enumerate(path) if char == "/"]
        is_covered = all(map(coverage.enters, folders)) and coverage.takes(path)
        if is_covered and _fits_index(stat_cache, path):
            changes.append(path)
    return sorted(changes)


def _indexed(stat_cache: StatCache) -> dict[str, str]:
    digests = stat_cache.engine.read_index(stat_cache.repo)[1] or {}
    return {path: digest for path, digest in digests.items() if _is_document(stat_cache, path)}


def _is_document(stat_cache: StatCache, path: str) -> bool:
    kind = kind_of(path)
    return kind in _KINDS and kind not in stat_cache.kinds and not path.startswith(_OWN_FILES)


def _fits_index(stat_cache: StatCache, path: str) -> bool:
    file, limit = stat_cache.repo.path(path), stat_cache.info.max_file_bytes
    return os.path.isfile(file) and (limit is None or os.path.getsize(file) <= limit)
