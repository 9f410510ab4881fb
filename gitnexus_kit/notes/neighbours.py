"""Notes one call or import away from a file, where the graph has both files right."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.catalog import Catalog
from gitnexus_kit.notes.note import Match
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Linked, SymbolTable
from gitnexus_kit.text import current_text, has_word, name_some, quote


def around(
    repo: Repo, settings: Settings, catalog: Catalog, edited: list[str]
) -> tuple[list[Match], str]:
    """The matches, and why some or all neighbours were skipped."""
    skipped = ""
    for index in indexes_in_use(repo, settings):
        kinds = settings.source_kinds(index.name)
        sources = [
            path for path in edited if kind_of(path) in kinds and os.path.isfile(repo.path(path))
        ]
        if not sources:
            continue
        inspection = index.inspect(settings.aside_timeout_seconds)
        state, drifting = inspection.freshness.state, set(inspection.freshness.drifting)
        fresh = [path for path in sources if path not in drifting]
        if inspection.stat_cache is None:
            cause = "the code graph could not be checked"
        elif state in ("missing", "incomplete"):
            cause = f"the code graph is {state}"
        elif not fresh:
            cause = f"the code graph is behind {name_some(sources, 2)}"
        elif table := symbol_table.open_table(repo, index.name, inspection.stat_cache.info.stamp):
            near: list[Match] = []
            for path in fresh:
                near += _near(repo, table, catalog, path, drifting)
            # A drifting file may have gained a link that the graph does not know.
            noted = [path for path in drifting if path in catalog.by_path and path not in edited]
            behind = sorted({*noted, *sources} - {*fresh})
            return near, f"the code graph is behind {name_some(behind, 2)}" if behind else ""
        else:
            cause = "the graph's links are not read yet (`gitnexus-kit refresh` reads them)"
        skipped = skipped or cause
    return [], skipped


def _near(
    repo: Repo, table: SymbolTable, catalog: Catalog, path: str, drifting: set[str]
) -> Iterator[Match]:
    neighbours: dict[str, list[Linked]] = {}
    links = (*table.links_from(path), *table.links_to(path))
    for link in sorted(links, key=lambda link: link.kind != "calls"):
        other = link.target_path if link.source_path == path else link.source_path
        if other != path and other not in drifting:
            neighbours.setdefault(other, []).append(link)
    content = current_text(repo.root, path)
    for other, linking in neighbours.items():
        for place in paths.with_parents(other):
            for entry in catalog.entries(place):
                symbol = entry.symbol
                names = _names_within(table, other, symbol) if symbol else set()
                for link in linking:
                    if not symbol or _reaches(link, other, names, symbol, content):
                        yield Match(entry, place, _reason(link))
                        break


def _names_within(table: SymbolTable, path: str, symbol: str) -> set[str]:
    """A note on a class is also about its members."""
    name, outline = symbol.rpartition(".")[2], table.outline(path)
    names = {name}
    for owner in outline:
        if owner.name != name:
            continue
        for member in outline:
            if owner.start_line < member.start_line <= owner.end_line:
                names.add(member.name)
    return names


def _reaches(link: Linked, other: str, names: set[str], symbol: str, content: str | None) -> bool:
    if link.source_path == other:
        return link.source_name in names
    if link.target_name:
        return link.target_name in names
    # An import of a whole file does not say which of its names are used.
    return content is None or all(has_word(content, part) for part in symbol.split(".")[-2:])


def _reason(link: Linked) -> str:
    def end(name: str, path: str) -> str:
        return f"{quote(name)} in {quote(path)}" if name else quote(path)

    source = end(link.source_name, link.source_path)
    target = end(link.target_name, link.target_path)
    return f"{source} {link.kind} {target}"
