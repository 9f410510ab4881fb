"""Whether it is known that no test reaches a definition, for which no sure call leads to one.

It is known only if no possible call leads to test code either, nor anything that runs code without
naming it: an operator, a library's base class, a decorator, or an import.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import folder_of
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.impact.callers import Callers
from gitnexus_kit.impact.holders import Holder, Holders
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind

# Any decorator or attribute but those that hand the function to nobody.
_REGISTERING = re.compile(
    r"^\s*(?:@|#?\[)(?!(?:\w+\.)*(?:property|setter|staticmethod|classmethod|abstractmethod|overload"
    r"|cache|lru_cache|cached_property|wraps|dataclass|contextmanager|asynccontextmanager"
    r"|inline|must_use|derive)\b)",
    re.MULTILINE,
)
_CALLED_BY_THE_LANGUAGE = re.compile(r"__\w+__$|toString$|toJSON$|valueOf$|then$|next$|\[")


class Doubt(NamedTuple):
    """Both are empty if no test reaches it."""

    test_code: Holder | None = None  # that may reach it
    unread_files: tuple[str, ...] = ()  # that may hold a way to a test


class Doubts:
    def __init__(self, after: Resolver, holders: Holders, callers: Callers) -> None:
        self._after, self._holders, self._callers = after, holders, callers
        self._importers: dict[str, list[Holder]] = {}

    def about(self, starts: list[Holder]) -> dict[Holder, Doubt]:
        doubts = {}
        seen = {start: {start} for start in starts}
        levels = {start: [start] for start in starts}
        while levels:
            holders = list(dict.fromkeys(each for level in levels.values() for each in level))
            self._callers.find(holders)
            self._find_importers({each.path for each in holders if not each.qualified})
            above = {holder: list(self._may_be_run_by(holder)) for holder in holders}
            for start, level in list(levels.items()):
                new = sorted({each for holder in level for each in above[holder]} - seen[start])
                seen[start].update(new)
                levels[start] = new
                if tests := [each for each in new if each.is_test_code]:
                    doubts[start] = Doubt(test_code=max(tests, key=lambda each: each.is_test))
                elif not new:
                    hidden = (self._callers.hidden_in.get(each, ()) for each in seen[start])
                    doubts[start] = Doubt(unread_files=tuple(sorted(set().union(*hidden))))
                if start in doubts:
                    del levels[start]
        return doubts

    def _may_be_run_by(self, holder: Holder) -> Iterator[Holder]:
        yield from self._callers.steps[holder]
        if not holder.qualified:
            yield from self._importers[holder.path]
            return
        file = self._after.project.source(holder.path)
        if file is None:
            yield Holder(holder.path)
            return
        for definition in file.qualified(holder.qualified):
            is_registered = _REGISTERING.search(self._holders.heading(file.path, definition))
            if is_registered or definition.kind is Kind.VARIABLE:
                yield Holder(file.path)
            owners = file.qualified(definition.owner)
            if is_registered or self._is_called_unnamed(file, definition):
                yield from (self._holders.of(file, owner) for owner in owners)
                if not owners:
                    yield Holder(file.path)

    def _is_called_unnamed(self, file: SourceFile, definition: Definition) -> bool:
        """Whether the language or a library may call it on an object that it was given."""
        if file.is_local(definition) or _CALLED_BY_THE_LANGUAGE.match(definition.name):
            return True
        if not (definition.kind is Kind.METHOD or definition.is_property):
            return False
        evaluator = self._after.evaluator_for(file.path)
        classes = [each for each in file.qualified(definition.owner) if each.kind is Kind.CLASS]
        if not classes or family_of(file.path) not in ("python", "javascript", "jvm", "csharp"):
            return True  # as in Go and Rust, a type need not say here which interfaces it has
        ancestry = evaluator.members.ancestry(Symbol.of(file.path, classes[0]))
        return ancestry.has_outside_base or ancestry.has_unknown_base

    def _find_importers(self, paths: set[str]) -> None:
        """A file's top level runs when it is loaded. Whoever spells its module may load it."""
        project = self._after.project
        words: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by family and path
        for path in paths - self._importers.keys():
            words[family_of(path)][path] = self._after.evaluator_for(path).rules.module_words(path)
        for family, by_path in words.items():
            rules = self._after.evaluator_of(family).rules
            holding = search.holders_of(project, family, set().union(*by_path.values())).by_word
            for path, own in by_path.items():
                loaders = {other for word in own for other in holding.get(word, ())}
                if not rules.importers_name_the_file(path):
                    beside = project.files_in(folder_of(path))
                    loaders.update(other for other in beside if family_of(other) == family)
                self._importers[path] = [Holder(other) for other in sorted(loaders)]
