"""The state of anchors in the working tree. Digests are kept for as long as stat data holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.note import CACHE_KEY, Checked, Digests, Note
from gitnexus_kit.state import file_cache, files, layout, stats

if TYPE_CHECKING:  # a warm read parses no source
    from gitnexus_kit.notes.symbol_code import SymbolCode

OfSymbols = Callable[["SymbolCode"], dict[str, str]] | None


class AnchoredCode:
    """One look at the tree: each path is measured once."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._digests: dict[tuple[str, object], Digests] = {}
        self._real: dict[str, str | None] = {}

    def check(self, note: Note, reason: str = "") -> Checked:
        states = [self.state(anchor.path, anchor.symbol, anchor.digest) for anchor in note.anchors]
        return Checked(note=note, states=tuple(states), reason=reason)

    def state(self, path: str, symbol: str, digest: str) -> str:
        try:
            if not self.real_path(path):
                return "outside"
        except UnicodeEncodeError:  # a locale that cannot spell the file's name
            return "unchecked"
        digests = self.digests(path, bool(symbol))
        if digests is None:
            return "unchecked"
        names = matching(digests, symbol)
        if names and not digest:
            return "unchecked"
        if any(digests[name] == digest for name in names):
            return "current"
        if not symbol:
            return "changed" if names else "gone"
        answer = self._measured(
            path, (symbol, digest), lambda code: {"": code.state(symbol, digest)}
        )
        if answer is None:
            return "unchecked"
        return answer.get("", "gone")

    def real_path(self, path: str) -> str | None:
        if path not in self._real:
            self._real[path] = paths.within(self._repo.root, self._repo.path(path))
        return self._real[path]

    def digests(self, path: str, of_symbols: bool) -> Digests:
        if of_symbols:
            return self._measured(path, True, lambda code: code.digests())
        return self._measured(path, False, None)

    def digest_by_indentation(self, path: str, symbol: str) -> str:
        answer = self._measured(path, symbol, lambda code: {"": code.digest_by_indentation(symbol)})
        return (answer or {}).get("", "")

    def _measured(self, path: str, question: object, of_symbols: OfSymbols) -> Digests:
        """`question` tells apart the answers that are kept for one path."""
        if (path, question) not in self._digests:
            real = self.real_path(path)
            self._digests[path, question] = self._load(real, question, of_symbols) if real else {}
        return self._digests[path, question]

    def _load(self, path: str, question: object, of_symbols: OfSymbols) -> Digests:
        repo, key = self._repo, (CACHE_KEY, self._repo.root, path, question)
        entry = layout.NOTES.of(repo, "code", files.short_key(path, question))
        cached = file_cache.load(entry, key)

        try:
            if cached:
                watched, kept = cached
                digests: Digests = kept
                if _unmoved(watched):
                    return digests

            from gitnexus_kit.notes.measure import measure  # a warm read parses no source

            watched, digests = measure(repo, path, of_symbols)
        except OSError:
            return None
        file_cache.store(entry, key, (watched, digests))
        return digests


def _unmoved(watched: dict[str, stats.Signature]) -> bool:
    return all(stats.of_path(path) == signature for path, signature in watched.items())


def matching(digests: dict[str, str], symbol: str) -> list[str]:
    """The symbol itself, or else the qualified names that end in it."""
    if symbol in digests:
        return [symbol]
    return [name for name in digests if name.endswith(f".{symbol}")]
