"""The searches through files that a shell line runs for someone to read."""

from __future__ import annotations

import os
from typing import NamedTuple

from gitnexus_kit.shell import parser
from gitnexus_kit.shell.options import split_options, values

_COMMON = "-e -f -m -A -B -C --regexp --file --max-count --context --after-context --before-context"
_GREP = f"{_COMMON} -d -D --include --exclude --exclude-dir --exclude-from --binary-files --label"
_VALUED = {
    "grep": _GREP,
    "egrep": _GREP,
    "fgrep": _GREP,
    "git": f"{_COMMON} --max-depth --threads",
    "rg": f"{_COMMON} -g -t -T -r -j -M -E -d --glob --iglob --type --type-not --replace --threads "
    "--max-columns --encoding --max-depth --max-filesize --color --colors --sort --sortr --engine "
    "--type-add --ignore-file --pre",
}
# With these, it asks what no graph knows: counts, absences, ignored files, or git's own copies.
_OTHER_QUESTIONS = (
    "-v -c -q -f -x -o -u --invert-match --count --count-matches --quiet --silent --file "
    "--line-regexp --only-matching --files-without-match --files --replace --passthru --pre --json "
    "--no-ignore --no-ignore-vcs --unrestricted --type-add --type-list --exclude-from --cached "
    "--no-index --and --not --all-match --help --version"
)
_VIEWERS = ("head", "tail", "sort", "uniq", "less", "more", "cat", "cut", "nl", "grep", "rg")
_LOOKERS = (*_VIEWERS, *_VALUED, "cd", "pushd", "popd", "ls", "tree", "pwd", "wc", "echo", "printf")
_GIT_LOOKERS = ("grep", "status", "log", "diff", "show", "blame", "branch", "ls-files", "rev-parse")


class Search(NamedTuple):
    patterns: tuple[str, ...]
    paths: tuple[str, ...]  # absolute; they may hold wildcards
    globs: tuple[str, ...] = ()  # file filters; one that starts with ! leaves files out
    ignores_case: bool = False
    whole_words: bool = False
    words: tuple[str, ...] = ()  # as it was typed


def searches(line: str, cwd: str) -> list[Search]:
    """Leaves out filters on a pipe, searches that feed a script, and all that is not understood.

    It ends at a command that may change files: no graph knows the code as it is after that.
    """
    commands = parser.parse(line, cwd)
    shown = []
    for at, command in enumerate(commands):
        if command.program == "find":
            search = _through_find(commands, at)
        elif _is_shown(commands, at) and not command.fed:
            search = _search(command)
        else:
            search = None
        if search:
            shown.append(search)
        elif not only_looks(commands, at):
            break
    return shown


def only_looks(commands: list[parser.Command], at: int) -> bool:
    command = commands[at]
    feeds_next = at + 1 < len(commands) and commands[at + 1].fed
    if command.piped and not feeds_next:
        return False  # its output may go to a file
    if git := parser.git_command(command):
        return git.words[0] in _GIT_LOOKERS
    if command.program == "find":
        return not any(word.startswith(("-exec", "-delete")) for word in command.words)
    return command.program in _LOOKERS or _pages(command)


def _pages(command: parser.Command) -> bool:
    return command.words[:2] == ["sed", "-n"]


def _is_shown(commands: list[parser.Command], at: int) -> bool:
    while commands[at].piped:
        at += 1
        if at == len(commands) or not commands[at].fed:
            return False
        if commands[at].program not in _VIEWERS and not _pages(commands[at]):
            return False
    return True


def _search(command: parser.Command, recursive: bool = False) -> Search | None:
    program = command.program
    if git := parser.git_command(command):
        if git.words[0] != "grep":
            return None
        command = git
    if program not in _VALUED or command.expands or command.lost or len(command.words) < 2:
        return None
    options, operands = split_options(command.words[1:], _VALUED[program])
    # In ripgrep -r replaces and -L follows links; in grep -r descends and -L lists absences.
    if values(options, f"{_OTHER_QUESTIONS} {'-r' if program == 'rg' else '-L'}"):
        return None
    given = values(options, "-e --regexp")
    patterns, names = (given, operands) if given else (operands[:1], operands[1:])
    globs = [
        *values(options, "--include -g --glob --iglob"),
        *(f"*.{name}" for name in values(options, "-t --type")),
        *(f"!*.{name}" for name in values(options, "-T --type-not")),
        *(f"!{name}" for name in values(options, "--exclude --exclude-dir")),
    ]
    if program == "git":
        # A revision stays among the names, where it is taken for a path that holds no source.
        globs += [f"!{name[2:]}" for name in names if name.startswith((":!", ":^"))]
        globs += [name for name in names if name.startswith("*")]
        names = [name for name in names if not name.startswith((":!", ":^", "*"))]
    descends = recursive or program in ("rg", "git") or values(options, "-r -R --recursive")
    if not descends and not any("*" in name for name in names):
        return None
    return Search(
        patterns=tuple(patterns),
        paths=tuple(command.path(name) for name in names or ["."]),
        globs=tuple(globs),
        ignores_case=bool(values(options, "-i --ignore-case")),
        whole_words=bool(values(options, "-w --word-regexp")),
        words=tuple(command.words),
    )


def _through_find(commands: list[parser.Command], at: int) -> Search | None:
    """`find FOLDERS -name GLOB`, with a search in `-exec` or behind `xargs`."""
    find = commands[at]
    tests, words = find.words[1:], []
    if "-exec" in tests:
        tests, words = tests[: tests.index("-exec")], tests[tests.index("-exec") + 1 :]
        if words[-2:] not in (["{}", "+"], ["{}", ";"]) or "-exec" in words:
            return None
        words = words[:-2]
    elif find.piped and commands[at + 1 :] and commands[at + 1].program == "xargs":
        at += 1
        words = commands[at].words[1:]
        while words[:1] in (["-0"], ["-r"]):
            words = words[1:]
    if not words or find.expands or not _is_shown(commands, at):
        return None
    search = _search(commands[at]._replace(words=words), recursive=True)
    if search is None:
        return None
    folders, globs, rest = [], [], iter(tests)
    for word in rest:
        if word in ("-name", "-iname"):
            globs.append(next(rest, ""))
        elif word == "-type":
            next(rest, "")
        elif word.startswith(("-", "!")) and word not in ("-o", "-print0"):
            return None
        elif word not in ("-o", "-print0", "(", ")"):
            folders.append(find.path(word))
    return search._replace(
        paths=tuple(folders) or (os.path.normpath(find.cwd),), globs=(*search.globs, *globs)
    )
