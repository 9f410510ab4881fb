"""Outlines of files, from a cache or else from a parser in a process of its own."""

from __future__ import annotations

import hashlib
import os
import sys
import time
import zlib
from functools import cache, lru_cache

from gitnexus_kit import __version__
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files
from gitnexus_kit.state.clone_cache import CloneCache
from gitnexus_kit.symbols import languages, outline
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.parser_process import ParserProcess

MOST_SECONDS_PER_FILE = 5.0
# A busy machine can be the cause of a parser's failure, so that is not remembered for long.
_RETRY_SECONDS = 600
_FOR_GOOD = float("inf")
_FORMAT = 9
# The proxy meets the same files in question after question.
_from_json = lru_cache(maxsize=256)(outline.from_json)


class Outliner:
    """Use it in a `with` block, at whose end the parser's process is gone."""

    def __init__(self, repo: Repo | None, deadline: float) -> None:
        """Without a repository nothing is cached. `deadline` is by `time.monotonic`."""
        self._cache = CloneCache(repo) if repo else None
        self._deadline = deadline
        self._parser = ParserProcess()
        self.is_final = True  # false once a file was given up on that another try may read

    def __enter__(self) -> Outliner:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            self._parser.release()
        else:  # it may be in the middle of a file
            self._parser.end()

    def outline(self, path: str, content: bytes) -> Outline | NoOutline:
        """The path only tells the language."""
        language = languages.language_of(path)
        if language is None:
            return NoOutline.NO_GRAMMAR
        if len(content) > outline.MOST_BYTES:
            return NoOutline.TOO_LARGE
        key = hashlib.sha256(_version(language).encode() + content).hexdigest()
        result = _from_json(self._cached(key) or self._parse(key, language, content))
        if isinstance(result, NoOutline) and result.may_pass:
            self.is_final = False
        return result

    def _parse(self, key: str, language: str, content: bytes) -> str:
        # Half of what is left, so that one slow file leaves time for the others.
        seconds = min(MOST_SECONDS_PER_FILE, (self._deadline - time.monotonic()) / 2)
        reply = self._parser.outline_as_json(language, content, seconds)
        if isinstance(reply, str):
            self._store(key, reply, _FOR_GOOD)
            return reply
        had_its_chance = reply is NoOutline.CRASHED or seconds == MOST_SECONDS_PER_FILE
        if had_its_chance:
            self._store(key, outline.to_json(reply), time.time() + _RETRY_SECONDS)
        return outline.to_json(reply)

    def _cached(self, key: str) -> str | None:
        entry = self._cache.load(f"outline {key}", _FORMAT) if self._cache else None
        if entry is None:
            return None
        expires_at, stored = entry
        return zlib.decompress(stored).decode() if time.time() < expires_at else None

    def _store(self, key: str, stored: str, expires_at: float) -> None:
        if self._cache:
            self._cache.save(
                f"outline {key}", _FORMAT, (expires_at, zlib.compress(stored.encode(), 1))
            )


@cache
def _version(language: str) -> str:
    """Changes with the kit, the query and the installed grammar, which is not imported for it."""
    package, _ = languages.grammar_of(language)
    installed = [files.modified_at(os.path.join(at, package, "__init__.py")) for at in sys.path]
    grammar = next(filter(None, installed), 0)
    return files.short_key(_FORMAT, __version__, language, languages.query_of(language), grammar)
