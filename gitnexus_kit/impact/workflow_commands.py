"""Broken uses as workflow commands, which GitHub shows on their lines."""

from __future__ import annotations

from collections import Counter

from gitnexus_kit.impact.report import BrokenUse, Report

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def for_broken_uses(report: Report) -> list[str]:
    return [
        *_commands("error", "Broken use", report.broken),
        *_commands("warning", "Possibly broken use", report.possibly_broken),
    ]


def _commands(level: str, title: str, uses: list[BrokenUse]) -> list[str]:
    """GitHub shows only a step's first ten of a level, so each file's first comes first."""
    seen: Counter[str] = Counter()
    ranked = []
    for use in uses:
        seen[use.path] += 1
        properties = f"file={use.path.translate(_IN_PROPERTY)},line={use.line},title={title}"
        command = f"::{level} {properties}::{use.reason.translate(_IN_MESSAGE)}"
        ranked.append((seen[use.path], command))
    return [command for _, command in sorted(ranked, key=lambda pair: pair[0])]
