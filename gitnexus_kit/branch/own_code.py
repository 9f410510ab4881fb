"""What a branch has broken of its own code.

One commit adds a function and a caller, and a later one renames the function. The base never had
it, so only the commit between them shows that the call once worked.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.branch import staged
from gitnexus_kit.branch.breaks import Breaks, find_breaks
from gitnexus_kit.branch.sides import Sides
from gitnexus_kit.git import changed_blobs, history
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.trees import CommitTree, Tree, WorkingTree
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.keys import CHECKED_LANGUAGES

MOST_COMMITS = 100
_MOST_SECONDS = 60


class _Step(NamedTuple):
    before: CommitTree
    after: Tree


def breaks(repo: Repo, settings: Settings, sides: Sides) -> Breaks:
    """The sure ones that a step of the branch made, and that are still there.

    No checker is asked, since each step would have to start them again.
    """
    tip = sides.head.commit if isinstance(sides.head, CommitTree) else head_commit(repo)
    if tip is None or tip == sides.base.commit:
        return Breaks()
    commits = history.own_commits(repo, sides.base.commit, tip)
    if len(commits) > MOST_COMMITS:
        return Breaks(is_out_of_time=True)
    settings = settings._replace(type_checkers={language: [] for language in CHECKED_LANGUAGES})
    until = time.monotonic() + _MOST_SECONDS
    found: list[Break] = []
    for step in _steps(repo, commits, tip, sides.head, until):
        made = find_breaks(repo, settings, step.before, step.after, until - time.monotonic())
        left = made
        if made.sure and step.after is not sides.head:
            left = find_breaks(repo, settings, step.before, sides.head, until - time.monotonic())
        causes = {(each.name, each.was_in) for each in made.sure}
        found += [each for each in left.sure if (each.name, each.was_in) in causes]
        if left.is_out_of_time:
            return Breaks(tuple(found), is_out_of_time=True)
    return Breaks(tuple(found))


def _steps(
    repo: Repo, commits: list[history.OwnCommit], tip: str, head: Tree, until: float
) -> Iterator[_Step]:
    """Those that may change what the branch has written. The base shows what any other breaks."""
    written: set[str] = set()
    for commit, parent in commits:
        changed = changed_blobs.listed_by(repo.root, "diff-tree", parent, commit)
        rewritten = {path: blob for path, blob in changed.items() if path in written}
        if staged.may_break(repo, rewritten, until):
            yield _Step(CommitTree(repo.root, parent), CommitTree(repo.root, commit))
        written.update(changed)
    if isinstance(head, WorkingTree) and not written.isdisjoint(head.edited()):
        yield _Step(CommitTree(repo.root, tip), head)
