"""Finds the files that may use a definition on either side of a change, within one budget."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dependents import Dependents
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.spellings import Spellings
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As

MOST_FILES = 1000  # unchanged ones, for one question


class NearSearch:
    """Past the limit or the time, only the changed files are searched, and the name is noted."""

    def __init__(self, changes: ChangeSet, until: float) -> None:
        self._changes, self._until = changes, until
        self._opened: set[str] = set()
        self.unsearched_names: set[str] = set()
        self.unreadable: dict[str, Unparsed] = {}

    def users_of(self, name: str, homes: set[str]) -> dict[str, set[str]]:
        """By path: the names under which a file may use what the `homes` define as `name`."""
        changes = self._changes
        users: dict[str, set[str]] = defaultdict(set)
        for family in sorted(set(map(family_of, homes or changes.files)) - {""}):
            is_open = self._open(name, self._holders(family, {name}, As.NAME))
            within = None if is_open else set(changes.files)
            for side in (changes.before, changes.after):
                symbols = _symbols_named(side, name, homes if within is None else homes & within)
                most_files = MOST_FILES + len(changes.files)
                found = Spellings(side, family, symbols, most_files, within, As.NAME, {name})
                self.unreadable.update(found.unparsed)
                # Its aliases may have led to more files.
                if not self._open(name, found.files.keys() | found.unread):
                    continue
                for path in found.files:
                    users[path] |= found.names_in(path) | found.local_names[path]
        for path in changes.files.keys() if name in self.unsearched_names else ():
            users[path].add(name)
        return users

    def importers_of(self, path: str) -> list[str]:
        """The files whose import of this one may have come or gone."""
        changes, family = self._changes, family_of(path)
        paths = {other for other in changes.files if family_of(other) == family}
        if self._may_have_other_importers(path):
            holders = self._holders(family, self._import_words(path), As.IMPORT)
            holders.update(changes.after.evaluator_of(family).rules.wordless_importers(path))
            if self._open(path, holders):
                paths |= holders
        changes.after.project.parse(paths)
        return sorted(paths)

    def dependents_of(self, names: set[str], family: str) -> Dependents:
        """The files that depend on a changed contract with one of these names."""
        dependents = Dependents(self._changes, family, only=names)
        asked = names & dependents.names
        has_time = time.monotonic() < self._until
        files_left = MOST_FILES - len(self._opened) if has_time else 0
        parsed = dependents.read(self._opened | self._changes.files.keys(), files_left)
        if parsed >= files_left:
            self.unsearched_names |= asked
        self._opened |= dependents.files.keys() - self._changes.files.keys()
        self.unreadable.update(dependents.unparsed)
        return dependents

    def _holders(self, family: str, words: set[str], how: As) -> set[str]:
        holders = search.holders_of(self._changes.after.project, family, words, how=how)
        self.unreadable.update(holders.unreadable)
        return set().union(*holders.by_word.values())

    def _open(self, name: str, paths: Collection[str]) -> bool:
        """Takes these files from the budget. If it lacks them, `name` counts as not searched."""
        new = set(paths) - self._opened - self._changes.files.keys()
        is_late = time.monotonic() >= self._until
        if new and (is_late or len(self._opened) + len(new) > MOST_FILES):
            self.unsearched_names.add(name)
            return False
        self._opened |= new
        return True

    def _import_words(self, path: str) -> set[str]:
        """In some languages an import names a definition, and not its file."""
        words: set[str] = set()
        for side in (self._changes.before, self._changes.after):
            rules = side.evaluator_for(path).rules
            words |= rules.module_words(path)
            file = side.project.source(path) if path in side.project.paths else None
            if file and not rules.modules_are_values:
                words.update(each.name for each in file.outline.definitions if not each.owner)
        return words - {""}

    def _may_have_other_importers(self, path: str) -> bool:
        """Whether an import that nobody has edited can have begun or ceased to lead to it."""
        changes = self._changes
        rules = changes.after.evaluator_for(path).rules
        if changes.manifests or not rules.modules_are_values:
            return True
        words = rules.module_words(path)
        for other, file in changes.files.items():
            if (file.is_added or file.is_removed) and words & rules.module_words(other):
                return True
        return False


def _symbols_named(side: Resolver, name: str, homes: set[str]) -> set[Symbol]:
    symbols: set[Symbol] = set()
    for path in homes & side.project.paths:
        if file := side.project.source(path):
            symbols.update(Symbol.of(path, definition) for definition in file.named(name))
    return symbols
