"""One plan in the making: the draft of the files, the record, and what to tell the user."""

from __future__ import annotations

import os
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import Any

from gitnexus_kit.git import commands as git
from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import draft, interrupts, journal, merging, programs, record
from gitnexus_kit.install.draft import Change, Draft, File
from gitnexus_kit.install.programs import PORTABLE, Programs
from gitnexus_kit.install.record import InstallRecord, Touched, digest, inside, shown
from gitnexus_kit.model import KitError
from gitnexus_kit.state import layout
from gitnexus_kit.text import quote

_TRIES = 3


class Workspace:
    """`consent` says whether a tracked file may be changed."""

    def __init__(self, repo: Repo, installed: InstallRecord, consent: Callable[[str], bool]):
        self.repo = repo
        self.record = deepcopy(installed)
        self.draft = Draft()
        self.notes: list[str] = []
        self.visited: set[str] = set()
        self.private: set[str] = set()  # files that are not for committing, even under --shared
        self._consent = consent
        self._tracked: dict[str, bool] = {}
        self._stored = Draft().state(record.path_of(repo), record.MOST_BYTES)

    def say(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def show(self, path: str) -> str:
        return shown(self.repo, path)

    def in_checkout(self, path: str) -> bool:
        return inside(path, self.repo.root) and not inside(path, self.repo.common_dir)

    def is_tracked(self, path: str) -> bool:
        """In a submodule even a new file counts, since it shows as a change of the submodule."""
        if path not in self._tracked:
            self._tracked[path] = self.in_checkout(path) and (
                record.in_nested_repository(self.repo, os.path.dirname(path))
                or git.is_tracked(self.repo.root, path)
            )
        return self._tracked[path]

    def is_behind_tracked_link(self, path: str) -> bool:
        """If so, it says that the file is left alone."""
        if link := tracked_links.find(self.repo.root, path):
            self.say(f"Left {self.show(path)} alone, because git tracks the link {quote(link)}.")
        return link is not None

    def may_change(self, path: str) -> bool:
        """For a tracked file that the kit can do without. It must not get this machine's paths."""
        return self.kit_on_path and self._consent(path)

    @cached_property
    def kit_on_path(self) -> bool:
        return programs.on_path()

    def programs_for(self, path: str) -> Programs:
        """By name for a file that may get committed, unless that would leave the hook dead."""
        shared = self.record.shared and self.in_checkout(path)
        if shared or (self.is_tracked(self.draft.resolve(path)) and self.kit_on_path):
            return PORTABLE
        return Programs(self.record.programs)

    def write(self, path: str, data: bytes | None, new_mode: int | None = None) -> bool:
        """False if the file is tracked and must be left alone."""
        if self.is_behind_tracked_link(path):
            return False
        path = self.draft.resolve(path)
        if data != self.draft.read(path) and self.is_tracked(path) and not self._consent(path):
            self.say(
                f"Left {self.show(path)} alone, because git tracks it. "
                "To change it too: gitnexus-kit init --yes"
            )
            return False
        self.draft.write(path, data, new_mode)
        return True

    def without_the_kit(self, path: str, toml: bool) -> dict[str, Any]:
        """What a settings file holds of the user's and the team's."""
        path = os.path.realpath(path)
        theirs = merging.withdraw(path, self.draft.read(path), self.record.files.get(path), toml)
        return merging.read(path, theirs, toml)

    def merge(self, path: str, wish: merging.Wish) -> None:
        tracked_links.refuse(self.repo.root, path)
        path = os.path.realpath(path)
        self.visited.add(path)
        data, before = self.draft.read(path), self.record.files.get(path)
        if data is not None and before is None and self.is_tracked(path):
            # Entries that came with the clone are the team's, not this install's.
            before = Touched(data, digest(data))
        merged, touched = merging.merge(path, data, wish, before)
        if merged == data and path not in self.record.files and self.is_tracked(path):
            return
        if self.write(path, merged, 0o600 if wish.personal else None):
            self.record.files[path] = touched

    def own(self, path: str, data: bytes) -> None:
        """Writes or renews a file that is wholly the kit's, unless someone else has edited it."""
        path = os.path.realpath(path)
        self.visited.add(path)
        current, before = self.draft.read(path), self.record.files.get(path)
        if current == data and (before or self.is_tracked(path)):
            return
        ours = before.written == digest(current) if before else starts_alike(current or b"", data)
        if current not in (None, data) and not ours:
            self.say(f"Kept your version of {self.show(path)}. Delete it to get the kit's.")
        elif self.write(path, data):
            original = None
            if before:
                original = before.original
            elif self.is_tracked(path):
                original = current
            self.record.files[path] = Touched(original, digest(data), whole=True)

    def release(self, path: str) -> None:
        """Takes out of a file what the record says the kit put in."""
        if self.is_behind_tracked_link(path):
            return
        data, touched = self.draft.read(path), self.record.files.get(path)
        if touched and touched.whole:
            rest = touched.original if touched.written == digest(data) else data
            if data is not None and touched.written != digest(data):
                self.say(f"Kept {self.show(path)}, because it was edited.")
        else:
            rest = merging.withdraw(path, data, touched, bool(touched and touched.toml))
            self._name_kept_values(path, rest, touched)
        if self.write(path, rest):
            self.record.files.pop(path, None)

    def changes(self) -> list[Change]:
        return self.draft.changes()

    def apply(self, keep_record: bool = True) -> None:
        """Call it with the lock that was held when the plan was begun."""
        changes, path = self.changes(), record.path_of(self.repo)
        tracked_links.refuse(self.repo.root, *(change.path for change in changes))
        state = layout.folder_of(self.repo, clone=True)
        made = [folder for folder in draft.missing_folders(changes) if not inside(folder, state)]
        self.record.folders = [*self.record.folders, *made]
        # It holds copies of settings files, which may hold keys.
        stored = File(record.dump(self.repo, self.record), 0o600) if keep_record else None
        saving = [Change(path, self._stored, stored)] if stored != self._stored else []
        journal.apply(self.repo, saving + changes if keep_record else changes + saving)
        if any(change.after is None for change in changes):
            self.remove_empty_folders()

    def remove_empty_folders(self) -> None:
        """Of those that the kit made. Where a link has taken one's place, it is another folder."""
        made = self.record.folders
        draft.remove_empty([folder for folder in made if os.path.realpath(folder) == folder])

    def _name_kept_values(self, path: str, rest: bytes | None, touched: Touched | None) -> None:
        if touched is None or rest == touched.original:
            return
        now = merging.read(path, rest, touched.toml)
        originally = merging.read(path, touched.original, touched.toml)
        for keys in touched.values:
            if merging.value_at(now, keys) and not merging.value_at(originally, keys):
                name = quote(".".join(map(str, keys)))
                self.say(f"Kept {name} in {self.show(path)}, because it was edited.")


def apply_plan(space: Workspace, replan: Callable[[], Workspace], keep_record: bool = True) -> None:
    """If a running host has written its file since `space` was planned, plans on top of that."""
    for tries_left in reversed(range(_TRIES)):
        try:
            with interrupts.deferred():
                space.apply(keep_record)
            return
        except KitError as error:
            if not tries_left or draft.CHANGED_MEANWHILE not in str(error):
                raise
            space = replan()


def starts_alike(present: bytes, ours: bytes) -> bool:
    """How a file of the kit's is known when no record lists it: by its opening lines."""
    return present[:80] == ours[:80]
