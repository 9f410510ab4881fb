"""Reads the notes folder into a catalog. Only text that it has not seen before is parsed."""

from __future__ import annotations

import marshal
import os
import time
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.note import CACHE_KEY, FOLDER, MOST_BYTES, MOST_NOTES, Entry, Note
from gitnexus_kit.state import file_cache, layout, stats

# By file name and content: a note's fields, or what is wrong with it.
Parsed = dict[tuple[str, bytes], dict[str, Any] | str]

_EXTENSIONS = (".md", ".markdown")
_MISTAKEN_EXTENSIONS = (".txt", ".yaml", ".yml")
_MOST_DEPTH = 8


class Compiler:
    def __init__(self, repo: Repo, folder: str) -> None:
        self.watched: stats.Folders = {}
        self._repo, self._folder, self._began = repo, folder, time.time_ns()
        self._notes: list[Note] = []
        self._problems: list[str] = []
        self._known: Parsed = {}
        self._parsed: Parsed = {}
        self._files_seen = 0

    def run(self) -> dict[str, Any]:
        """The fields of the catalog."""
        if os.path.lexists(self._repo.path(self._folder)):
            memo = layout.NOTES.of(self._repo, "parsed")
            self._known = file_cache.load(memo, CACHE_KEY) or {}
            self._read_folder("")
            if self._parsed.keys() != self._known.keys():
                file_cache.store(memo, CACHE_KEY, self._parsed)
        if (extra := self._files_seen - MOST_NOTES) > 0:
            self._problems.append(f"{FOLDER}: {extra:,} over the limit of {MOST_NOTES:,} notes")
        return self._catalog_fields()

    def _catalog_fields(self) -> dict[str, Any]:
        replaced = _superseded(self._notes)
        packed = []
        by_path: dict[str, list[object]] = {}
        for number, note in enumerate(self._notes):
            is_superseded = note.file in replaced
            packed.append(marshal.dumps(note._replace(superseded=is_superseded).flattened()))
            if is_superseded:
                continue
            for anchor in note.anchors:
                entry = Entry(
                    rank=note.rank,
                    number=number,
                    fingerprint=note.fingerprint,
                    symbol=anchor.symbol,
                    digest=anchor.digest,
                    is_folder=anchor.folder,
                )
                by_path.setdefault(anchor.path, []).append(tuple(entry))  # marshal takes no class
        packed_entries = {path: marshal.dumps(entries) for path, entries in by_path.items()}
        return {"packed": packed, "by_path": packed_entries, "problems": self._problems}

    def _read_folder(self, inner: str) -> None:
        folder = f"{self._folder}/{inner}".rstrip("/")
        try:
            own = self._signature(self._repo.path(folder))
            with os.scandir(self._repo.path(folder)) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            self.watched[folder] = (None, b"", None)
            self._skip(inner, error.strerror)
            return
        signatures: dict[bytes, stats.Signature] = {}
        for entry in entries:
            name, lower = inner + entry.name, entry.name.lower()
            if lower.startswith(".") or lower == "readme.md":
                continue
            if entry.is_symlink() and paths.within(self._repo.root, entry.path) is None:
                self._skip(name, "this is a link that leaves the repository")
            elif lower.endswith(_EXTENSIONS):
                signatures[os.fsencode(entry.name)] = self._read_note(name, entry.path)
            elif lower.endswith(_MISTAKEN_EXTENSIONS):
                self._skip(name, "a note's name must end in .md")
            elif entry.is_dir(follow_symlinks=False) and inner.count("/") < _MOST_DEPTH:
                self._read_folder(f"{name}/")
            elif os.path.isdir(entry.path):
                self._skip(name, f"this folder is a link, or over {_MOST_DEPTH} levels deep")
        self.watched[folder] = (own, b"\0".join(signatures), stats.combine([*signatures.values()]))

    def _read_note(self, name: str, path: str) -> stats.Signature:
        signature = None
        self._files_seen += 1
        try:
            signature = self._signature(path)
            if self._files_seen > MOST_NOTES:
                return signature
            content = text.read_bytes(path, MOST_BYTES)
        except (KitError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            self._skip(name, str(cause).replace(text.quote(path), "this"))
            return signature
        if content is None:
            self._skip(name, "this is a link to nothing")
            return None
        key = (name, content)
        parsed = self._parsed[key] = self._known.get(key) or _parse(name, content)
        if isinstance(parsed, str):
            self._problems.append(parsed)
        else:
            self._notes.append(Note.restored(parsed))
        return signature

    def _signature(self, path: str) -> stats.Signature:
        return stats.trusted(stats.of_path(path), self._began)

    def _skip(self, name: str, cause: str | None) -> None:
        self._problems.append(f"{text.quote(f'{FOLDER}/{name}')}: {cause}")


def _parse(name: str, content: bytes) -> dict[str, Any] | str:
    from gitnexus_kit.notes.parse import parse  # it imports PyYAML

    try:
        return parse(name, content).flattened()
    except KitError as error:
        return text.printable(str(error))


def _superseded(notes: list[Note]) -> set[str]:
    """An unapproved note cannot put an approved one out of force, nor can a circle of notes."""
    by_id = {note.id.lower(): note for note in notes}
    older: dict[str, str] = {}  # the file that each file supersedes
    for note in notes:
        old = by_id.get(note.supersedes.lower())
        if old and (note.approved or not old.approved):
            older[note.file] = old.file
    replaced: set[str] = set()
    for newest in older.keys() - older.values():
        file = older.get(newest)
        while file and file not in replaced:
            replaced.add(file)
            file = older.get(file)
    return replaced
