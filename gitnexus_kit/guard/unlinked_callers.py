"""When the graph knows no caller: finds calls of the name that the engine could not link."""

from __future__ import annotations

import time

from gitnexus_kit import deadline
from gitnexus_kit.freshness.comparison import Comparison
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import search
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import Correction, GraphCall, KitError, Verdict
from gitnexus_kit.policy import messages
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import CALLED, LOCAL

_MOST_NAMED = 3
_MOST_OUTLINED = 30


def hint(
    context: HookContext, call: GraphCall, index: GuardedIndex, told: Correction | None
) -> Verdict | None:
    """Once for each name and agent. The files that a correction has named are left out."""
    name, seconds = call.targets[-1], index.settings.aside_timeout_seconds
    fact = ("unlinked", index.repo.root, name)
    if context.conversation.has(*fact):
        return None
    named = {link[2][0] for link in told.links} if told else set()
    try:
        places = deadline.within(seconds + 1, lambda: _calls(index, name, named, seconds))
    except (deadline.OutOfTime, OSError, KitError):
        return None
    if not places:
        return None
    context.conversation.add(*fact)
    message = messages.unlinked_callers(name, places[:_MOST_NAMED])
    return Verdict(action="warn", rule="unlinked-callers", message=message)


def _calls(
    index: GuardedIndex, name: str, skipped: set[str], seconds: float
) -> list[tuple[str, str, int]]:
    holding = search.files_naming(index.repo.root, {name}, language_of)
    paths = [path for path in holding if path not in skipped]
    comparison = Comparison(index.ledger(), time.monotonic() + seconds)
    places = []
    for path, outline in comparison.present(paths[:_MOST_OUTLINED]).items():
        if all(one.name != name for one in outline.definitions):
            names = {name, *(one.alias for one in outline.imports if one.name == name)}
            calls = [u for u in outline.uses if u[0] in names and u[3] & (CALLED | LOCAL) == CALLED]
            places += [(holder, path, line) for _, holder, line, _, _ in calls[:1]]
    return places
