"""The range of each number."""

from __future__ import annotations

from typing import Any, NamedTuple


class Range(NamedTuple):
    least: float  # the key's reader refuses a smaller value
    most: float  # a larger value counts as this


RANGES = {
    "driftRefreshThreshold": Range(0, 999_999_999),
    "refreshWaitSeconds": Range(0, 90),
    "refreshPauseMinutes": Range(0, 24 * 60),
    "refreshTimeoutSeconds": Range(1, 7 * 24 * 3600),
    "checkTimeoutSeconds": Range(0, 20),
    "asideTimeoutSeconds": Range(0, 20),
    "typeCheckSeconds": Range(0, 20),
    "maxBackgroundRefreshes": Range(1, 64),
    "fallbackMaxMinutes": Range(0.01, 7 * 24 * 60),
    "longFileLines": Range(1, 999_999_999),
}
# The host's own time limit sets these, so a larger value is a way to say "as long as it may".
_CAPPED_IN_SILENCE = (
    "refreshWaitSeconds",
    "checkTimeoutSeconds",
    "asideTimeoutSeconds",
    "typeCheckSeconds",
)


def cap(values: dict[str, Any], notices: list[str]) -> None:
    """A large number is no mistake, which would void the other keys of its file."""
    for key, (_, most) in RANGES.items():
        if values[key] > most and key not in _CAPPED_IN_SILENCE:
            notices.append(f"{key} is {values[key]:,}, but at most {most:,} applies")
        values[key] = min(values[key], most)
