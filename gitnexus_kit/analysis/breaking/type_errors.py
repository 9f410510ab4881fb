"""Code that the change did not write, which a type checker accepted before and refuses now."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import retyped
from gitnexus_kit.analysis.breaking.retyped import Retyped
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checked, Checker, Error
from gitnexus_kit.analysis.file_change import Pair
from gitnexus_kit.symbols.languages import family_of, language_of
from gitnexus_kit.symbols.outline import Definition
from gitnexus_kit.text import quote

_TYPED_LANGUAGES = {"python": ("python",), "javascript": ("typescript", "tsx"), "go": ("go",)}
# The resolver judges imports, since a module may only be missing from the disk. The numbers are
# TypeScript's, and the last two are for unused names.
_NO_BREAKS = {"import-not-found", "missing-module-member", "2305", "2306", "2307", "6133", "6196"}
_NO_BREAKS |= {"undeclared"}  # go/types can only guess the name of a package that it lacks
# Python code can supply a name in ways that ty does not see, as with `setattr` or in a subclass.
# Where the resolver doubts for such a reason, these add nothing.
_MAY_BE_SUPPLIED = {"missing-attribute", "missing-module-member", "unresolved-reference"}
_NO_GO_LIBRARY = "missing-package"
_GO_NOISE = {_NO_GO_LIBRARY, "syntax"}
_SYNTAX_ERROR = re.compile(r"(invalid-)?syntax|17?\d{3}")
_LONGEST_MESSAGE = 200
_WORD = re.compile(r"[\w$]+")
_EXPECTS_FAILURE = re.compile(r"\braises\(|\bassertRaises")
_LINE_END = re.compile(r"\r\n?|\n")


def find(changes: ChangeSet, known: list[Break], before: Checker, after: Checker) -> list[Break]:
    """`known` are the resolver's. One that is only possible comes back sure if a checker agrees."""
    files: dict[str, _File] = {}
    for family in _TYPED_LANGUAGES:
        in_family = _files_to_check(changes, family, known, after)
        if in_family and _is_whole(changes, family, before, after):
            files.update(in_family)
    later = after.errors(list(files)) if files else {}
    in_doubt = [path for path in later if files[path].may_be_broken(later[path])]
    earlier = before.errors(in_doubt) if in_doubt else {}
    is_go_hidden = "go" in map(family_of, earlier) and _may_embed_the_unknown(changes, after)
    breaks: list[Break] = []
    for path in earlier:
        if is_go_hidden and family_of(path) == "go":
            later[path] = later[path]._replace(saw_all=False)
        breaks += files[path].breaks(earlier[path], later[path])
    return breaks


def _files_to_check(
    changes: ChangeSet, family: str, known: list[Break], checker: Checker
) -> dict[str, _File]:
    """Those with a possible break, and then those that may use a retyped definition."""
    languages = _TYPED_LANGUAGES[family]
    causes: list[Retyped] = []
    for path, file in changes.files.items():
        if language_of(path) in languages and checker.gives_errors(path):
            causes += retyped.in_file(file)
    known_in = defaultdict(list)
    for each in known:
        known_in[each.path].append(each)
    paths = [each.path for each in known if not each.is_sure]
    paths += retyped.users_of(changes, family, causes)
    return {
        path: _File(changes, path, causes, known_in[path])
        for path in paths
        if language_of(path) in languages and path in changes.before.project.paths
    }


def _is_whole(changes: ChangeSet, family: str, before: Checker, after: Checker) -> bool:
    """Nothing tells which errors come from a file that is, or was, in the middle of an edit.

    The checker is asked, since the kit's grammar refuses some code that is right.
    """
    if family in map(family_of, changes.not_compared):
        return False
    in_doubt = [
        f for f in changes.files.values() if f.has_new_errors and family_of(f.path) == family
    ]
    now = [file.path for file in in_doubt if file.after.outline.errors]
    then = [file.path for file in in_doubt if file.before.outline.errors]
    return _can_parse(after, now) and _can_parse(before, then)


def _may_embed_the_unknown(changes: ChangeSet, after: Checker) -> bool:
    """A Go type may now get its methods from a library that is not installed."""
    paths = []
    for path, file in changes.files.items():
        if family_of(path) == "go" and any(map(_embeds_more, file.pairs)):
            paths.append(path)
    checked = after.errors(paths) if paths else {}
    codes = [error.code for file in checked.values() for error in file.errors]
    return len(checked) < len(paths) or _NO_GO_LIBRARY in codes


