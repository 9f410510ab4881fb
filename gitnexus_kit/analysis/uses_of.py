"""Every place in one version of a project that uses some definitions, or may."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.candidates import may_reach
from gitnexus_kit.analysis.checker import Checker, NoChecker
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Outcome, Possible, Resolved, Resolver
from gitnexus_kit.analysis.sites import Reach, Settling, Site
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.analysis.spellings import Spellings
from gitnexus_kit.symbols.expression import SUPER, UNKNOWN
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Kind, Use


class Uses:
    """It follows aliases, and counts making an object as a call of its constructor.

    A call of a base's or an interface's method is a possible use of each that overrides it.
    """

    def __init__(
        self,
        resolver: Resolver,
        symbols: Iterable[Symbol],
        most_files: int,
        within: set[str] | None = None,
        checker: Checker | None = None,
    ) -> None:
        """With `within`, only those files are searched. `checker` settles what is left open."""
        self.sites: dict[Symbol, list[Site]] = defaultdict(list)
        self.unparsed: dict[str, Unparsed] = {}  # files that may hold more
        self.unread: set[str] = set()  # they hold one of the names, and are past `most_files`
        self._resolver, self._project = resolver, resolver.project
        self._dispatch = Dispatch(resolver)
        self._settling = Settling(resolver, checker or NoChecker())
        self._open: list[tuple[Symbol, Site]] = []
        self._wanted: dict[Symbol, list[Symbol]] = defaultdict(list)  # by what a use leads to
        for symbol in symbols:
            self._wanted[symbol].append(symbol)
            if made := self._made_by(symbol):
                self._wanted[made].append(symbol)
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in self._wanted:
            self._by_name[symbol.name].append(symbol)
        for family in sorted({family_of(symbol.path) for symbol in self._wanted}):
            self._enter_all(Spellings(resolver, family, self._wanted, most_files, within))
        self._settle()

    def are_all_unrelated(self, groups: list[list[Site]]) -> list[bool]:
        """For each group, whether a checker leads all its sites to something unrelated."""
        self._settling.ask(site for group in groups for site in group)
        wanted = list(self._wanted)
        verdicts = []
        for group in groups:
            reaches = {self._settling.settled(site, wanted)[0] for site in group}
            verdicts.append(reaches == {Reach.UNRELATED})
        return verdicts

    def _enter_all(self, spellings: Spellings) -> None:
        self.unparsed.update(spellings.unparsed)
        self.unread.update(spellings.unread)
        for path, file in sorted(spellings.files.items()):
            names = spellings.names_in(path)
            for use in file.uses_among(names | spellings.local_names[path]):
                self._enter(file, use)
            for use in search.uses_by_string(self._project.text(path), file, names):
                self._enter_possible(file, use, self._by_name.get(use.name, []))
        for symbol in self._wanted:
            if symbol.kind.is_callable and symbol.name in spellings.names:
                paths = spellings.files.keys() & spellings.holders.get(symbol.name, ())
                self._enter_calls_of_locals(symbol, [spellings.files[p] for p in sorted(paths)])

    def _enter_calls_of_locals(self, symbol: Symbol, files: list[SourceFile]) -> None:
        """A local of its name may hold it once it is passed on, or taken out of an object."""
        sites = self.sites.get(symbol, ())
        is_value = any(site.is_sure and not site.use.is_call for site in sites)
        is_passed_on = is_value and symbol.kind is Kind.FUNCTION
        for file in files:
            source = self._project.text(file.path)
            has_patterns = family_of(file.path) == "javascript"
            if is_passed_on or (has_patterns and search.takes_apart(source, symbol.name)):
                for use in search.calls_of_locals(source, file, symbol.name):
                    self._enter_possible(file, use, [symbol])

    def _enter(self, file: SourceFile, use: Use) -> None:
        outcome = self._resolver.resolve(file, use)
        if isinstance(outcome, Possible):
            for name in sorted(outcome.names):
                for symbol in self._by_name.get(name, ()):
                    if self._may_reach(file, outcome.form_of(use), symbol):
                        self._open.append((symbol, Site(file, use, is_sure=False)))
            return
        reached = outcome.symbols if isinstance(outcome, Resolved) else ()
        for symbol in reached:
            # A variable that was given a method and is not called holds a property's value.
            if use.is_call or symbol == reached[0] or symbol.kind is not Kind.METHOD:
                self._add(symbol, Site(file, use, is_sure=True))
        others = [symbol for symbol in self._by_name.get(use.name, ()) if symbol not in reached]
        dispatched = [symbol for symbol in others if self._may_run(file, use, outcome, symbol)]
        self._enter_possible(file, use, dispatched)

    def _enter_possible(self, file: SourceFile, use: Use, symbols: list[Symbol]) -> None:
        """No checker could tell more of these."""
        for symbol in symbols:
            self._add(symbol, Site(file, use, is_sure=False))

    def _may_run(self, file: SourceFile, use: Use, outcome: Outcome, method: Symbol) -> bool:
        if not self._may_reach(file, use._replace(receiver=(UNKNOWN,)), method):
            return False
        if isinstance(outcome, Resolved):
            return self._dispatch.may_run(file, use, outcome.symbols[0], method)
        return self._dispatch.may_run_for_library(file, use, method)

    def _settle(self) -> None:
        self._settling.ask(site for _, site in self._open)
        for symbol, site in self._open:
            # A checker may lead the making of an object to its class or to its constructor.
            reach, settled = self._settling.settled(site, [symbol, *self._wanted[symbol]])
            if reach >= Reach.POSSIBLE:
                self._add(symbol, settled)

    def _add(self, reached: Symbol, site: Site) -> None:
        for wanted in self._wanted.get(reached, ()):
            if wanted == reached or site.use.is_call:
                self.sites[wanted].append(site)
            elif self._is_base(site):  # making the subclass's objects may run this constructor
                self.sites[wanted].append(site._replace(is_sure=False))

    def _is_base(self, site: Site) -> bool:
        subclasses = site.file.qualified(site.use.holder)
        return any(site.use.name in base for each in subclasses for base in each.bases)

    def _may_reach(self, file: SourceFile, use: Use, symbol: Symbol) -> bool:
        if use.receiver[:1] == (SUPER,) and not self._dispatch.may_be_above(file, use, symbol):
            return False
        home = self._project.source(symbol.path)
        overloads = home.qualified(symbol.qualified) if home else []
        return any(home and may_reach(file.path, use, home, each) for each in overloads)

    def _made_by(self, symbol: Symbol) -> Symbol | None:
        """The class, if this is its constructor."""
        home = self._project.source(symbol.path)
        constructors = self._resolver.evaluator_for(symbol.path).rules.constructors
        for owner in home.qualified(symbol.owner) if home else ():
            if owner.kind.is_type and symbol.name in (owner.name, *constructors):
                return Symbol.of(symbol.path, owner)
        return None
