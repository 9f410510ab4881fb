"""What the work in a checkout has broken since a snapshot."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from gitnexus_kit.branch import snapshot, surface
from gitnexus_kit.branch.snapshot import Snapshot
from gitnexus_kit.git import commands, reflog, trees
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.trees import EditedTree, Unread, WorkingTree
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import wired_files

if TYPE_CHECKING:  # it imports the analysis
    from gitnexus_kit.branch.breaks import Breaks

_MOST_MOVES = 1000


def breaks_since(repo: Repo, settings: Settings, start: Snapshot, seconds: float) -> Breaks | None:
    """None if no definition or export has changed. Commits made since then count as edits.

    What a checkout, a pull or a reset brought is not this work. The files are then compared with
    the commit that it brought, and what was broken at the start already is left out.
    """
    until = time.monotonic() + seconds
    head = head_commit(repo) or ""
    foundation = _foundation(repo, start, head)
    base = start if foundation == start.commit else snapshot.of_commit(foundation)
    if not _may_have_broken(repo, base, head, until):
        return None
    from gitnexus_kit.branch.breaks import find_breaks  # the analysis, which few turns need

    now = WorkingTree(repo.root, wired=wired_files.names(repo))
    breaks = find_breaks(repo, settings, _tree_of(base, now), now, until - time.monotonic())
    if base is start or not breaks.found:
        return breaks
    earlier = find_breaks(
        repo, settings, _tree_of(base, now), _tree_of(start, now), until - time.monotonic()
    )
    if earlier.is_out_of_time:
        return earlier
    known = {(each.path, each.holder, each.name, each.breakage) for each in earlier.found}
    new = []
    for each in breaks.found:
        if (each.path, each.holder, each.name, each.breakage) not in known:
            new.append(each)
    return breaks._replace(found=tuple(new))


def _foundation(repo: Repo, start: Snapshot, head: str) -> str:
    """The commit that the work since `start` is built on."""
    if head == start.commit or not (head and start.commit):
        return start.commit
    made_here: dict[str, str] = {}  # with their first parents
    arrivals = set()
    for move in reflog.latest(repo.root, _MOST_MOVES):
        if move.commit == start.commit and move.at <= start.taken_at:
            break
        if move.made_commit:
            made_here[move.commit] = move.first_parent
        else:
            arrivals.add(move.commit)
    if head in made_here and arrivals <= {start.commit, *made_here}:
        return start.commit  # also after an amend, whose parent is older
    while made_here.get(head):
        head = made_here.pop(head)
    return head


def _may_have_broken(repo: Repo, base: Snapshot, head: str, until: float) -> bool:
    root = repo.root
    listed = {*commands.status(root), *base.copies, *base.not_copied}
    if head != base.commit:
        if not (head and base.commit):
            return True
        question = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", base.commit, head)
        listed.update(commands.fields(commands.run(root, *question, "--")))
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
    return surface.may_break(edited, until)


def _tree_of(taken: Snapshot, now: WorkingTree) -> EditedTree:
    # Git lists no edit to these, so a snapshot has none. They are taken for unchanged.
    edits = {path: trees.read_from_disk(now.root, path) for path in now.unwatched}
    commit = taken.commit or trees.empty_tree(now.root).commit
    return EditedTree(now.root, commit, edits | taken.edits(now.root))
