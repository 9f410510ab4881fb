"""What the work in a checkout has broken since a snapshot."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

from gitnexus_kit.branch import snapshot, surface
from gitnexus_kit.branch.snapshot import Snapshot
from gitnexus_kit.git import changed_blobs, commands, reflog, trees
from gitnexus_kit.git.reflog import Move
from gitnexus_kit.git.repo import Repo, commit_being_merged, head_commit
from gitnexus_kit.git.trees import CommitTree, EditedTree, Unread, WorkingTree
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import wired_files

if TYPE_CHECKING:  # it imports the analysis
    from gitnexus_kit.branch.breaks import Breaks

MOST_MOVES = 1000


class _Origins(NamedTuple):
    """What the files come from, apart from the work since the start.

    Since the start     `base`             `other`            `is_joined`
    edits and commits   the start          None               no
    a merge             the start          the merged commit  yes
    a pull or a reset   the commit it got  the start          yes
    a switch            the commit it got  the start          no
    """

    base: Snapshot  # what the files are compared with
    other: Snapshot | None = None  # what was broken here already is left out
    is_joined: bool = False  # the files hold the work of both


def breaks_since(
    repo: Repo, settings: Settings, start: Snapshot, status: dict[str, str], seconds: float
) -> Breaks | None:
    """None if no definition or export has changed. Commits made since then count as edits.

    What a checkout, a pull or a merge brought is not this work, and neither is what was broken at
    the start. What breaks only where the two meet is. `status` is git's, as it is now.
    """
    until = time.monotonic() + seconds
    head = head_commit(repo) or ""
    origins = _origins(repo, start, head)
    if not _may_have_broken(repo, origins, head, status, until):
        return None
    now = WorkingTree(repo.root, wired=wired_files.names(repo), status=status)
    breaks = _search(repo, settings, origins, now, until)
    # A conflict or half an edit cannot be compared with, and the committed file can.
    if unparsed := _committed_but_unparsed(repo, origins.base, breaks):
        origins = origins._replace(base=origins.base.without_copies_of(unparsed))
        return _search(repo, settings, origins, now, until)
    return breaks


def _search(
    repo: Repo, settings: Settings, origins: _Origins, now: WorkingTree, until: float
) -> Breaks:
    from gitnexus_kit.branch import joined  # the analysis, which few turns need
    from gitnexus_kit.branch.breaks import find_breaks

    base = _tree_of(origins.base, now)
    if origins.other is None:
        return find_breaks(repo, settings, base, now, until - time.monotonic())
    find = joined.breaks_of_both if origins.is_joined else joined.new_breaks
    return find(repo, settings, base, _tree_of(origins.other, now), now, until)


def _committed_but_unparsed(repo: Repo, base: Snapshot, breaks: Breaks) -> set[str]:
    unparsed = {file.path for file in breaks.unchecked if file.is_at_base} & base.copies.keys()
    if not (unparsed and base.commit):
        return set()
    return unparsed & CommitTree(repo.root, base.commit).paths


def _origins(repo: Repo, start: Snapshot, head: str) -> _Origins:
    moves, foundation = [], start.commit
    if start.commit and head and head != start.commit:
        moves = moves_since(start, reflog.latest(repo.root, MOST_MOVES))
        foundation = _foundation(start, head, moves)
    if foundation != start.commit:
        arrival = next((move for move in moves if move.commit == foundation), None)
        is_joined = arrival is not None and not arrival.is_checkout
        return _Origins(snapshot.of_commit(foundation), start, is_joined)
    merges = [commit_being_merged(repo), *(move.merged for move in moves if move.made_commit)]
    for merged in merges:
        if merged and merged != start.being_merged:
            return _Origins(start, snapshot.of_commit(merged), is_joined=True)
    return _Origins(start)


def moves_since(start: Snapshot, latest: list[Move]) -> list[Move]:
    """The newest first."""
    moves = []
    for move in latest:
        if move.commit == start.commit and move.at <= start.taken_at:
            break
        moves.append(move)
    return moves


def _foundation(start: Snapshot, head: str, moves: list[Move]) -> str:
    """The commit that the work since `start` is built on.

    After a switch to a branch at B and two commits there, it is B. Without the switch it is the
    start's commit.
    """
    made_here = {move.commit: move.first_parent for move in moves if move.made_commit}
    arrivals = {move.commit for move in moves if not move.made_commit}
    if head in made_here and arrivals <= {start.commit, *made_here}:
        return start.commit  # also after an amend, whose parent is older
    while made_here.get(head):
        head = made_here.pop(head)
    return head


def _may_have_broken(
    repo: Repo, origins: _Origins, head: str, status: dict[str, str], until: float
) -> bool:
    """Where two sides meet, a call that one adds to a body may need what the other removed."""
    root, base = repo.root, origins.base
    listed = {*status, *base.copies, *base.not_copied}
    if head != base.commit:
        if not (head and base.commit):
            return True
        listed.update(changed_blobs.listed_by(root, "diff-tree", base.commit, head))
    if surface.lost_assets(root, listed - base.copies.keys()):
        return True
    edited, as_committed = [], []
    for path in filter(surface.matters, listed):
        if path in base.copies:
            before, after = base.copies[path], trees.read_from_disk(root, path)
            if before != after:
                edited.append(surface.Versions(path, before, after))
        elif path not in base.not_copied:
            as_committed.append(path)
        elif not base.is_untouched(root, path):
            return True
    if len(edited) + len(as_committed) > surface.MOST_FILES or "\n" in "".join(as_committed):
        return True
    names = [f"{base.commit or 'HEAD'}:{path}" for path in as_committed]
    blobs = commands.read_blobs(root, names) if names else []
    for path, blob in zip(as_committed, blobs, strict=True):
        content = Unread.FAILED if blob is None else blob  # it is new, or has not been fetched
        edited.append(surface.Versions(path, content, trees.read_from_disk(root, path)))
    return bool(edited) if origins.is_joined else surface.may_break(edited, until)


def _tree_of(taken: Snapshot, now: WorkingTree) -> EditedTree:
    # Git lists no edit to these, so a snapshot has none. They are taken for unchanged.
    edits = {path: trees.read_from_disk(now.root, path) for path in now.unwatched}
    commit = taken.commit or trees.empty_tree(now.root).commit
    return EditedTree(now.root, commit, edits | taken.edits(now.root))
