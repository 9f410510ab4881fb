"""The one function that decides a graph call, for hooks, the proxy and `status` alike."""

from __future__ import annotations

from gitnexus_kit.model import Facts, Freshness, GraphCall, Verdict
from gitnexus_kit.policy import committed_file, messages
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
    return committed_file.name_in(_verdict(call, settings, facts), settings)


def _verdict(call: GraphCall, settings: Settings, facts: Facts) -> Verdict:
    if call.tool_class == "housekeeping":
        return HOUSEKEEPING
    facts = _with_touched(call, settings, facts)
    rule = _rule(call, settings, facts)
    if rule in (PASSED.rule, "live-unaffected"):
        return PASSED.replace(rule=rule)
    may_block = settings.mode != "warn" and facts.way_out
    if rule in _BLOCK_COUNTERS and (may_block or rule == _write_rule(call, facts)):
        message = messages.block(rule, call, facts)
        return Verdict(
            action="block", rule=rule, message=message, counters=(_BLOCK_COUNTERS[rule],)
        )
    if rule.startswith("live-"):
        counters = ("graphCalls", "liveCorrections")[: 1 + (rule == "live-corrected")]
        message = messages.live(rule, call, facts)
        return Verdict(action="warn", rule=rule, message=message, counters=counters)
    shown = facts.replace(freshness=judged_by_file(call, settings, facts))
    message = messages.warning(rule, call, shown if rule == "drift-warning" else facts)
    return Verdict(
        action="warn", rule=rule, message=message, counters=("graphCalls", "staleAnswersWarned")
    )


def judged_by_file(call: GraphCall, settings: Settings, facts: Facts) -> Freshness:
    """The drift that the rules for whole files apply to: in `live`, what could not be compared."""
    is_live = settings.mode == "live" and not call.writes and not facts.unchecked
    told = facts.correction if is_live else None
    is_told = told and told.outcome not in ("unknown", "touched")
    return (told.rest if told and is_told else None) or facts.freshness


def is_unaffected(call: GraphCall, facts: Facts) -> bool:
    """Whether it is known that what the graph lacks has no bearing on this answer."""
    freshness, correction = facts.freshness, facts.correction
    if call.writes or facts.touched or facts.redirect or facts.unchecked:
        return False
    if not (freshness.drifting or freshness.unseen):
        return freshness.state == "fresh"
    if not (correction and correction.rest and correction.outcome == "unaffected"):
        return False
    return not (correction.rest.drifting or correction.rest.unseen)


def refreshes_behind(settings: Settings, facts: Facts) -> bool:
    """Whether to start a refresh that no call waits for."""
    freshness, threshold = facts.freshness, settings.drift_refresh_threshold
    is_much = freshness.state == "behind" or 0 < threshold <= len(freshness.drifting)
    is_due = freshness.doubts or (settings.mode == "live" and is_much)
    return bool(is_due) and not freshness.fallback


def may_need_refresh(verdict: Verdict, settings: Settings, facts: Facts) -> bool:
    is_mild = verdict.rule in ("fresh", "drift-warning") or verdict.rule.startswith("live-")
    return not is_mild or refreshes_behind(settings, facts)


def live_would_spare(verdict: Verdict, call: GraphCall, settings: Settings, facts: Facts) -> bool:
    if verdict.action != "block" or settings.mode == "live" or not facts.correction:
        return False
    rest = facts.correction.rest
    left = tuple(path for path in facts.touched if rest is None or path in rest.drifting)
    in_live = decide(call, settings.replace(mode="live"), facts.replace(touched=left))
    return in_live.action != "block"


def calls_for_refresh(verdict: Verdict) -> bool:
    """Whether the call is, or in `mode: block` would be, blocked until the index is refreshed."""
    return verdict.rule in _BLOCK_COUNTERS and verdict.rule != "wrong-checkout"


def target_matters(call: GraphCall, settings: Settings, drifting: int) -> bool:
    """Whether `Facts.touched` can change the verdict. Finding it out costs file reads."""
    if call.writes:
        return drifting > 0
    below_threshold = 0 < drifting < settings.drift_refresh_threshold
    return call.tool_class == "query" and settings.block_when_target_changed and below_threshold


def _with_touched(call: GraphCall, settings: Settings, facts: Facts) -> Facts:
    told = facts.correction
    if settings.mode == "live" and told and told.outcome == "touched":
        return facts.replace(touched=tuple(sorted({*facts.touched, *told.edited})))
    return facts


def _rule(call: GraphCall, settings: Settings, facts: Facts) -> str:
    if rule := _write_rule(call, facts):
        return rule
    by_file = judged_by_file(call, settings, facts)
    rule = _rule_by_file(call, settings, facts, by_file)
    if by_file is facts.freshness or not facts.correction or rule not in ("fresh", "drift-warning"):
        return rule
    outcome = facts.correction.outcome
    # What could not be compared is never called unaffected.
    return f"live-{outcome}" if outcome == "corrected" or rule == "fresh" else rule


def _write_rule(call: GraphCall, facts: Facts) -> str:
    """The rule that stops a tool from damaging files. No mode or fallback lifts it."""
    if not call.writes:
        return ""
    if facts.touched or facts.freshness.state in ("missing", "incomplete", "unknown"):
        return "stale-write"
    return "wrong-checkout" if facts.redirect else ""


def _rule_by_file(call: GraphCall, settings: Settings, facts: Facts, freshness: Freshness) -> str:
    drifting = len(freshness.drifting)
    if freshness.phase == "classical_fallback":
        return "classical-fallback"
    if freshness.phase == "must_refresh":
        return "must-refresh"
    if call.tool_class == "query" and 0 < settings.drift_refresh_threshold <= drifting:
        return "drift-threshold"
    if facts.touched and target_matters(call, settings, drifting):
        return "drift-target"
    if facts.redirect:
        return "wrong-checkout"
    return "drift-warning" if drifting or freshness.unseen else PASSED.rule
