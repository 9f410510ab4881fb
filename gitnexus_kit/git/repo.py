"""Finds a checkout and its HEAD by reading files, since running git costs a process."""

import functools
import os
import sys
from typing import NamedTuple

from gitnexus_kit.git import commands
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote


class Repo(NamedTuple):
    """One checkout. A linked worktree has its own `git_dir` and shares `common_dir`."""

    root: str
    git_dir: str
    common_dir: str
    distrust: str = ""  # why git refuses it; it then has no settings and no state

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)


def find(start: str) -> Repo | None:
    folder = os.path.realpath(start)
    while True:
        git_dir = _git_dir_of(folder)
        if git_dir:
            common = _first_line(os.path.join(git_dir, "commondir"))
            common_dir = os.path.realpath(os.path.join(git_dir, common)) if common else git_dir
            distrust = _distrust(folder, git_dir)
            return Repo(root=folder, git_dir=git_dir, common_dir=common_dir, distrust=distrust)
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def require_work_tree(repo: Repo) -> None:
    """A folder whose `.git` leads to a bare repository holds worktrees, and is none itself."""
    if repo.distrust:  # git would not answer, and every command names that cause itself
        return
    if commands.run(repo.root, "rev-parse", "--is-bare-repository").strip() == b"true":
        raise KitError(
            "this folder holds a bare repository and has no files of its own; "
            "go into a worktree (`git worktree list` names them)"
        )


def head_commit(repo: Repo) -> str | None:
    """The commit that is checked out, or None before the first one."""
    head = _first_line(os.path.join(repo.git_dir, "HEAD"))
    if head.startswith("ref: "):
        ref = head.removeprefix("ref: ")
        head = _first_line(os.path.join(repo.common_dir, ref)) or _packed(repo, ref)
    if is_commit_id(head):
        return head
    answer = commands.run(repo.root, "rev-parse", "--quiet", "--verify", "HEAD", accept=(0, 1))
    return answer.decode().strip() or None


def branch_of(root: str) -> str:
    """The branch that is checked out there, or the commit if there is none."""
    git_dir = _git_dir_of(root)
    head = _first_line(os.path.join(git_dir, "HEAD")) if git_dir else ""
    if head == "ref: refs/heads/.invalid":  # with reftable, only git can read HEAD
        named = commands.run(root, "symbolic-ref", "--quiet", "HEAD", accept=(0, 1))
        head = os.fsdecode(named or commands.run(root, "rev-parse", "HEAD")).strip()
    return head.removeprefix("ref: ").removeprefix("refs/heads/")


def by_checkout(root: str, paths: list[str]) -> dict[str, list[str]]:
    """The paths within each submodule, by its folder with a slash; "" is the checkout itself."""

    @functools.cache
    def is_checkout(folder: str) -> bool:
        return _git_dir_of(os.path.join(root, folder)) is not None

    grouped: dict[str, list[str]] = {}
    for path in paths:
        folder = path[: path.rfind("/") + 1]
        while folder and not is_checkout(folder):
            folder = folder[: folder.rfind("/", 0, -1) + 1]
        grouped.setdefault(folder, []).append(path[len(folder) :])
    return grouped


def is_commit_id(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def is_rebasing(repo: Repo) -> bool:
    folders = ("rebase-merge", "rebase-apply")
    return any(os.path.isdir(os.path.join(repo.git_dir, name)) for name in folders)


def commit_being_merged(repo: Repo) -> str:
    """Empty unless a merge waits for its commit."""
    commit = _first_line(os.path.join(repo.git_dir, "MERGE_HEAD"))
    return commit if is_commit_id(commit) else ""


def _git_dir_of(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        target = _first_line(git_dir).removeprefix("gitdir: ")
        git_dir = os.path.realpath(os.path.join(folder, target))
    return git_dir if os.path.isfile(os.path.join(git_dir, "HEAD")) else None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).rstrip(b"\r\n"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def _packed(repo: Repo, ref: str) -> str:
    try:
        with open(os.path.join(repo.common_dir, "packed-refs"), "rb") as file:
            before, is_listed, _ = file.read().partition(b" " + os.fsencode(ref) + b"\n")
    except FileNotFoundError:
        return ""
    if not is_listed:
        return ""
    _, _, commit = before.rpartition(b"\n")
    return commit.decode(errors="replace")


def _distrust(root: str, git_dir: str) -> str:
    """Why git does not trust the checkout, with the remedy; empty if it does.

    Another user's checkout can hold any settings, program or state.
    """
    if all(map(_is_own, (root, os.path.join(root, ".git"), git_dir))):
        return ""
    # Only git knows its rules for safe.directory and SUDO_UID, which differ between versions.
    try:
        answer = commands.run(root, "rev-parse", "--absolute-git-dir")
        if os.path.samefile(os.fsdecode(answer.removesuffix(b"\n")), git_dir):
            return ""
    except (commands.GitError, OSError):
        pass
    return (
        "this checkout belongs to another user, and git does not trust it; if you do, "
        f"run `git config --global --add safe.directory {quote(root)}`"
    )


def _is_own(path: str) -> bool:
    if sys.platform == "win32":  # stat gives no owner there, but a profile is its user's alone
        profile = os.path.join(os.path.expanduser("~"), "")
        return os.path.normcase(path).startswith(os.path.normcase(profile))
    try:
        return os.lstat(path).st_uid == os.geteuid()
    except OSError:
        return False
