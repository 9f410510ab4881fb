"""Wires the kit into a repository, checks the wiring, and takes it out again.

`plan.py` is the place to start: it drafts every change, and `draft.py` applies all or none.
"""

from __future__ import annotations

import os

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, journal, lock, plan, record, wired
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, hidden_files
from gitnexus_kit.text import quote

_REWIRE_WAIT_SECONDS = 30
_CUT_OFF = "An `init` or `uninstall` was cut off halfway; run it again"


def wiring_problems(repo: Repo, settings: Settings) -> list[str]:
    """Where the hooks differ from what the settings need. Empty if `init` never ran."""
    try:
        installed = record.load(repo)
    except (KitError, OSError) as error:
        return [str(error)]
    return [] if installed is None else wired.problems(repo, settings, installed)


def is_hooked(repo: Repo, settings: Settings, host: str) -> bool:
    """Whether the checkout has this host's hooks, as the settings call for them."""
    if "hooks" not in fragments.load(host):
        return False
    return wired.host_problem(repo, host, fragments.needs(repo, settings)) is None


def problems_of_other_worktrees(repo: Repo) -> list[str]:
    """After `uninstall`: Claude Code's worktrees share a server entry and the main one's hooks."""
    problems = []
    for checkout in record.other_wired_checkouts(repo):
        for problem in wiring_problems(checkout, settings_module.load(checkout)):
            problems.append(f"In {quote(checkout.root)}: {problem}")
    return problems


def content_warnings(repo: Repo) -> list[str]:
    """What concerns the user's own content. Each ends in its fix."""
    warnings = []
    if os.path.exists(journal.path_of(repo)) and not files.is_locked(lock.path_of(repo)):
        warnings.append(_CUT_OFF)
    if notice := hidden_files.stop_hiding(repo):
        warnings.append(notice)
    return warnings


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
