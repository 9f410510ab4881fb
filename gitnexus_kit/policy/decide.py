"""The one function that decides a graph call, for hooks, the proxy and `status` alike."""

from __future__ import annotations

from gitnexus_kit.model import Freshness, GraphCall, Verdict
from gitnexus_kit.policy import notices
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.modes import MODES, Mode, mode_of
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import quote

PASSED = Verdict(action="pass", rule="fresh", counters=("graphCalls",))
HOUSEKEEPING = Verdict(action="pass", rule="housekeeping", counters=("graphCalls",))
_BLOCK_COUNTERS = {
    "must-refresh": "mustRefreshBlocks",
    "wrong-checkout": "mustRefreshBlocks",
    "drift-threshold": "driftRefreshBlocks",
    "drift-target": "driftRefreshBlocks",
    "stale-write": "driftRefreshBlocks",
}
_LIVE_RULES = ("live-unaffected", "live-moved", "live-corrected")  # named after the effect


def decide(call: GraphCall, settings: Settings, facts: Facts) -> Verdict:
    if call.tool_class == "housekeeping":
        return HOUSEKEEPING
    mode = mode_for(call, settings, facts)
    return _with_committed_file(_verdict(call, settings, mode, facts), settings)


def mode_for(call: GraphCall, settings: Settings, facts: Facts) -> Mode:
    """The row of the settings' mode, as it applies to this call."""
    mode = mode_of(settings)
    if call.writes or facts.unchecked:
        return mode._replace(corrects=False)
    if not facts.has_waited:
        return mode
    # The call has paid for a refresh. What drifts even so is no reason to send it away.
    has_graph = facts.freshness.state not in ("missing", "incomplete")
    is_spared = has_graph and not facts.redirect and not mode.blocks_after_waiting
    return mode._replace(corrects=True, blocks=mode.blocks and not is_spared)


def needs_assessment(call: GraphCall, settings: Settings, facts: Facts) -> bool:
    """Whether the verdict depends on it. Otherwise it only adds to the message."""
    if mode_for(call, settings, facts).corrects or call.shape == "changes":
        return True
    is_blocked_anyway = facts.freshness.phase == "must_refresh"
    return not is_blocked_anyway and target_matters(call, settings, len(facts.freshness.drifting))


def target_matters(call: GraphCall, settings: Settings, drifting: int) -> bool:
    """Whether it can change the verdict that the drift bears on the question."""
    if call.writes:
        return drifting > 0
    below_threshold = 0 < drifting < settings.drift_refresh_threshold
    return call.tool_class == "query" and settings.block_when_target_changed and below_threshold


def is_unaffected(call: GraphCall, facts: Facts) -> bool:
    """Whether it is known that what the graph lacks has no bearing on this answer."""
    freshness, assessment = facts.freshness, facts.assessment
    if call.writes or facts.touched or facts.redirect or facts.unchecked:
        return False
    if not (freshness.drifting or freshness.unseen):
        return freshness.state == "fresh"
    if assessment is None or not assessment.is_unaffected:
        return False
    return not (assessment.not_compared or assessment.partly_compared)


def refreshes_behind(settings: Settings, facts: Facts) -> bool:
    """Whether to start a refresh that no call waits for."""
    freshness, threshold = facts.freshness, settings.drift_refresh_threshold
    is_much = freshness.state == "behind" or 0 < threshold <= len(freshness.drifting)
    is_due = freshness.unverified_files or (mode_of(settings).corrects and is_much)
    return bool(is_due) and not freshness.fallback


def may_need_refresh(verdict: Verdict, settings: Settings, facts: Facts) -> bool:
    is_mild = verdict.rule in ("fresh", "drift-warning", *_LIVE_RULES)
    return not is_mild or refreshes_behind(settings, facts)


def live_would_spare(verdict: Verdict, call: GraphCall, settings: Settings, facts: Facts) -> bool:
    if verdict.action != "block" or call.writes or facts.unchecked or not facts.assessment:
        return False
    return _verdict(call, settings, MODES["live"], facts).action != "block"


def calls_for_refresh(verdict: Verdict) -> bool:
    """Whether the call is, or in `mode: block` would be, blocked until the index is refreshed."""
    return verdict.rule in _BLOCK_COUNTERS and verdict.rule != "wrong-checkout"


