"""The changes that are being applied, kept on disk so that a killed run can be undone."""

from __future__ import annotations

import os
from dataclasses import astuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import draft, interrupts
from gitnexus_kit.install.draft import Change, File, Link, State
from gitnexus_kit.state import files, layout

_FORMAT_VERSION = layout.INSTALL_JOURNAL.version

Packed = tuple[bytes, int | None] | str | None


def path_of(repo: Repo) -> str:
    return layout.INSTALL_JOURNAL.of(repo)


def apply(repo: Repo, changes: list[Change]) -> None:
    """Call it with the lock held."""
    if not changes:
        return
    suffix, folders = draft.new_suffix(), draft.missing_folders(changes)
    steps = [(change.path, _packed(change.before), _packed(change.after)) for change in changes]
    content = files.pack(((_FORMAT_VERSION, repo.common_dir), suffix, folders, steps))
    with interrupts.deferred():
        try:
            # It holds copies of settings files, which may hold keys.
            draft.write_new(path_of(repo), File(content, 0o600))
            draft.apply(changes, suffix)
        finally:
            files.remove(path_of(repo))


def recover(repo: Repo) -> bool:
    """Puts back each file that is still as a killed run left it. Call it with the lock held."""
    stored = files.unpack(files.read(path_of(repo)))
    # One that is cut short was being written, before any change. A copy's names another clone.
    usable = bool(stored) and stored[0] == (_FORMAT_VERSION, repo.common_dir)
    if usable:
        _, suffix, folders, steps = stored
        for path, before, after in reversed(steps):
            if _is_direct(path):
                draft.undo(Change(path, _unpacked(before), _unpacked(after)), suffix)
        draft.remove_empty(list(filter(_is_direct, folders)))
    files.remove(path_of(repo))
    return usable


def _is_direct(path: str) -> bool:
    """The paths were real ones, so a link on the way has come since, perhaps with a branch."""
    return os.path.realpath(os.path.dirname(path)) == os.path.dirname(path)


def _packed(state: State) -> Packed:
    if isinstance(state, Link):
        return state.target
    return None if state is None else astuple(state)


def _unpacked(state: Packed) -> State:
    if isinstance(state, str):
        return Link(state)
    return None if state is None else File(*state)
