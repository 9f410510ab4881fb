"""Wires the kit into a repository, checks the wiring, and takes it out again.

`plan.py` is the place to start: it drafts every change, and `draft.py` applies all or none.
"""

from __future__ import annotations

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import record
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings


def wiring_problems(repo: Repo, settings: Settings) -> list[str]:
    """Where the hooks differ from what the settings need. Empty if `init` never ran."""
    try:
        installed = record.load(repo)
    except (KitError, OSError) as error:
        return [str(error)]
    if installed is None:
        return []
    from gitnexus_kit.install import wired

    return wired.problems(repo, settings, installed)


def rewire(repo: Repo, settings: Settings) -> list[str]:
    """Brings the installed hosts' hooks in line with the settings. Gives the lines to show."""
    from gitnexus_kit.install import fragments, plan

    try:
        installed = record.load(repo)
        if installed is None:
            return []
        space = plan.rewire(repo, settings, installed)
        changed = [change.path for change in space.changes() if space.in_checkout(change.path)]
        space.apply()
    except (KitError, OSError) as error:
        return [f"The agents' hooks were not updated: {error}"]
    lines = [f"Updated the hooks in {space.show(path)}." for path in changed]
    if fragments.locate(repo, fragments.load("codex")["hooks"]["file"]) in changed:
        lines.append("Codex runs a new hook only after you approve it with /hooks.")
    return lines + space.notes
