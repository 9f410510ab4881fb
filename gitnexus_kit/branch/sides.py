"""What a report compares: where the branch started, and where it is."""

from __future__ import annotations

import os
from typing import NamedTuple

from gitnexus_kit.git import history, trees
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.git.trees import CommitTree, Tree, WorkingTree
from gitnexus_kit.state import wired_files
from gitnexus_kit.text import quote


class Sides(NamedTuple):
    base_ref: str  # the name under which the report shows the base
    base: CommitTree
    head: Tree


def of_branch(repo: Repo, base_ref: str | None, head_ref: str | None = None) -> Sides:
    """Without `head_ref`, the branch is the working tree."""
    if repo.distrust:
        raise GitError(repo.distrust)
    if head_ref:
        return _since_branching(repo, base_ref, _commit_tree(repo, head_ref))
    return _since_branching(repo, base_ref, WorkingTree(repo.root, wired=wired_files.names(repo)))


def is_framework_hook() -> bool:
    """Whether pre-commit or prek has started this program."""
    return os.environ.get("PRE_COMMIT") == "1"


def of_framework_hook(repo: Repo, base_ref: str | None) -> Sides:
    """What is being pushed or committed. A branch without a base is still checked."""
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return _of_push(repo, base_ref)
    # The framework has taken unstaged edits out of the tree, but not the untracked files.
    staged = WorkingTree(repo.root, with_untracked=False)
    try:
        return _since_branching(repo, base_ref, staged)
    except history.NoBase:
        return Sides("HEAD", _commit_tree(repo, "HEAD"), staged)


def _of_push(repo: Repo, base_ref: str | None) -> Sides:
    # Only the branch is named when the remote has none of its commits.
    pushed_ref = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    pushed = _commit_tree(repo, pushed_ref or "HEAD")
    try:
        return _since_branching(repo, base_ref, pushed)
    except history.NoBase:
        if last_pushed := os.environ.get("PRE_COMMIT_FROM_REF"):
            return Sides("last-push", _commit_tree(repo, last_pushed), pushed)
        first_commit = history.first_commit(repo, pushed.commit)
        return Sides("first-commit", CommitTree(repo.root, first_commit), pushed)


def _since_branching(repo: Repo, base_ref: str | None, head: Tree) -> Sides:
    tip = head.commit if isinstance(head, CommitTree) else head_commit(repo)
    if tip is None:
        return Sides("empty-tree", trees.empty_tree(repo.root), head)
    base_ref = base_ref or history.default_branch(repo)
    return Sides(base_ref, CommitTree(repo.root, history.merge_base(repo, base_ref, tip)), head)


def _commit_tree(repo: Repo, ref: str) -> CommitTree:
    commit = history.commit_of(repo, ref)
    if not commit:
        raise GitError(f"{quote(ref)} names no commit")
    return CommitTree(repo.root, commit)
