"""Which words each stored version of a file holds, so that a search need not read a large tree.

It is keyed by git's object ids, and so serves every worktree and commit of a clone. It only ever
rules files out. One that it does not know is read, and so is every file while it is damaged.
"""

from __future__ import annotations

import hashlib
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from gitnexus_kit import text
from gitnexus_kit.git import trees
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import layout
from gitnexus_kit.state.store import Schema, Store

_WORD = re.compile(r"\w+")
_NUMBERS = "I"  # the type of the array in which a word's holders are stored
_SHA1_DIGITS = 40
_SCHEMA = Schema(
    version=1,
    tables="""
        CREATE TABLE about (object_ids);
        CREATE TABLE words (word PRIMARY KEY, holders) WITHOUT ROWID;
    """,
)


class WordTable:
    def __init__(self, repo: Repo) -> None:
        self._store = Store.open_sealed(layout.WORDS.of(repo), _SCHEMA)

    @cached_property
    def object_ids(self) -> list[str]:
        rows = self._store.run("SELECT object_ids FROM about")
        return [object_id for (joined,) in rows for object_id in joined.split()]

    def lacking(self, words: Collection[str]) -> set[str]:
        """The object ids of the files that hold none of these words."""
        holders: set[int] = set()
        for word in words:
            parts = [self._holders(part) for part in _WORD.findall(word)]  # as of `my-package`
            if not parts:
                return set()
            holders |= set.intersection(*parts)
        lacking = {key for number, key in enumerate(self.object_ids) if number not in holders}
        return lacking if self._store.is_usable else set()

    def _holders(self, word: str) -> set[int]:
        rows = self._store.run("SELECT holders FROM words WHERE word = ?", word)
        return {number for (packed,) in rows for number in array(_NUMBERS, packed)}


class Sieve:
    """Keeps, of some files of a tree, those that may hold one of some words."""

    def __init__(self, repo: Repo, tree: Callable[[], trees.Tree]) -> None:
        """Git is asked for the tree only if there is a table."""
        self._repo, self._tree = repo, tree

    def __call__(self, paths: list[str], words: Collection[str]) -> list[str]:
        lacking = self._table.lacking(words) if self._table.object_ids else None
        if not lacking:
            return paths
        return [path for path in paths if self._object_ids.get(path) not in lacking]

    @cached_property
    def _table(self) -> WordTable:
        return WordTable(self._repo)

    @cached_property
    def _object_ids(self) -> dict[str, str]:
        return trees.stored_ids(self._tree())


def write(repo: Repo, contents: Iterable[tuple[str, bytes]]) -> None:
    """Replaces the table with one of these object ids. Raises OSError."""
    numbers: dict[str, int] = {}
    holders: dict[str, array[int]] = defaultdict(lambda: array(_NUMBERS))
    for object_id, content in contents:
        if object_id not in numbers and _is_stored_as(content, object_id):
            number = numbers[object_id] = len(numbers)
            for word in set(_WORD.findall(text.decode(content, "replace"))):
                holders[word].append(number)
    words = [(word, holders[word].tobytes()) for word in sorted(holders)]
    about = [(" ".join(numbers),)]
    Store.write_sealed(layout.WORDS.of(repo), _SCHEMA, {"about": about, "words": words})


def _is_stored_as(content: bytes, object_id: str) -> bool:
    """It is not if the file was edited just now, or a filter changes more than its line ends."""
    algorithm = "sha1" if len(object_id) == _SHA1_DIGITS else "sha256"
    for stored in (content, content.replace(b"\r\n", b"\n")):
        blob = b"blob %d\0%b" % (len(stored), stored)
        if hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest() == object_id:
            return True
    return False
