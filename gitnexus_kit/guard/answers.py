"""After a call has gone through: says what in its answer is out of date, or missing."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from gitnexus_kit import engines
from gitnexus_kit.analysis.assessment import Assessment
from gitnexus_kit.engines.base import FINDINGS_KEY
from gitnexus_kit.freshness import drift
from gitnexus_kit.freshness.index import LONGEST_SECONDS, GuardedIndex, Inspection, time_limit
from gitnexus_kit.guard import documents, during_refresh
from gitnexus_kit.guard.answering.checkout import answering_checkout
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import is_repaired_later
from gitnexus_kit.model import Freshness, GraphCall, Verdict
from gitnexus_kit.policy import messages
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files
from gitnexus_kit.text import current_text, has_word

if TYPE_CHECKING:  # they import the analysis
    from gitnexus_kit.analysis.current_graph import CurrentGraph
    from gitnexus_kit.checkers import Pool

_NOT_FOUND = ("not found", "not_found", "no node", "no match")
_MOST_FILES_SEARCHED = 500
_REPAIRED = f'{{\n  "{FINDINGS_KEY}":'


def mark(context: HookContext, call: GraphCall, pool: Pool | None = None) -> list[Verdict]:
    answer = context.call.result
    if call.tool_class == "housekeeping" or not (answer or context.call.is_replaceable):
        return []
    checkout = answering_checkout(context, call)
    if checkout.unrelated or answer.startswith(_REPAIRED):  # by the proxy, or another hook
        return []
    if call.writes:  # every file that it names has just changed, which is no news
        from gitnexus_kit.guard import renames  # few calls write

        left = renames.left_behind(checkout.repo, checkout.settings, call)
        return [left] if left else []
    index = GuardedIndex(checkout.repo, engines.get(call.engine), checkout.settings)
    inspection = index.inspect(LONGEST_SECONDS)
    may_repair = is_repaired_later(context, call, checkout)
    answered_from = _answered_from(index, inspection, may_repair)
    assessment, graph = _explained_drift(call, index, answered_from)
    verdicts: list[Verdict | None] = []
    # In a shell, "not found" is a failure. And a correction that has waited is told in any case.
    has_answered = not context.call.failed or _says_not_found(answer)
    is_due = has_answered or (may_repair and assessment is not None)
    if is_about_symbol(call) and is_due and not checkout.unchecked:
        from gitnexus_kit.guard import completing  # other answers are spared the whole resolver

        text = "" if context.call.failed else answer
        verdict, added = completing.complete(
            call, index, answered_from, assessment, text, may_repair, pool, graph
        )
        verdicts.append(verdict)
        _record(context, call, verdict, added)
    uncorrected = inspection.freshness
    is_repaired = any(verdict.answer for verdict in verdicts if verdict)
    if assessment and (is_repaired or mode_of(index.settings).corrects):
        rest = drift.narrowed(uncorrected, {path for path, _ in assessment.not_compared})
        gone = uncorrected.deleted if call.shape == "search" else rest.deleted
        uncorrected = rest._replace(deleted=gone)
    verdicts += [
        _stale_parts(call, answer, uncorrected),
        _stale_documents(call, answer, inspection),
    ]
    if call.follows_change and inspection.freshness.drifting:
        verdicts.append(_marked(messages.changed_within_line(inspection.freshness)))
    is_own_index = not (checkout.unchecked or checkout.redirect)
    if is_own_index and _calls_itself_stale(context.settings, call, answer):
        verdicts.append(_same_content(context, index, inspection))
    return [verdict for verdict in verdicts if verdict]


def is_about_symbol(call: GraphCall) -> bool:
    return bool(call.targets) and call.shape in ("reach", "neighbours") and not call.subject_unknown


def may_need_mark(settings: Settings, call: GraphCall, answer: str) -> bool:
    """Whether `mark` could have something to say although no file drifts."""
    return (
        is_about_symbol(call)
        or call.writes
        or _calls_itself_stale(settings, call, answer)
        or documents.may_be_named_in(answer)
        or documents.are_asked_about(call)
    )


def _answered_from(index: GuardedIndex, inspection: Inspection, may_repair: bool) -> Inspection:
    """A refresh that has begun since the call must not hide the drift that its answer has."""
    if not (may_repair or mode_of(index.settings).corrects):
        return inspection
    seconds = time_limit(index.settings)
    return during_refresh.earlier_index(index, inspection, seconds, has_answered=True) or inspection


def _explained_drift(
    call: GraphCall, index: GuardedIndex, inspection: Inspection
) -> tuple[Assessment | None, CurrentGraph | None]:
    freshness = inspection.freshness
    if call.subject_unknown or call.follows_change or not (freshness.drifting or freshness.unseen):
        return None, None
    if not (is_about_symbol(call) or mode_of(index.settings).corrects):
        return None, None
    from gitnexus_kit.guard import assessing  # an answer without drift is spared these imports

    assessment, graph = assessing.assessment_with_graph(
        call, index, inspection, time_limit(index.settings)
    )
    return assessment if assessment.is_explained else None, graph


def _record(context: HookContext, call: GraphCall, verdict: Verdict | None, added: int) -> None:
    """A correction was counted before the call."""
    if verdict is None or not (added or verdict.rule in ("unlinked-callers", "broken-uses")):
        return
    rule = verdict.rule if verdict.rule == "broken-uses" else "unlinked-callers"
    counted = Verdict(action="warn", rule=rule, counters=("callersAdded",) if added else ())
    identity = ("answer", call.engine, call.tool, sorted(call.arguments.items()))
    context.record(counted, identity, engine=call.engine, tool=call.tool[:60], added=added)


def after_commit(context: HookContext) -> list[Verdict]:
    """An engine's own hook now tells the agent to index again."""
    name = engines.DEFAULT
    if not (engines.get(name).has_index(context.repo) and _has_own_hook(name)):
        return []
    index = GuardedIndex(context.repo, engines.get(name), context.settings)
    verdict = _same_content(context, index, index.inspect(context.settings.aside_timeout_seconds))
    return [verdict] if verdict else []


