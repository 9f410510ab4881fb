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
        word = _word(name)
        candidates: dict[int, str] = {}
        for at, line in enumerate(self._text):
            if name in line and (named := word.search(line)):
                before = re.sub(r"\([^()]*\)", "", line[: named.start()])
                if _BEFORE_NAME.fullmatch(before) and not _STATEMENT.match(before):
                    candidates[at] = before
        heads = {}
        for at, before in islice(candidates.items(), _MOST_HEADS):
            if not owners or self._is_in(at, owners[-1]):
                heads[at] = before
        return heads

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
                indent = self._indents[at]
                if line.startswith("@"):  # what it decorates may stand at the same depth
                    indent += 1
        return False

    def heads_like(self, heads: dict[int, str], head: int) -> tuple[int, ...]:
        """The heads that look like clauses or overloads of the same function as this one."""
        return tuple(other for other in heads if self._are_alike(heads, head, other))

    def _are_alike(self, heads: dict[int, str], head: int, other: int) -> bool:
        if self._indents[head] != self._indents[other] or not re.search(r"\w\W*\s", heads[head]):
            return head == other
        defining = {"def", "defp", "fun", "function"}
        return heads[head] == heads[other] or bool(defining & set(heads[other].split()))

    def starts(self, head: int) -> list[int]:
        """The nearest first. None leaves out an attribute above it."""
        candidates = [head]
        for at in reversed(range(max(head - _MOST_LINES_ABOVE, 0), head)):
            if self._indents[at] == self._indents[head] and _MAY_LEAD.match(self._text[at]):
                candidates.append(at)
        return [at for at in candidates if not self._follows_attribute(at)] or [head]

    def _follows_attribute(self, at: int) -> bool:
        return at > 0 and bool(_ATTRIBUTE.match(self._text[at - 1]))

    def _brace_follows(self, at: int) -> bool:
        return at + 1 < len(self._text) and self._text[at + 1] == "{"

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
        starts = self.starts(head)
        type_is_above = self._brace_follows(head) and re.match(r"\w+\(", self._text[head])
        if type_is_above and len(starts) > 1:
            return starts[1], end
        return starts[0], end

    def blocks(self, symbol: str) -> list[Run]:
        """Of the outermost heads that do not look like a call."""
        heads = []
        for at, before in self.heads(symbol).items():
            if " " in before or re.search(r"\{$|=", self._text[at]) or self._brace_follows(at):
                heads.append(at)
        outermost = min((self._indents[at] for at in heads), default=0)
        return [self.block(at) for at in heads if self._indents[at] == outermost]

    def is_commented_out(self, start: int) -> bool:
        return start > 0 and self._text[start - 1] in ("/*", "--[[", "<!--")


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
