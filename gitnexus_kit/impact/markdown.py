"""The report for a pull request. Names and paths come from the branch, and stay text."""

from __future__ import annotations

import re

from gitnexus_kit.impact import wording
from gitnexus_kit.impact.report import Report, Symbol
from gitnexus_kit.text import shortened

MARK = "<!-- gitnexus-kit impact -->"
MOST_BYTES = 60_000  # GitHub takes 65,536 characters

_MOST_LISTED = 30
_MOST_CALLERS = 8
_DRAWN_SYMBOLS = 6
_DRAWN_CALLERS = 3
_ROOM_FOR_REST = 100


def render(report: Report, most_bytes: int = MOST_BYTES) -> str:
    blocks = [
        f"{MARK}\n### Impact\n\n{wording.summary(report, _code)}\n",
        *_listing(wording.BROKEN, [wording.broken(use, _code) for use in report.broken]),
        *_listing("Left out", [_code(line, 400) for line in report.left_out]),
        *_listing(wording.UNTESTED, [wording.untested(one, _code) for one in report.untested]),
        *_listing(wording.TOP_LEVEL, list(map(_code, report.top_level))),
        _diagram(report.symbols),
        "\n#### Changed\n\n" * bool(report.symbols),
        *map(_symbol, report.symbols),
    ]
    kept, room = list[str](), most_bytes - _ROOM_FOR_REST
    for block in blocks:
        room -= len(block.encode(errors="replace"))
        if room < 0:
            left = min(len(blocks) - len(kept), len(report.symbols))
            kept.append(f"\n{left:,} more definitions are left out for size; `--json` has all.\n")
            break
        kept.append(block)
    return "".join(kept)


def _code(text: str, most: int = 160) -> str:
    shown = shortened(text, most)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def _listing(title: str, lines: list[str]) -> list[str]:
    rest = [f"and {len(lines) - _MOST_LISTED:,} more"] * (len(lines) > _MOST_LISTED)
    items = [f"- {line}\n" for line in (*lines[:_MOST_LISTED], *rest)]
    return [f"\n#### {title}\n\n", *items] if items else []


def _symbol(symbol: Symbol) -> str:
    callers = symbol.callers[:_MOST_CALLERS]
    lines = [f"Depth {one.depth}: {wording.caller(one, _code)}" for one in callers]
    if rest := len(symbol.callers) - len(callers):
        lines.append(f"and {rest:,} more")
    lines += wording.details(symbol, _code)
    return f"- {wording.symbol(symbol, _code)}\n" + "".join(f"  - {line}\n" for line in lines)


def _diagram(symbols: list[Symbol]) -> str:
    """The most used, with some direct callers. A dotted arrow was read from the source."""
    numbers: dict[tuple[str, str], int] = {}

    def box(name: str, path: str) -> str:
        label = shortened(name or path, 40)
        escaped = re.sub(r"[^A-Za-z0-9./ ]", lambda found: f"#{ord(found[0])};", label)
        return f'n{numbers.setdefault((name, path), len(numbers))}["{escaped}"]'

    arrows = [
        f"  {box(one.name, one.path)} {'-.->' if one.source == 'name' else '-->'} "
        f"{box(symbol.name, symbol.path)}\n"
        for symbol in sorted(symbols, key=lambda symbol: -len(symbol.users))[:_DRAWN_SYMBOLS]
        for one in [user for user in symbol.users if user.depth == 1][:_DRAWN_CALLERS]
    ]
    return f"\n```mermaid\nflowchart LR\n{''.join(arrows)}```\n" if arrows else ""
