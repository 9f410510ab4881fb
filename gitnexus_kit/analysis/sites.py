"""The places that use a definition or may, and how a type checker settles the second kind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from gitnexus_kit.analysis.checker import Checker, Position, Settled, Target
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import only_declares
from gitnexus_kit.symbols.outline import Kind, Use

RESOLVER = "resolver"
MOST_POSITIONS = 2000  # that a checker is asked at once; the rest stay open


class Site(NamedTuple):
    file: SourceFile
    use: Use
    is_sure: bool  # resolved; otherwise possible
    found_by: str = RESOLVER  # or a checker's name

    @property
    def positions(self) -> list[Position]:
        return [Position(self.file.path, spot) for spot in self.file.spots_of(self.use)]


class Reach(IntEnum):
    """How a use stands to one definition. Of several, the greatest holds."""

    UNRELATED = 0
    OVERRIDE = 1  # it leads to a method that takes this one's place
    POSSIBLE = 2
    SURE = 3


class Settling:
    def __init__(self, resolver: Resolver, checker: Checker) -> None:
        self._project, self._dispatch, self._checker = resolver.project, Dispatch(resolver), checker
        self._settled: dict[Position, Settled] = {}
        self._asked: set[Position] = set()

    def ask(self, sites: Iterable[Site]) -> None:
        """Each site's first place is asked before any second one, since time may run out."""
        ranked = [(rank, at) for site in sites for rank, at in enumerate(site.positions)]
        ranked.sort(key=lambda pair: pair[0])
        positions = list(dict.fromkeys(at for _, at in ranked if at not in self._asked))
        if positions := positions[:MOST_POSITIONS]:
            self._asked.update(positions)
            self._settled.update(self._checker.definitions(positions))

    def settled(self, site: Site, symbols: Sequence[Symbol]) -> tuple[Reach, Site]:
        """The site at the first of its places that has the greatest reach, after `ask`."""
        best: tuple[Reach, Site] | None = None
        for position in site.positions:
            reach, found_by = Reach.POSSIBLE, site.found_by
            if answer := self._settled.get(position):
                reach = max(self._reach(site, target, symbols) for target in answer.targets)
                found_by = answer.checker
            if best is None or reach > best[0]:
                use = site.use._replace(line=position.spot.line)
                best = reach, Site(site.file, use, reach is Reach.SURE, found_by)
        return best or (Reach.POSSIBLE, site)

    def _reach(self, site: Site, target: Target, symbols: Sequence[Symbol]) -> Reach:
        if not target.path:
            stands_in = (self._dispatch.may_stand_in(each, target.library_file) for each in symbols)
            return Reach.POSSIBLE if site.use.receiver and any(stands_in) else Reach.UNRELATED
        reached = self._defined_at(target, {site.use.name, *(each.name for each in symbols)})
        if not reached:  # a parameter, or a member that no outline shows, may hold anything
            return Reach.POSSIBLE
        if any(each in symbols for each in reached):
            return Reach.SURE
        if only_declares(target.path):  # it may describe one of the symbols
            return Reach.POSSIBLE
        return max(self._relation(site, other, symbol) for other in reached for symbol in symbols)

    def _relation(self, site: Site, reached: Symbol, symbol: Symbol) -> Reach:
        if self._dispatch.may_run(site.file, site.use, reached, symbol):
            return Reach.POSSIBLE
        is_holder = reached.kind is Kind.VARIABLE and site.use.is_call
        if is_holder and symbol.kind is not Kind.VARIABLE:  # as after `const { run } = job`
            return Reach.POSSIBLE
        return Reach.OVERRIDE if self._dispatch.overrides(reached, symbol) else Reach.UNRELATED

    def _defined_at(self, target: Target, names: set[str]) -> list[Symbol]:
        file = self._project.source(target.path)
        symbols = []
        for name in sorted(names):
            for definition in file.named(name) if file else ():
                if definition.first_line <= target.line <= definition.name_line:
                    symbols.append(Symbol.of(target.path, definition))
        return symbols
