"""Keeps files that are wholly the kit's out of `git status`, through .git/info/exclude.

Hooks run it as a program, with a checkout's root, when a hidden file has changed.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from dataclasses import replace

from gitnexus_kit.git import commands as git
from gitnexus_kit.git.repo import Repo, find
from gitnexus_kit.install import draft, git_hooks, lock, merging, record
from gitnexus_kit.install.draft import File, State
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.record import InstallRecord, Touched, digest
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError
from gitnexus_kit.state import hidden_files
from gitnexus_kit.state.hidden_files import NOT_HIDDEN, exclude_file
from gitnexus_kit.text import quote

_REVIEW_WAIT_SECONDS = 2

Installs = list[tuple[Repo, InstallRecord]]


def update(space: Workspace) -> None:
    repo, listed = space.repo, _own_rules(space, space.repo)
    made = [
        path
        for path, touched in space.record.files.items()
        if space.in_checkout(path) and (touched.original is None or _rule(repo, path) in listed)
    ]
    made += filter(space.in_checkout, git_hooks.made_files(space))
    hidden = [path for path in made if path in space.private or not space.record.shared]
    if not hidden:
        clear(space)
        return
    _put(space, _name(repo), sorted({_rule(repo, path) for path in hidden}))
    _stop_hiding_users_files(space)


def clear(space: Workspace) -> None:
    path = exclude_file(space.repo)
    space.write(path, blocks.take_out(space.draft.read(path), _name(space.repo)))
    _stop_hiding_users_files(space)


def clear_all(space: Workspace) -> None:
    """Also the blocks of worktrees that were removed without `uninstall`."""
    path = exclude_file(space.repo)
    for name in blocks.names(space.draft.read(path)):
        space.write(path, blocks.take_out(space.draft.read(path), name))


def review(repo: Repo) -> None:
    """Switches off the rules that have come to hide something of the user's."""
    if not hidden_files.review_is_due(repo):
        return
    with lock.held(repo, _REVIEW_WAIT_SECONDS):
        found = hidden_files.present(repo)  # first, so that a later edit is noticed
        space = Workspace(repo, _record_of(repo), consent=lambda path: False)
        _stop_hiding_users_files(space)
        draft.apply(space.changes())
        tracked = [(root, path) for root, path in found if git.is_tracked(root, path)]
        hidden_files.remember(repo, found, tracked)


def overruled(repo: Repo, path: str) -> bool:
    """Whether a `!` rule in a .gitignore, which outranks the exclude file, brings a path back."""
    found = _deciding_rule(repo, path)
    return found is not None and found[2].startswith("!")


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


def _stop_hiding_users_files(space: Workspace) -> None:
    """Every block's rules apply in every worktree."""
    installs = [(space.repo, space.record)]
    for root in hidden_files.checkouts(space.repo):
        other = find(root)
        if other and other.root == root != space.repo.root:
            installs.append((other, _record_of(other)))
    for name in blocks.names(space.draft.read(exclude_file(space.repo))):
        rules = [
            NOT_HIDDEN + rule
            if rule.startswith("/") and _hides_too_much(space, installs, rule)
            else rule
            for rule in _rules(space, name)
        ]
        _put(space, name, rules)


def _hides_too_much(space: Workspace, installs: Installs, rule: str) -> bool:
    relative = hidden_files.path_in(rule)
    places = [(repo, made, os.path.normpath(repo.path(relative))) for repo, made in installs]
    recorded = [made.files[path] for _, made, path in places if path in made.files]
    # A new worktree may have been given exact copies of another's files.
    copies = [replace(touched, whole=True) for touched in recorded]
    for repo, made, path in places:
        written = [made.files[path]] if path in made.files else copies
        to_commit = made.shared and path in made.files and rule not in _own_rules(space, repo)
        if (to_commit or _is_users(space, path, written)) and not git.is_tracked(repo.root, path):
            return True
    return False


def _is_users(space: Workspace, path: str, written: list[Touched]) -> bool:
    if git_hooks.is_kept_folder(path):
        return False
    try:
        state = space.draft.state(path)
        return state is not None and not _is_wholly_ours(state, path, written)
    except (KitError, OSError):
        return True  # the kit writes nothing that it cannot read


def _is_wholly_ours(state: State, path: str, written: list[Touched]) -> bool:
    if not isinstance(state, File):
        return False
    return git_hooks.is_only_ours(state, path) or any(
        touched.written == digest(state.data)
        or (not touched.whole and merging.withdraw(path, state.data, touched, touched.toml) is None)
        for touched in written
        if touched.original is None
    )


def _record_of(repo: Repo) -> InstallRecord:
    try:
        return record.load(repo) or InstallRecord(programs="")
    except KitError:
        return InstallRecord(programs="")  # then nothing is known to be the kit's


def _rules(space: Workspace, name: str) -> list[str]:
    return (blocks.body(space.draft.read(exclude_file(space.repo)), name) or "").splitlines()


def _own_rules(space: Workspace, checkout: Repo) -> list[str]:
    return [rule.removeprefix(NOT_HIDDEN) for rule in _rules(space, _name(checkout))]


def _put(space: Workspace, name: str, rules: list[str]) -> None:
    path, lines = exclude_file(space.repo), "".join(f"{rule}\n" for rule in rules)
    space.write(path, blocks.put(space.draft.read(path), lines, name))


def _name(repo: Repo) -> str:
    """All worktrees share the file, so each has a block of its own."""
    linked = repo.git_dir != repo.common_dir
    return f"gitnexus-kit in {os.path.basename(repo.git_dir)}" if linked else "gitnexus-kit"


def _rule(repo: Repo, path: str) -> str:
    relative = os.path.relpath(path, repo.root).replace(os.sep, "/")
    return "/" + re.sub(r"[][*?\\]| $", r"\\\g<0>", relative)


if __name__ == "__main__" and (checkout := find(sys.argv[1])):
    with suppress(lock.BusyError):  # the next hook tries again
        review(checkout)
