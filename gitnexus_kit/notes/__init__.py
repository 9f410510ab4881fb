"""Notes anchored to code: one committed Markdown file each, checked against the working tree.

`catalog`, `anchored_code`, `note` and `render` are on the guard's path. The rest is not.
"""

from __future__ import annotations

from gitnexus_kit.git.repo import Repo


def problems(repo: Repo) -> list[str]:
    """The notes that are skipped or whose code is gone, one line each."""
    from gitnexus_kit.notes import review  # hooks never list the notes

    return review.of(repo).failures
