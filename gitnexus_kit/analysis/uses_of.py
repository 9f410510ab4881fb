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
from gitnexus_kit.symbols.expression import SUPER, UNKNOWN
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import, Kind, Use

__all__ = ["Site", "Uses"]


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
        self._within = within
        self.sites: dict[Symbol, list[Site]] = defaultdict(list)
        self.unparsed: dict[str, Unparsed] = {}  # files that may hold more
        self.unread: set[str] = set()  # they hold one of the names, and are past `most_files`
        self._resolver, self._project, self._files_left = resolver, resolver.project, most_files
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
            self._search(family)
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

    def _search(self, family: str) -> None:
        names = {symbol.name for symbol in self._wanted if family_of(symbol.path) == family}
        rules = self._resolver.evaluator_of(family).rules
        words = set(names)
        default_exporters: set[str] = set()  # their importers choose a name of their own
        for symbol in self._wanted:
            if symbol.name in ("default", "exports"):
                default_exporters.add(symbol.path)
        searched: set[str] = set()
        files: dict[str, SourceFile] = {}
        local_names: dict[str, set[str]] = defaultdict(set)
        followed: set[str] = set()
        while words - searched or default_exporters - followed:
            for path in default_exporters - followed:
                words |= rules.module_words(path)
                wordless = set(rules.wordless_importers(path))
                self._read(wordless if self._within is None else wordless & self._within, files)
            followed |= default_exporters
            holders = search.holders_of(self._project, family, words - searched, self._within)
            searched |= words
            self.unparsed.update(holders.unreadable)
            self._read({path for paths in holders.by_word.values() for path in paths}, files)
            for file in files.values():
                for entry in file.outline.imports:
                    is_named = entry.name in names or entry.name in ("default", "")
                    if is_named and not entry.is_wildcard and self._leads_to_wanted(file, entry):
                        alias = entry.alias or entry.name
                        local_names[file.path].add(alias)
                        if rules.passes_on(entry) and alias == "default":
                            default_exporters.add(file.path)
                        elif rules.passes_on(entry):
                            names.add(alias)
                aliases = self._variables_holding_wanted(file, names | local_names[file.path])
                names |= aliases
                if "default" in aliases:  # `module.exports = run`
                    default_exporters.add(file.path)
            words |= names - {"default"}
        for path, file in sorted(files.items()):
            for use in file.outline.uses:
                if use.name in names or use.name in local_names[path]:
                    self._enter(file, use)
            for use in search.uses_by_string(self._project.text(path), file, names):
                self._enter_possible(file, use, self._by_name.get(use.name, []))
        for symbol in list(filter(self._is_passed_on, self.sites)):
            for path, file in sorted(files.items()):
                for use in search.calls_of_locals(self._project.text(path), file, symbol.name):
                    self._enter_possible(file, use, [symbol])

    def _is_passed_on(self, symbol: Symbol) -> bool:
        """If so, a parameter of its name may well hold it."""
        as_values = [site for site in self.sites[symbol] if site.is_sure and not site.use.is_call]
        return symbol.kind is Kind.FUNCTION and bool(as_values)

    def _read(self, paths: set[str], files: dict[str, SourceFile]) -> None:
        for path in sorted(paths - files.keys() - self.unparsed.keys()):
            if self._files_left <= 0:
                self.unread.add(path)
                continue
            self._files_left -= 1
            parsed = self._project.parsed(path)
            if isinstance(parsed, SourceFile):
                files[path] = parsed
            else:
                self.unparsed[path] = parsed

    def _leads_to_wanted(self, file: SourceFile, entry: Import) -> bool:
        if not entry.name:  # what `require` gives can be called
            if not entry.alias or family_of(file.path) != "javascript":
                return False
            entry = entry._replace(name="default")
        outcome = self._resolver.resolve(file, entry)
        if isinstance(outcome, Possible):
            return not self._by_name.keys().isdisjoint(outcome.names - {"default"})
        return isinstance(outcome, Resolved) and any(
            each in self._wanted for each in outcome.symbols
        )

    def _variables_holding_wanted(self, file: SourceFile, names: set[str]) -> set[str]:
        aliases = set()
        evaluator = self._resolver.evaluator_for(file.path)
        for definition in (*file.outline.definitions, *file.outline.fields):
            if definition.kind is not Kind.VARIABLE or names.isdisjoint(definition.value[-1:]):
                continue
            if isinstance(evaluator.held_by(Symbol.of(file.path, definition)), Symbol):
                aliases.add(definition.name)
        return aliases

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
