"""Whether git trusts a checkout. Another user's can hold any settings, program or state."""

from __future__ import annotations

import os
import sys

from gitnexus_kit.git import commands
from gitnexus_kit.text import quote


def distrust(root: str, git_dir: str) -> str:
    """Why the checkout is not trusted, with the remedy; empty if it is."""
    if all(map(_is_own, (root, os.path.join(root, ".git"), git_dir))):
        return ""
    # Only git knows its rules for safe.directory and SUDO_UID, which differ between versions.
    try:
        answer = commands.run(root, "rev-parse", "--absolute-git-dir")
        if os.path.samefile(os.fsdecode(answer.removesuffix(b"\n")), git_dir):
            return ""
    except (commands.GitError, OSError):
        pass
    return (
        "this checkout belongs to another user, and git does not trust it; if you do, "
        f"run `git config --global --add safe.directory {quote(root)}`"
    )


def _is_own(path: str) -> bool:
    if sys.platform == "win32":  # stat gives no owner there, but a profile is its user's alone
        profile = os.path.join(os.path.expanduser("~"), "")
        return os.path.normcase(path).startswith(os.path.normcase(profile))
    try:
        return os.lstat(path).st_uid == os.geteuid()
    except OSError:
        return False
