"""The sentences that the terminal and Markdown share. `shown` keeps a name or a path as text."""

from __future__ import annotations

from collections.abc import Callable

from gitnexus_kit.impact.report import Caller, Report, Symbol, Use
from gitnexus_kit.text import count

Shown = Callable[[str], str]

BROKEN = "Broken: still names what is gone"
TOP_LEVEL = "Changed only in imports or other code outside definitions"
UNTESTED = "Used by many, and reached by no test"

_CHANGES = {"signature": "signature changed", "body": "body changed"}
_MOST_IN_A_LINE = 3
_MOST_NOTES = 5


def summary(report: Report, shown: Shown) -> str:
    changed = f"{count(len(report.symbols), 'definition')} changed in {count(report.files, 'file')}"
    gaps = ", as far as could be told" if report.left_out else ""
    return f"{changed} since {shown(report.base_ref)} ({report.base[:8]}){gaps}."


def broken(use: Use, shown: Shown) -> str:
    return f"{shown(use.path)}:{use.line} names {shown(use.name)}, gone from {shown(use.was_in)}"


def untested(changed: Symbol, shown: Shown) -> str:
    callers = count(len(changed.users), "caller")
    return f"{shown(changed.qualified_name)} ({shown(changed.path)}): {callers}"


def symbol(changed: Symbol, shown: Shown) -> str:
    place = f"{shown(changed.path)}:{changed.line}"
    change = _CHANGES.get(changed.change, changed.change)
    return f"{shown(changed.qualified_name)} ({place}): {change}"


def caller(user: Caller, shown: Shown) -> str:
    who = f"{shown(user.name)} ({shown(user.path)})" if user.name else shown(user.path)
    if user.lost:
        who += ", no longer"
    return f"{who}, {'read from the source' if user.source == 'name' else 'in the graph'}"


def details(changed: Symbol, shown: Shown) -> list[str]:
    """The lines that follow a symbol's callers."""
    lines = []
    if changed.possible_callers:
        places = [f"{shown(each.path)}:{each.line}" for each in changed.possible_callers]
        lines.append(f"Possible callers: {_first_few(places)}")
    if changed.tests:
        lines.append(f"Tests: {_first_few([shown(t.name or t.path) for t in changed.tests])}")
    for note in changed.notes[:_MOST_NOTES]:
        kind = note["kind"] if note["approved"] else f"{note['kind']}, unapproved"
        lines.append(f"Note ({kind}): {shown(note['title'])}")
    return lines


def _first_few(items: list[str]) -> str:
    listed = ", ".join(items[:_MOST_IN_A_LINE])
    rest = len(items) - _MOST_IN_A_LINE
    return f"{listed} and {rest:,} more" if rest > 0 else listed
