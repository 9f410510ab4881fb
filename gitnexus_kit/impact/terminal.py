"""The report as a tree."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from gitnexus_kit.impact import wording
from gitnexus_kit.impact.report import Report, Symbol
from gitnexus_kit.text import quote

_MOST_LISTED = 40
_MOST_CALLERS = 6


def render(report: Report) -> RenderableType:
    broken = [wording.broken(use, quote) for use in report.broken]
    untested = [wording.untested(symbol, quote) for symbol in report.untested]
    parts: list[RenderableType] = [Text(wording.summary(report, quote), "bold")]
    parts += [_listing(wording.BROKEN, broken, "bold red")] * bool(broken)
    parts += [_listing(wording.UNTESTED, untested, "bold yellow")] * bool(untested)
    if report.symbols:
        parts.append(tree := Tree(Text("Changed", "bold")))
        for symbol in report.symbols[:_MOST_LISTED]:
            _add_symbol(tree, symbol)
        _add_rest(tree, len(report.symbols) - _MOST_LISTED)
    loose = list(map(quote, report.top_level))
    parts += [_listing(wording.TOP_LEVEL, loose, "bold")] * bool(loose)
    parts += [_listing("Left out", report.left_out, "bold yellow")] * bool(report.left_out)
    return Group(*parts)


def _listing(title: str, lines: list[str], style: str) -> Tree:
    tree = Tree(Text(title, style))
    for line in lines[:_MOST_LISTED]:
        tree.add(Text(line))
    _add_rest(tree, len(lines) - _MOST_LISTED)
    return tree


def _add_symbol(tree: Tree, symbol: Symbol) -> None:
    branch = tree.add(Text(wording.symbol(symbol, quote)))
    shown: dict[tuple[int, str], Tree] = {}
    for caller in symbol.callers[:_MOST_CALLERS]:
        parent = shown.get((caller.depth - 1, caller.calls), branch)
        shown[caller.depth, caller.name] = parent.add(Text(wording.caller(caller, quote)))
    _add_rest(branch, len(symbol.callers) - _MOST_CALLERS)
    for line in wording.details(symbol, quote):
        branch.add(Text(line, "cyan"))


def _add_rest(tree: Tree, number: int) -> None:
    if number > 0:
        tree.add(Text(f"and {number:,} more; --json lists them all", "dim"))
