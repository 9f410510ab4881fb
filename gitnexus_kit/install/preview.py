"""A plan as a list of files, or as a diff."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from gitnexus_kit.install.draft import Change, Link, State
from gitnexus_kit.install.editors.encoding import FormatError, decode
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.text import printable

_CONTEXT_LINES = 3


def summary(space: Workspace) -> list[str]:
    lines = []
    for change in _sorted(space):
        tracked = "  (tracked by git)" if space.is_tracked(change.path) else ""
        lines.append(f"  {_verb(change):<7}{space.show(change.path)}{tracked}")
    return lines


def _verb(change: Change) -> str:
    if change.before is None:
        return "create"
    return "delete" if change.after is None else "edit"


def diff(space: Workspace) -> Iterator[str]:
    for change in _sorted(space):
        name = space.show(change.path)
        old = name if change.before else "/dev/null"
        new = name if change.after else "/dev/null"
        yield from _unified(_lines(change.before), _lines(change.after), old, new)


def _unified(before: list[str], after: list[str], old: str, new: str) -> Iterator[str]:
    """difflib is quadratic, so it is given only the part of a long file that differs."""
    start = _lines_to_skip(before, after)
    before, after = before[start:], after[start:]
    end = _lines_to_skip(before[::-1], after[::-1])
    before, after = before[: len(before) - end], after[: len(after) - end]
    for line in difflib.unified_diff(before, after, old, new, lineterm="", n=_CONTEXT_LINES):
        if line.startswith("@@"):
            yield re.sub(r"(?<=[-+])\d+", lambda number: str(int(number.group()) + start), line)
        else:
            yield "\t".join(map(printable, line.split("\t")))


def _lines_to_skip(before: list[str], after: list[str]) -> int:
    alike = 0
    for old, new in zip(before, after, strict=False):
        if old != new:
            break
        alike += 1
    return max(0, alike - _CONTEXT_LINES)


def _sorted(space: Workspace) -> list[Change]:
    return sorted(space.changes(), key=lambda change: change.path)


def _lines(state: State) -> list[str]:
    if isinstance(state, Link):
        return [f"(a link to {state.target})"]
    try:
        text = decode(state.data) if state else ""
    except FormatError:
        text = "\0"
    if "\0" in text:
        return ["(a binary file)"]
    return text.splitlines()
