"""The changes that are being applied, kept on disk so that a killed run can be undone."""

from __future__ import annotations

import os
from typing import Any

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import draft, interrupts
from gitnexus_kit.install.draft import Change, File, Link, State
from gitnexus_kit.state import files, layout, migration, records

_FORMAT_VERSION = layout.INSTALL_JOURNAL.version


def path_of(repo: Repo) -> str:
    return layout.INSTALL_JOURNAL.of(repo)


def apply(repo: Repo, changes: list[Change]) -> None:
    """Call it with the lock held."""
    if not changes:
        return
    suffix, folders = draft.new_suffix(), draft.missing_folders(changes)
    steps = [(change.path, _stored(change.before), _stored(change.after)) for change in changes]
    journal = {
        "version": _FORMAT_VERSION,
        "clone": repo.common_dir,
        "suffix": suffix,
        "folders": folders,
        "steps": steps,
    }
    with interrupts.deferred():
        try:
            # It holds copies of settings files, which may hold keys.
            draft.write_new(path_of(repo), File(records.encode(journal), 0o600))
            draft.apply(changes, suffix)
        finally:
            files.remove(path_of(repo))


def recover(repo: Repo) -> bool:
    """Puts back each file that is still as a killed run left it. Call it with the lock held."""
    journal = records.read(path_of(repo)) or migration.install_journal(path_of(repo)) or {}
    # One that is cut short was being written, before any change. A copy's names another clone.
    usable = journal.get("version") == _FORMAT_VERSION and journal["clone"] == repo.common_dir
    if usable:
        for path, before, after in reversed(journal["steps"]):
            if _is_direct(path):
                draft.undo(Change(path, _restored(before), _restored(after)), journal["suffix"])
        draft.remove_empty(list(filter(_is_direct, journal["folders"])))
    files.remove(path_of(repo))
    return usable


def _is_direct(path: str) -> bool:
    """The paths were real ones, so a link on the way has come since, perhaps with a branch."""
    return os.path.realpath(os.path.dirname(path)) == os.path.dirname(path)


def _stored(state: State) -> dict[str, Any] | None:
    if state is None:
        return None
    if isinstance(state, Link):
        return {"link": state.target}
    return {"hex": state.data.hex(), "mode": state.mode}


def _restored(stored: dict[str, Any] | None) -> State:
    if stored is None:
        return None
    if "link" in stored:
        return Link(stored["link"])
    return File(bytes.fromhex(stored["hex"]), stored["mode"])
