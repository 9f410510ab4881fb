"""Where a symbol's lines may start and end, by indentation alone and in any language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

Run = tuple[int, int]  # a first line and the line after the last, counted from 0

_MOST_ENDS = 200
_MOST_HEADS = 200
_MOST_LINES_ABOVE = 40
_HEAD_CHARACTERS = 300
_ATTRIBUTE = re.compile(r"@[\w.:]+(?:\(.*)?$|@(?:spec|impl)\b|#\[")
_MAY_LEAD = re.compile(r"@|#?\[|template\b|[\w\s:<>,*&]+$")
_COMMENT = re.compile(r"//|/\*|\*(?: |/|$)|#(?![\[\w])|--")
_GOES_ON = re.compile(r"[{)\]}.?:=|&+>]|(?:end|rescue|ensure|else|catch)\b")
_OTHER_BRANCH = re.compile(r"(?ms)^\s*#\s*el(?:se|if)\b.*?(?:^\s*#\s*endif|\Z)")  # of C
_OPENING_WORD = re.compile(r"\b(?:function|do|if)\b")  # of Lua
_STATEMENT = re.compile(r"(?:return|await|throw|new|if|else|while|case|yield|import|alias)\b")
_BEFORE_NAME = re.compile(r"(?:#\s*define\s|(?!@spec)[\w@$(~])[\w\s$@:.,<>\[\]?*&~!(]*|")


class Indentation:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._text = [line.strip()[:_HEAD_CHARACTERS] for line in lines]
        self._indents = [len(line) - len(line.lstrip()) for line in lines]

    def heads(self, symbol: str) -> dict[int, str]:
        """The lines that may define it, each with what stands before the name."""
        *owners, name = symbol.split(".")
        word, found = _word(name), dict[int, str]()
        for at, line in enumerate(self._text):
            if name in line and (named := word.search(line)):
                before = re.sub(r"\([^()]*\)", "", line[: named.start()])
                if _BEFORE_NAME.fullmatch(before) and not _STATEMENT.match(before):
                    found[at] = before
        first = list(found)[:_MOST_HEADS]
        return {at: found[at] for at in first if not owners or self._is_in(at, owners[-1])}

    def _is_in(self, head: int, owner: str) -> bool:
        """Whether the line names the owner, or one that it is indented under."""
        word, indent = _word(owner), self._indents[head]
        if not indent or word.search(self._text[head]):
            return any(owner in line and word.search(line) for line in self._text[head::-1])
        for at in range(head - 1, -1, -1):
            line = self._text[at]
            if self._indents[at] < indent and re.match(r"[\w@](?!\w*:$)", line):
                if word.search(line):
                    return True
                indent = self._indents[at] + line.startswith("@")
        return False

    def are_alike(self, heads: dict[int, str], one: int, other: int) -> bool:
        """Whether two heads look like clauses or overloads of one function."""
        if self._indents[one] != self._indents[other] or not re.search(r"\w\W*\s", heads[one]):
            return one == other
        defining = {"def", "defp", "fun", "function"}
        return heads[one] == heads[other] or bool(defining & set(heads[other].split()))

    def starts(self, head: int) -> list[int]:
        """The nearest first. None leaves out an attribute above it."""
        above = range(head - 1, max(head - _MOST_LINES_ABOVE, 0) - 1, -1)
        level = [at for at in above if self._indents[at] == self._indents[head]]
        found = [head, *(at for at in level if _MAY_LEAD.match(self._text[at]))]
        return [at for at in found if not (at and _ATTRIBUTE.match(self._text[at - 1]))] or [head]

    def ends(self, head: int) -> Iterator[int]:
        """The nearest first. None leaves out a line that is indented further or carries on."""
        indent, last = self._indents[head], head
        for at in range(head + 1, len(self._text)):
            line = self._text[at]
            if not line or _COMMENT.match(line):
                continue
            if self._indents[at] < indent or (
                self._indents[at] == indent and not _GOES_ON.match(line)
            ):
                yield last + 1
            last = at
        yield last + 1

    def block(self, head: int) -> Run:
        """With its attributes, and on to where the brackets that it opens are closed."""
        end = head
        ends_in_a_word = "end" in self._text[head:] and "function" in self._text[head].split()[:2]
        for end in islice(self.ends(head), _MOST_ENDS):
            code = _OTHER_BRANCH.sub("", "\n".join(self.lines[head:end]))
            depth = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            if ends_in_a_word:
                depth += len(_OPENING_WORD.findall(code)) - len(re.findall(r"\bend\b", code))
            if depth <= 0:
                break
        type_is_above = self._text[head + 1 : head + 2] == ["{"] and re.match(
            r"\w+\(", self._text[head]
        )
        return self.starts(head)[: 2 if type_is_above else 1][-1], end

    def blocks(self, symbol: str) -> list[Run]:
        """Of the outermost heads that do not look like a call."""
        heads = [
            at
            for at, before in self.heads(symbol).items()
            if " " in before
            or re.search(r"\{$|=", self._text[at])
            or self._text[at + 1 : at + 2] == ["{"]
        ]
        outermost = min((self._indents[at] for at in heads), default=0)
        return [self.block(at) for at in heads if self._indents[at] == outermost]

    def is_commented_out(self, start: int) -> bool:
        return start > 0 and self._text[start - 1] in ("/*", "--[[", "<!--")


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
