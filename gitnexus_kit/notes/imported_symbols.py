"""An import of a whole file does not say which of its symbols are used. The resolver does."""

from __future__ import annotations

import time

from gitnexus_kit import deadline
from gitnexus_kit.analysis.resolver import Outcome, Possible, Resolved, Resolver
from gitnexus_kit.freshness import versions
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.model import KitError
from gitnexus_kit.notes.note import Match
from gitnexus_kit.symbols.outlines import Outliner


def used_in(path: str, matches: list[Match], stat_cache: StatCache, until: float) -> list[Match]:
    """The matches whose symbol this file uses, or may. All of them if that cannot be told."""
    try:
        outcomes = deadline.within(
            until - time.monotonic(), lambda: _outcomes(path, stat_cache, until)
        )
    except (deadline.OutOfTime, OSError, KitError):
        return matches
    if outcomes is None:
        return matches
    return [match for match in matches if any(_reaches(outcome, match) for outcome in outcomes)]


def _outcomes(path: str, stat_cache: StatCache, until: float) -> set[Outcome] | None:
    """Where the file's uses and imports lead. None if it has no outline."""
    with Outliner(stat_cache.repo, until) as outliner:
        resolver = Resolver(versions.on_disk(stat_cache, outliner))
        file = resolver.project.source(path)
        if file is None:
            return None
        outcomes: set[Outcome] = {resolver.resolve(file, use) for use in file.outline.uses}
        outcomes.update(resolver.resolve(file, entry) for entry in file.outline.imports)
        return outcomes


def _reaches(outcome: Outcome, match: Match) -> bool:
    """A use of a member is one of its class too."""
    noted = match.entry.symbol
    if isinstance(outcome, Possible):
        return noted.rpartition(".")[2] in outcome.names
    if not isinstance(outcome, Resolved):
        return False
    return any(
        symbol.path == match.path and f".{noted}." in f".{symbol.qualified}."
        for symbol in outcome.symbols
    )
