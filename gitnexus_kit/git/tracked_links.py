"""Refuses to write through a link that git tracks: a branch chose where it leads."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitnexus_kit import symlinks
from gitnexus_kit.git import commands
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote

_LINK_MODE = "120000 "


class TrackedLink(KitError):
    pass


def refuse(root: str, *paths: str) -> None:
    """Raises TrackedLink if `find` finds one."""
    if link := find(root, *paths):
        raise TrackedLink(
            f"{quote(link)} is a link that git tracks, and nothing is written through such a "
            "link; remove it with `git rm`, or keep it as your own with `git rm --cached`"
        )


def find(root: str, *paths: str) -> str | None:
    """A tracked link of this checkout or its submodules that a path leads through or holds.

    Paths are absolute or relative to `root`, and need not exist. Git runs only if there is a link.
    """
    tracked: dict[str, set[tuple[int, int]]] = {}
    for link in _links(root, [os.path.join(root, path) for path in paths]):
        checkout = symlinks.checkout_around(link)
        if checkout and symlinks.is_inside(root, link):
            if checkout not in tracked:
                tracked[checkout] = _tracked_in(checkout)
            if _identity(link) in tracked[checkout]:
                return os.path.relpath(link, os.path.realpath(root)).replace(os.sep, "/")
    return None


def _links(root: str, paths: list[str]) -> Iterator[str]:
    """One by one, so that nothing is walked behind a link that is refused."""
    walked = set()
    while paths:
        path = paths.pop()
        yield from symlinks.on_the_way(path)
        folder = os.path.realpath(path)
        if folder in walked or not symlinks.is_inside(root, os.path.join(folder, "")):
            continue
        walked.add(folder)
        try:
            with os.scandir(folder) as entries:
                paths += [entry.path for entry in entries if entry.is_symlink() or entry.is_dir()]
        except OSError:
            continue  # a file, or nothing yet


def _tracked_in(checkout: str) -> set[tuple[int, int]]:
    identities = set()
    for entry in commands.fields(commands.run(checkout, "ls-files", "-z", "--stage")):
        details, _, path = entry.partition("\t")
        if details.startswith(_LINK_MODE) and (identity := _identity(os.path.join(checkout, path))):
            identities.add(identity)
    return identities


def _identity(link: str) -> tuple[int, int] | None:
    """Not its name, which a file system may spell otherwise than git does."""
    try:
        status = os.lstat(link)
    except OSError:
        return None
    return status.st_dev, status.st_ino
