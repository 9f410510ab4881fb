"""Code that the change did not write, which a type checker accepted before and refuses now."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import retyped
from gitnexus_kit.analysis.breaking.retyped import Retyped
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checked, Checker, Error
from gitnexus_kit.symbols.languages import family_of, language_of
from gitnexus_kit.symbols.outline import Definition
from gitnexus_kit.text import quote

_TYPED_LANGUAGES = {"python": ("python",), "javascript": ("typescript", "tsx")}
# The resolver judges imports, since a module may only be missing from the disk. The numbers are
# TypeScript's, and the last two are for unused names.
_NO_BREAKS = {"import-not-found", "missing-module-member", "2305", "2306", "2307", "6133", "6196"}
# Those of ty's errors that are about a value which the running code gets.
_ABOUT_VALUES = {
    "invalid-argument-type", "invalid-await", "invalid-context-manager", "missing-argument",
    "missing-attribute", "no-matching-overload", "not-callable", "not-iterable",
    "not-subscriptable", "parameter-already-assigned", "positional-only-parameter-as-kwarg",
    "too-many-positional-arguments", "unknown-argument", "unsupported-operator",
}  # fmt: skip
_LONGEST_MESSAGE = 200
_WORD = re.compile(r"[\w$]+")
_EXPECTS_FAILURE = re.compile(r"\braises\(|\bassertRaises")
_LINE_END = re.compile(r"\r\n?|\n")


def find(changes: ChangeSet, known: list[Break], before: Checker, after: Checker) -> list[Break]:
    """`known` are the resolver's, which say better what is wrong."""
    files: dict[str, _File] = {}
    for family in _TYPED_LANGUAGES:
        files.update(_dependents(changes, family))
    later = after.errors(list(files)) if files else {}
    in_doubt = [path for path in later if files[path].may_be_broken(later[path])]
    earlier = before.errors(in_doubt) if in_doubt else {}
    taken = set()
    for each in known:
        # The resolver knows how Python code can supply what ty finds missing.
        if each.is_sure or family_of(each.path) == "python":
            taken |= {(each.path, each.line), (each.path, each.holder, each.name)}
    breaks = []
    for path in earlier:
        for each in files[path].breaks(earlier[path], later[path]):
            if taken.isdisjoint([(path, each.line), (path, each.holder, each.name)]):
                breaks.append(each)
    return breaks


def _dependents(changes: ChangeSet, family: str) -> dict[str, _File]:
    """The files that name a retyped definition or its type. Those that name most come first."""
    edited = [file for path, file in changes.files.items() if family_of(path) == family]
    # Nothing tells which errors come from a file that is, or was, in the middle of an edit.
    if any(file.has_new_errors for file in edited) or family in map(
        family_of, changes.not_compared
    ):
        return {}
    languages = _TYPED_LANGUAGES[family]
    causes: list[Retyped] = []
    for file in edited:
        causes += retyped.in_file(file) if language_of(file.path) in languages else ()
    if not causes:
        return {}
    words = {word for cause in causes for word in (cause.name, cause.owner_name) if word}
    if "default" in words:
        module_words = changes.after.evaluator_of(family).rules.module_words
        words.update(*(module_words(each.file.path) for each in causes if each.name == "default"))
    holders = search.holders_of(changes.after.project, family, words - {"default"}).by_word
    weights: Counter[str] = Counter()
    for paths in holders.values():
        weights.update(dict.fromkeys(paths, len(changes.after.project.paths) // len(paths)))
    return {
        path: _File(changes, path, causes)
        for path in sorted(weights, key=lambda path: (-weights[path], path))
        if language_of(path) in languages and path in changes.before.project.paths
    }


class _File:
    def __init__(self, changes: ChangeSet, path: str, causes: list[Retyped]) -> None:
        self._changes, self._path, self._causes = changes, path, causes

    def may_be_broken(self, later: Checked) -> bool:
        return any(map(self._may_be_break, later.errors))

    def breaks(self, earlier: Checked, later: Checked) -> Iterator[Break]:
        # An old error may have other words or another code, now that the types are others.
        old = {(each.line, mark) for each in earlier.errors for mark in (each.code, each.column)}
        for error in filter(self._may_be_break, later.errors):
            line = self._earlier_lines[error.line]
            if old.isdisjoint([(line, error.code), (line, error.column)]):
                yield self._break(error, later.checker, earlier.saw_all and later.saw_all)

    def _may_be_break(self, error: Error) -> bool:
        lines = range(error.line, max(error.line, error.last_line) + 1)
        return error.code not in _NO_BREAKS and all(line in self._earlier_lines for line in lines)

    def _break(self, error: Error, checker: str, saw_all: bool) -> Break:
        source = self._changes.after.project.source(self._path)
        definitions = source.outline.definitions if source else ()
        around = [each for each in definitions if each.first_line <= error.line <= each.last_line]
        named = self._named(error.line, error.last_line, error.message)
        start = around[-1].first_line if around else error.line
        named = named or self._named(start, error.last_line)
        is_sure = saw_all and not self._is_in_retyped(around)
        if family_of(self._path) == "python":
            # Python runs whatever its annotations say, and a truer one breaks nothing.
            is_sure &= error.code in _ABOUT_VALUES and bool(named)
            is_sure &= all(retyped.runs_otherwise(self._changes, each) for each in named)
            is_sure &= not any(map(_EXPECTS_FAILURE.search, self._lines[start - 1 : error.line]))
        cause = (named or self._named(1, len(self._lines)) or self._causes)[0]
        what = (
            f"{code(cause.name)} in {quote(cause.file.path)} has" if named else "the change gives"
        )
        message = quote(error.message, _LONGEST_MESSAGE)
        return Break(
            path=self._path,
            line=error.line,
            name=cause.name,
            was_in=cause.file.path,
            symbols=tuple(each.symbol for each in named),
            holder=around[-1].qualified if around else "",
            is_sure=is_sure,
            breakage=Breakage.TYPE,
            reason=f"{what} other types, and {checker} now says {message}",
        )

    def _is_in_retyped(self, around: list[Definition]) -> bool:
        """That is no forgotten user, and the project's own compiler may be of another mind."""
        own = [each.pair.definition for each in self._causes if each.file.path == self._path]
        if around and around[-1].qualified in {each.owner for each in own}:
            return True
        return not {each.qualified for each in own}.isdisjoint(each.qualified for each in around)

    def _named(self, first_line: int, last_line: int, message: str = "") -> list[Retyped]:
        words = set(_WORD.findall(" ".join([message, *self._lines[first_line - 1 : last_line]])))
        return [each for each in self._causes if each.name in words]

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE_END.split(self._changes.after.project.text(self._path))

    @cached_property
    def _earlier_lines(self) -> dict[int, int]:
        """Where each line was that the change did not write."""
        if self._path not in self._changes.files:
            return {line: line for line in range(1, len(self._lines) + 1)}
        from difflib import SequenceMatcher  # few changes get this far

        earlier = _LINE_END.split(self._changes.before.project.text(self._path))
        lines: dict[int, int] = {}
        for old, new, size in SequenceMatcher(None, earlier, self._lines).get_matching_blocks():
            lines.update((new + step, old + step) for step in range(1, size + 1))
        return lines
