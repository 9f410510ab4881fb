"""Git's history and settings, through GitPython. Never on the guard's path."""

from __future__ import annotations

import os

from gitnexus_kit import executables
from gitnexus_kit.git.commands import HOOK_VARIABLES, GitError, clean_environment, fields, status
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.text import quote


def commits_between(repo: Repo, older: str, newer: str) -> int | None:
    """None in a shallow clone, or for a commit that was rewritten and collected."""
    found = "0" if older == newer else _ask(repo, "rev_list", "--count", f"{older}..{newer}")
    return int(found) if found else None


def ancestors(repo: Repo, most: int) -> list[str]:
    """HEAD and the commits before it, the newest first."""
    return _ask(repo, "rev_list", f"--max-count={most}", "--date-order", "HEAD").decode().split()


def default_branch(repo: Repo) -> str:
    """The remote's. A clone that has none is asked for its own `main` or `master`."""
    remotes = sorted(os.fsdecode(_ask(repo, "remote")).split(), key=lambda name: name != "origin")
    usual = ("HEAD", "main", "master")
    for name in (*(f"{remote}/{branch}" for remote in remotes for branch in usual), *usual[1:]):
        if commit_of(repo, name):
            return os.fsdecode(_ask(repo, "rev_parse", "--abbrev-ref", name)) or name
    raise GitError("no default branch was found; name the base with --base")


def commit_of(repo: Repo, name: str) -> str:
    if name.startswith("-") or "\0" in name:
        return ""
    return _ask(repo, "rev_parse", "--quiet", "--verify", f"{name}^{{commit}}").decode()


def merge_base(repo: Repo, name: str) -> str:
    commit = commit_of(repo, name)
    if found := commit and _ask(repo, "merge_base", commit, "HEAD").decode():
        return found
    cause = "shares no commit with HEAD" if commit else "names no commit"
    if _ask(repo, "rev_parse", "--is-shallow-repository") == b"true":
        cause += " in this shallow clone; fetch its history, as with `git fetch --unshallow`"
    raise GitError(f"the base {quote(name)} {cause}")


def differing_from(repo: Repo, commit: str) -> list[str]:
    """The files that may differ in the working tree, the untracked ones too."""
    options = ("-z", "--name-only", "--no-renames", "--ignore-submodules")
    committed = _ask(repo, "diff_tree", "-r", *options, commit, "HEAD")
    return sorted({*fields(committed), *status(repo.root)})


def last_commit_of(repo: Repo, path: str) -> str:
    return _ask(repo, "rev_list", "-1", "HEAD", "--", f":(literal){path}").decode()


def removed_paths(repo: Repo, commit: str) -> dict[str, str | None]:
    """Where the paths went that a commit removed, or the staged changes for no commit."""
    options = ("-M", "-z", "--name-status", "--diff-filter=DR")
    tree = ("diff_tree", "-r", "-m", "--no-commit-id", *options, commit)
    command = tree if commit else ("diff_index", "--cached", *options, "HEAD", "--")
    words = iter(fields(_ask(repo, *command)))
    pairs = zip(words, words, strict=True)
    return {old: next(words) if status.startswith("R") else None for status, old in pairs}


def remote_address(repo: Repo) -> str:
    """That of `origin`, or else of the first remote."""
    names = _ask(repo, "remote").decode(errors="replace").split()
    name = "origin" if "origin" in names else next(iter(names), "")
    return os.fsdecode(_ask(repo, "config", "--get", f"remote.{name}.url"))


def path_setting(repo: Repo, key: str) -> list[str]:
    """Its scope and its value; nothing if it is not set."""
    return fields(_ask(repo, "config", "-z", "--show-scope", "--type=path", "--get", key))


def _ask(repo: Repo, command: str, *arguments: str) -> bytes:
    """Empty if git refuses. Objects are read by git itself, which knows every storage format."""
    if repo.distrust or not (program := executables.git(repo.root)):
        raise GitError(repo.distrust or "git is not on PATH")
    # The import runs git, and would take one from the checkout if PATH led there.
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = program
    # GitPython can only add variables, and no part of the kit wants these.
    for name in HOOK_VARIABLES:
        os.environ.pop(name, None)
    import git

    run = getattr(git.Git(repo.root), command)
    variables = clean_environment()
    output: bytes = run(*arguments, env=variables, with_exceptions=False, stdout_as_string=False)
    return output
