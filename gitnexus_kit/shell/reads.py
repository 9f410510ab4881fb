"""Which files a shell command line shows."""

from __future__ import annotations

import os
from typing import NamedTuple

from gitnexus_kit.shell import parser
from gitnexus_kit.shell.options import split_options, values

_BAT = "-r --line-range -l --language -H --highlight-line --style --theme --color --paging"
# Programs that print files, with their options that take a value.
_READERS = {
    "cat": "",
    "tac": "-s",
    "nl": "-b -d -f -h -i -l -n -s -v -w",
    "less": "-p -x",
    "more": "-n",
    "bat": _BAT,
    "batcat": _BAT,
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes",
    "sed": "-e -f --expression --file",
    "awk": "-F -v -f",
}
_SCRIPT_OPTIONS = "-e -f --expression --file"
_WHOLE_FILE_SCRIPTS = ("p", "1,$p")


class FileRead(NamedTuple):
    path: str  # absolute; the file need not exist
    is_partial: bool  # output that goes to a pipe or a file counts as a part


def files_read(line: str, cwd: str) -> list[FileRead]:
    if not any(program in line for program in _READERS):
        return []
    is_partial: dict[str, bool] = {}
    for command in parser.parse(line, cwd):
        if command.program not in _READERS or command.expands or command.lost:
            continue
        names, ranged = _read_by(command)
        for name in names:
            for path in _matches(command.path(name)):
                is_partial[path] = is_partial.get(path, True) and (ranged or command.piped)
    return [FileRead(*pair) for pair in is_partial.items()]


def _read_by(command: parser.Command) -> tuple[list[str], bool]:
    """The names of the files, and whether the command asks for only a part of each."""
    program = command.program
    options, operands = split_options(command.words[1:], _READERS[program])
    ranged = program in ("head", "tail") or bool(values(options, "-r --line-range"))
    if values(options, "--help --version"):
        return [], False
    if program in ("sed", "awk"):
        if values(options, "-i --in-place"):
            return [], False
        scripts = values(options, _SCRIPT_OPTIONS)
        if not scripts:
            scripts, operands = operands[:1], operands[1:]
        ranged = "".join(scripts).replace(" ", "") not in _WHOLE_FILE_SCRIPTS
    return [name for name in operands if name != "-" and not name.startswith("+")], ranged


def _matches(path: str) -> list[str]:
    """Expands one star in the last part, as in src/*.py."""
    folder, name = os.path.split(path)
    start, star, end = name.partition("*")
    if not star:
        return [path]
    try:
        entries = sorted(entry for entry in os.listdir(folder) if not entry.startswith("."))
    except (OSError, ValueError):
        return []
    return [
        os.path.join(folder, entry)
        for entry in entries
        if entry.startswith(start) and entry[len(start) :].endswith(end)
    ]
