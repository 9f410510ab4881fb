"""Drift for an index without digests: the commits since, and files newer than the index."""

from __future__ import annotations

import os
from datetime import datetime

from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import is_commit_id
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.model import Freshness
from gitnexus_kit.settings.values import kind_of


def with_drift(found: Freshness, ledger: Ledger) -> Freshness:
    found, root, commit = found.replace(evidence="mtime"), found.root, found.indexed_commit or ""
    try:
        indexed_at = datetime.fromisoformat((found.indexed_at or "").replace("Z", "+00:00"))
    except ValueError:
        return found.replace(state="incomplete", cause="the index has no readable time")
    if not is_commit_id(commit) or commands.read_blobs(root, [commit]) == [None]:
        return found.replace(state="incomplete", cause="git does not have the indexed commit")
    # A file that git calls clean may have been indexed with an edit that is undone by now.
    tracked = commands.fields(commands.run(root, "ls-files", "-z", "--recurse-submodules"))
    codes = {path: " M" for path in tracked if os.path.lexists(os.path.join(root, path))}
    codes |= dict.fromkeys(WorkingTree(root).unwatched, " M") | commands.status(root)
    is_new = {
        path: code.strip() in ("??", "A", "AM")
        for path, code in codes.items()
        # A rename keeps the file's mtime, and shows in that of its folder.
        if _modified_at(os.path.join(root, path), with_folder=code == "A ") > indexed_at.timestamp()
    }
    if found.head_commit not in (commit, None):
        arguments = ("diff-tree", "-r", "-z", "--name-status", "--no-renames", commit, "HEAD")
        fields = commands.fields(commands.run(root, *arguments))
        is_new.update(
            (path, code == "A") for code, path in zip(fields[::2], fields[1::2], strict=True)
        )
    paths = sorted(_covered(ledger, list(is_new)))
    present = {path for path in paths if os.path.exists(os.path.join(root, path))}
    return found.replace(
        changed=tuple(path for path in paths if path in present and not is_new[path]),
        added=tuple(path for path in paths if path in present and is_new[path]),
        deleted=tuple(path for path in paths if path not in present and not is_new[path]),
    )


def _covered(ledger: Ledger, paths: list[str]) -> list[str]:
    coverage, limit = ledger.engine.coverage(ledger.repo), ledger.info.max_file_bytes

    def is_covered(path: str) -> bool:
        folders = [path[:at] for at, char in enumerate(path) if char == "/"]
        full = ledger.repo.path(path)
        too_large = limit is not None and os.path.isfile(full) and os.path.getsize(full) > limit
        return all(map(coverage.enters, folders)) and coverage.takes(path) and not too_large

    return [path for path in paths if kind_of(path) in ledger.kinds and is_covered(path)]


def _modified_at(path: str, with_folder: bool) -> float:
    """For a deleted file, the mtime of the nearest folder that is left."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return max(map(os.path.getmtime, [path, os.path.dirname(path)] if with_folder else [path]))
