"""Where a checker has seen too little of the project for its errors, or its silence, to count."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from gitnexus_kit.analysis import checker_codes, search
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checked, Checker
from gitnexus_kit.analysis.file_change import Pair
from gitnexus_kit.analysis.resolver import Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import

_MOST_FOLLOWED_FILES = 300
_BETWEEN_QUOTES_OR_BLANKS = re.compile(r"[^\s'`]+")


class UnseenModules:
    """Of one version. What comes from a module that its checker was not shown has no type there,
    and so an old error can look new.
    """

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._imported: dict[str, set[str]] = {}  # by the importing file
        self._has_importer: dict[frozenset[str], bool] = {}

    def may_bear_on(self, path: str, unseen: frozenset[str]) -> bool:
        """Whether the file's imports lead to one of them, over any number of steps."""
        if not (unseen and self._is_any_imported(family_of(path), unseen)):
            return False
        reached, latest = {path}, {path}
        while latest:
            if latest & unseen or len(reached) > _MOST_FOLLOWED_FILES:
                return True
            latest = self._imported_by(latest) - reached
            reached |= latest
        return False

    def _is_any_imported(self, family: str, unseen: frozenset[str]) -> bool:
        if unseen not in self._has_importer:
            rules = self._resolver.evaluator_of(family).rules
            words = {word for path in unseen for word in rules.module_words(path)}
            holders = search.holders_of(self._resolver.project, family, words, how=As.NAME)
            candidates = {path for paths in holders.by_word.values() for path in paths}
            candidates.update(*map(rules.wordless_importers, unseen))
            self._has_importer[unseen] = bool(self._imported_by(candidates - unseen) & unseen)
        return self._has_importer[unseen]

    def _imported_by(self, paths: set[str]) -> set[str]:
        project = self._resolver.project
        project.parse(paths)
        for path in paths - self._imported.keys():
            self._imported[path] = set()
            if file := project.source(path):
                for entry in file.outline.imports:
                    self._imported[path].update(_files_behind(self._resolver, file, entry))
        return {imported for path in paths for imported in self._imported[path]}


def unfollowed_imports(
    changes: ChangeSet, checked: Mapping[str, Checked]
) -> Iterator[tuple[str, Import]]:
    """The files whose checker cannot follow an import that leads to changed or checked code."""
    in_question = set(filter(checker_codes.is_typed, [*changes.files, *checked]))
    for path in sorted(in_question & checked.keys()):
        missing_module = checker_codes.of(path).missing_module
        said = " ".join(e.message for e in checked[path].errors if e.code in missing_module)
        refused = set(_BETWEEN_QUOTES_OR_BLANKS.findall(said))
        file = changes.after.project.source(path) if refused else None
        if file is None:
            continue
        for entry in file.outline.imports:
            if entry.module in refused and in_question & _files_behind(changes.after, file, entry):
                yield path, entry
                break


def _files_behind(resolver: Resolver, file: SourceFile, entry: Import) -> set[str]:
    """The module that it names, and the one that defines what it takes from there."""
    paths = set(resolver.imported_files(file, entry))
    outcome = resolver.resolve(file, entry)
    if isinstance(outcome, Resolved):
        paths.update(symbol.path for symbol in outcome.symbols)
    return paths


def may_embed_the_unknown(changes: ChangeSet, after: Checker) -> bool:
    """A Go type may now get its methods from a library that is not installed."""
    paths = []
    for path, file in changes.files.items():
        if family_of(path) == "go" and _embeds_more(file.pairs):
            paths.append(path)
    checked = after.errors(paths) if paths else {}
    codes = {error.code for file in checked.values() for error in file.errors}
    return len(checked) < len(paths) or bool(codes & checker_codes.GO_TYPES.missing_module)


def _embeds_more(pairs: Iterable[Pair]) -> bool:
    """Of other packages."""
    for before, after in pairs:
        old = before.bases if before else ()
        if after and any(len(base) > 1 and base not in old for base in after.bases):
            return True
    return False
