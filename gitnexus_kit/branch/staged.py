"""What one commit breaks: the one that git is about to make, or one that it has made."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from gitnexus_kit.branch import surface
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.trees import CommitTree, Entry, StagedTree, Unread
from gitnexus_kit.settings import Settings

if TYPE_CHECKING:  # it imports the analysis
    from gitnexus_kit.branch.breaks import Breaks

_RAW = ("--raw", "-z", "--no-renames")


def breaks_of_staged(
    repo: Repo, settings: Settings, index_file: str, seconds: float
) -> Breaks | None:
    """None if no definition or export changes. `git commit -a` stages in an index of its own."""
    head = head_commit(repo)
    if head is None:
        return None
    question = ("diff-index", *_RAW, "--cached", "--ita-invisible-in-index", head, "--")
    listing = commands.run(repo.root, *question, index_file=index_file)
    return _breaks(repo, settings, head, listing, seconds)


def breaks_of_commit(
    repo: Repo, settings: Settings, base: str, commit: str, seconds: float
) -> Breaks | None:
    listing = commands.run(repo.root, "diff-tree", "-r", *_RAW, base, commit, "--")
    return _breaks(repo, settings, base, listing, seconds)


def _breaks(
    repo: Repo, settings: Settings, base: str, listing: bytes, seconds: float
) -> Breaks | None:
    until = time.monotonic() + seconds
    changes: dict[str, Entry | None] = {}
    blobs: dict[str, tuple[str, str]] = {}
    fields = iter(commands.fields(listing))
    for details, path in zip(fields, fields, strict=True):
        _, mode, old_blob, new_blob, status = details.split()
        changes[path] = None if status == "D" else Entry(mode, new_blob)
        if surface.matters(path):
            blobs[path] = (old_blob, new_blob)
    if len(blobs) <= surface.MOST_FILES and not surface.may_break(_read(repo, blobs), until):
        return None
    from gitnexus_kit.branch.breaks import find_breaks  # the analysis, which few commits need

    before = CommitTree(repo.root, base)
    return find_breaks(
        repo, settings, before, StagedTree(before, changes), until - time.monotonic()
    )


def _read(repo: Repo, blobs: dict[str, tuple[str, str]]) -> list[surface.Versions]:
    names = [blob for pair in blobs.values() for blob in pair]
    contents = iter(commands.read_blobs(repo.root, names) if names else [])
    versions = []
    for path, before, after in zip(blobs, contents, contents, strict=True):
        versions.append(surface.Versions(path, Unread.FAILED if before is None else before, after))
    return versions
