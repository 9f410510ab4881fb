"""The wording of a correction. Names come from source, so each is quoted and bounded."""

from collections import defaultdict
from typing import NamedTuple

from gitnexus_kit.analysis.assessment import Assessment
from gitnexus_kit.analysis.graph import BrokenUse, Change, DefinitionChange, Label, Node, Status
from gitnexus_kit.model import GraphCall
from gitnexus_kit.text import count, name_some, quote

MOST_LINES = 12
MOST_IN_A_LINE = 6
_LONGEST_NAME = 80
_LONGEST_PATH = 200
_CHANGES = {
    Change.ADDED: ("+", "is new"),
    Change.REMOVED: ("-", "is gone"),
    Change.BASES: ("~", "has other bases"),
    Change.SIGNATURE: ("~", "has another signature"),
    Change.BODY: ("~", "has another body"),
}
# The sign and the verb for each status, in the order in which they are told.
_STATUSES = {
    Status.GAINED: ("+", "now {verb}s"),
    Status.LOST: ("-", "no longer {verb}s"),
    Status.KEPT: ("+", "{verb}s"),
    Status.POSSIBLE: ("?", "may now {verb}"),
    Status.POSSIBLY_LOST: ("?", "may no longer {verb}"),
}


class Entry(NamedTuple):
    text: str
    paths: list[str]  # one for each thing that it tells


class Group(NamedTuple):
    """Links that share an end share a line: the callees of what was asked, else the callers."""

    status: Status
    kind: str
    shared: Label
    is_outward: bool


def lines(call: GraphCall, assessment: Assessment, title: str) -> list[str]:
    files = count(assessment.compared, "changed file")
    if not assessment.has_findings:
        return [f"No definition has changed since indexing, in {files}; lines may have moved."]
    if call.shape == "changes":
        title = "Definitions that changed since indexing, which this answer may miss or misplace:"
    shown = [f"  {sentence}" for sentence in sentences(assessment)]
    legend = ""
    if any(line.startswith("  ?") for line in shown):
        legend = " At a ?, the code has that name, but it may mean something else."
    return [title, *shown, f"The kit read this from {files}.{legend}"]


def sentences(assessment: Assessment) -> list[str]:
    """Each starts with its sign."""
    entries = [
        *_of_broken(assessment.broken),
        *_of_definitions(assessment.definitions),
        *(Entry(_unsearched(name), []) for name in assessment.unsearched_names[:MOST_IN_A_LINE]),
        *_of_links(assessment),
    ]
    shown = [entry.text for entry in entries[:MOST_LINES]]
    if left := [path for entry in entries[MOST_LINES:] for path in entry.paths]:
        shown.append(f"and {len(left):,} more, in {name_some(sorted(set(left)), 3)}")
    return shown


def _of_broken(uses: tuple[BrokenUse, ...]) -> list[Entry]:
    groups: dict[tuple[str, str], list[BrokenUse]] = defaultdict(list)
    for use in uses:
        groups[use.name, use.was_in].append(use)
    entries = []
    for (name, was_in), alike in groups.items():
        for start in range(0, len(alike), MOST_IN_A_LINE):
            part = alike[start : start + MOST_IN_A_LINE]
            places = ", ".join(symbol_at(use.source.name, use.path, use.line) for use in part)
            text = f"! broken: {symbol_at(name, was_in)} can no longer be reached from {places}"
            entries.append(Entry(text, [use.path for use in part]))
    return entries


def _unsearched(name: str) -> str:
    return f"? {name_in_code(name)} may have other users now: more files use it than could be read"


def _of_definitions(definitions: tuple[DefinitionChange, ...]) -> list[Entry]:
    entries = []
    groups: dict[tuple[Change, str], list[DefinitionChange]] = defaultdict(list)
    for definition in dict.fromkeys(definitions):
        name, path, first_line = definition.qualified, definition.path, definition.first_line
        if definition.change is Change.LINES:
            text = f"~ {symbol_at(name, path)} is now at lines {first_line}-{definition.last_line}"
            entries.append(Entry(text, [path]))
        elif definition.change is Change.OTHER_FILE:
            was_in = quote(definition.node.path, _LONGEST_PATH)
            text = f"~ {symbol_at(name, path, first_line)} has moved there from {was_in}"
            entries.append(Entry(text, [path]))
        else:
            groups[definition.change, path].append(definition)
    for (change, path), alike in groups.items():
        sign, words = _CHANGES[change]
        for start in range(0, len(alike), MOST_IN_A_LINE):
            part = alike[start : start + MOST_IN_A_LINE]
            if len(part) == 1:
                subject = symbol_at(part[0].qualified, path, part[0].first_line)
            else:
                names = ", ".join(name_in_code(definition.qualified) for definition in part)
                subject = f"each of {names} ({quote(path, _LONGEST_PATH)})"
            entries.append(Entry(f"{sign} {subject} {words}", [path] * len(part)))
    return entries


def _of_links(assessment: Assessment) -> list[Entry]:
    labels = dict(assessment.labels)

    def named(node: Node) -> Label:
        return labels.get(node, Label(node.path, node.name))  # overloads count as one

    groups: dict[Group, dict[Label, int]] = defaultdict(dict)  # the other ends, with their lines
    gained = set()
    for status, (kind, source, target), _ in assessment.links:
        if status is Status.GAINED:
            gained.add((kind, named(source), named(target)))
    for status, (kind, source, target), line in assessment.links:
        if status is Status.LOST and (kind, named(source), named(target)) in gained:
            continue  # it has only gone to another overload
        is_outward = source in assessment.asked and target not in assessment.asked
        shared, other = (source, target) if is_outward else (target, source)
        others = groups[Group(status, kind, named(shared), is_outward)]
        others.setdefault(named(other), 0 if is_outward else line)
    asked = {named(node) for node in assessment.asked if node.path}
    entries = []
    for group in sorted(
        groups, key=lambda group: group.status in (Status.POSSIBLE, Status.POSSIBLY_LOST)
    ):
        centre = group.shared
        needs_no_path = asked == {centre} and centre.name and not group.is_outward
        common = name_in_code(centre.name) if needs_no_path else symbol_at(centre.name, centre.path)
        ends = list(groups[group].items())
        for start in range(0, len(ends), MOST_IN_A_LINE):
            part = ends[start : start + MOST_IN_A_LINE]
            paths = [end.path or centre.path for end, _ in part]
            entries.append(Entry(_sentence(group, common, part), paths))
    return entries


def _sentence(group: Group, common: str, ends: list[tuple[Label, int]]) -> str:
    sign, form = _STATUSES[group.status]
    verb = form.format(verb=group.kind.removesuffix("s"))
    if group.kind == "inherits":
        verb += " from"
    listed = ", ".join(symbol_at(end.name, end.path, line) for end, line in ends)
    if group.is_outward:
        return f"{sign} {common} {verb} {listed}"
    each = "each of " if len(ends) > 1 else ""
    return f"{sign} {each}{listed} {verb} {common}"


def name_in_code(name: str) -> str:
    shown = quote(name, _LONGEST_NAME)
    return f"`{name}`" if shown == name or _is_code(name) else shown


def _is_code(name: str) -> bool:
    plain = name.isascii() and all(char.isalnum() or char in "_.$#" for char in name.rstrip("?!"))
    return plain and len(name) <= _LONGEST_NAME


def symbol_at(name: str, path: str, line: int = 0) -> str:
    place = quote(path, _LONGEST_PATH) if path else ""
    if place and line:
        place += f":{line}"
    if name and place:
        return f"{name_in_code(name)} ({place})"
    return name_in_code(name) if name else place
