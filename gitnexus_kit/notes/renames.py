"""Follows anchors to where git shows that their files went."""

from __future__ import annotations

import os

from gitnexus_kit.git import history
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import rewrite
from gitnexus_kit.notes.anchored_code import AnchoredCode
from gitnexus_kit.notes.note import Checked
from gitnexus_kit.text import quote

_MOST_HOPS = 20


class Renames:
    def __init__(self, repo: Repo) -> None:
        self._repo, self._code = repo, AnchoredCode(repo)
        self._changes: dict[str, dict[str, str | None]] = {}
        self._destinations: dict[str, str | None] = {}

    def of(self, checked: Checked) -> dict[str, str]:
        """New paths by old, for the gone anchors whose code is at the new path."""
        moves = {}
        for anchor in checked.anchors("gone"):
            if anchor.path not in self._destinations:
                try:
                    self._destinations[anchor.path] = self._destination(anchor.path)
                except GitError:  # as in a partial clone; the note stays flagged as gone
                    self._destinations[anchor.path] = None
            new = self._destinations[anchor.path]
            if not new:
                continue
            if self._code.state(new, anchor.symbol, anchor.digest) not in ("gone", "outside"):
                moves[anchor.path] = new
        return moves

    def follow(self, checked: Checked) -> list[str]:
        """Rewrites the note's anchors. Gives the lines to show."""
        note = checked.note
        if not (moves := self.of(checked)):
            return []
        try:
            file = rewrite.NoteFile(self._repo, note)
            file.save(rewrite.moved(file.document, moves))
        except (KitError, OSError) as error:
            return [str(error)]
        lapsed = "; it needs approving again" if note.approved else ""
        pairs = ", ".join(f"{quote(old)} to {quote(new)}" for old, new in moves.items())
        return [f"{quote(note.path)}: followed {pairs}{lapsed}"]

    def _destination(self, path: str) -> str | None:
        if head_commit(self._repo) is None:
            return None
        for _ in range(_MOST_HOPS):
            new = _moved_to(path, self._removed("")) or self._last_move(path)
            if new is None:
                return None
            if self._exists(new):
                return None if self._exists(path) else new
            path = new
        return None

    def _exists(self, path: str) -> bool:
        """A folder that holds nothing but ignored leftovers has still moved."""
        return os.path.lexists(self._repo.path(path)) and self._code.digests(path, False) != {}

    def _last_move(self, path: str) -> str | None:
        commit = history.last_commit_of(self._repo, path)
        return _moved_to(path, self._removed(commit)) if commit else None

    def _removed(self, commit: str) -> dict[str, str | None]:
        if commit not in self._changes:
            self._changes[commit] = history.removed_paths(self._repo, commit)
        return self._changes[commit]


def _moved_to(path: str, removed: dict[str, str | None]) -> str | None:
    """A folder has moved if all of its renamed files went to one place, and most were renamed."""
    if path in removed:
        return removed[path]
    renamed: dict[str, str] = {}  # new paths, by the old path within the folder
    deleted = 0
    for old, new in removed.items():
        if not old.startswith(f"{path}/"):
            continue
        if new:
            renamed[old.removeprefix(path)] = new
        else:
            deleted += 1
    if len(renamed) <= deleted or not all(new.endswith(tail) for tail, new in renamed.items()):
        return None
    places = {new.removesuffix(tail) for tail, new in renamed.items()}
    return places.pop() if len(places) == 1 else None
