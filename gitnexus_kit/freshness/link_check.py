"""Holds the links that an incremental run left against the outlines of the files that it took."""

from __future__ import annotations

from dataclasses import dataclass

from gitnexus_kit.freshness.structure import Versions
from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.outline import CALLED, LOCAL, Outline
from gitnexus_kit.symbols.table import Linked, Symbols, SymbolTable
from gitnexus_kit.text import quote

_Ends = tuple[str, str, str, str, str]  # a link without its lines, which may have moved


@dataclass(frozen=True)
class Earlier:
    """What the table from before the run has on some changes, which must not reach other files."""

    sides: dict[str, tuple[Outline, Outline]]
    links: dict[str, set[_Ends]]
    fixed_edges: str

    @classmethod
    def of(cls, table: SymbolTable, versions: Versions) -> Earlier:
        sides = {
            path: pair
            for path, (old, new) in versions.items()
            if old and new and (pair := difference.comparable(old, new))
        }
        links = {p: {*map(_ends, (*table.links_from(p), *table.links_to(p)))} for p in sides}
        return cls(sides, links, table.fixed_edges)

    def wrong_in(self, now: Symbols, resolves_all: bool) -> dict[str, str]:
        """By path, words that follow the file's name in a sentence.

        Unless the engine `resolves_all` files anew, a new call without a link counts too.
        """
        sides, reasons = self.sides, {}
        if self.fixed_edges and self.fixed_edges != now.fixed_edges:
            reasons = dict.fromkeys(sides, "has other edges than calls changed")
        held: dict[str, set[_Ends]] = {path: set() for path in sides}
        for link in now.links:
            for path in {link.source_path, link.target_path} & sides.keys():
                held[path].add(_ends(link))
        homes: dict[str, set[str]] = {}
        for one in () if resolves_all else now.definitions:
            homes.setdefault(one.name, set()).add(one.path)
        for path, (old, new) in sides.items():
            for source, holder, _, target, name in sorted(self.links[path] - held[path]):
                is_used = source not in sides or not name or _uses(sides[source][1], holder, name)
                if is_used and not (target in sides and name in _gone(*sides[target])):
                    reasons[path] = f"has lost a link to {quote(name or target)}"
            if stayed := _gone(old, new) & {ends[4] for ends in held[path] if ends[3] == path}:
                reasons[path] = f"has links to {quote(min(stayed))}, which is gone"
            if name := _unlinked_call(path, old, new, homes, held[path]):
                reasons[path] = f"has a new call of {quote(name)} that is not linked"
        return reasons


def _ends(link: Linked) -> _Ends:
    return link.source_path, link.source_name, link.kind, link.target_path, link.target_name


def _gone(old: Outline, new: Outline) -> set[str]:
    return {one.name for one in old.definitions} - {one.name for one in new.definitions}


def _uses(outline: Outline, holder: str, name: str) -> bool:
    names = {name, *(one.alias for one in outline.imports if one.name == name)}
    if not holder and any(one.name == name for one in outline.imports):
        return True
    return any(
        use[0] in names and (holder in use[1].split(".") or not (holder or use[1]))
        for use in outline.uses
    )


def _unlinked_call(
    path: str, old: Outline, new: Outline, homes: dict[str, set[str]], held: set[_Ends]
) -> str:
    linked = {(holder, name) for source, holder, _, _, name in held if source == path}
    originals = {one.alias: one.name for one in new.imports if one.alias and one.name}
    for used, holder, _, flags, _ in difference.uses_only_in(new, old):
        name = originals.get(used, used)
        is_ours = homes.get(name, set()) - {path}
        is_linked = any((each, name) in linked for each in holder.split("."))
        if flags & (CALLED | LOCAL) == CALLED and is_ours and not is_linked:
            return name
    return ""
