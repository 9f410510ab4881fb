"""The working tree at one moment: a commit, and copies of the source files that differed from it.

It is kept in the kit's private folder. Nothing goes into git's objects or index, and no file is
copied that git ignores or that is no source.
"""

import os
import time
from typing import NamedTuple

from gitnexus_kit.branch import surface
from gitnexus_kit.git import commands, trees
from gitnexus_kit.git.repo import Repo, commit_being_merged, head_commit
from gitnexus_kit.git.trees import Content, Unread
from gitnexus_kit.state import files

MOST_COPIES = 2000
MOST_COPIED_BYTES = 16 * 1024 * 1024


class Snapshot(NamedTuple):
    commit: str  # empty before the first one
    being_merged: str  # empty unless a merge waited for its commit
    taken_at: float
    copies: dict[str, bytes | None]  # None for a file that had been deleted
    not_copied: dict[str, tuple[int, ...]]  # with their stat data

    def edits(self, root: str) -> dict[str, Content | None]:
        """What differed from the commit. A file without a copy is known until it changes."""
        edits: dict[str, Content | None] = dict(self.copies)
        for path in self.not_copied:
            is_known = self.is_untouched(root, path)
            edits[path] = trees.read_from_disk(root, path) if is_known else Unread.FAILED
        return edits

    def without_copies_of(self, paths: set[str]) -> "Snapshot":
        """These files then count as they were committed."""
        copies = {path: copy for path, copy in self.copies.items() if path not in paths}
        return self._replace(copies=copies)

    def is_untouched(self, root: str, path: str) -> bool:
        return path in self.not_copied and self.not_copied[path] == _stat_data(root, path)


def of_commit(commit: str) -> Snapshot:
    return Snapshot(commit, being_merged="", taken_at=0, copies={}, not_copied={})


def take(repo: Repo, status: dict[str, str] | None = None) -> Snapshot:
    """A caller that has just asked git for its `status` passes it on."""
    snapshot = of_commit(head_commit(repo) or "")
    snapshot = snapshot._replace(being_merged=commit_being_merged(repo), taken_at=time.time())
    if status is None:
        status = commands.status(repo.root)
    snapshot.copies.update(dict.fromkeys(surface.lost_assets(repo.root, status)))
    room = MOST_COPIED_BYTES
    # Git lists the tracked files first, so a large untracked folder cannot crowd them out.
    for path in filter(surface.matters, status):
        has_room = room > 0 and len(snapshot.copies) < MOST_COPIES
        content = trees.read_from_disk(repo.root, path) if has_room else Unread.TOO_LARGE
        if isinstance(content, Unread) or len(content or b"") > room:
            snapshot.not_copied[path] = _stat_data(repo.root, path)
        else:
            snapshot.copies[path] = content
            room -= len(content or b"")
    return snapshot


def renew(repo: Repo, path: str, status: dict[str, str] | None = None) -> None:
    """Stores the tree as it is now. If that fails, no earlier snapshot is left to pass for it."""
    files.remove(path)
    files.try_write(path, files.pack(take(repo, status)._asdict()))


def load(path: str) -> Snapshot | None:
    stored = files.unpack(files.read(path))
    is_whole = isinstance(stored, dict) and tuple(stored) == Snapshot._fields
    return Snapshot(**stored) if is_whole else None


def _stat_data(root: str, path: str) -> tuple[int, ...]:
    try:
        return files.stat_data(os.lstat(os.path.join(root, path)))
    except OSError:
        return ()
