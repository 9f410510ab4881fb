"""Notes one call or import away from a file, in the graph as it would be if it were indexed now."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from gitnexus_kit import deadline
from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import GraphChanges, Link, Node
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.catalog import Catalog
from gitnexus_kit.notes.note import Match
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import SymbolTable
from gitnexus_kit.text import current_text, name_some, quote

_LINK_KINDS = ("calls", "imports", "inherits", "overrides", "uses")  # as an index holds them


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
        until = time.monotonic() + settings.aside_timeout_seconds
        inspection = index.inspect(settings.aside_timeout_seconds)
        freshness, stat_cache = inspection.freshness, inspection.stat_cache
        if stat_cache is None:
            cause = "the code graph could not be checked"
        elif freshness.state in ("missing", "incomplete"):
            cause = f"the code graph is {freshness.state}"
        elif table := symbol_table.open_table(repo, index.name, stat_cache.info.stamp):
            changes = _changes(stat_cache, freshness, table, until)
            graph = CurrentGraph(IndexedGraph(table), changes)
            try:
                return _Radius(graph, catalog, stat_cache, until).around(sources)
            except TooLarge:
                cause = f"the code graph has too many links of {name_some(sources, 2)}"
        else:
            cause = "the graph's links are not read yet (`gitnexus-kit refresh` reads them)"
        skipped = skipped or cause
    return [], skipped


def _changes(
    stat_cache: StatCache, freshness: Freshness, table: SymbolTable, until: float
) -> ChangeLookup:
    """If they cannot be worked out in time, each drifting file counts as not compared."""
    lacking = (*freshness.drifting, *freshness.unseen)
    if lacking and stat_cache.has_digests:
        try:
            seconds = until - time.monotonic()
            return deadline.within(
                seconds,
                lambda: graph_drift.of(stat_cache, freshness, table, until, is_for_question=False),
            )
        except (deadline.OutOfTime, TooLarge, OSError, KitError):
            pass
    not_read = dict.fromkeys(lacking, "was not read")
    return ChangeLookup.of(GraphChanges.none(has_table=True)._replace(not_compared=not_read))


class _Radius:
    def __init__(
        self, graph: CurrentGraph, catalog: Catalog, stat_cache: StatCache, until: float
    ) -> None:
        self._graph, self._catalog = graph, catalog
        self._stat_cache, self._until = stat_cache, until

    def around(self, sources: list[str]) -> tuple[list[Match], str]:
        changes = self._graph.changes.extent
        matches: list[Match] = []
        for path in sources:
            if path not in changes.not_compared:
                matches += self._near(path)
        # Such a file may have gained a link that nothing shows.
        gaps = sorted({*changes.not_compared, *changes.partly_compared})
        behind = [path for path in gaps if path in sources or path in self._catalog.by_path]
        return matches, f"the code graph is behind {name_some(behind, 2)}" if behind else ""

    def _near(self, path: str) -> list[Match]:
        matches, imported = [], []
        for other, links in self._neighbours(path).items():
            imports = [link for link in links if link.target == Node(other)]
            for place in paths.with_parents(other):
                for entry in self._catalog.entries(place):
                    link = next(self._links_at(other, entry.symbol, links), None)
                    if link:
                        matches.append(Match(entry, place, _reason(link)))
                    elif imports:
                        imported.append(Match(entry, place, _reason(imports[0])))
        imported = self._named_in(path, imported) if imported else []
        if not imported:
            return matches

        from gitnexus_kit.notes import imported_symbols  # it imports the resolver and the parser

        return matches + imported_symbols.used_in(path, imported, self._stat_cache, self._until)

    def _named_in(self, path: str, matches: list[Match]) -> list[Match]:
        """A name in the file is no use yet, only a reason to parse it."""
        content = current_text(self._stat_cache.repo.root, path)
        if content is None:
            return matches
        return [match for match in matches if match.entry.symbol.rpartition(".")[2] in content]

    def _neighbours(self, path: str) -> dict[str, list[Link]]:
        """By file, with the calls first, since they make the best reason."""
        neighbours: dict[str, list[Link]] = {}
        for link in sorted(self._graph.links_of_file(path), key=lambda link: link.kind != "calls"):
            other = link.far(inward=link.source.path != path).path
            is_known = other != path and other not in self._graph.changes.extent.not_compared
            if is_known and link.kind in _LINK_KINDS:
                neighbours.setdefault(other, []).append(link)
        return neighbours

    def _links_at(self, path: str, symbol: str, links: list[Link]) -> Iterator[Link]:
        """Those with an end in this symbol of a file. Without a symbol, all."""
        names = self._names_within(path, symbol) if symbol else set()
        for link in links:
            end = link.source if link.source.path == path else link.target
            if not symbol or end.name in names:
                yield link

    def _names_within(self, path: str, symbol: str) -> set[str]:
        """A note on a class is also about its members."""
        name, outline = symbol.rpartition(".")[2], self._graph.indexed.defined_in(path)
        names = {name}
        for owner in outline:
            if owner.name != name:
                continue
            for member in outline:
                if owner.start_line < member.start_line <= owner.end_line:
                    names.add(member.name)
        for changed in self._graph.changes.definitions_in(path):
            if name in changed.qualified.split("."):
                names.add(changed.node.name)
        return names


def _reason(link: Link) -> str:
    def end(node: Node) -> str:
        return f"{quote(node.name)} in {quote(node.path)}" if node.name else quote(node.path)

    return f"{end(link.source)} {link.kind} {end(link.target)}"
