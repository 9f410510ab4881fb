"""What the committed settings file may choose, key by key."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gitnexus_kit.trust.refusals import Approvals, Refusal

_PROGRAM = "names a program, so a committed file cannot set it"
_MACHINE = "is about the whole machine, so a committed file cannot set it"
_NEVER = {
    "engineCommand": _PROGRAM,
    "typeCheckers": "chooses programs, so a committed file cannot set it",
    "maxBackgroundRefreshes": _MACHINE,
    "cache.maxGigabytes": _MACHINE,
    "cache.remote": _MACHINE,
}
# A check or a refresh that runs out of time lets calls through, so these may only grow.
_TIME_LIMITS = (
    "checkTimeoutSeconds",
    "asideTimeoutSeconds",
    "refreshTimeoutSeconds",
    "typeCheckSeconds",
)
# Leaving a name out would take files, an index or a tool out of the check, so these only add.
_LISTS = ("sourceExts", "engines", "tools.block")

_MODE_RANKS = {"warn": 0, "live": 1, "wait": 2, "block": 2}
_GATE_LEVELS = ("off", "advise", "block")
# How strict a value is. A key that is not here has no stricter side, so the user's value holds.
_STRICTNESS: dict[str, Callable[[Any], float]] = {
    "mode": _MODE_RANKS.__getitem__,
    "driftRefreshThreshold": lambda files: -(files or math.inf),  # 0 never blocks
    "blockWhenTargetChanged": int,
    "reportBrokenUses": int,
    "embeddings": lambda is_on: not is_on,
    "preCommit": ("off", "background", "refresh", "require").index,
    "longFileLines": lambda lines: -lines,
    "fallbackMaxMinutes": lambda minutes: -minutes,
    "gates": _GATE_LEVELS.index,
}
_DECIDE_ON_STALE_CALLS = ("mode", "driftRefreshThreshold", "blockWhenTargetChanged", "tools.pass")


class Ruling(NamedTuple):
    accepted: dict[str, Any]  # replace the earlier values
    additions: dict[str, list[str]]  # come on top of the earlier lists
    refusals: list[Refusal]
    loosened: list[str]  # the accepted keys that let more stale answers through


def rule_on(
    file: str,
    committed: dict[str, Any],
    own: dict[str, Any],
    defaults: dict[str, Any],
    approvals: Approvals,
) -> Ruling:
    """`own` is what the user has stated. All three mappings are by dotted key."""
    ruling = Ruling(accepted={}, additions={}, refusals=[], loosened=[])
    if own.get("preCommit") == "require":  # which fails a commit only while the search is on
        own = {"reportBrokenUses": True, **own}
    for key, value in committed.items():
        earlier = own.get(key, defaults[key])
        refusal = Refusal(file, key, value, _objection(key, value, earlier, is_own=key in own))
        is_refused = bool(refusal.reason) and not approvals.cover(refusal)
        is_approved = bool(refusal.reason) and not is_refused
        if is_refused:
            ruling.refusals.append(refusal)
        if key in _LISTS and not is_approved:
            ruling.additions[key] = value
        elif not is_refused:
            ruling.accepted[key] = value
            if key in _DECIDE_ON_STALE_CALLS and _loosens(key, value, earlier):
                ruling.loosened.append(key)
    return ruling


def _objection(key: str, value: Any, earlier: Any, is_own: bool) -> str:
    """Why the committed file may not replace the earlier value; empty if it may."""
    if value == earlier:
        return ""
    if key in _NEVER:
        return _NEVER[key]
    if key in _LISTS:
        is_all_source = key == "sourceExts" and not earlier
        leaves_out = is_all_source or not set(earlier) <= set(value)
        return "would leave something out of the check, so it only adds" if leaves_out else ""
    if is_own and _loosens(key, value, earlier):
        return "would loosen your own setting, so yours applies"
    if key in _TIME_LIMITS and value < earlier:
        return "would cut checks or refreshes short, so the default applies"
    return ""


def _loosens(key: str, value: Any, earlier: Any) -> bool:
    if key == "tools.pass":
        return not set(value) <= set(earlier)
    strictness = _STRICTNESS.get(key.partition(".")[0])
    if strictness is None:
        return bool(value != earlier)
    return strictness(value) < strictness(earlier)
