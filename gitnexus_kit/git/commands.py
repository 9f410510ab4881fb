"""Runs git read-only: no locks, no network, and none of the variables that hooks inherit."""

from __future__ import annotations

import os

from gitnexus_kit import executables
from gitnexus_kit.model import KitError

# These describe the git command that ran a hook, and go stale when it ends.
HOOK_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_TIMEOUT_SECONDS = 30
_MOST_PATHSPECS = 200


class GitError(KitError):
    pass


def clean_environment() -> dict[str, str]:
    """The environment for git, and for any program that runs git."""
    environment = {key: value for key, value in os.environ.items() if key not in HOOK_VARIABLES}
    if "PATH" in environment:  # an empty or relative entry would lead into the checkout
        environment["PATH"] = os.pathsep.join(
            executables.folders() or executables.folders(os.defpath)
        )
    environment["NoDefaultCurrentDirectoryInExePath"] = "1"  # where Windows looks first
    return {**environment, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}


def run(root: str, *arguments: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
    import subprocess

    name = next((word for word in arguments if not word.startswith("-")), "")
    program = executables.git(root)
    if program is None:
        raise GitError(f"git {name} could not run: git is not on PATH")
    try:
        done = subprocess.run(
            [program, "--literal-pathspecs", *arguments],
            cwd=root,
            env=clean_environment(),
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git {name} could not run: {error}") from error
    if done.returncode not in accept:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {name} failed: {reason}")
    return done.stdout


def fields(output: bytes) -> list[str]:
    """The items of NUL-separated output."""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def status(root: str, paths: tuple[str, ...] = (), untracked: bool = True) -> dict[str, str]:
    """Two-letter codes of what differs from HEAD. It covers at least `paths`, or everything."""
    limit = paths if len(paths) <= _MOST_PATHSPECS else ()
    options = ("--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
    output = run(root, "status", *options, "--", *limit)
    return {entry[3:]: entry[:2] for entry in fields(output)}


def is_tracked(root: str, path: str) -> bool:
    # Git exits 128 for a path outside the checkout.
    return bool(run(root, "ls-files", "-z", "--", path, accept=(0, 128)))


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


def files_naming(root: str, words: set[str]) -> list[str]:
    """The files, untracked ones too, that hold one of these as a whole word."""
    patterns = "".join(f"{word}\n" for word in words if word and word.isprintable())
    search = ("grep", "-lzIwF", "--untracked", "-f", "-")
    return fields(run(root, *search, stdin=patterns.encode(), accept=(0, 1))) if patterns else []
