"""The first step of judging a graph call: finds out all that the policy needs to know."""

from __future__ import annotations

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
        touched=_touched(call, index, inspection, limit),
        redirect=checkout.redirect,
        elsewhere=bool(asked_from),
    )
    return Findings(
        call=call, index=index, inspection=inspection, facts=facts, checked_at=checked_at
    )


def with_way_out(context: HookContext, found: Findings) -> Findings:
    """What only the message of a block needs."""
    return found.adding(
        last_refresh_seconds=found.index.history().seconds,
        way_out=files.try_write(layout.WRITABLE.of(context.repo), b"yes"),
        program=resources.program_for_shell(),
    )


def _touched(
    call: GraphCall, index: GuardedIndex, inspection: Inspection, limit: float
) -> tuple[str, ...]:
    freshness, ledger = inspection.freshness, inspection.ledger
    matters = policy.target_matters(call, index.settings, len(freshness.drifting))
    if not (ledger and freshness.phase == "fresh" and matters):
        return ()

    from gitnexus_kit.freshness import relevance

    try:
        return deadline.within(limit, lambda: relevance.touched(call, freshness, ledger))
    except deadline.OutOfTime:
        return freshness.drifting  # none of them was ruled out
