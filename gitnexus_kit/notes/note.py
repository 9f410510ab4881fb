"""What a note is."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from gitnexus_kit import __version__

# By qualified symbol, or "" for the whole. Empty if the path is gone. None: it is unknowable.
Digests = dict[str, str] | None

FOLDER = ".gitnexus-kit/notes"
FORMAT_VERSION = 1
CACHE_KEY = (2, __version__, sys.version_info[:2])
KINDS = ("gotcha", "invariant", "decision")  # in the order of delivery
STATES = ("outside", "gone", "changed", "unchecked", "current")  # the worst first

MOST_BYTES = 64 * 1024
MOST_TITLE_CHARACTERS = 200
MOST_ANCHORS = 50
MOST_NOTES = 10_000


class Anchor(NamedTuple):
    path: str  # from the root, without a trailing slash
    symbol: str = ""
    folder: bool = False
    digest: str = ""

    def __str__(self) -> str:
        if self.symbol:
            return f"{self.path}::{self.symbol}"
        return f"{self.path}/" if self.folder else self.path


class Note(NamedTuple):
    kind: str
    title: str
    anchors: tuple[Anchor, ...]
    body: str = ""
    origin: str = ""
    supersedes: str = ""
    approved: bool = False
    fingerprint: str = ""  # of the text; what an approval must be equal to
    file: str = ""  # within the notes folder
    superseded: bool = False

    @property
    def id(self) -> str:
        return self.file.rpartition(".")[0]

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.file}"

    @property
    def rank(self) -> int:
        """The order of delivery: by kind, with all approved notes first."""
        rank = KINDS.index(self.kind)
        return rank if self.approved else len(KINDS) + rank

    def flattened(self) -> dict[str, Any]:
        return {**self._asdict(), "anchors": [anchor._asdict() for anchor in self.anchors]}

    @staticmethod
    def restored(fields: dict[str, Any]) -> Note:
        anchors = tuple(Anchor(**anchor) for anchor in fields["anchors"])
        return Note(**{**fields, "anchors": anchors})


class Entry(NamedTuple):
    """One anchor of one note, as the catalog lists it."""

    rank: int
    number: int  # of the note in the catalog
    fingerprint: str
    symbol: str
    digest: str
    is_folder: bool


class Match(NamedTuple):
    """An anchor that concerns what an agent reads or edits."""

    entry: Entry
    path: str  # the anchored one
    reason: str = ""  # why it is shown, if not for the file itself


class Checked(NamedTuple):
    """A note beside the working tree."""

    note: Note
    states: tuple[str, ...]  # one for each anchor
    reason: str = ""  # why it is shown, if not for the file itself

    @property
    def state(self) -> str:
        return min(self.states, key=STATES.index)

    def anchors(self, *states: str) -> list[Anchor]:
        pairs = zip(self.note.anchors, self.states, strict=True)
        return [anchor for anchor, state in pairs if state in states]


def digest_of(content: bytes) -> str:
    """The same for every kind of line end."""
    import hashlib  # a warm call hashes nothing

    return hashlib.sha256(content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).hexdigest()[:16]
