"""Keeps the files that the kit generates out of `git status`, through .git/info/exclude."""

from __future__ import annotations

import os
from contextlib import suppress

from gitnexus_kit.git import commands as git
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, record
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError
from gitnexus_kit.state.hidden_files import GENERATED, exclude_file
from gitnexus_kit.text import quote


def update(space: Workspace) -> None:
    if _is_shared(space):
        clear_all(space)  # the files are for committing, and every block applies in every worktree
        return
    rules = "".join(f"/{name}\n" for name in GENERATED if _is_as_generated(space, name))
    if not rules:
        clear(space)
        return
    path = exclude_file(space.repo)
    space.write(path, blocks.put(space.draft.read(path), rules, _name(space.repo)))


def clear(space: Workspace) -> None:
    path = exclude_file(space.repo)
    space.write(path, blocks.take_out(space.draft.read(path), _name(space.repo)))


def clear_all(space: Workspace) -> None:
    """Also the blocks of worktrees that were removed without `uninstall`."""
    path = exclude_file(space.repo)
    for name in blocks.names(space.draft.read(path)):
        space.write(path, blocks.take_out(space.draft.read(path), name))


def will_be_ignored(space: Workspace, path: str) -> bool:
    """Once the plan is applied. A `!` rule in a .gitignore outranks the exclude file."""
    if space.is_tracked(path):
        return False
    rule = _deciding_rule(space.repo, path)
    if rule and rule[2].startswith("!"):
        return False
    name = os.path.relpath(path, space.repo.root).replace(os.sep, "/")
    rules = blocks.body(space.draft.read(exclude_file(space.repo)), _name(space.repo)) or ""
    return f"/{name}" in rules.splitlines() or ignored_by(space, path) is not None


def ignored_by(space: Workspace, path: str) -> str | None:
    """The rule that keeps an untracked file out of commits, unless it is this install's own."""
    found = _deciding_rule(space.repo, path)
    if found is None or found[2].startswith("!"):
        return None
    source, number, rule = found
    file = os.path.realpath(space.repo.path(source))
    if file == os.path.realpath(exclude_file(space.repo)):
        users = os.fsdecode(blocks.without_any(space.draft.read(file) or b""))
        if rule not in users.splitlines():
            return None
    return f"{quote(rule)} in {space.show(file)}:{number}"


def _deciding_rule(repo: Repo, path: str) -> list[str] | None:
    """Its file, line number and text."""
    query = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-vz", "--stdin")
    found = git.fields(git.run(repo.root, *query, stdin=os.fsencode(path), accept=(0, 1, 128)))
    return found[:3] if len(found) > 2 else None


def _is_shared(space: Workspace) -> bool:
    for checkout in record.other_wired_checkouts(space.repo):
        with suppress(KitError):  # that worktree's own `status` names a damaged record
            if (installed := record.load(checkout)) and installed.shared:
                return True
    return space.record.shared


def _is_as_generated(space: Workspace, name: str) -> bool:
    path = fragments.locate(space.repo, name)
    touched = space.record.files.get(path)
    if touched is None or touched.original is not None:
        return False
    return touched.written == record.digest(space.draft.read(path))


def _name(repo: Repo) -> str:
    """All worktrees share the file, so each has a block of its own."""
    linked = repo.git_dir != repo.common_dir
    return f"gitnexus-kit in {os.path.basename(repo.git_dir)}" if linked else "gitnexus-kit"