def _verdict(call: GraphCall, settings: Settings, mode: Mode, facts: Facts) -> Verdict:
    if rule := _write_rule(call, facts):
        return _block(rule, call, facts)
    facts = facts._replace(touched=_bearing_files(mode, facts))
    rule = _rule(call, settings, mode, facts)
    if rule in ("fresh", "live-unaffected"):
        return Verdict(action="pass", rule=rule, counters=("graphCalls",))
    if rule in _BLOCK_COUNTERS and mode.blocks and facts.way_out:
        return _block(rule, call, facts)
    return _warning(rule, call, mode, facts)


def _warning(rule: str, call: GraphCall, mode: Mode, facts: Facts) -> Verdict:
    from gitnexus_kit.policy import messages  # a call that passes needs no wording

    if rule in _LIVE_RULES:
        counters = (
            ("graphCalls", "liveCorrections") if rule == "live-corrected" else ("graphCalls",)
        )
        message = messages.live(rule, call, facts)
        return Verdict(action="warn", rule=rule, message=message, counters=counters)
    if rule == "drift-warning" and _uncorrected(mode, facts).drifting:
        facts = facts._replace(freshness=_uncorrected(mode, facts))
    message = messages.warning(rule, call, facts)
    counters = ("graphCalls", "staleAnswersWarned")
    return Verdict(action="warn", rule=rule, message=message, counters=counters)


def _block(rule: str, call: GraphCall, facts: Facts) -> Verdict:
    from gitnexus_kit.policy import messages  # a call that passes needs no wording

    message = messages.block(rule, call, facts)
    return Verdict(action="block", rule=rule, message=message, counters=(_BLOCK_COUNTERS[rule],))


def _write_rule(call: GraphCall, facts: Facts) -> str:
    """The rule that stops a tool from damaging files. No mode or fallback lifts it."""
    if not call.writes:
        return ""
    if facts.touched or facts.freshness.state in ("missing", "incomplete", "unknown"):
        return "stale-write"
    return "wrong-checkout" if facts.redirect else ""


def _rule(call: GraphCall, settings: Settings, mode: Mode, facts: Facts) -> str:
    """The first that applies, in the order of the table in docs/how-it-works.md."""
    uncorrected = _uncorrected(mode, facts)
    drifting = len(uncorrected.drifting)
    if uncorrected.phase == "classical_fallback":
        return "classical-fallback"
    if uncorrected.phase == "must_refresh":
        return "must-refresh"
    if call.tool_class == "query" and 0 < settings.drift_refresh_threshold <= drifting:
        return "drift-threshold"
    if facts.touched and target_matters(call, settings, drifting):
        return "drift-target"
    if facts.redirect:
        return "wrong-checkout"
    assessment = facts.assessment
    if mode.corrects and assessment and assessment.is_explained:
        # What could not be compared is never called unaffected.
        has_gaps = assessment.not_compared or assessment.partly_compared
        if assessment.is_corrected or not has_gaps:
            return f"live-{assessment.effect.value}"
    return "drift-warning" if facts.freshness.drifting or facts.freshness.unseen else "fresh"


def _uncorrected(mode: Mode, facts: Facts) -> Freshness:
    """The drift that the rules for whole files apply to."""
    if mode.corrects and facts.unexplained:
        return facts.unexplained
    return facts.freshness


def _bearing_files(mode: Mode, facts: Facts) -> tuple[str, ...]:
    """The drifting files that make this answer wrong, in a way that the mode does not correct."""
    assessment = facts.assessment
    if assessment is None or (mode.corrects and assessment.is_explained):
        return facts.touched
    return tuple(sorted({*facts.touched, *assessment.files}))


def _with_committed_file(verdict: Verdict, settings: Settings) -> Verdict:
    """Says in the message what the committed settings file had to do with the verdict."""
    lines = []
    if verdict.action == "block" and settings.refusals:
        lines = [f"{refusal.explain()}." for refusal in settings.refused()]
    elif verdict.action == "warn" and settings.loosened and verdict.rule != "classical-fallback":
        keys = ", ".join(settings.loosened)
        file = quote(settings.committed_file)
        lines = [f"The committed {file} loosens {keys}, so more stale answers pass."]
    if not lines:
        return verdict
    unsigned = verdict.message.removesuffix(notices.signed(verdict.rule))
    message = f"{unsigned}\n{notices.signed(verdict.rule, *lines)}"
    return verdict._replace(message=message.removeprefix("\n"))
