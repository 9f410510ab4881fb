"""Finds the files that hold some words. A word is only a reason to parse a file.

`git grep` cannot tell. It misses UTF-16, what lies outside a sparse checkout, and either the
untracked files or the tracked ones that a rule ignores.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.project import Project, decoded
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.git.trees import Unread
from gitnexus_kit.symbols.expression import UNKNOWN
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Use

# The kit has no grammar for these, and they can use what a family of languages defines.
_UNPARSED_USERS = {
    "astro": "javascript", "clj": "jvm", "groovy": "jvm", "scala": "jvm", "cshtml": "csharp",
    "fs": "csharp", "razor": "csharp", "vb": "csharp", "cuh": "c", "m": "c", "mm": "c",
    "ipynb": "python", "pyx": "python",
}  # fmt: skip
_NAME = re.compile(r"\w+")
_BY_STRING = re.compile(
    r"""\b(?:[gs]etattr|patch\.object|methodcaller|attrgetter|spyOn|getMethod|MethodByName)"""
    r"""\((?:[^\n,"']{1,200},\s*)?["'](?P<argument>\w+)["']"""
    r"""|\[["'](?P<key>\w+)["']\]\("""
)
_END_OF_PATTERN = r"\b[^{}();]{0,300}\}\s*(?:=|:|\)\s*=>)"  # what follows a name in one
# With more words than this, it is faster to split a text into names than to seek each word.
_FEW_WORDS = 40


class Words:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = {word for word in words if word}
        self._names = {word for word in self._words if _NAME.fullmatch(word)}
        self._others = self._words - self._names

    def among(self, source: str) -> set[str]:
        """Those that it holds as whole words."""
        if len(self._words) <= _FEW_WORDS:
            return {word for word in self._words if text.has_word(source, word)}
        others = {word for word in self._others if text.has_word(source, word)}
        return others | self._names.intersection(_NAME.findall(source))


class Holders(NamedTuple):
    by_word: dict[str, list[str]]
    unreadable: dict[str, Unread]  # these may hold any


def uses_by_string(source: str, file: SourceFile, names: set[str]) -> list[Use]:
    """Those that take a member by its name in a string, as `getattr(job, "run")` does."""
    uses = []
    line, counted = 1, 0
    is_quoted = any(f"{name}{mark}" in source for name in names for mark in "\"'")
    for match in _BY_STRING.finditer(source) if is_quoted else ():
        name = match["argument"] or match["key"]
        if name in names:
            line += source.count("\n", counted, match.end())
            counted = match.end()
            uses.append(Use(name, (UNKNOWN,), _holder_at(file, line), line, is_call=True))
    return uses


def calls_of_locals(source: str, file: SourceFile, name: str) -> list[Use]:
    """Calls of a parameter or a local variable of this name, which no outline lists."""
    listed = {spot.line for use in file.uses_named(name) for spot in file.spots_of(use)}
    listed.update(definition.name_line for definition in file.named(name))
    call = re.compile(rf"(?<![\w$.`]){re.escape(name)}\(")
    uses = []
    for line, code in enumerate(source.split("\n"), start=1):
        if line not in listed and call.search(code):
            uses.append(Use(name, (), _holder_at(file, line), line, is_call=True))
    return uses


def takes_apart(source: str, name: str) -> bool:
    """Whether it takes this name out of an object, as `const { run } = await load()` does."""
    return re.search(re.escape(name) + _END_OF_PATTERN, source) is not None


def _holder_at(file: SourceFile, line: int) -> str:
    holder = ""
    for definition in file.outline.definitions:  # an inner one comes after those around it
        if definition.first_line <= line <= definition.last_line:
            holder = definition.qualified
    return holder


@cache
def family_used_by(path: str) -> str:
    """Whose definitions this file can use; empty if it is no code."""
    return family_of(path) or _UNPARSED_USERS.get(path.rpartition(".")[2].lower(), "")


def narrowest(family: str, how: As) -> As:
    """In some languages a name needs no import, and a member no dot."""
    return how if rules.class_for(family).modules_are_values else As.TEXT


def holders_of(
    project: Project,
    family: str,
    words: set[str],
    within: set[str] | None = None,
    how: As = As.TEXT,
) -> Holders:
    """With `how`, files that hold a word only in another way may be left out."""
    if not words:
        return Holders({}, {})
    candidates = project.paths if within is None else project.paths & within
    paths = {path for path in candidates if family_used_by(path) == family}
    known, unknown = project.look_up(paths, words, narrowest(family, how))
    by_word: dict[str, list[str]] = defaultdict(list, known)
    unreadable: dict[str, Unread] = {}
    sought = Words(words)
    for path, content in project.scan(unknown):
        if isinstance(content, bytes):
            for word in sought.among(decoded(content)):
                by_word[word].append(path)
        elif content is not Unread.LINK:  # what a link leads to is searched under its own name
            unreadable[path] = content
    return Holders({word: sorted(paths) for word, paths in by_word.items() if paths}, unreadable)
