"""The first step of judging a graph call: finds out all that the policy needs to know."""

from __future__ import annotations

import os
import time

from gitnexus_kit import deadline, engines, resources
from gitnexus_kit.freshness.index import LONGEST_SECONDS, GuardedIndex, Inspection, time_limit
from gitnexus_kit.guard.answering.checkout import AnsweringCheckout, answering_checkout
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import Facts, GraphCall, Record, Verdict
from gitnexus_kit.policy import decide as policy
from gitnexus_kit.state import files, layout


class Findings(Record):
    call: GraphCall
    index: GuardedIndex  # the one that will answer
    inspection: Inspection
    facts: Facts
    checked_at: float

    def verdict(self) -> Verdict:
        return policy.decide(self.call, self.index.settings, self.facts)

    def adding(self, **facts: object) -> Findings:
        return self.replace(facts=self.facts.replace(**facts))


def gather(context: HookContext, call: GraphCall, within: float = LONGEST_SECONDS) -> Findings:
    checked_at, limit = time.time(), time_limit(context.settings, within)
    try:
        checkout = deadline.within(limit, lambda: answering_checkout(context, call))
    except deadline.OutOfTime:
        cause = "finding the graph that will answer takes longer than a call may wait"
        home = AnsweringCheckout(repo=context.repo, settings=context.settings)
        checkout = home.replace(unchecked=cause, unrelated=True)
    index = GuardedIndex(checkout.repo, engines.get(call.engine), checkout.settings)
    # The way out that a block names is taken in the agent's own checkout.
    asked_from = None if checkout.repo is context.repo else context.repo
    if checkout.unrelated:
        inspection = index.unknown(checkout.unchecked)
    else:
        inspection = index.inspect(within, checkout.unchecked, asked_from)
    facts = Facts(
        freshness=inspection.freshness,
        redirect=checkout.redirect,
        unchecked=checkout.unchecked,
        elsewhere=bool(asked_from),
        is_visit=context.is_visit,
    )
    if checkout.redirect and inspection.freshness.state != "missing":
        is_known = engines.calls_of(call.engine).is_known(checkout.repo.root, os.environ)
        facts = facts.replace(unregistered=not is_known)
    found = Findings(
        call=call, index=index, inspection=inspection, facts=facts, checked_at=checked_at
    )
    is_live = index.settings.mode == "live" and not call.writes and not checkout.unchecked
    if is_live and inspection.freshness.state != "fresh":
        found = _live(found, limit, may_take_table=within == LONGEST_SECONDS)
    elif (inspection.freshness.drifting and call.shape == "changes") or (
        is_live and inspection.freshness.unseen
    ):
        found = _corrected(found, limit)
    return found.adding(touched=_touched(found, limit))


def with_correction(found: Findings) -> Findings:
    """Adds what the drift means for the question, which only `live` needs for its verdict."""
    freshness = found.facts.freshness
    if found.facts.correction or found.call.writes or not (freshness.drifting or freshness.unseen):
        return found
    return _corrected(found, found.index.settings.aside_timeout_seconds)


def with_way_out(context: HookContext, found: Findings) -> Findings:
    """What only the message of a block needs."""
    return with_correction(found).adding(
        last_refresh_seconds=found.index.history().seconds,
        way_out=files.try_write(layout.WRITABLE.of(context.repo), b"yes"),
        program=resources.program_for_shell(context.repo.root * context.is_visit),
    )


def _live(found: Findings, limit: float, may_take_table: bool) -> Findings:
    from gitnexus_kit.guard import correct, during_refresh

    if earlier := during_refresh.earlier_index(found.index, found.inspection, limit):
        tried = found.replace(inspection=earlier).adding(freshness=earlier.freshness)
        tried = _corrected(tried, limit)
        if tried.facts.correction and tried.facts.correction.outcome != "unknown":
            return tried
    if not found.facts.freshness.drifting:
        return found
    if may_take_table:
        correct.take_table(found.index, found.inspection, limit)
    return _corrected(found, limit)


def _corrected(found: Findings, seconds: float) -> Findings:
    from gitnexus_kit.guard.correct import correction

    if found.call.subject_unknown and found.call.shape != "changes":
        return found
    return found.adding(correction=correction(found.call, found.index, found.inspection, seconds))


def _touched(found: Findings, limit: float) -> tuple[str, ...]:
    call, settings, ledger = found.call, found.index.settings, found.inspection.ledger
    freshness = policy.judged_by_file(call, settings, found.facts)
    if call.writes:  # a file that the engine does not see is left out of its rewriting
        freshness = freshness.replace(added=(*freshness.added, *freshness.unseen))
    matters = policy.target_matters(call, settings, len(freshness.drifting))
    is_blocked_anyway = freshness.phase == "must_refresh" and not call.writes
    if not matters or is_blocked_anyway:
        return ()
    if call.subject_unknown or not ledger:
        return freshness.drifting

    from gitnexus_kit.freshness import relevance

    try:
        return deadline.within(limit, lambda: relevance.touched(call, freshness, ledger))
    except deadline.OutOfTime:
        return freshness.drifting  # none of them was ruled out
