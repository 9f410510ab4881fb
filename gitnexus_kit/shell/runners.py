"""Finds a program that another one starts, as `xargs`, `find -exec` and `watch` do.

No list of such runners is ever complete. So any program counts as one, unless it is known to take
its arguments as text.
"""

from __future__ import annotations

from collections.abc import Callable

from gitnexus_kit.shell import parser, spellings
from gitnexus_kit.shell.options import split_options, values
from gitnexus_kit.shell.parser import Command

_TAKE_TEXT = (
    *("echo", "printf", "cat", "type", "ls", "cd", "cp", "mv", "rm", "mkdir", "touch", "man"),
    *("grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "git", "gh", "which", "for"),
    *("gitnexus-kit", "pwsh", "powershell", *spellings.POSIX_SHELLS),
)
# These hand an argument to a shell.
_TAKE_LINES = ("watch", "parallel", "flock", "script", "su", "ssh", "hyperfine", "entr", "tmux")
# Any other runner may start its command in another folder, or on another machine.
_KEEP_FOLDER = (
    *("xargs", "find", "parallel", "watch", "flock", "script", "hyperfine", "entr", "time"),
    *("setsid", "ionice", "chrt", "taskset", "strace", "unbuffer", "doas", "caffeinate"),
)
_XARGS_VALUED = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"
_UNKNOWN_INPUT = "$@"
_MOST_INPUTS = 20
_MOST_WORDS = 200


def started_by(
    command: Command, previous: Command | None, is_sought: Callable[[str], bool], depth: int = 0
) -> list[Command]:
    """The runs of a sought program among a command's arguments. `previous` may feed it."""
    if depth > parser.MOST_DEPTH:
        raise parser.NotUnderstood
    if command.program in _TAKE_TEXT:
        return []
    if command.program not in _KEEP_FOLDER or "-execdir" in command.words:
        command = command._replace(lost=True)
    started = []
    for filled in _with_input(command, previous):
        started += _among_arguments(filled, is_sought, depth)
    return started


def _among_arguments(
    command: Command, is_sought: Callable[[str], bool], depth: int
) -> list[Command]:
    started: list[Command] = []
    for at, word in enumerate(command.words[1:], start=1):
        words = command.words[at : at + _MOST_WORDS]
        if ";" in words[1:]:  # it ends one `-exec` of find
            words = words[: words.index(";", 1)]
        program = spellings.program_name(word)
        line = spellings.inline_script(program, words[1:])
        if command.program in _TAKE_LINES and " " in word and any(map(is_sought, word.split())):
            line = " ".join(words)
        if line:
            return started + _in_line(line, command, is_sought, depth)
        if is_sought(word):
            started.append(command._replace(words=words))
        elif program in _TAKE_TEXT and command.program != "find":
            break
    return started


def _in_line(
    line: str, runner: Command, is_sought: Callable[[str], bool], depth: int
) -> list[Command]:
    started, previous = [], None
    for parsed in parser.parse_or_raise(line, runner.cwd):
        command = parsed._replace(lost=parsed.lost or runner.lost)
        if is_sought(command.words[0]):
            started.append(command)
        else:
            started += started_by(command, previous, is_sought, depth + 1)
        previous = command
    return started


def _with_input(command: Command, previous: Command | None) -> list[Command]:
    """The command once for each run, with the arguments that its input adds."""
    words, placeholder = command.words, "{}"
    if command.program == "find":
        runs = [[_UNKNOWN_INPUT]] if any(placeholder in word for word in words) else [[]]
    elif command.program == "xargs":
        options = split_options(words[1:], _XARGS_VALUED)[0]
        placeholder = next(filter(None, values(options, "-I -J --replace")), placeholder)
        inputs = _echoed(command, previous)
        runs = [[word] for word in inputs] if values(options, "-n --max-args") else [inputs]
    elif command.program == "parallel":
        inputs = _echoed(command, previous)
        if ":::" in words:
            words, inputs = words[: words.index(":::")], words[words.index(":::") + 1 :]
        runs = [[word] for word in inputs]
    else:
        return [command]
    if len(runs) > _MOST_INPUTS:
        runs = [[_UNKNOWN_INPUT]]

    commands = []
    for inputs in runs:
        filled = [word.replace(placeholder, " ".join(inputs)) for word in words]
        if filled == words:
            filled += inputs
        expands = command.expands or _UNKNOWN_INPUT in inputs
        commands.append(command._replace(words=filled, expands=expands))
    return commands


def _echoed(command: Command, previous: Command | None) -> list[str]:
    """The words that a command reads, as far as the line tells."""
    if not (command.fed and previous and previous.program == "echo" and previous.piped):
        return [_UNKNOWN_INPUT]
    words = " ".join(previous.words[1:]).split()
    if previous.expands or not words or words[0].startswith("-"):
        return [_UNKNOWN_INPUT]
    return words
