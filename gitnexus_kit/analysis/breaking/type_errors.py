"""Uses that a type checker accepted before the change, and refuses now.

`retyped.py` says which files are worth checking, `checker_codes.py` what an error means,
`blame.py` which definition it is about, and `blind_spots.py` when it proves too little.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from gitnexus_kit.analysis import checker_codes
from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import blame, blind_spots, library_bases, retyped
from gitnexus_kit.analysis.breaking.line_history import LineHistory
from gitnexus_kit.analysis.breaking.retyped import Retyped
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checked, Checker, Error
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Outline
from gitnexus_kit.text import quote, words_in

_LONGEST_MESSAGE = 200
_EXPECTS_FAILURE = re.compile(r"\braises\(|\bassertRaises")


def find(changes: ChangeSet, known: list[Break], before: Checker, after: Checker) -> list[Break]:
    """`known` are the resolver's. One that is only possible comes back sure if a checker agrees."""
    files: dict[str, _File] = {}
    for family in checker_codes.BY_FAMILY:
        if _is_whole(changes, family):
            files.update(_files_to_check(changes, family, known, after))
    later = after.errors(list(files)) if files else {}
    in_doubt = [path for path in later if files[path].may_be_broken(later[path])]
    earlier = before.errors(in_doubt) if in_doubt else {}
    unseen_before = blind_spots.UnseenModules(changes.before)
    unseen_after = blind_spots.UnseenModules(changes.after)
    has_go = "go" in map(family_of, earlier)
    is_go_hidden = has_go and blind_spots.may_embed_the_unknown(changes, after)
    breaks: list[Break] = []
    for path in earlier:
        in_file = list(files[path].breaks(earlier[path], later[path]))
        if in_file and (
            (is_go_hidden and family_of(path) == "go")
            or unseen_before.may_bear_on(path, earlier[path].unseen)
            or unseen_after.may_bear_on(path, later[path].unseen)
        ):
            in_file = [each._replace(is_sure=False) for each in in_file]
        breaks += in_file
    return breaks


def _is_whole(changes: ChangeSet, family: str) -> bool:
    """Nothing tells which errors come from a file that is, or was, in the middle of an edit."""
    with_errors = [path for path, file in changes.files.items() if file.has_new_errors]
    return family not in map(family_of, [*changes.not_compared, *with_errors])


def _files_to_check(
    changes: ChangeSet, family: str, known: list[Break], checker: Checker
) -> dict[str, _File]:
    """Those with a possible break, and then those that may use a retyped definition."""

    def is_checked(path: str) -> bool:
        is_typed = family_of(path) == family and checker_codes.is_typed(path)
        return is_typed and checker.gives_errors(path)

    causes = retyped.find(changes, list(filter(is_checked, changes.files)))
    known_in = defaultdict(list)
    for each in known:
        known_in[each.path].append(each)
    paths = [each.path for each in known if not each.is_sure]
    paths += retyped.users_of(changes, family, causes)
    return {
        path: _File(changes, path, causes, known_in[path])
        for path in paths
        if is_checked(path) and path in changes.before.project.paths
    }


class _File:
    def __init__(
        self, changes: ChangeSet, path: str, causes: list[Retyped], known: list[Break]
    ) -> None:
        self._changes, self._path, self._causes, self._known = changes, path, causes, known
        self._codes = checker_codes.of(path)
        self._history = LineHistory(changes, path)

    def may_be_broken(self, later: Checked) -> bool:
        return any(map(self._counts, later.errors))

    def breaks(self, earlier: Checked, later: Checked) -> Iterator[Break]:
        for error in later.errors:
            if not self._counts(error) or self._was_there(error, earlier):
                continue
            says = f"{later.checker} now says {quote(error.message, _LONGEST_MESSAGE)}"
            broken = self._confirmed(error, says) or self._of_retyped(error, says)
            if broken and not self._repeats_the_resolver(broken):
                yield broken._replace(is_sure=False) if self._expects_failure(error) else broken

    def _counts(self, error: Error) -> bool:
        if error.code in self._codes.never_breaks:
            return False
        if not (self._history.are_kept(error.lines) or self._is_half_updated(error)):
            return False
        suspected = self._suspected_at(error)
        if suspected is None:
            return error.code not in self._codes.only_confirm
        if error.code in self._codes.may_be_supplied:
            is_of_it = suspected.name in blame.names_in_message(self._path, error)
            return is_of_it and library_bases.is_only_doubt(self._changes, suspected)
        return True

    def _is_half_updated(self, error: Error) -> bool:
        """The change has edited a use of a retyped definition, and it still does not compile."""
        if error.code not in self._codes.misfits:
            return False
        old_lines = self._history.origins_of(error.lines)
        old_words = words_in(*[self._history.earlier[line - 1] for line in old_lines])
        for cause in self._blame.in_lines(error.lines):
            if cause.name in old_words and not self._is_in_retyped(error):
                return True
        return False

    def _was_there(self, error: Error, earlier: Checked) -> bool:
        """An old error may have other words or another code, now that the types are others."""
        if not self._history.are_kept(error.lines):
            old_lines = self._history.origins_of(error.lines)
            return any(not old_lines.isdisjoint(old.lines) for old in earlier.errors)
        (line,) = self._history.origins_of(error.lines[:1])
        on_line = [old for old in earlier.errors if old.line == line]
        return any(old.code == error.code or old.column == error.column for old in on_line)

    def _suspected_at(self, error: Error) -> Break | None:
        """The resolver's possible break on its lines, by preference one that it names."""
        suspected = [each for each in self._known if not each.is_sure and each.line in error.lines]
        names = blame.names_in_message(self._path, error) if suspected else set()
        return min(suspected, key=lambda each: each.name not in names, default=None)

    def _confirmed(self, error: Error, says: str) -> Break | None:
        suspected = self._suspected_at(error)
        if suspected is None:
            return None
        return suspected._replace(is_sure=True, reason=f"{suspected.reason}, and {says}")

    def _of_retyped(self, error: Error, says: str) -> Break | None:
        if not self._causes:
            return None
        around = self._blame.around(error.line)
        start = around[-1].first_line if around else error.line
        named = self._blame.at(error) or self._blame.in_lines(range(start, error.lines.stop))
        whole_file = range(1, len(self._history.now) + 1)
        cause = (named or self._blame.in_lines(whole_file) or self._causes)[0]
        what = "the change gives"
        if named:
            what = f"{code(cause.name)} in {quote(cause.file.path)} has"
        # In a file that was edited, an error may also come from the new code next to it.
        is_of_use = bool(named) and not self._is_in_retyped(error)
        return Break(
            path=self._path,
            line=error.line,
            name=cause.name,
            was_in=cause.symbol.path,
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
        for line in reversed(self._history.now[: error.line]):
            indent = len(line) - len(line.lstrip())
            if line.strip() and indent < depth:
                if _EXPECTS_FAILURE.search(line):
                    return True
                depth = indent
        return False

    def _is_in_retyped(self, error: Error) -> bool:
        """That is no forgotten user, and the project's own compiler may be of another mind."""
        around = [each.qualified for each in self._blame.around(error.line)]
        if around and around[-1] in {each.owner for each in self._own_retyped}:
            return True
        return any(each.qualified in around for each in self._own_retyped)

    @cached_property
    def _own_retyped(self) -> list[Definition]:
        return [each.pair.definition for each in self._causes if each.file.path == self._path]

    @cached_property
    def _blame(self) -> blame.Blame:
        source = self._changes.after.project.source(self._path)
        file = source or SourceFile(self._path, Outline(language=""))
        return blame.Blame(self._changes, file, self._history.now, self._causes)
