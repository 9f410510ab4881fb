"""The code of one file's symbols: by its outline, and by its indentation where that is missing."""

from __future__ import annotations

import time
from functools import cached_property

from gitnexus_kit import text
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import digest_search
from gitnexus_kit.notes.indentation import Indentation, Run
from gitnexus_kit.notes.note import digest_of
from gitnexus_kit.symbols import languages
from gitnexus_kit.symbols.outline import Definition, NoOutline, Outline
from gitnexus_kit.symbols.outlines import Outliner

# Stored digests of Vue and Svelte files are by indentation too.
_BY_INDENTATION = ("vue", "svelte", "dart", "groovy", "scala", "cr", "ex", "exs", "lua")
_SECONDS = 10


class ParserFailed(KitError):
    """It may succeed the next time."""


def has_symbols(path: str) -> bool:
    return bool(languages.language_of(path)) or _goes_by_indentation(path)


def _goes_by_indentation(path: str) -> bool:
    return path.lower().rpartition(".")[2] in _BY_INDENTATION


class SymbolCode:
    def __init__(self, repo: Repo, path: str, content: bytes) -> None:
        if not has_symbols(path):
            raise KitError("symbols cannot be found in this kind of file")
        try:
            source = text.decode(content)
        except UnicodeDecodeError:
            source = content.decode("latin-1")  # as in the digests that notes have stored
        self._lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self._outline = _outline_of(repo, path, source.encode())
        self._definitions = self._outline.definitions if self._outline else ()
        self._is_whole = self._outline is not None and not self._outline.errors

    @cached_property
    def _indentation(self) -> Indentation:
        return Indentation(self._lines)

    def digests(self) -> dict[str, str]:
        """By qualified name. Definitions that share a name count as definition."""
        runs: dict[str, list[Run]] = {}
        for definition in self._definitions:
            start, end = _run(definition)
            if not self._is_whole:  # the parser may have ended it early
                end = max(end, next(self._indentation.ends(definition.name_line - 1)))
            runs.setdefault(definition.qualified, []).append((start, end))
        return {name: self._digest(some) for name, some in runs.items()}

    def digest_by_indentation(self, symbol: str) -> str:
        """For a symbol that the outline may have missed. Empty if there is ndefinition."""
        runs = [] if self._is_whole else self._indentation.blocks(symbol)
        return self._digest(runs) if runs else ""

    def state(self, symbol: str, stored: str) -> str:
        """Of an anchor whose stored digest is not among the digests."""
        named = self._named(symbol)
        by_indentation = "" if named else self.digest_by_indentation(symbol)
        if not stored:
            return "unchecked" if named or by_indentation else "gone"
        sure = [
            (definition.name_line - 1, _run(definition))
            for definition in named
            if not self._has_error(_run(definition))
        ]
        runs = digest_search.find(self._indentation, symbol, stored, sure)
        if any(map(self._is_code, runs)) or (stored == by_indentation and not runs):
            return "current"
        return "changed" if named or by_indentation else "gone"

    def _named(self, symbol: str) -> list[Definition]:
        """A name may lack its namespace, but `Session.login` is no trace of a deleted `login`."""
        found = [definition for definition in self._definitions if definition.qualified == symbol]
        if not found:
            names = {f"{d.qualified}.{symbol}" for d in self._definitions if d.kind == "module"}
            found = [
                definition for definition in self._definitions if definition.qualified in names
            ]
        if self._outline and self._outline.language == "php":  # `$name` is not `name()`
            return [definition for definition in found if definition.kind != "variable"] or found
        return found

    def _has_error(self, run: Run) -> bool:
        errors = self._outline.errors if self._outline else ()
        return any(error.first_line <= run[1] and run[0] < error.last_line for error in errors)

    def _is_code(self, run: Run) -> bool:
        """Lines that were put into a comment or a string have the digest that they had."""
        if not self._outline or self._has_error(run):
            return not self._indentation.is_commented_out(run[0])
        lines = [use.line for use in self._outline.uses] + [i.line for i in self._outline.imports]
        lines += [definition.name_line for definition in self._definitions]
        return any(run[0] < line <= run[1] for line in lines)

    def _digest(self, runs: list[Run]) -> str:
        return digest_of(digest_search.text_of(self._lines, runs).encode())


def _run(definition: Definition) -> Run:
    return definition.first_line - 1, definition.last_line


def _outline_of(repo: Repo, path: str, content: bytes) -> Outline | None:
    if _goes_by_indentation(path):
        return None
    with Outliner(repo, time.monotonic() + _SECONDS) as outliner:
        result = outliner.outline(path, content)
    if isinstance(result, Outline):
        return result
    if result is NoOutline.NO_GRAMMAR:
        return None
    raise (ParserFailed if result.may_pass else KitError)(result.value)
