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
from gitnexus_kit.symbols.languages import is_asset

MOST_COMMITS = 100
_MOST_SECONDS = 60


class _Step(NamedTuple):
    before: CommitTree
    after: Tree


def breaks(repo: Repo, settings: Settings, sides: Sides) -> Breaks:
    """The sure ones that a step of the branch made, and that are still there.

    Each step would have to start the checkers again, so they only confirm what was found without.
    """
    tip = sides.head.commit if isinstance(sides.head, CommitTree) else head_commit(repo)
    if tip is None or tip == sides.base.commit:
        return Breaks()
    commits = history.own_commits(repo, sides.base.commit, tip)
    if len(commits) > MOST_COMMITS:
        return Breaks(is_out_of_time=True)
    unaided = settings._replace(type_checkers={language: [] for language in CHECKED_LANGUAGES})
    until = time.monotonic() + _MOST_SECONDS
    found: list[Break] = []
    for step in _steps(repo, commits, tip, sides.head, until):
        made = left = find_breaks(repo, unaided, step.before, step.after, until - time.monotonic())
        if made.sure:
            left = find_breaks(repo, settings, step.before, sides.head, until - time.monotonic())
        causes = {(each.name, each.was_in) for each in made.sure}
        found += [each for each in left.sure if (each.name, each.was_in) in causes]
        if left.is_out_of_time:
            return Breaks(tuple(found), is_out_of_time=True)
    return Breaks(tuple(found))


def _steps(
    repo: Repo, commits: list[history.OwnCommit], tip: str, head: Tree, until: float
) -> Iterator[_Step]:
    """Those that may change what the branch has written, or delete a data file that it imports."""
    written: set[str] = set()
    for commit, parent in commits:
        changed = changed_blobs.listed_by(repo.root, "diff-tree", parent, commit)
        at_risk = {path: blob for path, blob in changed.items() if _is_at_risk(path, written)}
        if staged.may_break(repo, at_risk, until):
            yield _Step(CommitTree(repo.root, parent), CommitTree(repo.root, commit))
        written.update(changed)
    edited = head.edited() if isinstance(head, WorkingTree) else ()
    if any(_is_at_risk(path, written) for path in edited):
        yield _Step(CommitTree(repo.root, tip), head)


def _is_at_risk(path: str, written: set[str]) -> bool:
    return path in written or (bool(written) and is_asset(path))
