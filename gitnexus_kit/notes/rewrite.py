"""Changes single values in a note's file. All else stays, down to encoding and line ends."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from typing import NamedTuple

import yaml

from gitnexus_kit import text
from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import parse, spelling
from gitnexus_kit.notes.document import Document, Span
from gitnexus_kit.notes.note import MOST_BYTES, Anchor, Note


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class NoteFile:
    def __init__(self, repo: Repo, note: Note) -> None:
        tracked_links.refuse(repo.root, note.path)
        self._path = os.path.realpath(repo.path(note.path))
        self._content = text.read_bytes(self._path, MOST_BYTES) or b""
        self.document = Document.decoded(note.file, self._content)
        self.note = parse.read(self.document)

    def save(self, changed: Document) -> None:
        content = text.encoded_like(self._content, changed.source)
        if len(content) > MOST_BYTES:
            raise KitError(f"{changed.label} would pass the limit of {MOST_BYTES:,} bytes")
        if text.read_bytes(self._path, MOST_BYTES) != self._content:
            raise KitError(f"{changed.label} was edited meanwhile, and is left as it is")
        descriptor, temporary = tempfile.mkstemp(prefix=".", dir=os.path.dirname(self._path))
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
            shutil.copymode(self._path, temporary)
            os.replace(temporary, self._path)
        except OSError:
            os.unlink(temporary)
            raise


def scalar(value: str) -> str:
    """One line of YAML that every reader takes for this text, in a list or as a key."""
    if re.fullmatch(r"[\w.](?:[\w./ -]|:(?=[\w:]))*(?<! )", value):
        try:
            if yaml.safe_load(value) == value:
                return value
        except (yaml.YAMLError, ValueError):
            pass
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**6).strip()


def stamp_lines(anchors: tuple[Anchor, ...]) -> list[str]:
    return [f'  {scalar(str(anchor))}: "{anchor.digest}"' for anchor in anchors if anchor.digest]


def approved(document: Document, anchors: tuple[Anchor, ...]) -> Document:
    """The note with the digests of these anchors, and an approval of the resulting text."""
    before = parse.read(document)
    stamps = stamp_lines(anchors)
    if stamps or "digests" in document.fields:
        document = _with_field(document, "digests", "", stamps)
    document = _with_field(document, "approval", ' ""', [])
    document = _with_field(document, "approval", f' "{document.fingerprint()}"', [])
    after = parse.read(document)
    kept = ("kind", "title", "body", "origin", "supersedes")
    if not after.approved or any(getattr(before, name) != getattr(after, name) for name in kept):
        raise _too_intricate(document)
    return document


def moved(document: Document, moves: dict[str, str]) -> Document:
    """The note with other paths in its anchors. The digests stay, and so do the flags."""
    edits = set()
    stamp_keys = [key for key, _ in parse.stamp_nodes(document)]
    for node in (*parse.anchor_nodes(document), *stamp_keys):
        anchor = spelling.anchor(node.value)
        if anchor.path in moves:
            start, end = _tight_span(document, node)
            edits.add(Edit(start, end, scalar(str(anchor._replace(path=moves[anchor.path])))))
    return _edited(document, list(edits))


def _with_field(document: Document, name: str, inline: str, below: list[str]) -> Document:
    source = document.source
    newline = re.findall(r"\r\n|\r|\n", source[: document.header_end])[-1]
    first_field = next(iter(document.fields.values()))
    margin = " " * first_field.key.start_mark.column
    if name not in document.fields:
        lines = "".join(margin + line + newline for line in (f"{name}:{inline}", *below))
        return _edited(document, [Edit(document.header_end, document.header_end, lines)])
    key, value = document.fields[name]
    start = document.span(key).end
    old_values: list[yaml.Node] = []
    if name == "digests":
        for stamp in parse.stamp_nodes(document):
            old_values += stamp
    old_values = old_values or [value]
    in_braces = getattr(value, "flow_style", False)
    end = _tight_span(document, value if in_braces else old_values[-1]).end
    if end <= start:
        raise _too_intricate(document)
    comments = _comments_around(document, old_values, start, end)
    lines = "".join(newline + margin + line for line in (*comments, *below))
    return _edited(document, [Edit(start, end, f":{inline}{lines}")])


def _comments_around(document: Document, nodes: list[yaml.Node], start: int, end: int) -> list[str]:
    """What lies between the nodes can only be punctuation and comments."""
    gaps = []
    for node in nodes:
        span = document.span(node)
        gaps.append(document.source[start : span.start])
        start = span.end
    gaps.append(document.source[start:end])
    return [f"  {comment}" for comment in re.findall(r"#[^\r\n]*", "\n".join(gaps))]


def _tight_span(document: Document, node: yaml.Node) -> Span:
    start, end = document.span(node)
    return Span(start, start + len(document.source[start:end].rstrip()))


def _edited(document: Document, edits: list[Edit]) -> Document:
    source = document.source
    for start, end, replacement in sorted(edits, reverse=True):
        source = source[:start] + replacement + source[end:]
    try:
        changed = Document(document.file, source)
        parse.read(changed)
    except KitError:
        raise _too_intricate(document) from None
    return changed


def _too_intricate(document: Document) -> KitError:
    cause = "its header cannot be edited in place; write one key to a line, without aliases"
    return KitError(f"{document.label} is left as it is: {cause}")
