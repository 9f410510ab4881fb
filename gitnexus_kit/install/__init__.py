"""Wires the kit into a repository, checks the wiring, and takes it out again.

`plan.py` is the place to start: it drafts every change, and `draft.py` applies all or none.
"""

from __future__ import annotations

import os
from contextlib import suppress

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import exclude, fragments, journal, lock, plan, record, servers, wired
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, hidden_files

_REWIRE_WAIT_SECONDS = 30
_CUT_OFF = "An `init` or `uninstall` was cut off halfway; run it again"


def wiring_problems(repo: Repo, settings: Settings) -> list[str]:
    """Where the hooks differ from what the settings need. Empty if `init` never ran."""
    try:
        installed = record.load(repo)
    except (KitError, OSError) as error:
        return [str(error)]
    return [] if installed is None else wired.problems(repo, settings, installed)


def content_warnings(repo: Repo) -> list[str]:
    """What concerns the user's or the team's own content. Each ends in its fix.

    It first stops hiding what is no longer wholly the kit's, as a hook would.
    """
    found = []
    if os.path.exists(journal.path_of(repo)) and not files.is_locked(lock.path_of(repo)):
        found.append(_CUT_OFF)
    try:
        with suppress(lock.BusyError):
            exclude.review(repo)
    except (KitError, OSError) as error:
        found.append(f"The files that the kit hides were not checked: {error}; correct that")
    with suppress(KitError, OSError):  # an unreadable record or file is a wiring problem
        if installed := record.load(repo):
            written = {*installed.files, *installed.git_hooks}
            for path in hidden_files.exposed(repo):
                if os.path.normpath(repo.path(path)) in written:
                    found.append(hidden_files.notice(path))
            found += servers.shadowing_entries(repo, installed)
    return found


def rewire(repo: Repo, settings: Settings, unattended: bool = False) -> list[str]:
    """Brings the installed hosts' hooks in line with the settings. Gives the lines to show."""
    if not os.path.exists(record.path_of(repo)):
        return []
    try:
        with lock.held(repo, _REWIRE_WAIT_SECONDS):
            if os.path.exists(journal.path_of(repo)):
                return [f"The agents' hooks were not updated. {_CUT_OFF}."]
            installed = record.load(repo)
            if installed is None:
                return []
            space = plan.rewire(repo, settings, installed, unattended)
            changed = [change.path for change in space.changes() if space.in_checkout(change.path)]
            space.apply()
    except (KitError, OSError) as error:
        return [f"The agents' hooks were not updated: {error}"]
    lines = [f"Updated the hooks in {space.show(path)}." for path in changed]
    if fragments.locate(repo, fragments.load("codex")["hooks"]["file"]) in changed:
        lines.append("Codex runs a new hook only after you approve it with /hooks.")
    return lines + space.notes
