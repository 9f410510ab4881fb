"""Accounts for every use of what a question asks about, and holds that against the graph."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.asked import Asked
from gitnexus_kit.analysis.checker import Checker
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.current_nodes import CurrentNodes
from gitnexus_kit.analysis.graph import Link, Node
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.sites import Site
from gitnexus_kit.analysis.uses_of import Uses

MOST_FILES = 20_000  # that are parsed for one question; each further one is a possible caller

_CALL_KINDS = ("calls", "uses", "reads")
# How a class makes an object of itself without its name.
_MAKES_ITS_OWN = re.compile(
    r"(?<![\w.])(?:cls|type\(self\)|self\.__class__|this(?:\.constructor)?|new self|new static)\("
)


class Caller(NamedTuple):
    link: Link
    line: int
    found_by: str


class PossibleCaller(NamedTuple):
    path: str
    line: int  # 0 in a file that could not be read


class Account(NamedTuple):
    linked: list[Caller]  # the graph has these too
    unlinked: list[Caller]
    refuted: list[Link]  # links of the graph whose every site leads elsewhere
    possible: list[PossibleCaller]  # each file's first comes before any file's second
    gap: str = ""  # why there may be callers that none of these name
    has_subject: bool = True  # whether the code has the definition

    @property
    def is_complete(self) -> bool:
        return not (self.possible or self.gap)


def without_search(gap: str) -> Account:
    return Account([], [], [], [], gap)


def account_for(
    asked: Asked,
    graph: CurrentGraph,
    resolver: Resolver,
    checker: Checker,
    includes: Callable[[str], bool],
) -> Account:
    """Only the files that the question `includes` are looked at."""
    if not asked.definitions:
        return _without_definition(asked, resolver.project)
    within = set(filter(includes, resolver.project.paths))
    within.update(symbol.path for symbol in asked.symbols)
    uses = Uses(resolver, asked.symbols, MOST_FILES, within, checker)
    return _Accounting(asked, graph, resolver, includes).of(uses)


def _without_definition(asked: Asked, project: Project) -> Account:
    for path in {node.path for node in asked.nodes} & project.paths:
        if search.family_used_by(path) and project.source(path) is None:
            return without_search("the file that defines it could not be parsed")
    return without_search("its definition was not found in the code")._replace(has_subject=False)


class _Accounting:
    def __init__(
        self, asked: Asked, graph: CurrentGraph, resolver: Resolver, includes: Callable[[str], bool]
    ) -> None:
        self._asked, self._resolver, self._includes = asked, resolver, includes
        self._nodes, self._project = CurrentNodes(graph), resolver.project
        links = [link for node in sorted(asked.starts) for link in graph.links(node, inward=True)]
        self._linked_files = {self._nodes.path_of(link.source) for link in links}
        self._links: dict[Node, list[Link]] = defaultdict(list)  # by their source
        for link in links:
            if link.kind in _CALL_KINDS and includes(link.source.path):
                self._links[link.source].append(link)

    def of(self, uses: Uses) -> Account:
        sites = [
            (symbol, site) for symbol in self._asked.symbols for site in self._sites(symbol, uses)
        ]
        sites.sort(key=lambda pair: _telling_order(pair[1]))
        explained = {node for _, site in sites for node in self._nodes.around(site)}
        strays = [source for source in self._links if source not in explained]
        callers: dict[Node, Caller] = {}
        possible = []
        for symbol, site in sites:
            holder = self._holder_of(site, strays)
            source = holder or self._nodes.source_of(site)
            if holder:
                explained.add(holder)
            if site.is_sure and (holder or self._is_news(symbol, site)):
                link = self._links[holder][0] if holder else self._link(source, symbol, site)
                callers.setdefault(source, Caller(link, site.use.line, site.found_by))
            elif not (site.is_sure or holder or source in callers or source in self._asked.nodes):
                possible.append(PossibleCaller(site.file.path, site.use.line))
        possible += self._made_from_within(set(callers))
        return Account(
            linked=[caller for source, caller in callers.items() if source in self._links],
            unlinked=[caller for source, caller in callers.items() if source not in self._links],
            refuted=self._refuted([source for source in strays if source not in explained], uses),
            possible=_each_file_first([*possible, *self._in_unparsed_files(uses)]),
            gap=self._gap(),
        )

    def _sites(self, symbol: Symbol, uses: Uses) -> list[Site]:
        """Of a language's overloads, a use reaches only those with its number of parameters."""
        sites = [site for site in uses.sites[symbol] if self._includes(site.file.path)]
        evaluator = self._resolver.evaluator_for(symbol.path)
        overloads = evaluator.definitions_of(symbol)
        asked = [each for path, each in self._asked.definitions if path == symbol.path]
        others = {each.parameter_count for each in overloads if each not in asked}
        if not (evaluator.rules.has_overloads and others):
            return sites
        own = {each.parameter_count for each in overloads if each in asked}
        fitting = []
        for site in sites:
            count = site.use.argument_count
            if count in own and count not in others:
                fitting.append(site)
            elif count in own or count not in others:
                fitting.append(site._replace(is_sure=False))
        return fitting

    def _holder_of(self, site: Site, strays: list[Node]) -> Node | None:
        """The caller in the graph that stands for this use.

        An engine may give a link to a node that the kit does not know as a definition, or to the
        whole file. Such a stray stands for the uses within its lines.
        """
        for node in self._nodes.around(site):
            if node in self._links:
                return node
        for node in strays:
            row = self._nodes.row_of(node) if node.path == site.file.path else None
            if node == Node(site.file.path):
                return node
            if row and row.start_line <= site.use.line <= row.end_line:
                return node
        return None

    def _is_news(self, symbol: Symbol, site: Site) -> bool:
        """Recursion is not, nor the mention of a type in a file that the answer has."""
        if not self._asked.nodes.isdisjoint(self._nodes.around(site)):
            return False
        if symbol.kind.is_type and not site.use.is_call:
            return site.file.path not in self._linked_files
        return True

    def _link(self, source: Node, symbol: Symbol, site: Site) -> Link:
        is_call = site.use.is_call or symbol.kind.is_callable
        located = next(each for each in self._asked.definitions if Symbol.of(*each) == symbol)
        return Link("calls" if is_call else "uses", source, self._nodes.of(*located))

    def _refuted(self, sources: list[Node], uses: Uses) -> list[Link]:
        """Only a checker may refute a link, and only by the very sites that it was made for."""
        symbols = self._asked.symbols
        if not all(symbol.kind.is_callable and not self._is_implicit(symbol) for symbol in symbols):
            return []
        if any(each.name in self._constructors(each) for each in symbols):
            return []
        groups = []
        for source in sources:
            sites = []
            if file := self._project.source(self._nodes.path_of(source)):
                for name in {symbol.name for symbol in symbols}:
                    sites += [Site(file, use, is_sure=False) for use in file.uses_named(name)]
            own = [site for site in sites if source in self._nodes.around(site)]
            groups.append(own if source.name else sites)
        refuted = []
        for source, is_unrelated in zip(sources, uses.are_all_unrelated(groups), strict=True):
            if is_unrelated:
                refuted += self._links[source]
        return refuted

    def _made_from_within(self, callers: set[Node]) -> list[PossibleCaller]:
        """`cls()` and `new this()` run the constructor, unless a subclass has its own."""
        possible = []
        for symbol in self._asked.symbols:
            home = self._project.source(symbol.path)
            if not (home and symbol.kind.is_callable and symbol.name in self._constructors(symbol)):
                continue
            lines = self._project.text(symbol.path).split("\n")
            for member in home.outline.definitions:
                if member.owner != symbol.owner or self._nodes.of(home.path, member) in callers:
                    continue
                for line in range(member.first_line, min(member.last_line, len(lines)) + 1):
                    if _MAKES_ITS_OWN.search(lines[line - 1]):
                        possible.append(PossibleCaller(home.path, line))
        return possible

    def _in_unparsed_files(self, uses: Uses) -> list[PossibleCaller]:
        names = {symbol.name for symbol in self._asked.symbols}
        possible = []
        for path in sorted(filter(self._includes, {*uses.unparsed, *uses.unread})):
            lines = enumerate(self._project.text(path).splitlines(), start=1)
            naming = (n for n, line in lines if any(text.has_word(line, name) for name in names))
            possible.append(PossibleCaller(path, next(naming, 0)))
        return possible

    def _gap(self) -> str:
        if any(map(self._is_implicit, self._asked.symbols)):
            return "the language calls it without naming it"
        return ""

    def _is_implicit(self, symbol: Symbol) -> bool:
        is_special = symbol.name.startswith("__") and symbol.name.endswith("__")
        is_constructor = symbol.name in self._constructors(symbol)
        return is_special and symbol.kind.is_callable and not is_constructor

    def _constructors(self, symbol: Symbol) -> tuple[str, ...]:
        own_type = symbol.owner.rpartition(".")[2]
        return (own_type, *self._resolver.evaluator_for(symbol.path).rules.constructors)


def _telling_order(site: Site) -> tuple[bool, str, bool, int]:
    """A caller is told by its first site: a sure one, and a call before a mere mention."""
    return not site.is_sure, site.file.path, not site.use.is_call, site.use.line


def _each_file_first(possible: list[PossibleCaller]) -> list[PossibleCaller]:
    """A list that is cut short then names as many files as it can, and tests last."""
    first: dict[str, PossibleCaller] = {}
    in_order = sorted(set(possible), key=lambda each: (text.is_test(each.path), each))
    for caller in in_order:
        first.setdefault(caller.path, caller)
    return list(dict.fromkeys([*first.values(), *in_order]))
