"""The one function that decides a graph call, for hooks, the proxy and `status` alike."""

from __future__ import annotations

from gitnexus_kit.model import Facts, GraphCall, Verdict
from gitnexus_kit.policy import messages
from gitnexus_kit.settings import Settings

PASSED = Verdict(action="pass", rule="fresh", counters=("graphCalls",))
HOUSEKEEPING = PASSED.replace(rule="housekeeping")
_BLOCK_COUNTERS = {
    "must-refresh": "mustRefreshBlocks",
    "wrong-checkout": "mustRefreshBlocks",
    "drift-threshold": "driftRefreshBlocks",
    "drift-target": "driftRefreshBlocks",
    "stale-write": "driftRefreshBlocks",
}


def decide(call: GraphCall, settings: Settings, facts: Facts) -> Verdict:
    if call.tool_class == "housekeeping":
        return HOUSEKEEPING
    rule = _rule(call, settings, facts)
    if rule == PASSED.rule:
        return PASSED
    if rule in _BLOCK_COUNTERS and settings.mode != "warn" and facts.way_out:
        message = messages.block(rule, call, facts)
        return Verdict(
            action="block", rule=rule, message=message, counters=(_BLOCK_COUNTERS[rule],)
        )
    message = messages.warning(rule, call, facts)
    return Verdict(
        action="warn", rule=rule, message=message, counters=("graphCalls", "staleAnswersWarned")
    )


def calls_for_refresh(verdict: Verdict) -> bool:
    """Whether the call is, or in `mode: block` would be, blocked until the index is refreshed."""
    return verdict.rule in _BLOCK_COUNTERS and verdict.rule != "wrong-checkout"


def target_matters(call: GraphCall, settings: Settings, drifting: int) -> bool:
    """Whether `Facts.touched` can change the verdict. Finding it out costs file reads."""
    if call.writes:
        return drifting > 0
    below_threshold = 0 < drifting < settings.drift_refresh_threshold
    return call.tool_class == "query" and settings.block_when_target_changed and below_threshold


def _rule(call: GraphCall, settings: Settings, facts: Facts) -> str:
    freshness = facts.freshness
    drifting = len(freshness.drifting)
    if freshness.phase == "classical_fallback":
        return "classical-fallback"
    if freshness.phase == "must_refresh":
        return "must-refresh"
    if call.tool_class == "query" and 0 < settings.drift_refresh_threshold <= drifting:
        return "drift-threshold"
    if facts.touched and target_matters(call, settings, drifting):
        return "stale-write" if call.writes else "drift-target"
    if facts.redirect:
        return "wrong-checkout"
    return "drift-warning" if drifting or freshness.unseen else PASSED.rule
