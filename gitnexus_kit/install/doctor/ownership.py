"""Finds state that another user has left, as one `sudo git commit` does through the hooks."""

from __future__ import annotations

import os
import shlex
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gitnexus_kit import engines
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped
from gitnexus_kit.install.record import inside, shown
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import layout
from gitnexus_kit.text import printable, quote

_NAME = "ownership"


def state_and_indexes(repo: Repo, settings: Settings) -> Check:
    if sys.platform == "win32":
        return skipped(_NAME, "owners are not checked on Windows")
    # Root can write anything, so its `doctor` looks on behalf of the clone's owner.
    clone = os.stat(repo.git_dir)
    user = os.geteuid() or clone.st_uid
    groups = {os.getegid(), *os.getgroups()} if os.geteuid() else {clone.st_gid}
    blocked = {}  # the first path that the user cannot write, by folder
    for folder in _folders(repo, settings):
        if user and (path := next(_out_of_reach(folder, user, groups), None)):
            blocked[folder] = path
    if not blocked:
        return passed(_NAME, "the kit's state and the index are yours to write")
    first = next(iter(blocked.values()))
    detail = f"{shown(repo, first)} belongs to {_owner(first)}, so refreshes can fail"
    return failed(_NAME, detail, f"run `sudo chown -Rh {user} {printable(shlex.join(blocked))}`")


def _folders(repo: Repo, settings: Settings) -> list[str]:
    folders = [layout.folder_of(repo), layout.folder_of(repo, clone=True)]
    for engine in engines.in_use(repo, settings):
        index = engines.calls_of(engine.name).index_path(repo.root, os.environ)
        folder = index if os.path.isdir(index) else os.path.dirname(index)
        # No `chown` is advised for a place that a link or a variable chose.
        is_direct = os.path.realpath(folder) == folder
        if is_direct and folder != repo.root and inside(folder, repo.root):
            folders.append(folder)
    return list(dict.fromkeys(folders))


def _out_of_reach(folder: str, user: int, groups: set[int]) -> Iterator[str]:
    paths = [folder]
    for place, folders, names in os.walk(folder):
        paths += [os.path.join(place, name) for name in (*folders, *names)]
    for path in paths:
        with suppress(OSError):
            status = os.lstat(path)
            writable = stat.S_IWGRP if status.st_gid in groups else stat.S_IWOTH
            if status.st_uid != user and not status.st_mode & writable:
                yield path


def _owner(path: str) -> str:
    try:
        return quote(Path(path).owner())
    except KeyError:
        return f"user {os.lstat(path).st_uid}"
