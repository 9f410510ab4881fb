"""The commands of a shell line that run an engine."""

from __future__ import annotations

import os
from typing import NamedTuple

from gitnexus_kit.guard.answering import launches, servers
from gitnexus_kit.shell import parser, runners, searches, spellings
from gitnexus_kit.shell.parser import Command

# Programs that run a package's command.
_LAUNCHERS = (
    *("npx", "bunx", "pnpx", "pnpm", "yarn", "npm", "node", "bun"),
    *("uvx", "uv", "pipx", "poetry", "python", "py"),
)
_WORDS_OF_A_QUERY = 3  # in text that is not understood: the program, its command and one more


class EngineCommand(NamedTuple):
    engine: str
    words: list[str]  # those that follow the program
    folder: str
    folder_is_guess: bool = False
    has_unknown_words: bool = False  # a variable, a substitution, or a runner's input
    follows_change: bool = False  # an earlier command of the line may change files


def engine_commands(line: str, cwd: str, before_call: bool) -> list[EngineCommand]:
    # No payload says which shell will read the line, so this system's reading comes first.
    readings = [line, spellings.with_forward_slashes(line)]
    for reading in dict.fromkeys(reversed(readings) if os.name == "nt" else readings):
        try:
            commands = _parsed(reading, cwd, before_call)
        except parser.NotUnderstood:
            commands = _guessed(reading, cwd)
        if commands:
            return commands
    return []


def _parsed(line: str, cwd: str, before_call: bool) -> list[EngineCommand]:
    commands = parser.parse_or_raise(line, cwd)
    engine_runs: list[EngineCommand] = []
    follows_change, previous = False, None
    for at, command in enumerate(commands):
        if before_call and command.program == "gitnexus-kit" and _lifts_blocks(command.words[1:]):
            break  # what follows is not asked of the index as it is now
        if _reads_script_from_input(command):
            raise parser.NotUnderstood
        runs = _runs_of_engines(command, previous, line)
        engine_runs += [run._replace(follows_change=follows_change) for run in runs]
        if not runs and not searches.only_looks(commands, at):
            follows_change = True
        previous = command
    return engine_runs


def _runs_of_engines(command: Command, previous: Command | None, line: str) -> list[EngineCommand]:
    words = command.words
    if command.program.rstrip("0123456789.") in _LAUNCHERS:  # as in python3.12
        words = _launched(words[1:])
    elif words[0].startswith("$"):
        words = [_engine_assigned_to(words[0], line), *words[1:]]
    if words and (run := _engine_run(command._replace(words=words), line)):
        return [run]
    started = runners.started_by(command, previous, _is_engine)
    return [run for inner in started if (run := _engine_run(inner, line))]


def _engine_run(command: Command, line: str) -> EngineCommand | None:
    program, *words = (
        launches.expanded(word, command.cwd) if word[:1] in "~$" else word for word in command.words
    )
    engine = servers.engine_run_by([program])
    if engine is None:
        return None
    # The parser keeps no mark of backticks, so any word may have come from them.
    holds_expansion = "`" in line or "$" in "".join(words)
    return EngineCommand(
        engine=engine,
        words=words,
        folder=command.cwd,
        folder_is_guess=command.lost,
        has_unknown_words=command.expands and holds_expansion,
    )


def _guessed(line: str, cwd: str) -> list[EngineCommand]:
    """Each engine's name and command in a line that is not understood, whatever surrounds them."""
    words = line.translate(str.maketrans(dict.fromkeys("'\"`();&|", " "))).split()
    may_move = "cd" in words or "pushd" in words
    runs = {}
    for at, word in enumerate(words[:-1]):
        if engine := servers.engine_run_by([word]):
            runs[engine, words[at + 1]] = EngineCommand(
                engine=engine,
                words=words[at + 1 : at + _WORDS_OF_A_QUERY],
                folder=cwd,
                folder_is_guess=may_move,
                has_unknown_words=True,
                follows_change=True,
            )
    return list(runs.values())


def _is_engine(word: str) -> bool:
    return servers.engine_run_by([word]) is not None


def _engine_assigned_to(variable: str, line: str) -> str:
    """`gitnexus`, for `$G` after `G="npx gitnexus"`. Any other word stays as it is."""
    assigned = line.partition(variable.strip("${}") + "=")[2]
    value = assigned.partition(";")[0].partition("\n")[0].partition("&")[0]
    words = [word.strip("'\"") for word in value.split()]
    return next(filter(_is_engine, words), variable)


def _reads_script_from_input(command: Command) -> bool:
    names_no_file = all(word.startswith("-") for word in command.words[1:])
    return command.program in spellings.POSIX_SHELLS and command.fed and names_no_file


def _lifts_blocks(words: list[str]) -> bool:
    words = words[2:] if words[:1] == ["-C"] else words
    return words[:1] in (["refresh"], ["fallback"]) and not {"--background", "--off"} & set(words)


def _launched(words: list[str]) -> list[str]:
    """The words from the package's command on."""
    for at, word in enumerate(words):
        is_value = at > 0 and words[at - 1] in ("-p", "--package", "--from", "--with", "--spec")
        if not (word.startswith("-") or is_value or word in ("dlx", "exec", "x", "run", "tool")):
            return [os.path.normpath(word), *(w for w in words[at + 1 :] if w != "--")]
    return []
