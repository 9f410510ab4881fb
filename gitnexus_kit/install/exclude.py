"""Keeps the files that `init` made out of `git status`, through .git/info/exclude."""

from __future__ import annotations

import os
import re

from gitnexus_kit.git import commands as git
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import git_hooks
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.workspace import Workspace


def update(space: Workspace) -> None:
    repo = space.repo
    listed = (blocks.body(space.draft.read(_path(repo)), _name(repo)) or "").splitlines()
    # A file stays listed after the user has added something of their own to it.
    made = [
        path
        for path, touched in space.record.files.items()
        if space.in_checkout(path) and (touched.original is None or _line(repo, path) in listed)
    ]
    made += filter(space.in_checkout, git_hooks.made_files(space))
    hidden = [path for path in made if path in space.private or not space.record.shared]
    if not hidden:
        clear(space)
        return
    lines = "".join(sorted({f"{_line(repo, path)}\n" for path in hidden}))
    space.write(_path(repo), blocks.put(space.draft.read(_path(repo)), lines, _name(repo)))


def clear(space: Workspace) -> None:
    path = _path(space.repo)
    space.write(path, blocks.take_out(space.draft.read(path), _name(space.repo)))


def clear_all(space: Workspace) -> None:
    """Also the blocks of worktrees that were removed without `uninstall`."""
    path = _path(space.repo)
    for name in blocks.names(space.draft.read(path)):
        space.write(path, blocks.take_out(space.draft.read(path), name))


def overruled(repo: Repo, path: str) -> bool:
    """Whether a `!` rule in a .gitignore, which outranks the exclude file, brings a path back."""
    query = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-vz", "--stdin")
    found = git.fields(git.run(repo.root, *query, stdin=os.fsencode(path), accept=(0, 1, 128)))
    return len(found) > 2 and found[2].startswith("!")


def _path(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "info", "exclude")


def _name(repo: Repo) -> str:
    """All worktrees share the file, so each has a block of its own."""
    linked = repo.git_dir != repo.common_dir
    return f"gitnexus-kit in {os.path.basename(repo.git_dir)}" if linked else "gitnexus-kit"


def _line(repo: Repo, path: str) -> str:
    relative = os.path.relpath(path, repo.root).replace(os.sep, "/")
    return "/" + re.sub(r"[][*?\\]| $", r"\\\g<0>", relative)
