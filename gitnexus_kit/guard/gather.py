"""Finds out all that the policy needs to know about a graph call: locate, inspect, assess."""

import os
import time
from typing import Any, NamedTuple

from gitnexus_kit import deadline, engines, resources
from gitnexus_kit.freshness import drift
from gitnexus_kit.freshness.index import LONGEST_SECONDS, GuardedIndex, Inspection, time_limit
from gitnexus_kit.guard import during_refresh
from gitnexus_kit.guard.answering.checkout import AnsweringCheckout, answering_checkout
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import decide as policy
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.state import files, layout, why


class Findings(NamedTuple):
    call: GraphCall
    guarded: GuardedIndex  # the index that will answer
    inspection: Inspection
    facts: Facts
    checked_at: float

    @property
    def tool(self) -> dict[str, Any]:
        """What the catalog says of the tool that is called."""
        tools: dict[str, dict[str, Any]] = self.guarded.settings.catalog[self.guarded.name]["tools"]
        return tools.get(self.call.tool, {})

    def verdict(self) -> Verdict:
        return policy.decide(self.call, self.guarded.settings, self.facts)

    def adding(self, **facts: Any) -> "Findings":
        return self._replace(facts=self.facts._replace(**facts))


def gather(
    context: HookContext, call: GraphCall, within: float = LONGEST_SECONDS, has_waited: bool = False
) -> Findings:
    limit = time_limit(context.settings, within)
    checkout = _locate(context, call, limit)
    why.note("locate", f"{checkout.repo.root} {checkout.redirect} {checkout.unchecked}")
    findings = _inspect(context, call, checkout, within).adding(has_waited=has_waited)
    why.note("inspect", findings.facts.freshness)
    findings = _assess(findings, limit, may_take_table=within == LONGEST_SECONDS)
    why.note("assess", findings.facts.assessment)
    touched = _touched_by_words(findings, limit)
    why.note("words", touched)
    assessment = findings.facts.assessment
    is_explained = assessment is not None and assessment.is_explained
    is_repaired = is_explained and is_repaired_later(context, call, checkout)
    return findings.adding(touched=touched, is_repaired=is_repaired)


def is_repaired_later(context: HookContext, call: GraphCall, checkout: AnsweringCheckout) -> bool:
    """Whether this call's correction waits for its answer. Both hooks of a call ask this."""
    is_plain = bool(call.targets) and not (call.subject_unknown or call.follows_change)
    is_checked = not (checkout.unchecked or checkout.unrelated)
    can_be_replaced = context.call.is_replaceable and is_plain and is_checked
    return can_be_replaced and engines.calls_of(call.engine).is_repairable(call.tool)


def with_way_out(context: HookContext, findings: Findings) -> Findings:
    """What only the message of a block needs."""
    if findings.facts.freshness.state in ("missing", "incomplete") and findings.call.targets:
        from gitnexus_kit.guard import completing  # the whole resolver, which few blocks need

        callers = completing.without_graph(findings.call, findings.guarded, findings.inspection)
        findings = findings.adding(direct_callers=tuple(callers))
    return findings.adding(
        last_refresh_seconds=findings.guarded.history().seconds,
        way_out=files.try_write(layout.WRITABLE.of(context.repo), b"yes"),
        program=resources.program_for_shell(context.repo.root if context.is_visit else ""),
    )


def _locate(context: HookContext, call: GraphCall, limit: float) -> AnsweringCheckout:
    try:
        return deadline.within(limit, lambda: answering_checkout(context, call))
    except deadline.OutOfTime:
        cause = "finding the graph that will answer takes longer than a call may wait"
        return AnsweringCheckout(
            repo=context.repo, settings=context.settings, unchecked=cause, unrelated=True
        )


def _inspect(
    context: HookContext, call: GraphCall, checkout: AnsweringCheckout, within: float
) -> Findings:
    checked_at = time.time()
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
        facts = facts._replace(unregistered=not is_known)
    return Findings(call, index, inspection, facts, checked_at)


def _assess(findings: Findings, limit: float, may_take_table: bool) -> Findings:
    call, index, freshness = findings.call, findings.guarded, findings.facts.freshness
    if call.writes or (freshness.state == "fresh" and not freshness.unseen):
        return findings

    from gitnexus_kit.guard import assessing  # a call without drift is spared these imports

    keeps_earlier_index = mode_of(index.settings).corrects and not findings.facts.unchecked
    if keeps_earlier_index and (earlier := _against_earlier_index(findings, limit)):
        return earlier
    if not _is_question_known(call) or not (freshness.drifting or freshness.unseen):
        return findings
    if not policy.needs_assessment(call, index.settings, findings.facts):
        return _with_assessment(findings, index.settings.aside_timeout_seconds)
    if may_take_table:
        assessing.take_table(index, findings.inspection, limit)
    return _with_assessment(findings, limit)


def _against_earlier_index(findings: Findings, limit: float) -> Findings | None:
    """Around a refresh, the server may still answer from the index before it."""
    if findings.facts.freshness.state == "fresh":
        return None
    earlier = during_refresh.earlier_index(findings.guarded, findings.inspection, limit)
    if earlier is None:
        return None
    tried = findings._replace(inspection=earlier).adding(freshness=earlier.freshness)
    if _is_question_known(findings.call):
        tried = _with_assessment(tried, limit)
    assessment = tried.facts.assessment
    if assessment and not assessment.is_unknown:
        return tried
    # A call that has waited is warned of that index's drift, in place of a block.
    return tried if findings.facts.has_waited and earlier.freshness.drifting else None


def _is_question_known(call: GraphCall) -> bool:
    return not call.subject_unknown or call.shape == "changes"


def _with_assessment(findings: Findings, seconds: float) -> Findings:
    from gitnexus_kit.guard import assessing

    assessment = assessing.assessment(findings.call, findings.guarded, findings.inspection, seconds)
    if not assessment.is_explained:
        return findings.adding(assessment=assessment)
    not_compared = {path for path, _ in assessment.not_compared}
    unexplained = drift.narrowed(findings.facts.freshness, not_compared)
    return findings.adding(assessment=assessment, unexplained=unexplained)


def _touched_by_words(findings: Findings, limit: float) -> tuple[str, ...]:
    """For the drifting files that the assessment does not speak for, and for a rewriting tool."""
    call, facts, stat_cache = findings.call, findings.facts, findings.inspection.stat_cache
    freshness = facts.unexplained or facts.freshness
    if call.writes:  # a file that the engine does not see is left out of its rewriting
        freshness = freshness._replace(added=(*freshness.added, *freshness.unseen))
    is_blocked_anyway = freshness.phase == "must_refresh" and not call.writes
    matters = policy.target_matters(call, findings.guarded.settings, len(freshness.drifting))
    if is_blocked_anyway or not matters:
        return ()
    if call.subject_unknown or not stat_cache:
        return freshness.drifting

    from gitnexus_kit.freshness import changed_words
    from gitnexus_kit.guard import assessing

    asked = assessing.with_relative_files(call, freshness.root)
    try:
        return deadline.within(limit, lambda: changed_words.touched(asked, freshness, stat_cache))
    except deadline.OutOfTime:
        return freshness.drifting  # none of them was ruled out
