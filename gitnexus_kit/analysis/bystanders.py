"""Unchanged files that hold a changed name, and surely mean something else by it.

A large project has hundreds of classes called `User`. When one of them changes, the files that
import another need not be compared.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.meanings import Module, Outside, Role, Symbol
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols import mentions
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import


class Sought(NamedTuple):
    word: str
    how: As


class Bystanders:
    """For one family of languages, in which a name from another file needs an import."""

    def __init__(self, changes: ChangeSet, family: str) -> None:
        self._changes = changes
        self._before = changes.before.evaluator_of(family)
        self._after = changes.after.evaluator_of(family)
        self._origins: set[str] = set()  # the files that offer something else than before
        # By path: the words that are known to mean there what they meant before.
        self.unchanged_in: dict[str, set[str]] = defaultdict(set)
        self._taking_from: dict[str, set[str]] = defaultdict(set)  # bystanders, by what they import
        self._drawn_in: set[str] = set()

    def add_origin(self, path: str) -> None:
        self._origins.add(path)
        for importer in self._taking_from.pop(path, ()):
            self._drawn_in.add(importer)
            self.unchanged_in[importer].clear()

    def take_drawn_in(self) -> list[str]:
        """Those that were bystanders until the change reached a file that they import from."""
        drawn_in, self._drawn_in = self._drawn_in, set()
        return sorted(drawn_in)

    def admit(self, file: SourceFile, sought: Sought) -> bool:
        """Whether it is one. If so, it is drawn in later should the change reach its imports."""
        word, how = sought
        if how is As.TEXT:
            return False
        if not mentions.has(file.outline, word, how):
            return True
        if how is As.MEMBER:
            return False
        entries = [entry for entry in file.outline.imports if _spells(entry, word)]
        if how is As.NAME and not self._is_only_bound_here(file, word, entries):
            return False
        homes = set()
        for entry in entries:
            own = self._homes(file, entry)
            if own is None or not self._origins.isdisjoint(own):
                return False
            homes.update(own)
        for home in homes:
            self._taking_from[home].add(file.path)
        if how is As.NAME:
            self.unchanged_in[file.path].add(word)
        return True

    def _is_only_bound_here(self, file: SourceFile, name: str, entries: list[Import]) -> bool:
        """Whether the file's own imports and definitions decide what it means by this name."""
        outline, rules = file.outline, self._after.rules
        if mentions.has(outline, name, As.MEMBER) or outline.errors or outline.is_open:
            return False
        if any(entry.is_wildcard for entry in outline.imports):
            return False
        if any(not each.block for each in file.member("", name)):
            return True
        return any(not each.holder and rules.bound_name(file, each) == name for each in entries)

    def _homes(self, file: SourceFile, entry: Import) -> list[str] | None:
        """The files that an import leads to on both sides. None if that differs or is not known."""
        meaning = self._after.names.imported(file, entry, Role.VALUE)
        if meaning != self._before.names.imported(file, entry, Role.VALUE):
            return None
        changes = self._changes
        if changes.before.imported_files(file, entry) != changes.after.imported_files(file, entry):
            return None  # as when a barrel has moved, and still offers the same
        if isinstance(meaning, Symbol):
            return [meaning.path]
        if isinstance(meaning, Module):
            return self._after.rules.files_of(meaning)
        return [] if isinstance(meaning, Outside) else None


def _spells(entry: Import, word: str) -> bool:
    written = mentions.marked(f"{entry.module} {entry.name} {entry.alias}", As.TEXT)
    return set(mentions.marked(word, As.TEXT)) <= set(written)
