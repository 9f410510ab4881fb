"""Splits a shell command line into simple commands, without running or expanding anything.

It is written by hand because it runs before gated calls, where loading a maintained parser costs
more than the rest of the hook: 3.7 times `python -c pass` for tree-sitter-bash, and 17 times for
bashlex. `shlex` knows neither heredocs nor substitutions.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from gitnexus_kit.shell import spellings

MOST_CHARACTERS = 100_000
MOST_DEPTH = 20
_CONDITIONS = {"!", "if", "elif", "while", "until"}
_KEYWORDS = {*_CONDITIONS, "{", "}", "then", "else", "do"}
# Programs that run the rest of their line, with their options that take a value.
_WRAPPERS = {
    "call": (),
    "command": (),
    "corepack": (),
    "cross-env": (),
    "env": ("-u",),
    "exec": (),
    "nice": ("-n", "--adjustment"),
    "nohup": (),
    "stdbuf": ("-i", "-o", "-e"),
    "sudo": ("-u", "-g"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
}
_GROUP_ENDS = ("}", "done", "fi", "esac")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", ">&", "<&", "&>", ">|", "<", ">")


class NotUnderstood(Exception):
    """The line is past a limit, or its quotes or brackets do not close."""


class Command(NamedTuple):
    words: list[str]  # unquoted, without assignments, wrappers and redirections
    cwd: str  # after any earlier `cd`
    fed: bool = False  # its input is a pipe, a file or a heredoc
    piped: bool = False  # its result goes to a pipe, a file, a substitution or a condition
    expands: bool = False  # a word holds a variable or a substitution, left as written
    lost: bool = False  # an earlier `cd` went to a folder that the line does not tell

    @property
    def program(self) -> str:
        return spellings.program_name(self.words[0])

    def path(self, word: str) -> str:
        """The absolute path that a word names."""
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(word)))


def parse(line: str, cwd: str) -> list[Command]:
    """The commands in the order in which they start; none if the line is not understood."""
    try:
        return parse_or_raise(line, cwd)
    except NotUnderstood:
        return []


def parse_or_raise(line: str, cwd: str) -> list[Command]:
    if len(line) > MOST_CHARACTERS:
        raise NotUnderstood
    try:
        return _Parser(line, cwd, depth=0).script(closer="")
    except (ValueError, IndexError) as error:
        raise NotUnderstood from error


class _Parser:
    def __init__(self, line: str, cwd: str, depth: int, lost: bool = False) -> None:
        self.line = line + "\n"
        self.at = 0
        self.cwd, self.depth = cwd, depth
        self.commands: list[Command] = []
        self.heredocs: list[str] = []
        self.expands, self.lost = False, lost
        if depth > MOST_DEPTH:
            raise ValueError("nested too deeply")

    def script(self, closer: str) -> list[Command]:
        words: list[str] = []
        fed = piped = False
        while self.at < len(self.line):
            char = self.line[self.at]
            if char in " \t\r" or self._sees("\\\n"):
                self.at += 2 if char == "\\" else 1
            elif char == "#":
                self.at = self.line.index("\n", self.at)
            elif self._sees("<(", ">("):
                words.append(self._substitution(2))
            elif char in "<>" or self._sees("&>") or (char in "012" and self._sees_after("<", ">")):
                reads, writes = self._redirection()
                fed, piped = fed or reads, piped or writes
            elif char in ";&|\n()":
                pipe = char == "|" and not self._sees("||")
                if (piped or pipe) and (not words or words[0] in _GROUP_ENDS):
                    # A group's output. Where the group began is not kept, so all before it count.
                    self.commands = _joined(self.commands, piped=True)
                if words:
                    self._finish(words, fed, piped or pipe)
                fed = pipe or (fed and not words)
                words, piped = [], False
                self.at += 2 if self._sees("&&", "||", "|&") else 1
                if char == closer:
                    return self.commands
                self._after_operator(char, fed)
            else:
                words.append(self._word())
        if closer:
            raise ValueError("unclosed bracket")
        return self.commands

    def _sees(self, *marks: str) -> bool:
        return self.line.startswith(marks, self.at)

    def _sees_after(self, *marks: str) -> bool:
        return self.line.startswith(marks, self.at + 1)

    def _after_operator(self, char: str, fed: bool) -> None:
        if char == "(":
            self.commands += _joined(self._nested(), fed=fed)
        elif char == "\n":
            for delimiter in self.heredocs:
                while self.at < len(self.line):
                    start, self.at = self.at, self.line.index("\n", self.at) + 1
                    if self.line[start : self.at].strip() == delimiter:
                        break
            self.heredocs = []

    def _inner(self, line: str) -> _Parser:
        return _Parser(line, self.cwd, self.depth + 1, self.lost)

    def _nested(self) -> list[Command]:
        inner = self._inner(self.line[self.at : -1])
        commands = inner.script(closer=")")
        self.at += inner.at
        return commands

    def _substitution(self, opener_length: int) -> str:
        start = self.at
        self.at += opener_length
        self.commands += _joined(self._nested(), piped=True)
        self.expands = True
        return self.line[start : self.at]

    def _redirection(self) -> tuple[bool, bool]:
        """Skips one, and says whether it replaces the standard input or the standard output."""
        stream = self.line[self.at] if self.line[self.at].isdigit() else ""
        self.at += len(stream)
        operator = next(mark for mark in _REDIRECTS if self._sees(mark))
        self.at += len(operator)
        while self._sees(" ", "\t"):
            self.at += 1
        target = self._word()
        if operator in ("<<", "<<-"):
            self.heredocs.append(target)
        reads = operator.startswith("<")
        writes = ">" in operator and operator != ">&" and stream != "2"
        return reads, writes

    def _word(self) -> str:
        word, quoted = [], False
        while quoted or self.line[self.at] not in " \t\r\n;&|()<>":
            char = self.line[self.at]
            if self._sees("$("):
                word.append(self._substitution(2))
                continue
            self.at += 1
            if char == '"':
                quoted = not quoted
            elif char == "`" or (char == "'" and not quoted):
                start, self.at = self.at, self.line.index(char, self.at) + 1
                word.append(self.line[start : self.at - 1])
                if char == "`":
                    self.commands += _joined(self._inner(word[-1]).script(closer=""), piped=True)
                    self.expands = True
            elif char == "\\" and (not quoted or self._sees(*'"\\$`\n')):
                word.append(self.line[self.at].strip("\n"))
                self.at += 1
            else:
                following = self.line[self.at]
                self.expands |= char == "$" and (following.isalnum() or following in "_{@*")
                word.append(char)
        return "".join(word)

    def _finish(self, written: list[str], fed: bool, piped: bool) -> None:
        expands, self.expands = self.expands, False
        words = _unwrap(written)
        if not words:
            return
        piped = piped or not _CONDITIONS.isdisjoint(written[: -len(words)])
        command = Command(
            words=words, cwd=self.cwd, fed=fed, piped=piped, expands=expands, lost=self.lost
        )
        if script := spellings.inline_script(command.program, words[1:]):
            self.commands += _joined(self._inner(script).script(closer=""), fed, piped)
            return
        moves = words[0] in ("cd", "pushd")
        if words[0] == "popd" or (moves and (expands or words[-1] == "-")):
            self.lost = True
        elif moves:
            folder = words[-1] if len(words) > 1 else "~"
            self.cwd = command.path(folder)
            if os.path.isabs(folder):
                self.lost = False
        self.commands.append(command)


def git_command(command: Command) -> Command | None:
    """A git command from its subcommand on, in the folder that `-C` names."""
    if command.program != "git":
        return None
    words = command.words[1:]
    while words and words[0].startswith("-"):
        if words[0].startswith(("--git-dir", "--work-tree")):
            command = command._replace(lost=True)
        elif words[0] == "-C" and words[1:]:
            lost = command.lost or "$" in words[1]
            command = command._replace(cwd=command.path(words[1]), lost=lost)
        takes_value = words[0] in ("-C", "-c", "--git-dir", "--work-tree")
        words = words[2:] if takes_value else words[1:]
    return command._replace(words=words) if words else None


def _joined(commands: list[Command], fed: bool = False, piped: bool = False) -> list[Command]:
    """Commands whose group has its input or its output redirected."""
    return [
        command._replace(fed=command.fed or fed, piped=command.piped or piped)
        for command in commands
    ]


def _unwrap(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        name, assigns, _ = words[at].partition("=")
        wrapper = spellings.program_name(words[at])
        if words[at] in _KEYWORDS or (assigns and name.isidentifier()):
            at += 1
        elif wrapper in _WRAPPERS and words[at + 1 : at + 2] != ["-v"]:
            at += 1
            while at < len(words) and words[at].startswith("-"):
                at += 2 if words[at] in _WRAPPERS[wrapper] else 1
            if wrapper == "timeout":
                at += 1  # its duration
        else:
            break
    return words[at:]