def _embeds_more(pair: Pair) -> bool:
    """Of other packages."""
    old = pair.before.bases if pair.before else ()
    new = pair.after.bases if pair.after else ()
    return any(len(base) > 1 and base not in old for base in new)


def _can_parse(checker: Checker, paths: list[str]) -> bool:
    checked = checker.errors(paths) if paths else {}
    codes = [error.code for file in checked.values() for error in file.errors]
    return len(checked) == len(paths) and not any(map(_SYNTAX_ERROR.fullmatch, codes))


class _File:
    def __init__(
        self, changes: ChangeSet, path: str, causes: list[Retyped], known: list[Break]
    ) -> None:
        self._changes, self._path, self._causes, self._known = changes, path, causes, known

    def may_be_broken(self, later: Checked) -> bool:
        return any(map(self._may_be_break, later.errors))

    def breaks(self, earlier: Checked, later: Checked) -> Iterator[Break]:
        # An old error may have other words or another code, now that the types are others.
        old = {(each.line, mark) for each in earlier.errors for mark in (each.code, each.column)}
        for error in filter(self._may_be_break, later.errors):
            line = self._earlier_lines[error.line]
            if not old.isdisjoint([(line, error.code), (line, error.column)]):
                continue
            says = f"{later.checker} now says {quote(error.message, _LONGEST_MESSAGE)}"
            broken = self._confirmed(error, says) or self._of_retyped(error, says)
            if broken is None or self._repeats_the_resolver(broken):
                continue
            is_seen_whole = earlier.saw_all and later.saw_all
            if not is_seen_whole or self._expects_failure(error):
                broken = broken._replace(is_sure=False)
            yield broken

    def _may_be_break(self, error: Error) -> bool:
        if error.code in _GO_NOISE:
            return False
        lines = range(error.line, max(error.line, error.last_line) + 1)
        left_out = _MAY_BE_SUPPLIED if self._possible_at(error) else _NO_BREAKS
        return error.code not in left_out and all(line in self._earlier_lines for line in lines)

    def _possible_at(self, error: Error) -> list[Break]:
        return [e for e in self._known if not e.is_sure and error.line <= e.line <= error.last_line]

    def _confirmed(self, error: Error, says: str) -> Break | None:
        possible = self._possible_at(error)
        if not possible:
            return None
        return possible[0]._replace(is_sure=True, reason=f"{possible[0].reason}, and {says}")

    def _of_retyped(self, error: Error, says: str) -> Break | None:
        if not self._causes:
            return None
        around = self._around(error)
        start = around[-1].first_line if around else error.line
        named = self._named(error.line, error.last_line, error.message)
        named = named or self._named(start, error.last_line)
        cause = (named or self._named(1, len(self._lines)) or self._causes)[0]
        what = "the change gives"
        if named:
            what = f"{code(cause.name)} in {quote(cause.file.path)} has"
        # In a file that was edited, an error may also come from the new code next to it.
        is_of_use = bool(named) and not self._is_in_retyped(around)
        return Break(
            path=self._path,
            line=error.line,
            name=cause.name,
            was_in=cause.file.path,
            symbols=tuple(each.symbol for each in named),
            holder=around[-1].qualified if around else "",
            is_sure=is_of_use or self._path not in self._changes.files,
            breakage=Breakage.TYPE,
            reason=f"{what} other types, and {says}",
        )

    def _repeats_the_resolver(self, broken: Break) -> bool:
        """Its words say better what is wrong."""
        for each in self._known:
            is_same_use = (each.holder, each.name) == (broken.holder, broken.name)
            if each.is_sure and (each.line == broken.line or is_same_use):
                return True
        return False

    def _expects_failure(self, error: Error) -> bool:
        """As a test does that passes a wrong value on purpose, here or in a block around here."""
        depth = sys.maxsize
        for line in reversed(self._lines[: error.line]):
            indent = len(line) - len(line.lstrip())
            if line.strip() and indent < depth:
                if _EXPECTS_FAILURE.search(line):
                    return True
                depth = indent
        return False

    def _around(self, error: Error) -> list[Definition]:
        source = self._changes.after.project.source(self._path)
        definitions = source.outline.definitions if source else ()
        return [each for each in definitions if each.first_line <= error.line <= each.last_line]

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
