"""The git commands that many parts of the kit need. They cost no import of GitPython."""

from __future__ import annotations

import os

from gitnexus_kit.git import runner
from gitnexus_kit.git.runner import GitError as GitError
from gitnexus_kit.git.runner import clean_environment as clean_environment

_TIMEOUT_SECONDS = 30
_MOST_PATHSPECS = 200
# What git says of a path that no checkout holds.
_NO_CHECKOUT = ("is outside repository", "not a git repository")


def run(
    root: str,
    *arguments: str,
    stdin: bytes = b"",
    accept: tuple[int, ...] = (0,),
    index_file: str = "",
) -> bytes:
    """Git's whole answer. `accept` has the exit codes that are answers, such as 1 for no match."""
    import subprocess  # a warm call starts no process

    environment = runner.pinned_environment()
    if index_file:
        environment["GIT_INDEX_FILE"] = index_file
    try:
        done = subprocess.run(
            runner.command_line(root, arguments),
            cwd=root,
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise GitError(f"{runner.name_of(arguments)} took over {_TIMEOUT_SECONDS} s") from error
    except OSError as error:
        raise GitError(f"{runner.name_of(arguments)} could not run: {error}") from error
    runner.require_success(arguments, done.returncode, done.stderr.decode(errors="replace"), accept)
    return done.stdout


def fields(output: bytes) -> list[str]:
    """The items of NUL-separated output."""
    return list(filter(None, os.fsdecode(output).split("\0")))


def status(root: str, paths: tuple[str, ...] = (), untracked: bool = True) -> dict[str, str]:
    """Two-letter codes of what differs from HEAD. It covers at least `paths`, or everything."""
    limit = paths if len(paths) <= _MOST_PATHSPECS else ()
    options = ("--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
    # Only this option overrules a submodule's own `ignore`, which a branch can set.
    output = run(root, "status", *options, "--ignore-submodules=none", "--", *limit)
    return {entry[3:]: entry[:2] for entry in fields(output)}


def is_tracked(root: str, path: str) -> bool:
    try:
        return bool(run(root, "ls-files", "-z", "--", path))
    except GitError as error:
        if any(words in str(error) for words in _NO_CHECKOUT):
            return False
        raise


def tracked_under(root: str, path: str) -> list[str]:
    """The tracked files at or below a relative path, in any letter case."""
    pattern = ":/" if path == os.curdir else f":(literal,icase){path}"
    return fields(run(root, "--no-literal-pathspecs", "ls-files", "-z", "--", pattern))


def read_blobs(root: str, names: list[str]) -> list[bytes | None]:
    """The contents of `<revision>:<path>` names, in order. No name may hold a line break."""
    request = b"".join(os.fsencode(name) + b"\n" for name in names)
    output = run(root, "cat-file", "--batch", stdin=request)
    blobs: list[bytes | None] = []
    at = 0
    for _ in names:
        header_end = output.index(b"\n", at)
        size = output[at:header_end].rpartition(b" ")[2]
        at = header_end + 1
        if size.isdigit():
            blobs.append(output[at : at + int(size)])
            at += int(size) + 1
        else:
            blobs.append(None)
    return blobs
