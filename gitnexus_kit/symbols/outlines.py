"""Outlines of files, from a cache or else from a parser in a process of its own."""

from __future__ import annotations

import os
import sys
import time

from gitnexus_kit import __version__
from gitnexus_kit.state import files
from gitnexus_kit.symbols import languages, outline
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.parser_process import ParserProcess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    # A path, which tells the language; any digest of the content; and a function that gives
    # the bytes with that digest, or None. It is called only if the outline is not cached.
    Source = tuple[str, str, Callable[[], bytes | None]]

MOST_SECONDS_PER_FILE = 5.0
MOST_CACHED_FILES = 5000
MOST_CACHED_BYTES = 64 * 1024 * 1024
# A busy machine can be the cause of a parser's failure, so that is not remembered for long.
_RETRY_SECONDS = 600
_FORMAT = 2


def outlines_of(
    cache: str, deadline: float, sources: Iterable[Source]
) -> list[Outline | NoOutline]:
    """One result for each source. `cache` is a folder; `deadline` is by `time.monotonic`."""
    results: list[Outline | NoOutline] = []
    versions: dict[str, str] = {}
    missed = False
    with ParserProcess() as parser:
        for path, digest, read in sources:
            language = languages.language_of(path)
            if language is None:
                results.append(NoOutline(reason="no-grammar"))
                continue
            if language not in versions:
                versions[language] = _version(language)
            key = (language, versions[language], digest)
            entry = os.path.join(cache, files.short_key(*key))
            cached = files.unpack(files.read(entry))
            if cached and cached[0] == key and time.time() < cached[1]:
                results.append(outline.restored(*cached[2]))
                continue
            result, seconds_valid = _parsed(parser, language, read, deadline)
            results.append(result)
            if seconds_valid:
                packed = files.pack((key, time.time() + seconds_valid, outline.flattened(result)))
                missed |= files.try_write(entry, packed)
    if missed:
        _prune(cache)
    return results


def _parsed(
    parser: ParserProcess, language: str, read: Callable[[], bytes | None], deadline: float
) -> tuple[Outline | NoOutline, float]:
    """The result, and for how many seconds it may be cached."""
    if time.monotonic() >= deadline:
        return NoOutline(reason="slow"), 0
    try:
        content = read()
    except OSError:
        content = None
    if content is None:
        return NoOutline(reason="no-text"), 0
    if len(content) > outline.MOST_BYTES:
        return NoOutline(reason="too-large"), float("inf")
    # Half of what is left, so that one slow file leaves time for the others.
    seconds = min(MOST_SECONDS_PER_FILE, (deadline - time.monotonic()) / 2)
    result = parser.outline(language, content, seconds)
    if isinstance(result, NoOutline) and result.reason in ("slow", "crashed"):
        had_its_chance = result.reason == "crashed" or seconds == MOST_SECONDS_PER_FILE
        return result, _RETRY_SECONDS if had_its_chance else 0
    return result, float("inf")


def _version(language: str) -> str:
    """Changes with the kit, the query and the installed grammar, which is not imported for it."""
    package = languages.grammar_of(language)[0]
    installed = [files.modified_at(os.path.join(at, package, "__init__.py")) for at in sys.path]
    grammar = next(filter(None, installed), 0)
    return files.short_key(_FORMAT, __version__, languages.query_of(language), grammar)


def _prune(cache: str) -> None:
    """Drops the oldest entries. One that is still wanted costs one more parse."""
    try:
        entries = [(e.stat().st_mtime, e.stat().st_size, e.path) for e in os.scandir(cache)]
    except OSError:  # another process is pruning
        return
    total = 0
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if count > MOST_CACHED_FILES or total > MOST_CACHED_BYTES:
            files.remove(path)
