"""How git is started, and when its answer counts. Every git command of the kit follows this.

Git runs read-only: without locks, without the network, and without any setting or variable that
would change what the kit parses. A command that failed, or did only part of its work, raises.
"""

from __future__ import annotations

import os

from gitnexus_kit.model import KitError
from gitnexus_kit.text import printable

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
# Git for Windows would send its answer elsewhere.
_REDIRECTIONS = ("GIT_REDIRECT_STDIN", "GIT_REDIRECT_STDOUT", "GIT_REDIRECT_STDERR")
DROPPED_VARIABLES = (*HOOK_VARIABLES, *_REDIRECTIONS)

_PINNED_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "none",  # for a git that does not know GIT_NO_LAZY_FETCH
    "GIT_NO_REPLACE_OBJECTS": "1",  # `git replace` shows other content than is pushed
    "LANGUAGE": "C",  # errors are recognised by their English words
    "LC_ALL": "C",
}
_PINNED_SETTINGS = (
    "color.diff=false",
    "color.grep=false",
    "color.status=false",
    "color.ui=false",
    "core.fsmonitor=",  # a monitor that has missed an event hides the edit
    "core.warnAmbiguousRefs=true",  # or a branch's short name may be that of a tag
    "diff.autoRefreshIndex=false",
    "diff.ignoreSubmodules=none",
    "diff.orderFile=/dev/null",  # git knows this name on Windows too
    "diff.relative=false",
    "diff.renameLimit=1000",
    "grep.column=false",
    "grep.fullName=false",
    "grep.lineNumber=false",
    "status.branch=false",
    "status.showStash=false",
    "submodule.recurse=false",
)


class GitError(KitError):
    pass


def clean_environment() -> dict[str, str]:
    """The environment for any program that runs git."""
    from gitnexus_kit import executables  # a warm call starts no process

    environment = {key: value for key, value in os.environ.items() if key not in DROPPED_VARIABLES}
    if "PATH" in environment:  # an empty or relative entry would lead into the checkout
        environment["PATH"] = os.pathsep.join(
            executables.folders() or executables.folders(os.defpath)
        )
    environment["NoDefaultCurrentDirectoryInExePath"] = "1"  # where Windows looks first
    return {**environment, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}


def pinned_environment() -> dict[str, str]:
    """The environment for the kit's own git commands."""
    return {**clean_environment(), **_PINNED_VARIABLES}


def command_line(root: str, arguments: tuple[str, ...]) -> list[str]:
    from gitnexus_kit import executables  # a warm call starts no process

    program = executables.git(root)
    if program is None:
        raise GitError(f"{name_of(arguments)} could not run: git is not on PATH")
    words = [program, "--literal-pathspecs"]
    for setting in _PINNED_SETTINGS:
        words += ["-c", setting]
    return [*words, *arguments]


def name_of(arguments: tuple[str, ...]) -> str:
    """Such as `git status`."""
    subcommand = next((word for word in arguments if not word.startswith("-")), "")
    return f"git {subcommand}"


def require_success(
    arguments: tuple[str, ...], exit_code: int, stderr: str, accept: tuple[int, ...]
) -> None:
    """Git passes over a file or an object that it cannot read, says so, and still exits 0."""
    lines = stderr.strip().splitlines()
    errors = [line for line in lines if _is_error(line)]
    if exit_code not in accept or errors:
        reason = next(iter(errors or lines), f"exit code {exit_code}")
        raise GitError(f"{name_of(arguments)} failed: {printable(reason)}")


def _is_error(line: str) -> bool:
    if line.startswith("warning: "):
        return False
    return line.startswith(("error: ", "fatal: ")) or line.endswith(": Permission denied")
