"""Who calls each piece of code: by the resolver and the type checkers, and by the graph."""

from __future__ import annotations

import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.checker import Checker
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.sites import Reach, Settling, Site
from gitnexus_kit.analysis.uses_of import Uses
from gitnexus_kit.impact.graph_links import GraphLinks
from gitnexus_kit.impact.holders import Holder, Holders
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Kind, Spot

_MOST_FILES_OF_A_RARE_NAME = 60


class Tie(IntEnum):
    """How a holder stands to what it may run. Of several, the greatest holds."""

    UNSEEN = 0  # no call shows it, but the language or a library may make one
    POSSIBLE = 1
    SURE = 2


class Step(NamedTuple):
    """From a piece of code to one of its callers."""

    caller: Holder
    line: int
    tie: Tie
    is_in_graph: bool = False
    spots: tuple[Spot, ...] = ()  # of its uses there
    has_use: bool = True  # otherwise only the graph has it


Steps = dict[Holder, Step]  # by the caller


class Callers:
    def __init__(
        self, after: Resolver, holders: Holders, graph: GraphLinks, checker: Checker, until: float
    ) -> None:
        self._after, self._holders, self._graph = after, holders, graph
        self._checker, self._until = checker, until
        self.steps: dict[Holder, Steps] = {}
        self.unparsed: dict[str, Unparsed] = {}  # files that may hold more callers
        self.hidden_in: dict[Holder, set[str]] = {}  # such files, by callee
        self._incomplete: set[Holder] = set()  # their callers were only found quickly

    def find(self, callees: Iterable[Holder]) -> None:
        """Fills `steps` with all their callers. The project is searched once for all of them."""
        new = [each for each in callees if each not in self.steps or each in self._incomplete]
        self._incomplete.difference_update(new)
        self._search({callee: symbols_of(self._after, callee) for callee in new})

    def find_quickly(self, callees: Iterable[Holder]) -> None:
        """A name that many files hold is sought only in its own file, and in the graph."""
        symbols = {}
        for callee in callees:
            if callee not in self.steps:
                symbols[callee] = symbols_of(self._after, callee)
                # A constructor's name is in most files, and that of its class in few.
                if callee.name in self._after.evaluator_for(callee.path).rules.constructors:
                    owner = Holder(callee.path, callee.qualified.rpartition(".")[0])
                    symbols[callee] = symbols_of(self._after, owner)
                    self._incomplete.add(callee)
        common = {}
        for callee, paths in self._files_that_name(symbols).items():
            if len(paths) > _MOST_FILES_OF_A_RARE_NAME:
                common[callee] = symbols.pop(callee)
        self._incomplete.update(common)
        self._search(symbols)
        self._search(common, within={callee.path for callee in common})

    def _search(self, symbols: dict[Holder, list[Symbol]], within: set[str] | None = None) -> None:
        most_files = sys.maxsize if time.monotonic() < self._until else 0
        wanted = [symbol for own in symbols.values() for symbol in own]
        uses = Uses(self._after, wanted, most_files, within, self._checker)
        self.unparsed.update(uses.unparsed)
        for callee, own in symbols.items():
            self.steps[callee] = steps_of(self._holders, uses, own)
            if callee.qualified:
                self._add_graphs(callee, self.steps[callee])
            if around := self._holders.test_around(callee):  # it is defined there to be run
                test, line = around
                self.steps[callee][test] = Step(test, line, Tie.SURE)
        self._drop_refuted(symbols)
        if unseen := uses.unread | uses.unparsed.keys():
            self.hidden_in.update(self._files_that_name(symbols, unseen))

    def _add_graphs(self, callee: Holder, steps: Steps) -> None:
        # A graph has only the file for a variable's value, and for a test that is a callback.
        unnamed: dict[str, list[Holder]] = defaultdict(list)
        for caller in steps:
            if not caller.name:
                unnamed[caller.path].append(caller)
        for caller, line, is_lost in self._graph.to(self._after, callee):
            if is_lost:
                continue
            is_file = caller == Holder(caller.path)
            meant = unnamed.get(caller.path, [caller]) if is_file else [caller]
            sure = [each for each in meant if each in steps and steps[each].tie is Tie.SURE]
            for each in sure or meant[:1]:
                step = steps.get(each, Step(each, line, Tie.SURE, has_use=False))
                steps[each] = step._replace(tie=Tie.SURE, is_in_graph=True)

    def _drop_refuted(self, symbols: dict[Holder, list[Symbol]]) -> None:
        """A link of the graph is wrong if a checker leads each use of the name elsewhere."""
        in_question = {}
        for callee, own in symbols.items():
            constructors = self._after.evaluator_for(callee.path).rules.constructors
            owner_name = callee.qualified.rpartition(".")[0].rpartition(".")[2]
            is_called_by_name = callee.name not in (*constructors, owner_name)
            if is_called_by_name and own and all(each.kind.is_callable for each in own):
                for step in self.steps[callee].values():
                    if not step.has_use:
                        in_question[callee, step.caller] = self._sites(step.caller, callee.name)
        settling = Settling(self._after, self._checker)
        settling.ask(site for sites in in_question.values() for site in sites)
        for (callee, caller), sites in in_question.items():
            reaches = {settling.settled(site, symbols[callee])[0] for site in sites}
            if reaches == {Reach.UNRELATED}:
                del self.steps[callee][caller]

    def _sites(self, holder: Holder, name: str) -> list[Site]:
        """Those of a name within a holder, also in what it defines inside itself."""
        file = self._after.project.source(holder.path)
        if file is None:
            return []
        prefix = f"{holder.qualified}." if holder.qualified else ""
        inside = [use for use in file.uses_named(name) if f"{use.holder}.".startswith(prefix)]
        return [Site(file, use, is_sure=False) for use in inside]

    def _files_that_name(
        self, symbols: dict[Holder, list[Symbol]], within: set[str] | None = None
    ) -> dict[Holder, set[str]]:
        """With those that cannot be read."""
        names: dict[str, dict[Holder, str]] = defaultdict(dict)  # by family
        for callee, own in symbols.items():
            if own:
                names[family_of(callee.path)][callee] = own[0].name
        paths = {}
        for family, by_callee in names.items():
            holding = search.holders_of(self._after.project, family, {*by_callee.values()}, within)
            for callee, name in by_callee.items():
                paths[callee] = {*holding.by_word.get(name, ()), *holding.unreadable}
        return paths


