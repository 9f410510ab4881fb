"""The wording of a correction. Names come from source, so each is quoted and bounded."""

from __future__ import annotations

from gitnexus_kit.model import Correction, GraphCall
from gitnexus_kit.symbols.effects import DefinitionChange, LinkChange
from gitnexus_kit.symbols.graph import Node
from gitnexus_kit.text import count, name_some, quote

_Named = tuple[str, str]  # overloads count as one

MOST_LINES = 12
MOST_IN_A_LINE = 6
_LONGEST_NAME = 80
_LONGEST_PATH = 200
_VERBS = {"inherits": "inherits from"}
_CHANGES = {
    "added": ("+", "is new"),
    "removed": ("-", "is gone"),
    "bases": ("~", "has other bases"),
    "signature": ("~", "has another signature"),
    "body": ("~", "has another body"),
}


def lines(call: GraphCall, told: Correction, title: str) -> list[str]:
    files = count(told.compared, "changed file")
    if not (told.definitions or told.links):
        return [f"No definition has changed since indexing, in {files}; lines may have moved."]
    if call.shape == "changes":
        title = "Definitions that changed since indexing, which this answer may miss or misplace:"
    entries = [*_of_definitions(told), *_of_links(told)]
    shown = [f"  {text}" for text, _ in entries[:MOST_LINES]]
    if left := [path for _, paths in entries[MOST_LINES:] for path in paths]:
        shown.append(f"  and {len(left):,} more, in {name_some(sorted(set(left)), 3)}")
    return [title, *shown, f"Matched by name in {files}."]


def _of_definitions(told: Correction) -> list[tuple[str, list[str]]]:
    """Each line with a path for each thing that it tells."""
    gone = {one[2]: one[1][0] for one in told.definitions if one[0] == "removed"}
    came = {one[2]: one[1][0] for one in told.definitions if one[0] == "added"}
    entries, groups = [], dict[tuple[str, str], list[DefinitionChange]]()
    for one in told.definitions:
        change, (path, _, _), name, _, first, last = one
        has_emigrated = name in gone and name in came and gone[name] != came[name]
        if change == "moved":
            entries.append((f"~ {_symbol(name, path)} is now at lines {first}-{last}", [path]))
        elif has_emigrated and (change, path) == ("removed", gone[name]):
            continue
        elif has_emigrated and (change, path) == ("added", came[name]):
            place = quote(gone[name], _LONGEST_PATH)
            entries.append((f"~ {_symbol(name, path, first)} has moved there from {place}", [path]))
        else:
            groups.setdefault((change, path), []).append(one)
    for (change, path), some in groups.items():
        sign, words = _CHANGES[change]
        for at in range(0, len(some), MOST_IN_A_LINE):
            part = some[at : at + MOST_IN_A_LINE]
            if len(part) == 1:
                text = f"{sign} {_symbol(part[0][2], path, part[0][4])} {words}"
            else:
                names = ", ".join(_name(one[2]) for one in part)
                text = f"{sign} each of {names} ({quote(path, _LONGEST_PATH)}) {words}"
            entries.append((text, [path] * len(part)))
    return entries


def _of_links(told: Correction) -> list[tuple[str, list[str]]]:
    """Links that share an end share a line: the callees of what was asked, else the callers."""

    def named(node: Node) -> _Named:
        return node[0], (told.labels or {}).get(node, node[1])

    groups: dict[tuple[str, str, _Named, bool], dict[_Named, LinkChange]] = {}
    for link in told.links:
        sign, kind, source, target, _ = link
        is_outward = source in told.asked and target not in told.asked
        shared, other = (source, target) if is_outward else (target, source)
        groups.setdefault((sign, kind, named(shared), is_outward), {}).setdefault(
            named(other), link
        )
    asked = set(map(named, told.asked))
    is_clear = len({node for node in asked if node[0]}) <= 1
    entries = []
    for (sign, kind, shared, is_outward), others in groups.items():
        verb = {"+": "now ", "-": "no longer ", "=": ""}[sign] + _VERBS.get(kind, kind)
        is_plain = shared in asked and is_clear and shared[1] and not is_outward
        common = _name(shared[1]) if is_plain else _symbol(shared[1], shared[0])
        ends = [(node, 0 if is_outward else link[4]) for node, link in others.items()]
        for at in range(0, len(ends), MOST_IN_A_LINE):
            part = ends[at : at + MOST_IN_A_LINE]
            listed = ", ".join(_symbol(node[1], node[0], line) for node, line in part)
            each = "each of " * (len(part) > 1)
            text = f"{common} {verb} {listed}" if is_outward else f"{each}{listed} {verb} {common}"
            paths = [node[0] or shared[0] for node, _ in part]
            entries.append((f"{sign.replace('=', '+')} {text}", paths))
    return entries


def _name(name: str) -> str:
    shown = quote(name, _LONGEST_NAME)
    return f"`{name}`" if shown == name or _is_code(name) else shown


def _is_code(name: str) -> bool:
    plain = name.isascii() and all(char.isalnum() or char in "_.$#" for char in name.rstrip("?!"))
    return plain and len(name) <= _LONGEST_NAME


def _symbol(name: str, path: str, line: int = 0) -> str:
    place = quote(path, _LONGEST_PATH) + (f":{line}" if line else "") if path else ""
    return f"{_name(name)} ({place})" if name and place else _name(name) if name else place
