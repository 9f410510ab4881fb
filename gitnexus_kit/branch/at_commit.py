"""Says at a commit what it breaks. Only `preCommit: require` fails it."""

from __future__ import annotations

import os

from gitnexus_kit import deadline, resources
from gitnexus_kit.branch import staged
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import fallback

_SECONDS_WHEN_REQUIRED = 120  # running out of time fails the commit then


def check(repo: Repo, settings: Settings) -> tuple[str, bool]:
    """What to say, which may be nothing, and whether the commit may go on."""
    is_required = settings.pre_commit == "require" and not fallback.current(repo)
    seconds = settings.check_timeout_seconds
    if is_required:
        seconds = max(seconds, _SECONDS_WHEN_REQUIRED)
    deadline.use_alarm()  # with a thread to keep the time, the parser could not be forked
    named = os.environ.get("GIT_INDEX_FILE")
    breaks = staged.breaks_of_staged(
        repo, settings, os.path.abspath(named) if named else "", seconds
    )
    if breaks is None:
        return "", True
    from gitnexus_kit.branch import gaps  # these import the analysis
    from gitnexus_kit.policy import broken_uses

    fails = is_required and (bool(breaks.sure) or gaps.has_kit_failed(breaks))
    way_out = broken_uses.way_out_of_commit(resources.program_for_shell()) if fails else ""
    left_out = gaps.in_words(breaks)
    if breaks.sure:
        return broken_uses.at_commit(breaks.found, left_out, way_out), not fails
    return broken_uses.not_all_checked(left_out, way_out) if left_out else "", not fails
