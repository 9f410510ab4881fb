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


def names_of(root: str, path: str) -> list[str]:
    """What an anchor may call an absolute path: where it leads, and the link that leads there."""
    real = within(root, path)
    spelled = path.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
    if not real:
        return []
    if real == spelled or os.path.isabs(spelled):
        return [real]
    return [real, spelled]


def with_parents(path: str) -> list[str]:
    """A path and the folders above it, the nearest first."""
    lineage = []
    while path:
        lineage.append(path)
        path = path.rpartition("/")[0]
    return lineage
