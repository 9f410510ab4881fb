"""After a call has gone through: says what in its answer is out of date, or missing."""

from __future__ import annotations

import os

from gitnexus_kit import engines
from gitnexus_kit.freshness.index import LONGEST_SECONDS, GuardedIndex
from gitnexus_kit.guard.answering.checkout import answering_checkout
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import Freshness, GraphCall, Verdict
from gitnexus_kit.policy import messages
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files
from gitnexus_kit.text import current_text, has_word, squash

_NOT_FOUND = ("not found", "not_found", "no node", "no match")
_MOST_FILES_SEARCHED = 500
_START_CHARACTERS = 2000


def mark(context: HookContext, call: GraphCall) -> list[Verdict]:
    answer = context.call.result
    if call.tool_class == "housekeeping" or not answer:
        return []
    checkout = answering_checkout(context, call)
    if checkout.unrelated:
        return []
    index = GuardedIndex(checkout.repo, engines.get(call.engine), checkout.settings)
    inspection = index.inspect(LONGEST_SECONDS)
    freshness, told = inspection.freshness, None
    if index.settings.mode == "live" and (freshness.drifting or freshness.unseen):
        from gitnexus_kit.guard.correct import correction

        told = correction(call, index, inspection, index.settings.aside_timeout_seconds)
        if told.rest and told.outcome not in ("unknown", "touched"):  # the rest was said before
            gone = freshness.deleted if call.shape == "search" else told.rest.deleted
            freshness = told.rest.replace(deleted=gone)
    verdicts = [_stale_parts(call, answer, freshness)]
    if freshness.state == "fresh" and calls_itself_stale(context.settings, call, answer):
        verdicts.append(_same_content(context, index, freshness))
    if found_no_caller(context.settings, call, answer):
        from gitnexus_kit.guard import unlinked_callers

        verdicts.append(unlinked_callers.hint(context, call, index, told))
    return [verdict for verdict in verdicts if verdict]


def after_commit(context: HookContext) -> list[Verdict]:
    """An engine's own hook now tells the agent to index again."""
    name = engines.DEFAULT
    if not (engines.get(name).has_index(context.repo) and _has_own_hook(name)):
        return []
    index = GuardedIndex(context.repo, engines.get(name), context.settings)
    freshness = index.inspect(context.settings.aside_timeout_seconds).freshness
    is_misjudged = freshness.state == "fresh" and freshness.head_commit != freshness.indexed_commit
    return (
        [verdict] if is_misjudged and (verdict := _same_content(context, index, freshness)) else []
    )


def _has_own_hook(engine: str) -> bool:
    settings = files.read(os.path.expanduser("~/.claude/settings.json")).decode(errors="replace")
    return f"{engine}-hook" in settings or f'"{engine}@' in settings.replace("@gitnexus-kit", "")


def _same_content(context: HookContext, index: GuardedIndex, found: Freshness) -> Verdict | None:
    if not context.conversation.first_time("same-content", found.root, found.head_commit):
        return None
    message = messages.same_content(index.engine.title)
    return Verdict(action="warn", rule="same-content", message=message)


def calls_itself_stale(settings: Settings, call: GraphCall, answer: str) -> bool:
    return any(mark in answer for mark in settings.catalog[call.engine].get("staleMarks", ()))


def found_no_caller(settings: Settings, call: GraphCall, answer: str) -> bool:
    marks = settings.catalog[call.engine].get("noCallers", ())
    start = squash(answer[:_START_CHARACTERS])
    is_upstream = True in call.directions and call.shape in ("reach", "neighbours")
    return is_upstream and bool(call.targets) and any(squash(mark) in start for mark in marks)


def _stale_parts(call: GraphCall, answer: str, freshness: Freshness) -> Verdict | None:
    if not (freshness.drifting or freshness.unseen):
        return None
    relative = answer.replace(f"{freshness.root}/", "")
    changed = [path for path in freshness.changed if _mentions(relative, path)]
    gone = [path for path in freshness.deleted if _mentions(relative, path)]
    holders: dict[str, list[str]] = {}
    if any(phrase in answer[:500].lower() for phrase in _NOT_FOUND):
        lacking = (*freshness.added, *freshness.changed, *freshness.unseen)
        for path in lacking[:_MOST_FILES_SEARCHED]:
            content = current_text(freshness.root, path)
            for name in call.symbols:
                if content and has_word(content, name):
                    holders.setdefault(name, []).append(path)
    if not (changed or gone or holders):
        return None
    message = messages.stale_answer(changed, gone, holders)
    return Verdict(action="warn", rule="stale-answer", message=message)


def _mentions(answer: str, path: str) -> bool:
    """Whether the whole path occurs, as it is or as JSON writes it: a.py is not src/a.py."""
    for spelling in {path, path.replace("\\", "\\\\").replace('"', '\\"')}:
        at = answer.find(spelling)
        while at >= 0:
            before, after = answer[at - 1 : at], answer[at + len(spelling) :][:1]
            if not (before.isalnum() or before in tuple("/._-") or after.isalnum()):
                return True
            at = answer.find(spelling, at + 1)
    return False
