"""The report for a pull request. Names and paths come from the branch, and stay text."""

from __future__ import annotations

import re

from gitnexus_kit.impact import wording
from gitnexus_kit.impact.report import BrokenUse, Report, Status, Symbol
from gitnexus_kit.impact.wording import Entry
from gitnexus_kit.text import printable, shortened

MARK = "<!-- gitnexus-kit impact -->"
MOST_BYTES = 60_000  # GitHub takes 65,536 characters

_MOST_LISTED = 30
_MOST_UNFOLDED = 8
_DRAWN_SYMBOLS = 6
_DRAWN_CALLERS = 3
_ROOM_FOR_REST = 100
# In a sentence: something in quotes or backticks, or else a word. Then its punctuation.
_PART = re.compile(r"""(`[^`]+`|"(?:\\.|[^"\\])*"|'[^']*'|\S+?)([.,;:]?)(?=\s|$)""")
_PROSE = re.compile(r"\(?(?:[A-Za-z]+(?:['-][a-z]+)?|\d+)\)?")


def render(report: Report, most_bytes: int = MOST_BYTES) -> str:
    entries = [_entry(entry) for entry in wording.entries(report, _code)]
    findings = [
        f"{MARK}\n### Impact\n\n{wording.summary(report, _code)}\n",
        *_listing(wording.BROKEN, _broken(report.broken)),
        *_listing(wording.POSSIBLY_BROKEN, _broken(report.possibly_broken)),
        *_listing(wording.LEFT_OUT, list(map(_sentence, report.left_out))),
        *_listing(wording.UNTESTED, wording.untested(report, _code)),
        *_listing(wording.DOUBTFUL, wording.doubtful(report, _code)),
    ]
    if entries:
        findings += [f"\n#### {wording.CHANGED}\n{_diagram(report.symbols)}\n"]
    rest = [
        *entries[_MOST_UNFOLDED:],
        *_listing(wording.TOP_LEVEL, wording.top_level(report, _code)),
        *_listing(wording.TEST_CODE, wording.test_code(report, _code)),
    ]
    if len(entries) > _MOST_UNFOLDED:
        # GitHub closes the element at the comment's end, so the limit may cut anywhere.
        fold = f"\n<details><summary>{len(entries) - _MOST_UNFOLDED:,} more</summary>\n\n"
        rest = [fold, *rest, "\n</details>\n"]
    return _within([*findings, *entries[:_MOST_UNFOLDED], *rest], most_bytes)


def _within(blocks: list[str], most_bytes: int) -> str:
    kept, room = [], most_bytes - _ROOM_FOR_REST
    for block in blocks:
        room -= len(block.encode(errors="replace"))
        if room < 0:
            kept.append("\nThe rest is left out for size; `--json` has all.\n")
            break
        kept.append(block)
    return "".join(kept)


def _code(text: str, most: int = 160) -> str:
    shown = shortened(text, most)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def _sentence(text: str) -> str:
    """All but plain words goes into code spans, where GitHub makes no link or mention of it."""
    parts = []
    for part, punctuation in _PART.findall(printable(text)):
        if not _PROSE.fullmatch(part):
            part = _code(part[1:-1] if re.fullmatch("`[^`]+`", part) else part)
        parts.append(part + punctuation)
    return " ".join(parts)


def _broken(uses: list[BrokenUse]) -> list[str]:
    return [f"{wording.place(use.path, use.line, _code)}: {_sentence(use.reason)}" for use in uses]


def _listing(title: str, lines: list[str]) -> list[str]:
    items = [f"- {line}\n" for line in lines[:_MOST_LISTED]]
    if len(lines) > _MOST_LISTED:
        items.append(f"- and {len(lines) - _MOST_LISTED:,} more\n")
    return [f"\n#### {title}\n\n", *items] if items else []


def _entry(entry: Entry) -> str:
    return f"- {entry.heading}\n" + "".join(f"  - {line}\n" for line in entry.details)


def _diagram(symbols: list[Symbol]) -> str:
    """The first that have callers, each with some direct ones."""
    numbers: dict[tuple[str, str], int] = {}

    def box(name: str, path: str) -> str:
        label = shortened(name or path, 40)
        escaped = re.sub(r"[^A-Za-z0-9./ ]", lambda found: f"#{ord(found[0])};", label)
        return f'n{numbers.setdefault((name, path), len(numbers))}["{escaped}"]'

    arrows = []
    for symbol in [each for each in symbols if each.direct][:_DRAWN_SYMBOLS]:
        broken_first = sorted(symbol.direct, key=lambda each: each.status is not Status.BROKEN)
        for caller in broken_first[:_DRAWN_CALLERS]:
            arrow = "-. broken .->" if caller.status is Status.BROKEN else "-->"
            source = box(caller.qualified_name, caller.path)
            arrows.append(f"  {source} {arrow} {box(symbol.qualified_name, symbol.path)}\n")
    return f"\n```mermaid\nflowchart LR\n{''.join(dict.fromkeys(arrows))}```\n" if arrows else ""
