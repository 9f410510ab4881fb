"""Drift for an index without digests: the commits since, and files newer than the index."""

from __future__ import annotations

import os
from datetime import datetime

from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import is_commit_id
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.model import Freshness
from gitnexus_kit.settings.values import kind_of

_ADDED_CODES = ("??", "A", "AM")


def with_drift(freshness: Freshness, stat_cache: StatCache) -> Freshness:
    freshness = freshness._replace(evidence="mtime")
    root, commit = freshness.root, freshness.indexed_commit or ""
    try:
        indexed_at = datetime.fromisoformat((freshness.indexed_at or "").replace("Z", "+00:00"))
    except ValueError:
        return freshness._replace(state="incomplete", cause="the index has no readable time")
    if not is_commit_id(commit) or commands.read_blobs(root, [commit]) == [None]:
        return freshness._replace(state="incomplete", cause="git does not have the indexed commit")
    is_new = _modified_since(root, indexed_at.timestamp())
    if freshness.head_commit not in (commit, None):
        is_new.update(_committed_since(root, commit))
    changed, added, deleted = [], [], []
    for path in sorted(_covered(stat_cache, list(is_new))):
        is_present = os.path.exists(os.path.join(root, path))
        if is_present and is_new[path]:
            added.append(path)
        elif is_present:
            changed.append(path)
        elif not is_new[path]:
            deleted.append(path)
    return freshness._replace(changed=tuple(changed), added=tuple(added), deleted=tuple(deleted))


def _modified_since(root: str, moment: float) -> dict[str, bool]:
    """The files that were touched after that moment, and whether each is new."""
    # A file that git calls clean may have been indexed with an edit that is undone by now.
    tracked = commands.fields(commands.run(root, "ls-files", "-z", "--recurse-submodules"))
    codes = {path: " M" for path in tracked if os.path.lexists(os.path.join(root, path))}
    codes |= dict.fromkeys(WorkingTree(root).unwatched, " M") | commands.status(root)
    is_new = {}
    for path, code in codes.items():
        # A rename keeps the file's mtime, and shows in that of its folder.
        if _modified_at(os.path.join(root, path), with_folder=code == "A ") > moment:
            is_new[path] = code.strip() in _ADDED_CODES
    return is_new


def _committed_since(root: str, commit: str) -> dict[str, bool]:
    """The files in which HEAD differs from that commit, and whether each is new."""
    arguments = ("diff-tree", "-r", "-z", "--name-status", "--no-renames", commit, "HEAD")
    fields = commands.fields(commands.run(root, *arguments))
    codes, paths = fields[::2], fields[1::2]
    return {path: code == "A" for code, path in zip(codes, paths, strict=True)}


def _covered(stat_cache: StatCache, paths: list[str]) -> list[str]:
    coverage, limit = stat_cache.engine.coverage(stat_cache.repo), stat_cache.info.max_file_bytes

    def is_covered(path: str) -> bool:
        folders = [path[:at] for at, char in enumerate(path) if char == "/"]
        full = stat_cache.repo.path(path)
        too_large = limit is not None and os.path.isfile(full) and os.path.getsize(full) > limit
        return all(map(coverage.enters, folders)) and coverage.takes(path) and not too_large

    return [path for path in paths if kind_of(path) in stat_cache.kinds and is_covered(path)]


def _modified_at(path: str, with_folder: bool) -> float:
    """For a deleted file, the mtime of the nearest folder that is left."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    if with_folder:
        return max(os.path.getmtime(path), os.path.getmtime(os.path.dirname(path)))
    return os.path.getmtime(path)
