"""Definitions by brackets, block words and indentation.

A definition ends only where both its brackets and its indentation have ended. So a misread
line makes an extent too long, which flags a note needlessly, and not too short.
"""

from __future__ import annotations

import re
from itertools import accumulate

from gitnexus_kit.model import KitError
from gitnexus_kit.notes.extents.languages import LANGUAGES

# A qualified name, its first line and the line after its last, counted from 0.
Extent = tuple[str, int, int]
_HEAD_CHARACTERS = 300
_MOST_NESTING = 40
# After a string that never closes, each escaped quote would start the same vain search again.
_STRAY_QUOTE = r"\\[\"'`]"
_STATEMENT = re.compile(
    r"(?:if|else|for|foreach|while|do|switch|case|catch|try|return|throw|new|await|yield|typeof"
    r"|sizeof|using|lock|with|function|super|import|goto|default\s*:)(?![\w$])"
)
_BODY_FOLLOWS = re.compile(r"\s*(?::[^;]*?|[\w\s,.<>&*-]*)(?:\{|=>)")
_HOLDS_FUNCTION = re.compile(r"=>|\bfunction\b")


def extents(language: str, source: str) -> list[Extent]:
    return _Scan(language, source).definitions()


class _Scan:
    def __init__(self, language: str, source: str) -> None:
        self.name, self.language = language, LANGUAGES[language]
        rules = self.language
        hidden = f"(?P<comment>{rules.comments})|{rules.strings}|{_STRAY_QUOTE}"
        masked = re.sub(hidden, _blank, source)
        self.code = [line.strip() for line in masked.split("\n")]
        self.indents = [len(line) - len(line.lstrip()) for line in source.split("\n")]
        opens, closes = re.compile(rules.opens), re.compile(rules.closes)
        steps = [len(opens.findall(line)) - len(closes.findall(line)) for line in self.code]
        self.depths = [0, *accumulate(steps)]  # before each line
        self.closed_at = _closing_lines(self.depths)
        self.patterns = [(role, re.compile(pattern)) for role, pattern in rules.definitions]

    def definitions(self) -> list[Extent]:
        found: list[Extent] = []
        around: list[tuple[str, str, int, int]] = []  # name, role, first line, end
        attributes_from, attributes_to = 0, -1
        lines_left = _MOST_NESTING * len(self.code)
        for at, line in enumerate(self.code):
            if not line or at < attributes_to:
                continue
            start = attributes_from if attributes_to >= 0 else at
            while around and (around[-1][3] <= at or not self._is_inside(at, around[-1][2])):
                around.pop()
            name, role = self._defined(at, around[-1] if around else None)
            attributes_to = -1
            if name:
                end = self._end(at)
                lines_left -= end - at
                if lines_left < 0:
                    raise KitError(f"definitions are nested over {_MOST_NESTING} levels deep")
                prefix = f"{around[-1][0]}." if around else ""
                # Python may assign several names at once.
                names = [prefix + one for one in re.findall(r"[^\s,()]+", name.replace(" = ", ","))]
                found += [(one, self._start(start), end) for one in names]
                around.append((names[0], role, at, end))
            elif re.match(self.language.attribute, line):
                attributes_from, attributes_to = start, self.closed_at[at] + 1
        return found

    def _is_inside(self, at: int, parent: int) -> bool:
        """By indentation, which a missing bracket in the definition above does not upset."""
        return self.indents[at] > self.indents[parent] or self._is_aside(at)

    def _is_aside(self, at: int) -> bool:
        """Lines that stand to the left of their block without ending it."""
        line = self.code[at]
        return line[0] in "{)]>#\0" or bool(re.fullmatch(r"private|protected|public|\w+ ?:", line))

    def _defined(self, at: int, parent: tuple[str, str, int, int] | None) -> tuple[str, str]:
        line = self.code[at][:_HEAD_CHARACTERS]
        # Whether members are declared here, and not statements, parameters or arguments.
        if parent:
            level = self.depths[at] - self.depths[parent[2]]
            among_members = parent[1] == "scope" and level <= (self.name != "python")
        else:
            in_block = self.name == "go" or (self.name == "python" and not self.depths[at])
            among_members = not self.indents[at] or in_block
        for role, pattern in self.patterns:
            if not (match := pattern.match(line)):
                continue
            if role == "signature" and not self._is_signature(at, match, among_members):
                continue
            if role == "variable" and not among_members:
                in_function = parent and parent[1] == "function"
                if in_function or not _HOLDS_FUNCTION.search(line):
                    continue
            qualified = f"{match.groupdict().get('owner') or ''}.{match['name']}"
            name = ".".join(re.findall(r"[^.:]+", re.sub("<.*>", "", qualified)))
            holds_code = role == "variable" and _HOLDS_FUNCTION.search(line)
            return name, "function" if holds_code else role
        return "", ""

    def _is_signature(self, at: int, match: re.Match[str], among_members: bool) -> bool:
        """Tells `name(...) {` and a declaration from a call and from `if (...) {`."""
        if _STATEMENT.match(match.string):
            return False
        if among_members and match["types"]:
            return True
        if _STATEMENT.match(match["name"]):
            return False
        rest = " ".join(line[:1000] for line in self.code[at : at + 60])[match.end() :]
        depth = 1
        for bracket in re.finditer(r"[()]", rest):
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                after = rest[bracket.end() :][:_HEAD_CHARACTERS]
                # Without semicolons, the line after a call can look like the rest of a head.
                bare = self.name == "javascript" and after.lstrip()[:1] not in "{:"
                return not bare and bool(_BODY_FOLLOWS.match(after))
        return False

    def _start(self, at: int) -> int:
        """C and its kin may put the return type on a line of its own."""
        while (
            self.name == "c" and at and re.fullmatch(r"\w[\w\s:<>,*&]*[\w>*&]", self.code[at - 1])
        ):
            at -= 1
        return at

    def _end(self, first: int) -> int:
        last = self.closed_at[first]
        for at in range(last + 1, len(self.code)):
            if at <= last or not self.code[at]:
                continue
            if self._goes_on(first, last, at):
                last = self.closed_at[at]
            elif self.name != "c" or self.code[at][0] != "#":  # `#if` may upset the brackets
                break
        return last + 1

    def _goes_on(self, first: int, last: int, at: int) -> bool:
        """Whether line `at` belongs to the definition that has run from `first` to `last`."""
        rules, indent, line = self.language, self.indents[first], self.code[at]
        if self.indents[at] > indent or re.search(rules.unfinished, self.code[last][-3:]):
            return True
        if self.name == "python":
            return False
        if self.depths[last + 1] > self.depths[first]:  # a closing bracket is missing
            return self.indents[last] > indent or not re.match(rules.closes, self.code[last])
        closes_it = self.indents[last] > indent and re.match(rules.closes, line)
        return self.indents[at] == indent and bool(closes_it or re.match(rules.goes_on, line))


def _blank(match: re.Match[str]) -> str:
    """Comments vanish. A string of several lines becomes a pair of brackets around them."""
    breaks = match[0].count("\n")
    if match["comment"] is not None:
        return "\n" * breaks
    beside_heredoc = match.groupdict().get("rest") or ""
    return beside_heredoc + "(" + "\n" * breaks + "\0)" if breaks else '""'


def _closing_lines(depths: list[int]) -> list[int]:
    """For each line, the line on which all that it opens is closed; itself if there is none."""
    closed_at = list(range(len(depths) - 1))
    waiting: list[int] = []
    for at in range(len(closed_at)):
        waiting.append(at)
        while waiting and depths[at + 1] <= depths[waiting[-1]]:
            closed_at[waiting.pop()] = at
    return closed_at
