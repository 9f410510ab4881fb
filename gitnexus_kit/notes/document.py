"""A note's file as text: where its header's fields are, and what an approval covers."""

from __future__ import annotations

import re
from typing import NamedTuple

import yaml

from gitnexus_kit import text
from gitnexus_kit.model import KitError
from gitnexus_kit.notes.note import FOLDER, digest_of
from gitnexus_kit.settings import yaml_nodes

_LINE_END = r"(?:\r\n|\r(?!\n)|\n)"
_OPENING = re.compile(rf"\s*---[ \t]*{_LINE_END}")
_CLOSING = re.compile(rf"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:{_LINE_END}|\Z)")
_CONFLICT = re.compile(r"(?<![^\r\n])(?:<{7}|>{7})(?![^ \r\n])")
_SYNONYMS = {"anchor": "anchors", "format": "version", "formatversion": "version"}


class Field(NamedTuple):
    key: yaml.Node
    value: yaml.Node


class Span(NamedTuple):
    """Positions in the file's text."""

    start: int
    end: int


class Document:
    def __init__(self, file: str, source: str) -> None:
        self.file, self.source = file, source
        self.label = text.quote(f"{FOLDER}/{file}")
        if conflict := _CONFLICT.search(source):
            raise self.error("this is a merge conflict marker", conflict.start())
        opening = _OPENING.match(source)
        closing = opening and _CLOSING.search(source, opening.end())
        if not opening or not closing:
            raise self.error("a note starts with a YAML header between two lines of ---", 0)
        self.header_end, self.body = closing.start(), source[closing.end() :]
        first_line = self._line_at(opening.end())
        # Positions count the line breaks that stand in for what comes before the header.
        self._shift = opening.end() - (first_line - 1)
        root = yaml_nodes.compose(self.label, source[opening.end() : self.header_end], first_line)
        if not isinstance(root, yaml.MappingNode):
            raise self.error("the header must be lines of `key: value`", opening.end())
        self.fields: dict[str, Field] = {}
        for key, value in root.value:
            name = text.squash(str(yaml_nodes.plain(key)))
            name = _SYNONYMS.get(name, name)
            if name and name in self.fields:
                raise self.error(f"{text.quote(name)} is given twice", self.span(key).start)
            self.fields[name] = Field(key, value)

    @classmethod
    def decoded(cls, file: str, content: bytes) -> Document:
        return cls(file, yaml_nodes.decode(text.quote(f"{FOLDER}/{file}"), content))

    def value(self, name: str) -> yaml.Node | None:
        field = self.fields.get(name)
        if field is None or yaml_nodes.is_null(field.value):
            return None
        return field.value

    def span(self, node: yaml.Node) -> Span:
        return Span(node.start_mark.index + self._shift, node.end_mark.index + self._shift)

    def fingerprint(self) -> str:
        """A digest of all the text but the approval's own value."""
        if "approval" not in self.fields:
            return digest_of(self.source.encode())
        start, end = self.span(self.fields["approval"].value)
        return digest_of((self.source[:start] + self.source[end:]).encode())

    def error(self, cause: str, position: int) -> KitError:
        return KitError(f"{self.label}:{self._line_at(position)}: {cause}")

    def _line_at(self, position: int) -> int:
        return len(re.findall(_LINE_END, self.source[:position])) + 1
