"""What the index cache needs from an engine: copying its index out, and putting one in place."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files

_FICLONE = 0x40049409


@dataclass(frozen=True)
class Arrival:
    """A copy of an index that is about to become a checkout's own."""

    folder: str  # it may be used up
    built_in: str  # the root of the checkout that it was copied from
    commit: str | None  # HEAD, if the copy has just this content


class Snapshot(Protocol):
    members: re.Pattern[str]  # the files of a copy, relative and with forward slashes
    keeps_residue: bool = False  # an incrementally written index may still hold earlier text

    def version(self, command: list[str]) -> str:
        """Empty where only `--version` could tell."""

    def options(self, repo: Repo, index: IndexInfo) -> dict[str, str]:
        """Those that the next run would use, and that are not the usual ones."""
        return {}

    def embedding_model(self, repo: Repo) -> str:
        """The one that the next run would use; empty if none is chosen."""
        return ""

    def obstacle(self, repo: Repo) -> str:
        """Why this checkout's index must not be replaced; empty if it may be."""
        return ""

    def read_by_a_model(self, repo: Repo) -> set[str]:
        """Files whose content the index holds, although it may have no digest of them."""
        return set()

    def worth_keeping(self, folder: str) -> list[str]:
        """The files in the engine's own folder that a copy takes."""
        return members_in(folder, self.members)

    def copy_out(self, repo: Repo, target: str) -> None:
        """Raises KitError if it is being written."""

    def make_portable(self, folder: str) -> None:
        """Takes out of a copy whatever is of one machine. It also disarms a pulled one."""

    def put_in_place(self, repo: Repo, command: list[str], arrival: Arrival) -> None:
        """A running server sees the old index or the new one, never a mixture."""

    def unregister(self, repo: Repo, command: list[str], root: str) -> None:
        """Takes a removed checkout out of the engine's registry."""
        return


def members_in(folder: str, pattern: re.Pattern[str] | None = None) -> list[str]:
    """The regular files, without links."""
    members = []
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            if not os.path.isfile(path) or os.path.islink(path):
                continue
            member = os.path.relpath(path, folder).replace(os.sep, "/")
            if pattern is None or pattern.fullmatch(member):
                members.append(member)
    return sorted(members)


def copy_members(source: str, target: str, names: list[str]) -> None:
    for name in names:
        os.makedirs(os.path.dirname(os.path.join(target, name)), exist_ok=True)
        _copy(os.path.join(source, name), os.path.join(target, name))


def move_members(source: str, target: str, names: list[str]) -> None:
    """In this order, and each in one step."""
    for name in names:
        new, place = os.path.join(source, name), os.path.join(target, name)
        os.makedirs(os.path.dirname(place), exist_ok=True)
        if os.stat(new).st_dev != os.stat(os.path.dirname(place)).st_dev:
            files.remove(f"{place}.tmp")
            new = shutil.move(new, f"{place}.tmp")
        files.replace(new, place)


def _copy(source: str, target: str) -> None:
    """Copy-on-write where the file system has it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), open(source, "rb") as old, open(target, "wb") as new:
            fcntl.ioctl(new, _FICLONE, old.fileno())
            return
    elif sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return
    shutil.copyfile(source, target)
