"""The many ways to write one command: Windows's names and paths, and a shell inside a shell."""

from __future__ import annotations

import re

_PROGRAM_ENDINGS = ("exe", "cmd", "bat", "ps1")
POSIX_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_POWERSHELL_VALUED = ("-executionpolicy", "-ep", "-windowstyle", "-inputformat", "-outputformat")


def program_name(word: str) -> str:
    """`npx`, for /usr/bin/npx and for C:\\nodejs\\NPX.CMD."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    stem, _, ending = name.rpartition(".")
    return stem if stem and ending in _PROGRAM_ENDINGS else name


def with_forward_slashes(line: str) -> str:
    """The line as Windows's shells read it, where a backslash before a name escapes nothing."""
    return re.sub(r"\\(?=[\w.@])", "/", line)


def inline_script(program: str, arguments: list[str]) -> str:
    """The command line that a program is given to run, as in `bash -lc LINE`; else empty."""
    if program in ("eval", "iex", "invoke-expression"):
        return " ".join(arguments)
    if program in POSIX_SHELLS:
        return _after_option_c(arguments)
    if program == "cmd":
        for at, word in enumerate(arguments):
            if word.startswith("/") and word.lower().lstrip("/") in ("c", "k"):
                return _as_line(arguments[at + 1 :])
    if program in ("pwsh", "powershell"):
        return _powershell_command(program, arguments)
    if program == "npx":
        for at, option in enumerate(arguments[:-1]):
            if option in ("-c", "--call"):
                return arguments[at + 1]
    return ""


def _after_option_c(arguments: list[str]) -> str:
    takes_script = False
    rest = iter(arguments)
    for word in rest:
        if not word.startswith("-"):
            return word if takes_script else ""
        is_cluster = not word.startswith("--")
        takes_script |= word == "--command" or (is_cluster and "c" in word)
        if is_cluster and word.endswith("o"):  # as in -eo pipefail
            next(rest, "")
    return ""


def _powershell_command(program: str, arguments: list[str]) -> str:
    rest = iter(arguments)
    for word in rest:
        option = word.lower()
        if not option.startswith("-"):  # Windows PowerShell takes it for a command, pwsh for a file
            return _as_line([word, *rest]) if program == "powershell" else ""
        if len(option) > 1 and "-command".startswith(option):
            return _as_line(list(rest))
        if len(option) > 1 and "-file".startswith(option):
            break
        if option in _POWERSHELL_VALUED:
            next(rest, "")
    return ""


def _as_line(words: list[str]) -> str:
    """One word is a whole line. Several were parted by the outer shell, and stay parted so."""
    if len(words) == 1:
        return words[0]
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)
