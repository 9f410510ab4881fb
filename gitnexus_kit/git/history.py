"""Git's history and settings, through GitPython. Never on the guard's path."""

from __future__ import annotations

import itertools
import os
from typing import Any, NamedTuple

from gitnexus_kit.git import runner
from gitnexus_kit.git.commands import fields
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.text import quote

# The second group counts only where neither a remote nor the clone has one of the first.
_USUAL_DEFAULT_BRANCHES = (("HEAD", "main", "master"), ("trunk", "develop"))
# For `git for-each-ref`: every branch that `default_branch` may choose.
DEFAULT_BRANCH_PATTERNS = tuple(
    f"refs/{namespace}/{name}"
    for namespace in ("remotes/**", "heads")
    for name in itertools.chain(*_USUAL_DEFAULT_BRANCHES)
)
_FOUND_OR_NOT = (0, 1)


class NoBase(GitError):
    """Git has looked, and there is no commit that the branch started from."""


class Setting(NamedTuple):
    scope: str  # such as local or global
    value: str


class OwnCommit(NamedTuple):
    commit: str
    parent: str


def commits_between(repo: Repo, older: str, newer: str) -> int | None:
    """None if git cannot count them, as for a commit that was rewritten and collected."""
    if older == newer:
        return 0
    try:
        return int(_ask(repo, "rev-list", "--count", f"{older}..{newer}", "--"))
    except GitError:
        return None


def ancestors(repo: Repo, most: int) -> list[str]:
    """HEAD and the commits before it, the newest first."""
    if not commit_of(repo, "HEAD"):
        return []
    listing = _ask(repo, "rev-list", f"--max-count={most}", "--date-order", "HEAD", "--")
    return listing.decode().split()


def own_commits(repo: Repo, base: str, tip: str) -> list[OwnCommit]:
    """What was committed on a branch itself, without merges. The oldest comes first."""
    options = ("--first-parent", "--no-merges", "--min-parents=1", "--parents", "--reverse")
    listing = _ask(repo, "rev-list", *options, f"{base}..{tip}", "--")
    return [OwnCommit(*line.split()) for line in listing.decode().splitlines()]


def default_branch(repo: Repo) -> str:
    """The remote's. If no remote names one, the first branch that has a usual name."""
    namespaces = [f"refs/remotes/{remote}" for remote in _remotes(repo)] + ["refs/heads"]
    for names in _USUAL_DEFAULT_BRANCHES:
        for namespace, name in itertools.product(namespaces, names):
            if commit_of(repo, ref := f"{namespace}/{name}"):
                return os.fsdecode(_ask(repo, "rev-parse", "--abbrev-ref", ref)) or ref
    if _is_shallow(repo):
        raise GitError("this shallow clone has no default branch; fetch it, or give --base")
    raise NoBase("no default branch was found; name the base with --base")


def commit_of(repo: Repo, name: str) -> str:
    """Empty if the name is not that of a commit."""
    if name.startswith("-") or "\0" in name:
        return ""
    question = ("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
    return _ask(repo, *question, accept=_FOUND_OR_NOT).decode()


def merge_base(repo: Repo, name: str, head: str = "HEAD") -> str:
    """The commit at which `head` left the branch with this name."""
    commit = commit_of(repo, name)
    if commit and (base := _ask(repo, "merge-base", commit, head, accept=_FOUND_OR_NOT)):
        return base.decode()
    cause = "shares no commit with this branch" if commit else "names no commit"
    if _is_shallow(repo):
        raise GitError(
            f"the base {quote(name)} {cause} in this shallow clone; "
            "fetch its history, as with `git fetch --unshallow`"
        )
    error = NoBase if commit else GitError
    raise error(f"the base {quote(name)} {cause}; name another with --base")


def is_in_head(repo: Repo, name: str) -> bool:
    """Whether HEAD is this commit, or comes after it."""
    commit = commit_of(repo, name)
    return bool(commit) and not _ask(repo, "rev-list", "-1", commit, "--not", "HEAD", "--")


def first_commit(repo: Repo, head: str) -> str:
    """The one at which this branch's own history starts."""
    return _ask(repo, "rev-list", "--first-parent", "--max-parents=0", head, "--").decode()


def last_commit_of(repo: Repo, path: str) -> str:
    return _ask(repo, "rev-list", "-1", "HEAD", "--", path).decode()


def removed_paths(repo: Repo, commit: str) -> dict[str, str | None]:
    """Where the paths went that a commit removed, or the staged changes for no commit."""
    options = ("-M", "-z", "--name-status", "--diff-filter=DR")
    if commit:
        listing = _ask(repo, "diff-tree", "-r", "-m", "--no-commit-id", *options, commit, "--")
    else:
        listing = _ask(repo, "diff-index", "--cached", *options, "HEAD", "--")
    removed: dict[str, str | None] = {}
    words = iter(fields(listing))
    for status in words:
        old = next(words)
        removed[old] = next(words) if status.startswith("R") else None
    return removed


def remote_address(repo: Repo) -> str:
    """That of `origin`, or else of the first remote."""
    remotes = _remotes(repo)
    if not remotes:
        return ""
    key = f"remote.{remotes[0]}.url"
    return os.fsdecode(_ask(repo, "config", "--get", key, accept=_FOUND_OR_NOT))


def path_setting(repo: Repo, key: str) -> Setting | None:
    """None if it is not set."""
    question = ("config", "-z", "--show-scope", "--type=path", "--get", key)
    answer = _ask(repo, *question, accept=_FOUND_OR_NOT)
    if not answer:
        return None
    scope, value, *_ = os.fsdecode(answer).split("\0")
    return Setting(scope, value)


def _is_shallow(repo: Repo) -> bool:
    return _ask(repo, "rev-parse", "--is-shallow-repository") == b"true"


def _remotes(repo: Repo) -> list[str]:
    """With `origin` first."""
    names = os.fsdecode(_ask(repo, "remote")).split()
    return sorted(names, key=lambda name: name != "origin")


def _ask(repo: Repo, *arguments: str, accept: tuple[int, ...] = (0,)) -> bytes:
    """Objects are read by git itself, which knows every storage format."""
    if repo.distrust:
        raise GitError(repo.distrust)
    command = runner.command_line(repo.root, arguments)
    # The import runs git, and would take one from the checkout if PATH led there.
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = command[0]
    # GitPython can only add variables, and no part of the kit wants these.
    for name in runner.DROPPED_VARIABLES:
        os.environ.pop(name, None)
    import git

    run: Any = git.Git(repo.root).execute  # its overloads leave out these options
    exit_code, output, stderr = run(
        command,
        env=runner.pinned_environment(),
        with_extended_output=True,
        with_exceptions=False,
        stdout_as_string=False,
    )
    runner.require_success(arguments, exit_code, stderr, accept)
    return bytes(output)
