"""The sentences that the terminal and Markdown share. `shown` keeps a name or a path as text."""

from __future__ import annotations

from collections.abc import Callable

from gitnexus_kit.impact.report import Caller, Report, Symbol, Unchecked, Use
from gitnexus_kit.text import count, name_some

Shown = Callable[[str], str]

BROKEN = "Broken: still names what is gone"
TOP_LEVEL = "Changed only in imports or other code outside definitions"
UNTESTED = "Used by many, and reached by no test"

_CHANGES = {"signature": "signature changed", "body": "body changed"}
_MOST_TESTS = 3
_MOST_NOTES = 5


def summary(report: Report, shown: Shown) -> str:
    changed = f"{count(len(report.symbols), 'definition')} changed in {count(report.files, 'file')}"
    gaps = ", as far as could be told" * bool(report.left_out)
    return f"{changed} since {shown(report.base_ref)} ({report.base[:8]}){gaps}."


def unchecked(files: list[Unchecked]) -> list[str]:
    """A sentence for each cause. Files that may hide a broken use are named first."""
    paths_by_cause: dict[str, list[str]] = {}
    for file in sorted(files, key=lambda file: not file.may_hide_broken):
        cause = f"Not {file.step.value}, since it {file.reason}"
        if file.fetch_with:
            cause += f" (`{file.fetch_with}` fetches it)"
        paths_by_cause.setdefault(cause, []).append(file.path)
    sentences = []
    for cause, paths in paths_by_cause.items():
        sentences.append(f"{cause}: {name_some(list(dict.fromkeys(paths)))}")
    return sentences


def broken(use: Use, shown: Shown) -> str:
    return f"{shown(use.path)}:{use.line} names {shown(use.name)}, gone from {shown(use.was_in)}"


def untested(one: Symbol, shown: Shown) -> str:
    return f"{shown(one.qualified_name)} ({shown(one.path)}): {count(len(one.users), 'caller')}"


def symbol(one: Symbol, shown: Shown) -> str:
    place = f"{shown(one.path)}:{one.line}"
    return f"{shown(one.qualified_name)} ({place}): {_CHANGES.get(one.change, one.change)}"


def caller(one: Caller, shown: Shown) -> str:
    who = f"{shown(one.name)} ({shown(one.path)})" if one.name else shown(one.path)
    how = "matched by name" if one.source == "name" else "in the graph"
    return f"{who}{', no longer' * one.lost}, {how}"


def tests_and_notes(one: Symbol, shown: Shown) -> list[str]:
    names = ", ".join(shown(test.name or test.path) for test in one.tests[:_MOST_TESTS])
    more = f" and {len(one.tests) - _MOST_TESTS:,} more" * (len(one.tests) > _MOST_TESTS)
    notes = [
        f"Note ({note['kind']}{', unapproved' * (not note['approved'])}): {shown(note['title'])}"
        for note in one.notes[:_MOST_NOTES]
    ]
    return [f"Tests: {names}{more}"] * bool(names) + notes
