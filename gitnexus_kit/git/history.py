"""Git's history and settings, through GitPython. Never on the guard's path."""

from __future__ import annotations

import os

from gitnexus_kit import executables
from gitnexus_kit.git.commands import HOOK_VARIABLES, GitError, clean_environment, fields
from gitnexus_kit.git.repo import Repo


def commits_between(repo: Repo, older: str, newer: str) -> int | None:
    """None in a shallow clone, or for a commit that was rewritten and collected."""
    found = "0" if older == newer else _ask(repo, "rev_list", "--count", f"{older}..{newer}")
    return int(found) if found else None


def ancestors(repo: Repo, most: int) -> list[str]:
    """HEAD and the commits before it, the newest first."""
    return _ask(repo, "rev_list", f"--max-count={most}", "--date-order", "HEAD").decode().split()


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
