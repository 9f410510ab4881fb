"""Which stored files hold, use, import or define each name, so that no search reads a large tree.

It is keyed by git's object ids, and so serves every worktree and commit of a clone. A file that it
does not know is read, and so is every file while it is damaged or from another version.
"""

from __future__ import annotations

import hashlib
import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.git import trees
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import layout
from gitnexus_kit.state.store import Schema, Store
from gitnexus_kit.symbols import mentions, outlines
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Outline

_NUMBERS = "I"  # the type of the array in which a word's holders are stored
_SHA1_DIGITS = 40
_SCHEMA = Schema(
    version=2,
    tables="""
        CREATE TABLE about (keys, parser_versions);
        CREATE TABLE words (word PRIMARY KEY, holders) WITHOUT ROWID;
    """,
)


class Entry(NamedTuple):
    path: str
    object_id: str
    content: bytes
    outline: Outline | None


class Lookup(NamedTuple):
    by_word: dict[str, list[str]]
    unknown: list[str]  # the table cannot speak for these files


def key_of(path: str, object_id: str) -> str:
    """The same bytes have another outline in another language."""
    return object_id + (language_of(path) or "")


class WordTable:
    def __init__(self, repo: Repo) -> None:
        self._store = Store.open_sealed(layout.WORDS.of(repo), _SCHEMA)

    @cached_property
    def keys(self) -> list[str]:
        for keys, stored in self._store.run("SELECT keys, parser_versions FROM about"):
            versions = json.loads(stored)
            if versions == _parser_versions(versions):
                return list(keys.split())
        return []

    def holders(self, word: str, how: As) -> set[str] | None:
        """Their keys, or None if the table cannot tell. Of `a-b`, it gives all with a and b."""
        parts = list(map(self._numbers, mentions.marked(word, how)))
        if not (parts and self._store.is_usable):
            return None
        return {self.keys[number] for number in set.intersection(*parts)}

    def _numbers(self, mark: str) -> set[int]:
        rows = self._store.run("SELECT holders FROM words WHERE word = ?", mark)
        return {number for (packed,) in rows for number in array(_NUMBERS, packed)}


class Sieve:
    """The table, for the files of one tree."""

    def __init__(self, repo: Repo, tree: Callable[[], trees.Tree]) -> None:
        """Git is asked for the tree only if there is a table."""
        self._repo, self._tree = repo, tree

    def look_up(self, paths: set[str], words: Collection[str], how: As) -> Lookup:
        by_word = {}
        for word in words if self._known else ():
            keys = self._table.holders(word, how)
            if keys is None:
                return Lookup({}, sorted(paths))
            holders = {path for key in keys for path in self._paths_by_key.get(key, ())}
            by_word[word] = sorted(holders & paths)
        return Lookup(by_word, sorted(paths - self._known))

    @cached_property
    def _table(self) -> WordTable:
        return WordTable(self._repo)

    @cached_property
    def _paths_by_key(self) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {key: [] for key in self._table.keys}
        for path, object_id in trees.stored_ids(self._tree()).items() if by_key else ():
            if (key := key_of(path, object_id)) in by_key:
                by_key[key].append(path)
        return by_key

    @cached_property
    def _known(self) -> set[str]:
        return {path for paths in self._paths_by_key.values() for path in paths}


def write(repo: Repo, entries: Iterable[Entry]) -> None:
    """Replaces the table with one of these files. Raises OSError."""
    numbers: dict[str, int] = {}
    languages = set()
    holders: dict[str, array[int]] = defaultdict(lambda: array(_NUMBERS))
    for entry in entries:
        key = key_of(entry.path, entry.object_id)
        if key not in numbers and _is_stored_as(entry.content, entry.object_id):
            number = numbers[key] = len(numbers)
            languages.add(language_of(entry.path))
            for mark in _marks(entry):
                holders[mark].append(number)
    words = [(word, holders[word].tobytes()) for word in sorted(holders)]
    about = [(" ".join(numbers), json.dumps(_parser_versions(filter(None, languages))))]
    Store.write_sealed(layout.WORDS.of(repo), _SCHEMA, {"about": about, "words": words})


def _marks(entry: Entry) -> set[str]:
    words = set(mentions.marked(text.decode(entry.content, "replace"), As.TEXT))
    if entry.outline:
        return words.union(entry.outline.mentions.split())
    return {how.value + word for word in words for how in As}  # any word may be any mention


def _parser_versions(languages: Iterable[str]) -> dict[str, str]:
    return {language: outlines.version_of(language) for language in languages}


def _is_stored_as(content: bytes, object_id: str) -> bool:
    """It is not if the file was edited just now, or a filter changes more than its line ends."""
    algorithm = "sha1" if len(object_id) == _SHA1_DIGITS else "sha256"
    for stored in (content, content.replace(b"\r\n", b"\n")):
        blob = b"blob %d\0%b" % (len(stored), stored)
        if hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest() == object_id:
            return True
    return False
