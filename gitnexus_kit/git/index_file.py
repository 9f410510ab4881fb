"""What git's index file shows without starting git. See gitformat-index(5)."""

from __future__ import annotations

import os

from gitnexus_kit.git.repo import Repo

# These versions spell out each path, and end it with a NUL. Version 4 shortens paths.
_PLAIN_HEADERS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
_SPARSE_EXTENSION = b"sdir\0\0\0\0"  # one entry may then stand for a whole folder


def may_hold_any(repo: Repo, paths: list[str]) -> bool:
    """False only if the index surely has none of the paths. Otherwise, ask git."""
    try:
        with open(os.path.join(repo.git_dir, "index"), "rb") as file:
            content = file.read()
        is_split = any(name.startswith("sharedindex.") for name in os.listdir(repo.git_dir))
    except OSError:
        return True
    if is_split or not content.startswith(_PLAIN_HEADERS) or _SPARSE_EXTENSION in content:
        return True
    return any(os.fsencode(path) + b"\0" in content for path in paths)