def symbols_of(side: Resolver, holder: Holder) -> list[Symbol]:
    file = side.project.source(holder.path)
    definitions = file.qualified(holder.qualified) if file else []
    return list(dict.fromkeys(Symbol.of(holder.path, each) for each in definitions))


def steps_of(holders: Holders, uses: Uses, symbols: list[Symbol]) -> Steps:
    steps: Steps = {}
    for symbol in symbols:
        for site in uses.sites.get(symbol, ()):
            for step in _steps_at(holders, site, _tie(site, symbol)):
                known = steps.get(step.caller, step._replace(spots=()))
                best = min(known, step, key=lambda each: (-each.tie, each.line))
                steps[step.caller] = best._replace(spots=known.spots + step.spots)
    return steps


def _steps_at(holders: Holders, site: Site, tie: Tie) -> Iterator[Step]:
    """One use of a file's top level may stand in many tests."""
    spots = site.file.spots_of(site.use)
    for spot in spots:
        yield Step(holders.at(site.file, site.use.holder, spot.line), spot.line, tie, spots=(spot,))
    if not spots:
        yield Step(holders.at(site.file, site.use.holder, site.use.line), site.use.line, tie)


def _tie(site: Site, symbol: Symbol) -> Tie:
    """Only making an object and inheriting call a class. An annotation, for one, does not."""
    if symbol.kind is Kind.CLASS and not site.use.is_call:
        subtypes = site.file.qualified(site.use.holder)
        if not any(site.use.name in base[-1:] for each in subtypes for base in each.bases):
            return Tie.UNSEEN
    return Tie.SURE if site.is_sure else Tie.POSSIBLE
