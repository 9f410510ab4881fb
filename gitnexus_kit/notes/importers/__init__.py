"""Brings in other tools' notes: unapproved, and without digests, since those tools keep none."""

from __future__ import annotations

import os
import posixpath

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import adding, catalog, measure, paths, spelling
from gitnexus_kit.notes.anchored_code import AnchoredCode, matching
from gitnexus_kit.notes.importers import sidegraph, simplegraph
from gitnexus_kit.notes.importers.foreign import Foreign, Place, Store
from gitnexus_kit.notes.note import FOLDER, MOST_NOTES, MOST_TITLE_CHARACTERS, Anchor, Note
from gitnexus_kit.text import quote

_READERS = (sidegraph, simplegraph)


class Import:
    def __init__(self, repo: Repo) -> None:
        self.added: list[Note] = []
        self.present = 0
        self.retired = 0
        self.skipped: list[str] = []
        self._repo, self._code = repo, AnchoredCode(repo)
        notes = catalog.load(repo).notes()
        self._origins, self._room = {note.origin for note in notes}, MOST_NOTES - len(notes)
        self._paths = measure.visible_paths(repo)

    def run(self, folder: str) -> None:
        """`folder` is a store, or holds one under its usual name."""
        stores = []
        for reader in _READERS:
            usual = os.path.join(folder, reader.FOLDER)
            # A link in someone's branch must not copy outside text into files that get committed.
            places = [folder]
            if paths.within(os.path.realpath(folder), usual):
                places.insert(0, usual)
            if place := next(filter(reader.is_store, places), None):
                stores.append((reader, Store(os.path.realpath(place), self.skipped)))
        if not stores:
            raise KitError(f"{quote(folder)} holds no simplegraph or Sidegraph store")
        records: list[Foreign] = []
        for reader, store in stores:
            records += reader.read(store)
        for record in records:
            try:
                self._take(record)
            except KitError as error:
                self.skipped.append(f"{quote(record.origin)}: {error}")

    def _take(self, record: Foreign) -> None:
        origin = " ".join(record.origin.split())
        file = adding.file_name(record.title, origin)
        if record.retired:
            self.retired += 1
        elif origin in self._origins or os.path.lexists(self._repo.path(f"{FOLDER}/{file}")):
            self.present += 1
        elif len(self.added) >= self._room:
            raise KitError(f"over the limit of {MOST_NOTES:,} notes")
        else:
            self.added.append(adding.create(self._repo, self._draft(record, origin), file))
            self._origins.add(origin)

    def _draft(self, record: Foreign, origin: str) -> Note:
        distinct: dict[str, Anchor] = {}
        for place in record.places:
            for anchor in self._anchors(place):
                distinct[str(anchor)] = anchor
        anchors = tuple(distinct.values())
        if not anchors:
            raise KitError("it is anchored to no file")
        title, body = " ".join(record.title.split()), record.body
        if len(title) > MOST_TITLE_CHARACTERS:
            title, body = f"{title[: MOST_TITLE_CHARACTERS - 3]}...", f"{title}\n\n{body}"
        return Note(kind=record.kind, title=title, body=body, anchors=anchors, origin=origin)

    def _anchors(self, place: Place) -> list[Anchor]:
        """The symbols that the file defines, or else the file."""
        spelled, own_symbol = spelling.split(place.path)
        path = posixpath.normpath(spelled)
        if os.path.isabs(path):
            path = paths.within(self._repo.root, path) or path
        anchors = []
        for full_path in self._paths_ending_in(path):
            is_folder = spelled.endswith("/") or os.path.isdir(self._repo.path(full_path))
            whole = spelling.at(full_path, "", is_folder)
            names = self._qualified_names(full_path, [own_symbol, *place.symbols])
            anchors += [whole._replace(symbol=name) for name in names] or [whole]
        return anchors

    def _paths_ending_in(self, path: str) -> list[str]:
        if path in self._paths:
            return [path]
        return sorted(known for known in self._paths if known.endswith(f"/{path}")) or [path]

    def _qualified_names(self, path: str, symbols: list[str]) -> list[str]:
        names = []
        for written in filter(None, symbols):
            _, symbol = spelling.split(f"::{written}")
            names += matching(self._code.digests(path, True) or {}, symbol)
        return names
