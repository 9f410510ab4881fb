"""A plan as a list of files, or as a diff."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from gitnexus_kit.install.draft import Change, Link, State
from gitnexus_kit.install.editors.encoding import FormatError, decode
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.text import printable


def summary(space: Workspace) -> list[str]:
    lines = []
    for change in _sorted(space):
        verb = "create" if change.before is None else "delete" if change.after is None else "edit"
        tracked = "  (tracked by git)" if space.is_tracked(change.path) else ""
        lines.append(f"  {verb:<7}{space.show(change.path)}{tracked}")
    return lines


def diff(space: Workspace) -> Iterator[str]:
    for change in _sorted(space):
        name = space.show(change.path)
        old, new = (name if state else "/dev/null" for state in (change.before, change.after))
        before, after = _lines(change.before), _lines(change.after)
        yield from difflib.unified_diff(before, after, old, new, lineterm="")


def _sorted(space: Workspace) -> list[Change]:
    return sorted(space.changes(), key=lambda change: change.path)


def _lines(state: State) -> list[str]:
    if isinstance(state, Link):
        return [f"(a link to {printable(state.target)})"]
    try:
        text = decode(state.data) if state else ""
    except FormatError:
        text = "\0"
    if "\0" in text:
        return ["(a binary file)"]
    return ["\t".join(map(printable, line.split("\t"))) for line in text.splitlines()]
