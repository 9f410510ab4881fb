"""The range of each number."""

from __future__ import annotations

from typing import Any

# The least is enforced by the key's reader. A larger value than the most counts as the most.
RANGES: dict[str, tuple[float, float]] = {
    "driftRefreshThreshold": (0, 999_999_999),
    "refreshWaitSeconds": (0, 90),
    "refreshTimeoutSeconds": (1, 7 * 24 * 3600),
    "checkTimeoutSeconds": (0, 20),
    "asideTimeoutSeconds": (0, 20),
    "maxBackgroundRefreshes": (1, 64),
    "fallbackMaxMinutes": (0.01, 7 * 24 * 60),
    "longFileLines": (1, 999_999_999),
}
# The host's own time limit sets these, so a larger value is a way to say "as long as it may".
_CAPPED_IN_SILENCE = ("refreshWaitSeconds", "checkTimeoutSeconds", "asideTimeoutSeconds")


def cap(values: dict[str, Any], notices: list[str]) -> None:
    """A large number is no mistake, which would void the other keys of its file."""
    for key, (_, most) in RANGES.items():
        if values[key] > most and key not in _CAPPED_IN_SILENCE:
            notices.append(f"{key} is {values[key]:,}, but at most {most:,} applies")
        values[key] = min(values[key], most)
