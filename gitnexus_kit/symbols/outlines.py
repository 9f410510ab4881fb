"""Outlines of files, from a cache or else from parsers in processes of their own."""

from __future__ import annotations

import hashlib
import os
import sys
import time
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from gitnexus_kit import __version__
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files
from gitnexus_kit.state.clone_cache import CloneCache
from gitnexus_kit.symbols import languages, outline, stored_outline
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.parser_process import ParserProcess

MOST_SECONDS_PER_FILE = 5.0
# A busy machine can be the cause of a parser's failure, so that is not remembered for long.
_RETRY_SECONDS = 600
_FOR_GOOD = float("inf")
_FORMAT = 13
_BYTES_FOR_A_PARSER = 100_000  # with less to parse, starting another costs more than it saves
# The proxy meets the same files in question after question.
_from_json = lru_cache(maxsize=256)(stored_outline.from_json)

Result = Outline | NoOutline


class _Job(NamedTuple):
    path: str
    language: str
    content: bytes
    key: str


class Outliner:
    """Use it in a `with` block, at whose end the parsers' processes are gone."""

    def __init__(self, repo: Repo | None, deadline: float, most_parsers: int = 4) -> None:
        """Without a repository nothing is cached. `deadline` is by `time.monotonic`."""
        self._cache = CloneCache(repo) if repo else None
        self._deadline = deadline
        self._parsers = [ParserProcess() for _ in range(min(most_parsers, os.cpu_count() or 1))]
        self.is_final = True  # false once a file was given up on that another try may read

    def __enter__(self) -> Outliner:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        for parser in self._parsers:
            if error_type is None:
                parser.release()
            else:  # it may be in the middle of a file
                parser.end()

    def outline(self, path: str, content: bytes) -> Result:
        """The path only tells the language."""
        return self.outlines({path: content})[path]

    def outlines(self, contents: Mapping[str, bytes]) -> dict[str, Result]:
        """By path. Those that the cache lacks are parsed side by side."""
        results: dict[str, Result] = {}
        jobs = []
        for path, content in contents.items():
            language = languages.language_of(path)
            if language is None:
                results[path] = NoOutline.NO_GRAMMAR
            elif len(content) > outline.MOST_BYTES:
                results[path] = NoOutline.TOO_LARGE
            else:
                key = hashlib.sha256(version_of(language).encode() + content).hexdigest()
                if stored := self._cached(key):
                    results[path] = _from_json(stored)
                else:
                    jobs.append(_Job(path, language, content, key))
        for job, stored in self._parse(jobs):
            results[job.path] = _from_json(stored)
        if any(isinstance(each, NoOutline) and each.may_pass for each in results.values()):
            self.is_final = False
        return results

    def _parse(self, jobs: list[_Job]) -> Iterator[tuple[_Job, str]]:
        """The parsers take turns. In the order of size, each turn is about as long as the last."""
        waiting = deque(sorted(jobs, key=lambda job: len(job.content)))
        size = sum(len(job.content) for job in jobs)
        running: deque[tuple[ParserProcess, _Job, float]] = deque()

        def ask_next(parser: ParserProcess) -> None:
            if waiting:
                job = waiting.popleft()
                # Half of what is left, so that one slow file leaves time for the others.
                seconds = min(MOST_SECONDS_PER_FILE, (self._deadline - time.monotonic()) / 2)
                parser.ask(job.language, [job.content], seconds)
                running.append((parser, job, seconds))

        for parser in self._parsers[: 1 + size // _BYTES_FOR_A_PARSER]:
            ask_next(parser)
        while running:
            parser, job, seconds = running.popleft()
            reply = parser.reply()
            ask_next(parser)
            yield job, self._keep(job.key, reply, had_all_time=seconds == MOST_SECONDS_PER_FILE)

    def _keep(self, key: str, reply: str | NoOutline, had_all_time: bool) -> str:
        if isinstance(reply, str):
            self._store(key, reply, _FOR_GOOD)
            return reply
        stored = stored_outline.to_json(reply)
        if reply is NoOutline.CRASHED or had_all_time:
            self._store(key, stored, time.time() + _RETRY_SECONDS)
        return stored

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
def version_of(language: str) -> str:
    """Changes with the kit, the query and the installed grammar, which is not imported for it."""
    package, _ = languages.grammar_of(language)
    installed = [files.modified_at(os.path.join(at, package, "__init__.py")) for at in sys.path]
    grammar = next(filter(None, installed), 0)
    return files.short_key(_FORMAT, __version__, language, languages.query_of(language), grammar)