def _has_own_hook(engine: str) -> bool:
    settings = files.read(os.path.expanduser("~/.claude/settings.json")).decode(errors="replace")
    return f"{engine}-hook" in settings or f'"{engine}@' in settings.replace("@gitnexus-kit", "")


def _same_content(
    context: HookContext, index: GuardedIndex, inspection: Inspection
) -> Verdict | None:
    """Overrules an engine that calls its index stale, if the commit is all that differs."""
    freshness, stat_cache = inspection.freshness, inspection.stat_cache
    if not stat_cache or freshness.state != "fresh" or freshness.unseen:
        return None
    # With the same commit, the engine spoke of an index that a refresh has just replaced.
    if freshness.evidence != "content" or freshness.head_commit == freshness.indexed_commit:
        return None
    fact = ("same-content", freshness.root, freshness.head_commit)
    if context.conversation.has(*fact) or documents.all_changes(stat_cache):
        return None
    context.conversation.add(*fact)
    message = messages.same_content(index.engine.title)
    return Verdict(action="warn", rule="same-content", message=message)


def _calls_itself_stale(settings: Settings, call: GraphCall, answer: str) -> bool:
    return any(mark in answer for mark in settings.catalog[call.engine].get("staleMarks", ()))


def _says_not_found(answer: str) -> bool:
    return any(phrase in answer[:500].lower() for phrase in _NOT_FOUND)


def _stale_parts(call: GraphCall, answer: str, freshness: Freshness) -> Verdict | None:
    if not (freshness.drifting or freshness.unseen):
        return None
    relative = answer.replace(f"{freshness.root}/", "")
    changed = [path for path in freshness.changed if _mentions(relative, path)]
    gone = [path for path in freshness.deleted if _mentions(relative, path)]
    holders: dict[str, list[str]] = {}
    if _says_not_found(answer):
        lacking = (*freshness.added, *freshness.changed, *freshness.unseen)
        for path in lacking[:_MOST_FILES_SEARCHED]:
            content = current_text(freshness.root, path)
            for name in call.symbols:
                if content and has_word(content, name):
                    holders.setdefault(name, []).append(path)
    if not (changed or gone or holders):
        return None
    return _marked(messages.stale_answer(changed, gone, holders))


def _stale_documents(call: GraphCall, answer: str, inspection: Inspection) -> Verdict | None:
    stat_cache = inspection.stat_cache
    if not (stat_cache and stat_cache.has_digests):
        return None
    if documents.are_asked_about(call):
        paths = documents.all_changes(stat_cache)
    elif documents.may_be_named_in(answer):
        relative = answer.replace(f"{stat_cache.repo.root}/", "")
        paths = documents.changes_among(stat_cache, lambda path: _mentions(relative, path))
    else:
        return None
    return _marked(messages.stale_documents(paths)) if paths else None


def _marked(message: str) -> Verdict:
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
