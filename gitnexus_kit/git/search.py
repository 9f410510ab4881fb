"""Which files hold a word.

`git grep` cannot tell. It misses UTF-16, what lies outside a sparse checkout, and either the
untracked files or the tracked ones that a rule ignores.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.git.trees import Tree, Unread, WorkingTree

_NAME = re.compile(r"\w+")
# With more words than this, it is faster to split a text into names than to seek each word.
_FEW_WORDS = 40


class Matches(NamedTuple):
    holding: list[str]
    unread: dict[str, Unread]  # these may hold one too


class Words:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = {word for word in words if word}
        self._names = {word for word in self._words if _NAME.fullmatch(word)}
        self._others = self._words - self._names

    def occur_in(self, source: str) -> bool:
        """Whether it holds one of them as a whole word."""
        sought = self._words
        if len(sought) > _FEW_WORDS:
            if not self._names.isdisjoint(_NAME.findall(source)):
                return True
            sought = self._others
        return any(text.has_word(source, word) for word in sought)


def search(tree: Tree, paths: Iterable[str], words: Words) -> Matches:
    """A link is passed over: the file that it leads to is searched under its own name."""
    holding = []
    unread: dict[str, Unread] = {}
    for path, content in tree.read(paths):
        if isinstance(content, bytes):
            if words.occur_in(text.decode(content, "replace")):
                holding.append(path)
        elif content is not Unread.LINK:
            unread[path] = content
    return Matches(sorted(holding), unread)


def files_naming(root: str, words: set[str], is_wanted: Callable[[str], object]) -> list[str]:
    """The wanted files on disk that hold one of these words, or that could not be read."""
    if not words:
        return []
    tree = WorkingTree(root)
    on_disk = tree.paths - tree.outside_checkout
    matches = search(tree, filter(is_wanted, on_disk), Words(words))
    return sorted([*matches.holding, *matches.unread])
