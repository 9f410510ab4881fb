"""Every note beside the working tree, for listing and checking."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.notes import catalog, paths
from gitnexus_kit.notes.anchored_code import AnchoredCode
from gitnexus_kit.notes.note import Anchor, Checked, Note
from gitnexus_kit.text import quote

SCHEMA_VERSION = 1
_MEANINGS = {
    "outside": "is behind a link that leaves the repository",
    "gone": "is gone",
    "changed": "has changed",
    "unchecked": "is unchecked: it has no digest, or cannot be read",
}


class Review(NamedTuple):
    notes: list[Checked]  # in the order of delivery; superseded ones too
    skipped: list[str]

    @property
    def in_force(self) -> list[Checked]:
        return [checked for checked in self.notes if not checked.note.superseded]

    @property
    def failures(self) -> list[str]:
        return self.skipped + self.findings("gone")

    def findings(self, state: str) -> list[str]:
        lines = []
        for checked in self.in_force:
            lines += _findings(checked, state)
        return lines

    def as_json(self) -> dict[str, object]:
        notes = [_as_json(checked) for checked in self.notes]
        return {"schemaVersion": SCHEMA_VERSION, "notes": notes, "skipped": self.skipped}


def of(repo: Repo, places: list[tuple[str, str]] | None = None) -> Review:
    """All notes, or those that bear on these paths and symbols."""
    compiled, code = catalog.load(repo), AnchoredCode(repo)
    notes, skipped = [], list(compiled.problems)
    for note in sorted(compiled.notes(), key=lambda note: note.rank):
        if places and not any(_is_about(note, path, symbol) for path, symbol in places):
            continue
        checked = code.check(note)
        if checked.state == "outside":
            skipped += _findings(checked, "outside")
        else:
            notes.append(checked)
    return Review(notes=notes, skipped=skipped)


def _is_about(note: Note, path: str, symbol: str) -> bool:
    return any(bears_on(anchor, path, symbol) for anchor in note.anchors)


def bears_on(anchor: Anchor, path: str, symbol: str) -> bool:
    if anchor.path == path and anchor.symbol and symbol:
        return f".{symbol}." in f".{anchor.symbol}." or f".{anchor.symbol}." in f".{symbol}."
    return anchor.path in paths.with_parents(path) or path in (*paths.with_parents(anchor.path), "")


def _findings(checked: Checked, state: str) -> list[str]:
    file = quote(checked.note.path)
    return [f"{file}: {quote(str(anchor))} {_MEANINGS[state]}" for anchor in checked.anchors(state)]


def _as_json(checked: Checked) -> dict[str, object]:
    note = checked.note
    return {
        "id": note.id,
        "file": note.path,
        "kind": note.kind,
        "title": note.title,
        "body": note.body,
        "state": checked.state,
        "anchors": [
            {"anchor": str(anchor), "state": state, "digest": anchor.digest or None}
            for anchor, state in zip(note.anchors, checked.states, strict=True)
        ],
        "origin": note.origin or None,
        "approved": note.approved,
        "supersedes": note.supersedes or None,
        "superseded": note.superseded,
    }
