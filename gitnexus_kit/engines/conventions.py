"""What engines that keep one index inside each checkout have in common. It is on the hot path."""

from __future__ import annotations

import os
from itertools import accumulate

from gitnexus_kit.engines.base import Target
from gitnexus_kit.git import repo as git_repo


def target_by_path(wanted: object, server_dir: str) -> Target:
    """The folder that a call names, else the checkout in which the server was started."""
    if isinstance(wanted, str) and wanted and "\0" not in wanted:
        return Target(root=os.path.realpath(os.path.join(server_dir, wanted)), named="by path")
    repo = git_repo.find(server_dir)
    return Target(root=repo.root if repo else None)


def asks_for_help(words: list[str]) -> bool:
    return "--help" in words or "-h" in words


def has_extension(path: str) -> bool:
    name = path.rpartition("/")[2]
    return "." in name[1:]  # a leading dot starts no extension


def folders_above(path: str) -> list[str]:
    """`a/b/c` and `a/b/c/` both give `a/` and `a/b/`."""
    *names, _ = path.removesuffix("/").split("/")
    return list(accumulate(f"{name}/" for name in names))


def interpreter(content: bytes) -> str:
    """The program that a script's first line names, without folder or version."""
    if not content.startswith(b"#!"):
        return ""
    first_line, _, _ = content[2:256].partition(b"\n")
    for word in first_line.decode(errors="replace").split():
        name = word.rpartition("/")[2]
        if name != "env" and not word.startswith("-") and "=" not in word:
            return name.rstrip("0123456789.")
    return ""
