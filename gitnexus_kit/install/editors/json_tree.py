"""Parses JSON with comments and trailing commas, and keeps the place of every value."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any, NoReturn

from gitnexus_kit.install.editors.encoding import FormatError

MOST_DEPTH = 64

KeyPath = tuple[str | int, ...]

_GAP = re.compile(r"[ \t\r\n]+|(?P<comment>//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_SCALAR = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"|-?[0-9][0-9.eE+-]*|true|false|null')


@dataclass
class Node:
    start: int
    end: int = 0
    value: Any = None
    key: str | int = 0  # in its parent
    entry_start: int = 0  # where its key starts, or the value itself in a list
    comma: int | None = None
    children: list[Node] = field(default_factory=list)
    content_end: int = 0  # after the last value, comma or comment inside the brackets

    def child(self, key: str | int) -> Node | None:
        # Of two equal keys the last one counts, as in the hosts' own parsers.
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str, path: KeyPath = ()) -> Node | None:
    """The top-level object, or None if the text holds only blanks and comments.

    Every node has its value, but only those along `path` are sure to have their children.
    """
    parser = _Parser(text)
    if not parser.peek():
        return None
    if parser.peek() != "{":
        raise parser.error("the file must hold a JSON object")
    root = parser.value(depth=1, path=path)
    if parser.peek():
        raise parser.error("there is more text after the closing brace")
    return root


def departures_from_json(text: str) -> dict[str, int]:
    """What the text has that strict JSON forbids, each with the first line that has it."""
    parser = _Parser(text)
    if parser.peek():
        parser.value(depth=1, path=())
        parser.peek()
    return {departure: line_at(text, offset) for departure, offset in parser.departures.items()}


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_STRICT_JSON = json.JSONDecoder(parse_constant=_refuse_constant)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.content_end = 0
        self.departures: dict[str, int] = {}
        self.is_strict_so_far = True

    def error(self, reason: str) -> FormatError:
        return FormatError(line_at(self.text, self.at), reason)

    def peek(self) -> str:
        while gap := _GAP.match(self.text, self.at):
            self.at = gap.end()
            if gap["comment"]:
                self.content_end = self.at
                self.departures.setdefault("a comment", gap.start())
        return self.text[self.at : self.at + 1]

    def advance(self, length: int = 1) -> int:
        self.at = self.content_end = self.at + length
        return self.at

    def expected(self, what: str) -> FormatError:
        actual = repr(self.peek()) if self.peek() else "the end of the file"
        return self.error(f"expected {what}, found {actual}")

    def value(self, depth: int, path: KeyPath | None = None) -> Node:
        """`path` leads on from here to what is edited. It is None off that way."""
        if self.peek() in ("{", "["):
            if path is None and (node := self.strict_container()):
                return node
            return self.container(depth, path)
        start, match = self.at, _SCALAR.match(self.text, self.at)
        if not match:
            raise self.expected("a JSON value")
        token = match.group()
        try:
            value = json.loads(token, strict=False)
        except ValueError:
            raise self.error("this string or number is not valid JSON") from None
        return Node(start, self.advance(len(token)), value)

    def strict_container(self) -> Node | None:
        """Python's own parser is far faster, which counts for a host's file of many megabytes."""
        if not self.is_strict_so_far:
            return None
        start = self.at
        try:
            value, end = _STRICT_JSON.raw_decode(self.text, start)
        except (ValueError, RecursionError):
            self.is_strict_so_far = False  # each failure costs a pass over the text
            return None
        return Node(start, self.advance(end - start), value)

    def container(self, depth: int, path: KeyPath | None) -> Node:
        if depth > MOST_DEPTH:
            raise self.error(f"values are nested deeper than the limit of {MOST_DEPTH} levels")
        node = Node(self.at)
        closer = "}" if self.peek() == "{" else "]"
        self.advance()
        while self.peek() != closer:
            if node.children and node.children[-1].comma is None:
                raise self.expected(f"a comma or {closer}")
            entry_start = self.at
            key = self.key() if closer == "}" else len(node.children)
            child = self.value(depth + 1, path[1:] if path and path[0] == key else None)
            child.key, child.entry_start = key, entry_start
            node.children.append(child)
            if self.peek() == ",":
                child.comma = self.advance() - 1
        if node.children and node.children[-1].comma is not None:
            self.departures.setdefault("a trailing comma", node.children[-1].comma)
        node.content_end = self.content_end
        node.end = self.advance()
        if closer == "}":
            node.value = {child.key: child.value for child in node.children}
        else:
            node.value = [child.value for child in node.children]
        return node

    def key(self) -> str:
        if self.peek() != '"':
            raise self.expected("a key in double quotes")
        key: str = self.value(0).value
        if self.peek() != ":":
            raise self.expected("a colon")
        self.advance()
        return key
