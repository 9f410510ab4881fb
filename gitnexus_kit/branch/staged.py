"""What one commit breaks: the one that git is about to make, or one that it has made."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from gitnexus_kit.branch import surface
from gitnexus_kit.git import changed_blobs, commands
from gitnexus_kit.git.changed_blobs import ChangedBlob
from gitnexus_kit.git.reflog import Move
from gitnexus_kit.git.repo import Repo, commit_being_merged, head_commit
from gitnexus_kit.git.trees import CommitTree, Entry, StagedTree, Unread
from gitnexus_kit.settings import Settings
from gitnexus_kit.symbols.languages import is_asset

if TYPE_CHECKING:  # it imports the analysis
    from gitnexus_kit.branch.breaks import Breaks


def breaks_of_staged(
    repo: Repo, settings: Settings, index_file: str, seconds: float
) -> Breaks | None:
    """None if no definition or export changes. `git commit -a` stages in an index of its own."""
    head = head_commit(repo)
    if head is None:
        return None
    question = ("diff-index", "--cached", "--ita-invisible-in-index", head)
    changed = changed_blobs.listed_by(repo.root, *question, index_file=index_file)
    return _breaks(repo, settings, head, commit_being_merged(repo), changed, seconds)


def breaks_of_commit(
    repo: Repo, settings: Settings, base: str, made: Move, seconds: float
) -> Breaks | None:
    changed = changed_blobs.listed_by(repo.root, "diff-tree", base, made.commit)
    return _breaks(repo, settings, base, made.merged, changed, seconds)


def _breaks(
    repo: Repo,
    settings: Settings,
    base: str,
    merged: str,
    changed: dict[str, ChangedBlob],
    seconds: float,
) -> Breaks | None:
    until = time.monotonic() + seconds
    # In a merge, a call that arrives in a body may need what this side has removed.
    if not (merged or may_break(repo, changed, until)):
        return None
    from gitnexus_kit.branch import joined  # the analysis, which few commits need
    from gitnexus_kit.branch.breaks import find_breaks

    entries: dict[str, Entry | None] = {}
    for path, blob in changed.items():
        entries[path] = None if blob.is_deleted else Entry(blob.mode, blob.after)
    before = CommitTree(repo.root, base)
    after = StagedTree(before, entries)
    if merged:
        theirs = CommitTree(repo.root, merged)
        return joined.breaks_of_both(repo, settings, before, theirs, after, until)
    return find_breaks(repo, settings, before, after, until - time.monotonic())


def may_break(repo: Repo, changed: dict[str, ChangedBlob], until: float) -> bool:
    if any(blob.is_deleted and is_asset(path) for path, blob in changed.items()):
        return True
    source = {path: blob for path, blob in changed.items() if surface.matters(path)}
    return len(source) > surface.MOST_FILES or surface.may_break(_read(repo, source), until)


def _read(repo: Repo, changed: dict[str, ChangedBlob]) -> list[surface.Versions]:
    names = [name for blob in changed.values() for name in (blob.before, blob.after)]
    contents = iter(commands.read_blobs(repo.root, names) if names else [])
    versions = []
    for path, before, after in zip(changed, contents, contents, strict=True):
        versions.append(surface.Versions(path, Unread.FAILED if before is None else before, after))
    return versions
