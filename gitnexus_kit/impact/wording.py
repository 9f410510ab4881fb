"""The sentences that the terminal and Markdown share. `shown` keeps a name or a path as text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from gitnexus_kit.impact.report import Caller, Report, Status, Symbol, Tested
from gitnexus_kit.text import count, is_test

Shown = Callable[[str], str]

BROKEN = "Broken"
POSSIBLY_BROKEN = "Possibly broken"
LEFT_OUT = "Left out"
UNTESTED = "Used by many, and reached by no test"
DOUBTFUL = "Used by many, and not known to be tested"
CHANGED = "Changed"
TEST_CODE = "Changed test code"
TOP_LEVEL = "Changed only in imports or other code outside definitions"

_CHANGES = {"signature": "signature changed", "body": "body changed"}
_STATUSES = {
    Status.BROKEN: "broken",
    Status.POSSIBLY_BROKEN: "possibly broken",
    Status.UNCHANGED: "unchanged",
    Status.UPDATED: "updated",
    Status.NEW: "new",
}
_MOST_CALLERS = 5
_MOST_IN_A_LINE = 3
_MOST_NOTES = 5
_MANY_TESTS = 10
_NEAR = 2  # calls


class Entry(NamedTuple):
    """One changed definition."""

    heading: str
    details: list[str]


def summary(report: Report, shown: Shown) -> str:
    changed = f"{count(len(report.symbols), 'definition')} changed in {count(report.files, 'file')}"
    gaps = ", as far as could be told" if report.left_out else ""
    sentence = f"{changed} since {shown(report.base_ref)} ({report.base[:8]}){gaps}."
    if report.broken:
        paths = {use.path for use in report.broken}
        uses = count(len(report.broken), "broken use")
        return f"{sentence} It leaves {uses} in {count(len(paths), 'file')}."
    if report.files and not report.possibly_broken:
        return f"{sentence} No broken use was found."
    return sentence


def place(path: str, line: int, shown: Shown) -> str:
    return f"{shown(path)}:{line}" if line else shown(path)


def untested(report: Report, shown: Shown) -> list[str]:
    return [f"{_named(symbol, shown)}: {_counts(symbol)}" for symbol in report.untested]


def doubtful(report: Report, shown: Shown) -> list[str]:
    lines = []
    for symbol in report.with_tested(Tested.UNKNOWN, Tested.POSSIBLY):
        paths = _first_few([shown(path) for path in symbol.doubted_because_of])
        why = f"{paths} may reach it"
        if symbol.tested is Tested.UNKNOWN:
            why = f"{paths} could not be searched"
        lines.append(f"{_named(symbol, shown)}: {why}")
    return lines


def entries(report: Report, shown: Shown) -> list[Entry]:
    """What came or went with its type is a part of that one change. Test code is apart."""
    changes = {(each.path, each.qualified_name, each.change) for each in report.symbols}
    removed = {(path, name) for path, name, change in changes if change == "removed"}
    listed: dict[tuple[str, str, str], Entry] = {}
    for symbol in report.symbols:
        owner = (symbol.path, symbol.qualified_name.rpartition(".")[0], symbol.change)
        is_member = symbol.change in ("added", "removed") and owner in changes
        if _broken_callers(symbol) or not (is_member or symbol.in_test_code):
            entry = Entry(
                f"{_named(symbol, shown)}: {_change(symbol, shown)}",
                _details(symbol, removed, shown),
            )
            listed.setdefault((symbol.path, symbol.qualified_name, symbol.change), entry)
    return list(listed.values())


def test_code(report: Report, shown: Shown) -> list[str]:
    """A line for each file."""
    by_path: dict[str, Counter[str]] = defaultdict(Counter)
    for symbol in report.symbols:
        if symbol.in_test_code:
            by_path[symbol.path]["changed" if symbol.change in _CHANGES else symbol.change] += 1
    lines = [shown(path) for path in report.top_level if is_test(path)]
    for path, changes in by_path.items():
        numbers = ", ".join(f"{number:,} {change}" for change, number in sorted(changes.items()))
        lines.append(f"{shown(path)}: {numbers}")
    return sorted(lines)


def top_level(report: Report, shown: Shown) -> list[str]:
    return [shown(path) for path in report.top_level if not is_test(path)]


def _named(symbol: Symbol, shown: Shown) -> str:
    return f"{shown(symbol.qualified_name)} ({place(symbol.path, symbol.line, shown)})"


def _change(symbol: Symbol, shown: Shown) -> str:
    parts = []
    if symbol.was and symbol.change == "renamed":
        parts.append(f"renamed from {shown(symbol.was.qualified_name)}")
    if symbol.was and symbol.was.path != symbol.path:
        parts.append(f"moved from {shown(symbol.was.path)}")
    if edit := (symbol.also_changed if symbol.was else symbol.change):
        parts.append(_CHANGES.get(edit, edit))
    parameters = []
    for verb, names in (("adds", symbol.added_parameters), ("drops", symbol.removed_parameters)):
        if names:
            parameters.append(f"{verb} {_first_few([shown(name) for name in names])}")
    return ", ".join(parts) + (f" ({'; '.join(parameters)})" if parameters else "")


def _counts(symbol: Symbol) -> str:
    direct = count(len(symbol.direct), f"direct {_noun(symbol)}")
    return f"{direct}, {len(symbol.indirect):,} indirect" if symbol.indirect else direct


def _details(symbol: Symbol, removed: set[tuple[str, str]], shown: Shown) -> list[str]:
    lines, noun = _direct_callers(symbol, shown), _noun(symbol)
    if indirect := symbol.indirect:
        names = [_who(caller, shown) for caller in indirect]
        lines.append(f"{count(len(indirect), f'indirect {noun}')}: {_first_few(names)}")
    if possible := symbol.possible_callers:
        places = [place(each.path, each.line, shown) for each in possible]
        lines.append(f"{count(len(possible), f'possible {noun}')}: {_first_few(places)}")
    lost = [each for each in symbol.callers if each.lost and not each.in_test_code]
    if lost := [each for each in lost if not _is_within(each, removed)]:
        lines.append(f"No longer used by {_first_few([_who(each, shown) for each in lost])}")
    if symbol.tests and symbol.can_run:
        lines.append(_tests(symbol.tests, shown))
    for note in symbol.notes[:_MOST_NOTES]:
        kind = note["kind"] if note["approved"] else f"{note['kind']}, unapproved"
        lines.append(f"Note ({kind}): {shown(note['title'])}")
    return lines


def _is_within(caller: Caller, definitions: set[tuple[str, str]]) -> bool:
    name = caller.qualified_name
    while name and (caller.path, name) not in definitions:
        name = name.rpartition(".")[0]
    return bool(name)


def _tests(tests: list[Caller], shown: Shown) -> str:
    """Of many that are all far away, none tells more than another."""
    distance = tests[0].depth
    if distance > _NEAR and len(tests) > _MANY_TESTS:
        return f"Reached by {len(tests):,} tests or more, the nearest {distance} calls away"
    return f"Nearest tests: {_first_few([shown(test.name) for test in tests])}"


def _noun(symbol: Symbol) -> str:
    return "user" if symbol.kind in ("variable", "type", "interface", "enum") else "caller"


def _direct_callers(symbol: Symbol, shown: Shown) -> list[str]:
    """A line for each thing that became of them. A change of the body asks nothing of them."""
    asks_update = symbol.change not in ("body", "added")
    groups: dict[str, list[str]] = defaultdict(list)
    broken_tests = [caller for caller in _broken_callers(symbol) if caller.in_test_code]
    for caller in sorted([*symbol.direct, *broken_tests], key=_urgency):
        is_told = asks_update or caller.status is Status.BROKEN
        status = _STATUSES[caller.status] if is_told and caller.status else ""
        where = place(caller.path, caller.line, shown)
        named = f"{shown(caller.qualified_name)} ({where})" if caller.qualified_name else where
        groups[status].append(named)
    lines = []
    for status, callers in groups.items():
        label = count(len(callers), f"direct {_noun(symbol)}") + (f", {status}" if status else "")
        lines.append(f"{label}: {_first_few(callers, _MOST_CALLERS)}")
    return lines


def _broken_callers(symbol: Symbol) -> list[Caller]:
    return [caller for caller in symbol.callers if caller.status is Status.BROKEN]


def _urgency(caller: Caller) -> int:
    return list(Status).index(caller.status or Status.UNCHANGED)


def _who(caller: Caller, shown: Shown) -> str:
    return shown(caller.qualified_name or caller.path)


def _first_few(items: list[str], most: int = _MOST_IN_A_LINE) -> str:
    listed = ", ".join(items[:most])
    rest = len(items) - most
    return f"{listed} and {rest:,} more" if rest > 0 else listed
