"""Anchors as people write them."""

from __future__ import annotations

import posixpath
import re

from gitnexus_kit.model import KitError
from gitnexus_kit.notes.note import FOLDER, Anchor
from gitnexus_kit.text import quote

_LINE_NUMBER = re.compile(r"(?::\d+(?:[:-]\d+)?:?|#L\d+(?:-L?\d+)?)$")
_MOST_CHARACTERS = 1000


def split(typed: str) -> tuple[str, str]:
    """The path, with forward slashes and no line number, and the symbol with dots."""
    if len(typed) > _MOST_CHARACTERS or re.search("[\0\ud800-\udc7f\udd00-\udfff]", typed):
        raise KitError(f"the anchor {quote(typed)} is not a path")
    path, _, symbol = typed.strip().strip("`").partition("::")
    symbol = _LINE_NUMBER.sub("", symbol.strip()).removesuffix("()")
    symbol = re.sub(r"::|:|->|(?<=\w)#", ".", symbol).strip(".")
    return _LINE_NUMBER.sub("", path.strip()).replace("\\", "/"), symbol


def anchor(written: str) -> Anchor:
    """An anchor in a note's file, where paths start at the root."""
    path, symbol = split(written)
    return at(posixpath.normpath(path), symbol, path.endswith("/"))


def at(path: str, symbol: str, folder: bool) -> Anchor:
    checked = Anchor(path=path, symbol=symbol, folder=folder and not symbol)
    parts = path.lower().split("/")
    if parts[0] == ".." or re.match(r"/|~/|[A-Za-z]:/", path):
        raise KitError(f"the anchor {quote(str(checked))} leaves the repository")
    if path in ("", "."):
        raise KitError("an anchor must name a file or a folder inside the repository")
    if ".git" in parts or f"{FOLDER}/".startswith(f"{path}/") or path.startswith(f"{FOLDER}/"):
        raise KitError(f"the anchor {quote(str(checked))} points at git's files or at the notes")
    return checked


def note_id(written: str) -> str:
    """A note is named by its id, its file name or its path."""
    name = written.strip().replace("\\", "/").rpartition(f"{FOLDER}/")[2].removeprefix("./")
    return re.sub(r"(?i)\.(md|markdown)$", "", name)
