"""What engines that keep one index inside each checkout have in common. It is on the hot path."""

from __future__ import annotations

import os

from gitnexus_kit.engines.base import Target
from gitnexus_kit.git import repo as git_repo


def target_by_path(wanted: object, server_dir: str) -> Target:
    """The folder that a call names, else the checkout in which the server was started."""
    if isinstance(wanted, str) and wanted and "\0" not in wanted:
        return Target(root=os.path.realpath(os.path.join(server_dir, wanted)), named="by path")
    repo = git_repo.find(server_dir)
    return Target(root=repo.root if repo else None)


def has_extension(path: str) -> bool:
    return "." in path.rpartition("/")[2][1:]


def interpreter(content: bytes) -> str:
    """The program that a script's first line names, without folder or version."""
    if not content.startswith(b"#!"):
        return ""
    words = content[2:256].partition(b"\n")[0].decode(errors="replace").split()
    names = (word.rpartition("/")[2] for word in words if word[0] != "-" and "=" not in word)
    return next((name for name in names if name != "env"), "").rstrip("0123456789.")
