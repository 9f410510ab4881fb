"""The links that a path leads through, and the checkout that each step lies in."""

from __future__ import annotations

import os

_MOST_LINKS = 64  # more than any system follows


def on_the_way(path: str) -> list[str]:
    """Every link that opening the path would follow, each under its real folder."""
    links: list[str] = []
    reached, ahead = _split(path if os.path.isabs(path) else os.path.join(os.getcwd(), path))
    while ahead and len(links) < _MOST_LINKS:
        step = os.path.normpath(os.path.join(reached, ahead.pop()))
        if os.path.islink(step):
            links.append(step)
            reached, names = _split(os.path.join(reached, os.readlink(step)))
            ahead += names
        else:
            reached = step
    return links


def is_inside(root: str, path: str) -> bool:
    """By the folders' identity, since a file system may ignore letter case."""
    if not os.path.exists(root):
        return False
    while (folder := os.path.dirname(path)) != path:
        if os.path.exists(folder) and os.path.samefile(folder, root):
            return True
        path = folder
    return False


def checkout_around(path: str) -> str | None:
    """The nearest folder above the path that has a `.git`, which no branch can commit."""
    while (folder := os.path.dirname(path)) != path:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        path = folder
    return None


def _split(path: str) -> tuple[str, list[str]]:
    """The top folder of an absolute path, and its names from last to first."""
    drive, rest = os.path.splitdrive(path)
    return drive + os.sep, rest.replace(os.sep, "/").split("/")[::-1]
