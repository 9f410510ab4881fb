"""The report as trees."""

from __future__ import annotations

import re

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from gitnexus_kit.impact import wording
from gitnexus_kit.impact.report import BrokenUse, Report
from gitnexus_kit.impact.wording import Entry
from gitnexus_kit.text import quote

_MOST_LISTED = 40
_PLAIN = re.compile(r"[\w#$./@+~\[\]-]{1,300}", re.ASCII)


def render(report: Report) -> RenderableType:
    sections = [
        (wording.BROKEN, "bold red", _plain(_broken(report.broken))),
        (wording.POSSIBLY_BROKEN, "bold yellow", _plain(_broken(report.possibly_broken))),
        (wording.UNTESTED, "bold yellow", _plain(wording.untested(report, _shown))),
        (wording.DOUBTFUL, "bold", _plain(wording.doubtful(report, _shown))),
        (wording.CHANGED, "bold", wording.entries(report, _shown)),
        (wording.TOP_LEVEL, "bold", _plain(wording.top_level(report, _shown))),
        (wording.TEST_CODE, "bold", _plain(wording.test_code(report, _shown))),
        (wording.LEFT_OUT, "bold yellow", _plain(report.left_out)),
    ]
    trees = [_tree(Text(title, style), entries) for title, style, entries in sections if entries]
    return Group(Text(wording.summary(report, _shown), "bold"), *trees)


def _shown(name: str) -> str:
    """A private member or a route's file needs no quotes."""
    return name if _PLAIN.fullmatch(name) else quote(name)


def _broken(uses: list[BrokenUse]) -> list[str]:
    return [f"{wording.place(use.path, use.line, _shown)}: {use.reason}" for use in uses]


def _plain(lines: list[str]) -> list[Entry]:
    return [Entry(line, []) for line in lines]


def _tree(title: Text, entries: list[Entry]) -> Tree:
    tree = Tree(title)
    for heading, details in entries[:_MOST_LISTED]:
        branch = tree.add(Text(heading))
        for line in details:
            branch.add(Text(line, "cyan"))
    if len(entries) > _MOST_LISTED:
        tree.add(Text(f"and {len(entries) - _MOST_LISTED:,} more; --json lists them all", "dim"))
    return tree
