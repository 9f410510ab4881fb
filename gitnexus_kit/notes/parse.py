"""From a note's file to a note."""

from __future__ import annotations

import re

import yaml

from gitnexus_kit.model import KitError
from gitnexus_kit.notes import spelling
from gitnexus_kit.notes.document import Document
from gitnexus_kit.notes.note import (
    FORMAT_VERSION,
    KINDS,
    MOST_ANCHORS,
    MOST_TITLE_CHARACTERS,
    Anchor,
    Note,
)
from gitnexus_kit.text import quote


def parse(file: str, content: bytes) -> Note:
    """Raises KitError with the file, the line and the cause."""
    return read(Document.decoded(file, content))


def read(document: Document) -> Note:
    _check_version(document)
    kind, title = _text(document, "kind").lower(), _text(document, "title")
    if kind not in KINDS:
        given = f", not {quote(kind)}" if kind else ""
        raise _error(document, "kind", f"`kind` must be gotcha, decision or invariant{given}")
    if not 0 < len(title) <= MOST_TITLE_CHARACTERS:
        cause = f"`title` must have 1 to {MOST_TITLE_CHARACTERS} characters"
        raise _error(document, "title", cause)
    fingerprint = document.fingerprint()
    return Note(
        file=document.file,
        kind=kind,
        title=title,
        anchors=_anchors(document),
        body=re.sub(r"\r\n?", "\n", document.body).strip("\n").rstrip(),
        origin=_text(document, "origin"),
        supersedes=spelling.note_id(_text(document, "supersedes")),
        approved=_text(document, "approval") == fingerprint,
        fingerprint=fingerprint,
    )


def anchor_nodes(document: Document) -> list[yaml.Node]:
    node = document.value("anchors")
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node] if node else []


def stamp_nodes(document: Document) -> list[tuple[yaml.Node, yaml.Node]]:
    node = document.value("digests")
    if node is None:
        return []
    if not isinstance(node, yaml.MappingNode):
        raise _error(document, "digests", "`digests` must be lines of `anchor: digest`")
    return list(node.value)


def _check_version(document: Document) -> None:
    version = _text(document, "version")
    match = re.fullmatch(r"[vV]?(\d{1,9})(?:\.0+)?", version or "1")
    if not match or not int(match[1]):
        cause = f"`version` must be a whole number from 1, not {quote(version)}"
        raise _error(document, "version", cause)
    if int(match[1]) > FORMAT_VERSION:
        cause = f"note format {version} is newer than this kit's format {FORMAT_VERSION}"
        raise _error(document, "version", f"{cause}; upgrade gitnexus-kit")


def _anchors(document: Document) -> tuple[Anchor, ...]:
    nodes = anchor_nodes(document)
    if not 0 < len(nodes) <= MOST_ANCHORS:
        raise _error(document, "anchors", f"`anchors` must list 1 to {MOST_ANCHORS} anchors")
    stamps = []
    for key, value in stamp_nodes(document):
        stamp = _anchor(document, key)
        stamps.append(stamp._replace(digest=_scalar(document, value, "a digest").lower()))
    written = [_anchor(document, node) for node in nodes]
    taken = {str(anchor) for anchor in written}
    distinct = {}
    for anchor in written:
        free = [
            stamp for stamp in stamps if stamp.symbol == anchor.symbol or str(stamp) not in taken
        ]
        stamped = _stamped(anchor, free)
        distinct[stamped.path, stamped.symbol] = stamped
    return tuple(distinct.values())


def _stamped(anchor: Anchor, stamps: list[Anchor]) -> Anchor:
    """A stamp gives the qualified name that a short one stood for when it was taken."""
    for stamp in sorted(stamps, key=lambda stamp: len(stamp.symbol)):
        if stamp.path == anchor.path and f".{stamp.symbol}".endswith(f".{anchor.symbol}"):
            return stamp
    return anchor


def _anchor(document: Document, node: yaml.Node) -> Anchor:
    written = _scalar(document, node, "an anchor (path, path::symbol or dir/)")
    try:
        return spelling.anchor(written)
    except KitError as error:
        raise document.error(str(error), document.span(node).start) from None


def _text(document: Document, name: str) -> str:
    node = document.value(name)
    return " ".join(_scalar(document, node, f"`{name}`").split()) if node else ""


def _scalar(document: Document, node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        cause = f"{what} must be plain text; put it in quotes if it has brackets or a colon"
        raise document.error(cause, document.span(node).start)
    # YAML's escapes can spell half of a character, which nothing could print or open.
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _error(document: Document, name: str, cause: str) -> KitError:
    field = document.fields.get(name)
    return document.error(cause, document.span(field.key).start if field else 0)
