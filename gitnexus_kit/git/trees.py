"""The files of a commit or of the working tree: which there are, what they hold, which differ.

A file that exists and cannot be read is `Unread`, never absent. If the list of files itself
cannot be had, `GitError` is raised.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.git import commands
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.model import KitError

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_UNTRACKED = "??"
_BLOBS_AT_ONCE = 500


class Unread(Enum):
    """The value follows "it" in a sentence."""

    NOT_FETCHED = "has not been fetched"
    LINK = "is a link"  # a branch chose where it leads, so it is not followed
    SUBMODULE = "is a submodule"
    TOO_LARGE = f"is larger than {text.MOST_SEARCHED_BYTES // 1024**2} MiB"
    FAILED = "cannot be read"


Content = bytes | Unread


class Entry(NamedTuple):
    """What git has stored for a path."""

    mode: str
    object_id: str


class CommitTree:
    def __init__(self, root: str, commit: str) -> None:
        self.root, self.commit = root, commit

    @cached_property
    def entries(self) -> dict[str, Entry]:
        try:
            listing = commands.run(self.root, "ls-tree", "-rz", "--full-tree", self.commit)
        except GitError as error:
            if self._missing_objects:
                raise GitError(
                    f"this clone lacks the files of commit {self.commit[:8]}; "
                    f"fetch them with `{self.fetch_command}`"
                ) from error
            raise
        entries = {}
        for line in commands.fields(listing):
            details, _, path = line.partition("\t")
            mode, _, object_id = details.split()
            entries[path] = Entry(mode, object_id)
        return entries

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self.entries)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
        """Each of these files that exists, in any order."""
        return self.read_entries({path: self.entries[path] for path in paths if path in self.paths})

    def read_entries(self, entries: dict[str, Entry]) -> Iterator[tuple[str, Content]]:
        readable = []
        for path, entry in entries.items():
            if entry.mode == _LINK_MODE:
                yield path, Unread.LINK
            elif entry.mode == _SUBMODULE_MODE:
                yield path, Unread.SUBMODULE
            else:
                readable.append(path)
        for start in range(0, len(readable), _BLOBS_AT_ONCE):
            batch = readable[start : start + _BLOBS_AT_ONCE]
            contents = self._contents_of([entries[path].object_id for path in batch])
            for path in batch:
                yield path, contents[entries[path].object_id]

    def _contents_of(self, object_ids: list[str]) -> dict[str, Content]:
        """To list what a partial clone lacks walks the whole tree, so that waits for a failure."""
        try:
            blobs = commands.read_blobs(self.root, object_ids)
            read = dict(zip(object_ids, blobs, strict=True))
        except GitError:
            if self._missing_objects.isdisjoint(object_ids):
                raise
            fetched = [each for each in object_ids if each not in self._missing_objects]
            read = dict(zip(fetched, commands.read_blobs(self.root, fetched), strict=True))
        contents: dict[str, Content] = {}
        for object_id in object_ids:
            blob = read.get(object_id)
            if blob is not None:
                contents[object_id] = blob
            elif object_id in self._missing_objects:
                contents[object_id] = Unread.NOT_FETCHED
            else:
                contents[object_id] = Unread.FAILED
        return contents

    @cached_property
    def fetch_command(self) -> str:
        """For a partial clone. Git fetches all that a diff needs in one request."""
        return f"git diff --shortstat {empty_tree(self.root).commit} {self.commit}"

    @cached_property
    def _missing_objects(self) -> frozenset[str]:
        question = ("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk")
        lines = commands.run(self.root, *question, self.commit, "--").decode().split()
        return frozenset(line.removeprefix("?") for line in lines if line.startswith("?"))


class StagedTree(CommitTree):
    """A commit with other entries at some paths. None stands for a file that is removed."""

    def __init__(self, base: CommitTree, changes: dict[str, Entry | None]) -> None:
        super().__init__(base.root, base.commit)
        self._base = base
        self.entries = {path: entry for path, entry in (base.entries | changes).items() if entry}
        disk = WorkingTree(self.root, with_untracked=False)
        self._only_in_git = {*changes, *differing(self, disk), *disk.outside_checkout}

    def read_entries(self, entries: dict[str, Entry]) -> Iterator[tuple[str, Content]]:
        """Most files are the same on disk, from where one is read without starting git."""
        from_git = {}
        for path, entry in entries.items():
            content = None if path in self._only_in_git else read_from_disk(self.root, path)
            if isinstance(content, bytes) and entry.mode != _LINK_MODE:
                yield path, content
            else:
                from_git[path] = entry
        yield from self._base.read_entries(from_git)


class EditedTree(CommitTree):
    """A commit with other contents, which git does not have. None stands for a deleted file."""

    def __init__(self, root: str, commit: str, edits: dict[str, Content | None]) -> None:
        super().__init__(root, commit)
        self.edits = edits

    @cached_property
    def paths(self) -> frozenset[str]:
        present = {path for path, content in self.edits.items() if content is not None}
        return frozenset((self.entries.keys() - self.edits.keys()) | present)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
        as_committed = []
        for path in paths:
            if path not in self.edits:
                as_committed.append(path)
            elif (content := self.edits[path]) is not None:
                yield path, content
        yield from super().read(as_committed)


class WorkingTree:
    """The files on disk, and those that a sparse checkout has only in git."""

    def __init__(
        self,
        root: str,
        with_untracked: bool = True,
        wired: Iterable[str] = (),
        status: dict[str, str] | None = None,
    ) -> None:
        """The `wired` files are no part of the project unless git tracks them.

        A caller that has just asked git for its `status` passes it on.
        """
        if status is not None:
            self._status = status
        self.root, self._with_untracked = root, with_untracked
        self._head = CommitTree(root, "HEAD")
        self.entries: dict[str, Entry] = {}  # as staged
        self.outside_checkout: set[str] = set()
        # Git has been told not to look at these, so `git status` never lists their edits.
        self.unwatched: set[str] = set()
        for line in commands.fields(commands.run(root, "ls-files", "-z", "-v", "--stage")):
            details, _, path = line.partition("\t")
            tag, mode, object_id, _ = details.split()
            self.entries[path] = Entry(mode, object_id)
            skips_worktree, is_assumed_unchanged = tag.upper() == "S", tag.islower()
            if skips_worktree and not self._is_on_disk(path):
                self.outside_checkout.add(path)
            elif (skips_worktree or is_assumed_unchanged) and mode != _SUBMODULE_MODE:
                self.unwatched.add(path)
        self._left_out = set(wired) - self.entries.keys()

    @cached_property
    def paths(self) -> frozenset[str]:
        """Git has looked at each file for its status, so only those that it lists can be gone."""
        untracked = {path for path, code in self._status.items() if code == _UNTRACKED}
        listed = (self.entries.keys() | untracked) - self._left_out
        gone = {path for path in (*self._status, *self.unwatched) if not self._exists(path)}
        return frozenset(listed - gone)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
        """Each of these files that exists, in any order."""
        only_in_git = {}
        for path in paths:
            entry = self.entries.get(path)
            if entry and (path in self.outside_checkout or entry.mode == _SUBMODULE_MODE):
                only_in_git[path] = entry
            elif entry or self._with_untracked:
                content = read_from_disk(self.root, path)
                if content is not None:
                    yield path, content
        yield from self._head.read_entries(only_in_git)

    def edited(self) -> set[str]:
        """The paths at which the disk may differ from what is staged."""
        edited = set(self.unwatched)
        for path in self._status:
            entry = self.entries.get(path)
            if not (entry and entry.mode == _SUBMODULE_MODE):
                edited.add(path)
        return edited - self._left_out

    @property
    def fetch_command(self) -> str:
        return self._head.fetch_command

    @cached_property
    def _status(self) -> dict[str, str]:
        return commands.status(self.root, untracked=self._with_untracked)

    def _exists(self, path: str) -> bool:
        return path in self.outside_checkout or self._is_on_disk(path)

    def _is_on_disk(self, path: str) -> bool:
        try:
            os.lstat(os.path.join(self.root, path))
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return True


Tree = CommitTree | WorkingTree


def read_from_disk(root: str, path: str) -> Content | None:
    """None for a file that is absent."""
    full_path = os.path.join(root, path)
    if os.path.islink(full_path):
        return Unread.LINK
    try:
        return text.read_bytes(full_path, text.MOST_SEARCHED_BYTES)
    except OSError:
        return Unread.FAILED
    except KitError:
        if os.path.isdir(full_path):  # it has taken the file's place
            return None
        return Unread.TOO_LARGE if os.path.isfile(full_path) else Unread.FAILED


def empty_tree(root: str) -> CommitTree:
    """What a first commit is compared with. Its id depends on the repository's hash function."""
    object_id = commands.run(root, "hash-object", "-t", "tree", "--stdin")
    return CommitTree(root, object_id.decode().strip())


def differing(base: CommitTree, head: Tree) -> list[str]:
    """The paths at which the two may differ. A submodule differs when its commit does."""
    paths = {path for path, _ in base.entries.items() ^ head.entries.items()}
    if isinstance(head, WorkingTree):
        paths |= head.edited()
    for tree in (base, head):
        if isinstance(tree, EditedTree):
            paths |= tree.edits.keys()
    return sorted(paths)


def stored_ids(tree: Tree) -> dict[str, str]:
    """The object id of each file whose content is as git has stored it."""
    edited = tree.edited() if isinstance(tree, WorkingTree) else set()
    if isinstance(tree, EditedTree):
        edited.update(tree.edits)
    return {
        path: entry.object_id
        for path, entry in tree.entries.items()
        if path not in edited and entry.mode not in (_LINK_MODE, _SUBMODULE_MODE)
    }


def is_submodule(tree: Tree, path: str) -> bool:
    return path in tree.entries and tree.entries[path].mode == _SUBMODULE_MODE
