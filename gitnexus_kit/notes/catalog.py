"""All notes, compiled. While no note has been touched, loading is one stat sweep and one read."""

from __future__ import annotations

import marshal
from typing import NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.note import CACHE_KEY, FOLDER, Entry, Note
from gitnexus_kit.state import file_cache, layout, stats


class Catalog(NamedTuple):
    """Notes and entries stay packed until they are asked for."""

    packed: list[bytes]
    by_path: dict[str, bytes]  # the entries of the notes that are in force, by anchored path
    problems: list[str]

    def note(self, number: int) -> Note:
        return Note.restored(marshal.loads(self.packed[number]))

    def notes(self) -> list[Note]:
        return [self.note(number) for number in range(len(self.packed))]

    def entries(self, path: str) -> list[Entry]:
        if path not in self.by_path:
            return []
        return [Entry(*fields) for fields in marshal.loads(self.by_path[path])]


def load(repo: Repo) -> Catalog:
    folder = paths.within(repo.root, repo.path(FOLDER))
    if folder is None:
        problem = f"{FOLDER}: this is a link that leaves the repository"
        return Catalog(packed=[], by_path={}, problems=[problem])
    path, key = layout.NOTES.of(repo, "catalog"), (CACHE_KEY, folder)
    cached = file_cache.load(path, key)
    if cached:
        watched, fields = cached
        if not stats.moved_folders(repo.root, watched):
            return Catalog(**fields)

    from gitnexus_kit.notes.compiler import Compiler  # only after a note has changed

    compiler = Compiler(repo, folder)
    catalog = Catalog(**compiler.run())
    if compiler.watched:
        file_cache.store(path, key, (compiler.watched, catalog._asdict()))
    return catalog
