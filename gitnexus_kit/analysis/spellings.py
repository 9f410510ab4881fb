"""The files that may use some definitions, and the names under which each of them would."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import, Kind

_DEFAULT = "default"


class Spellings:
    """For one family of languages. Each alias that it meets is searched for in turn."""

    def __init__(
        self,
        resolver: Resolver,
        family: str,
        wanted: Collection[Symbol],
        most_files: int,
        within: set[str] | None,
        how: As = As.TEXT,
        more_names: Collection[str] = (),
    ) -> None:
        """`more_names` are sought although no symbol of `wanted` may have them."""
        self._how = how
        self._resolver, self._project, self._family = resolver, resolver.project, family
        self._wanted, self._most_files, self._within = wanted, most_files, within
        self._rules = resolver.evaluator_of(family).rules
        own = [symbol for symbol in wanted if family_of(symbol.path) == family]
        self._own_names = {symbol.name for symbol in own}.union(more_names)
        self.names = set(self._own_names)  # those that any file may use
        self.local_names: dict[str, set[str]] = defaultdict(set)  # by path
        self.files: dict[str, SourceFile] = {}
        self.holders: dict[str, list[str]] = {}  # the paths, by each word that was sought
        self._words_in: dict[str, set[str]] = defaultdict(set)  # the same, by path
        self.unparsed: dict[str, Unparsed] = {}
        self.unread: set[str] = set()  # they hold one of the names, and are past `most_files`
        # The importers of these files choose a name of their own.
        self._default_exporters = {each.path for each in own if each.name in (_DEFAULT, "exports")}
        self._search()

    def names_in(self, path: str) -> set[str]:
        """Those of `names` that this file may hold."""
        return self.names & {*self._words_in[path], _DEFAULT}

    def _search(self) -> None:
        words = set(self.names)
        searched: set[str] = set()
        followed: set[str] = set()
        while words - searched or self._default_exporters - followed:
            for path in self._default_exporters - followed:
                words |= self._rules.module_words(path)
                wordless = set(self._rules.wordless_importers(path))
                self._read(wordless if self._within is None else wordless & self._within)
            followed |= self._default_exporters
            holders = search.holders_of(
                self._project, self._family, words - searched, self._within, self._how
            )
            searched |= words
            self.holders |= holders.by_word
            for word, paths in holders.by_word.items():
                for path in paths:
                    self._words_in[path].add(word)
            self.unparsed.update(holders.unreadable)
            self._read({path for paths in holders.by_word.values() for path in paths})
            for file in self.files.values():
                self._take_aliases(file)
            words |= self.names - {_DEFAULT}

    def _take_aliases(self, file: SourceFile) -> None:
        for entry in file.outline.imports:
            is_named = entry.name in self.names or entry.name in (_DEFAULT, "")
            if not is_named or entry.is_wildcard or not self._leads_to_wanted(file, entry):
                continue
            alias = entry.alias or entry.name
            self.local_names[file.path].add(alias)
            if self._rules.passes_on(entry) and alias == _DEFAULT:
                self._default_exporters.add(file.path)
                self.names.add(_DEFAULT)  # as in `library.default()`
            elif self._rules.passes_on(entry):
                self.names.add(alias)
        variables = self._variables_holding(file, self.names | self.local_names[file.path])
        self.names |= variables
        if _DEFAULT in variables:  # `module.exports = run`
            self._default_exporters.add(file.path)

    def _read(self, paths: set[str]) -> None:
        new = sorted(paths - self.files.keys() - self.unparsed.keys())
        self._project.parse(new[: self._most_files])
        for path in new:
            if len(self.files) + len(self.unparsed) >= self._most_files:
                self.unread.add(path)
            elif isinstance(parsed := self._project.parsed(path), SourceFile):
                self.files[path] = parsed
            else:
                self.unparsed[path] = parsed

    def _leads_to_wanted(self, file: SourceFile, entry: Import) -> bool:
        if not entry.name:  # what `require` gives can be called
            if not entry.alias or self._family != "javascript":
                return False
            entry = entry._replace(name=_DEFAULT)
        outcome = self._resolver.resolve(file, entry)
        if isinstance(outcome, Possible):
            return not self._own_names.isdisjoint(outcome.names - {_DEFAULT})
        return isinstance(outcome, Resolved) and any(
            each in self._wanted for each in outcome.symbols
        )

    def _variables_holding(self, file: SourceFile, names: set[str]) -> set[str]:
        variables = set()
        evaluator = self._resolver.evaluator_for(file.path)
        for definition in (*file.outline.definitions, *file.outline.fields):
            is_alias = definition.kind in (Kind.VARIABLE, Kind.TYPE)
            if not is_alias or names.isdisjoint(definition.value[-1:]):
                continue
            if isinstance(evaluator.held_by(Symbol.of(file.path, definition)), Symbol):
                variables.add(definition.name)
        return variables
