"""The checkouts of this user in which the kit is wired, or has seen an index."""

from __future__ import annotations

import os

from gitnexus_kit.state import files, user


def add(root: str) -> None:
    files.try_write(user.state_path("checkouts", files.short_key(root)), os.fsencode(root))


def remove(root: str) -> None:
    files.remove(user.state_path("checkouts", files.short_key(root)))


def roots() -> list[str]:
    folder = user.state_path("checkouts")
    return [os.fsdecode(files.read(os.path.join(folder, name))) for name in files.names_in(folder)]
