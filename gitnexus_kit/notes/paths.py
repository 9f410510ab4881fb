"""Paths within a checkout."""

from __future__ import annotations

import os


def within(root: str, path: str) -> str | None:
    """Where an absolute path leads, from the root; None if it leads out or into git's folder."""
    real, prefix = os.path.join(os.path.realpath(path), ""), os.path.join(root, "")
    if not os.path.normcase(real).startswith(os.path.normcase(prefix)):
        return None
    relative = real[len(prefix) : -1].replace(os.sep, "/")
    return None if ".git" in relative.lower().split("/") else relative


def with_parents(path: str) -> list[str]:
    """A path and the folders above it, the nearest first."""
    found = []
    while path:
        found.append(path)
        path = path.rpartition("/")[0]
    return found
