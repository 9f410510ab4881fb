"""A file's text and its columns, as the outlines count them and as a language server does."""

import re
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.symbols.outline import Spot

_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
_DOTTED_NAME = re.compile(r"[\w$#]+(?:\.[\w$#]+)*")


class Name(NamedTuple):
    word: str  # empty if there is none
    is_first: bool  # on its line


class Text:
    def __init__(self, content: bytes) -> None:
        try:
            source = text.decode_source(content)
        except UnicodeDecodeError:  # it has no outline either
            source = ""
        self.for_server = source.replace("\r\n", "\n").replace("\r", "\n")

    def line(self, number: int) -> str:
        """From 1. Empty if there is no such line."""
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def character_of(self, spot: Spot) -> int:
        """The protocol counts units of UTF-16."""
        before = self.line(spot.line).encode()[: spot.column]
        letters = before.decode(errors="replace")
        return len(letters.encode("utf-16-le")) // 2

    def word_at(self, spot: Spot) -> str:
        rest = self.line(spot.line).encode()[spot.column :]
        dotted = _DOTTED_NAME.match(rest.decode(errors="replace"))
        return dotted[0].partition(".")[0] if dotted else ""

    def name_at(self, line: int, character: int) -> Name:
        """The name that a server's column touches. In `self.total`, that is `total`."""
        source = self.line(line)
        index = len(source.encode("utf-16-le")[: 2 * character].decode("utf-16-le", "ignore"))
        # To touch it is enough: ty counts a byte order mark as a column, and others do not.
        seen = set()
        for dotted in _DOTTED_NAME.finditer(source):
            name = dotted[0].rpartition(".")[2]
            if dotted.end() >= index:
                return Name(name if dotted.start() <= index else "", is_first=name not in seen)
            seen.add(name)
        return Name("", is_first=False)

    @cached_property
    def _lines(self) -> list[str]:
        return self.for_server.split("\n")  # `splitlines` would also cut at a form feed


def is_plain(content: bytes) -> bool:
    """Whether every server reads this file from the disk as the outlines do."""
    if b"\0" in content[:4] or (b"\r" in content and _LONE_CARRIAGE_RETURN.search(content)):
        return False
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
