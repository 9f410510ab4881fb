"""A change set: two versions of a project, and the files in which they differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, Unparsed, decoded
from gitnexus_kit.analysis.renames import renamed
from gitnexus_kit.analysis.resolver import Broken, Outcome, Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.git.trees import Unread
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Import, NoOutline, Use
from gitnexus_kit.text import has_word

_FEW_LINES = 5  # a syntax error within so many is local, however short the file is


class Located(NamedTuple):
    path: str
    definition: Definition


class NotCompared(NamedTuple):
    cause: Unparsed
    is_before: bool = False  # it is the earlier version that could not be read

    @property
    def is_text_lost(self) -> bool:
        return self.is_before and self.cause is Unread.FAILED


class ChangeSet:
    def __init__(self, before: Project, after: Project, paths: Iterable[str]) -> None:
        """`paths` are those at which the two may differ."""
        self.before = Resolver(before)
        self.after = Resolver(after, earlier=self.before)
        self.files: dict[str, FileChange] = {}
        self.not_compared: dict[str, NotCompared] = {}
        self.manifests: list[str] = []  # changed files that steer imports
        for path in sorted(paths):
            if rules.family_steered_by(path):
                self.manifests.append(path)
            else:
                self._compare(path)

    def file(self, path: str) -> FileChange | None:
        """Also of a file that is the same on both sides. None if it cannot be compared."""
        if path in self.files or path in self.not_compared:
            return self.files.get(path)
        source = self.after.project.source(path)
        return FileChange(path, source, source) if source else None

    def resolve(self, file: FileChange, use: Use | Import) -> Outcome:
        """A use in the later version. It is broken only if the change took away what it needs."""
        outcome = self.after.resolve(file.after, use)
        if not isinstance(outcome, Possible) or outcome.missing is None:
            return outcome
        if outcome.missing.is_member and self._subclass_may_have(file.path, use.name):
            return outcome
        return self._reached_before(file, use) or self._names_removed(file, use, outcome) or outcome

    def sure_pairs(self, file: FileChange) -> list[Pair]:
        """Without the definitions that only seem to come or go because of a syntax error."""
        if not file.has_new_errors or file.is_added or file.is_removed:
            return file.pairs
        pairs = []
        for pair in file.pairs:
            name = pair.definition.name
            seems_added = pair.before is None and bool(file.before.named(name))
            seems_removed = pair.after is None and self.after.project.may_hold(file.path, name)
            if not (seems_added or seems_removed):
                pairs.append(pair)
        return pairs

    @cached_property
    def moves(self) -> dict[Located, Located]:
        """Where each definition that has moved to another file was before."""
        removed: dict[tuple[str, str], list[Located]] = defaultdict(list)
        added: dict[tuple[str, str], list[Located]] = defaultdict(list)
        for path, file in self.files.items():
            for pair in self.sure_pairs(file):
                key = (family_of(path), pair.definition.qualified)
                if pair.before is None or pair.after is None:
                    (added if pair.after else removed)[key].append(Located(path, pair.definition))
        moves: dict[Located, Located] = {}
        for key, arrivals in added.items():
            departures = removed.get(key, [])
            is_clear = len({each.path for each in (*arrivals, *departures)}) == 2
            if is_clear and len(arrivals) == len(departures):
                moves.update(zip(arrivals, departures, strict=True))
        return moves

    @cached_property
    def renames(self) -> dict[Located, Located]:
        """What each renamed definition was before. Members follow the type that they are in."""
        renames: dict[Located, Located] = {}
        for path, file in self.files.items():
            gone, new = [], []
            for before, after in self.sure_pairs(file):
                if before and not after and Located(path, before) not in self.departures:
                    gone.append(before)
                elif after and not before and Located(path, after) not in self.moves:
                    new.append(after)
            for before, after in renamed(file, gone, new):
                renames[Located(path, after)] = Located(path, before)
        return renames

    @cached_property
    def departures(self) -> set[Located]:
        return set(self.moves.values())

    def _compare(self, path: str) -> None:
        sides: list[SourceFile | None] = []
        for resolver in (self.after, self.before):
            project = resolver.project
            parsed = project.parsed(path) if path in project.paths else None
            if isinstance(parsed, Unparsed):
                self.not_compared[path] = NotCompared(parsed, is_before=resolver is self.before)
                return
            sides.append(parsed)
        after, before = sides
        if not (before or after):  # it was indexed during a moment in which it was there
            self.not_compared[path] = NotCompared(Unread.FAILED)
            return
        file = FileChange(path, before, after)
        for resolver, source in ((self.after, after), (self.before, before)):
            if file.has_new_errors and source and _is_mostly_errors(resolver.project, source):
                is_before = resolver is self.before
                self.not_compared[path] = NotCompared(NoOutline.SYNTAX, is_before)
                return
        self.files[path] = file

    def _reached_before(self, file: FileChange, use: Use | Import) -> Broken | None:
        for earlier in _same_uses(file.before, use):
            outcome = self.before.resolve(file.before, earlier)
            if isinstance(outcome, Resolved):
                lost = outcome.symbols[0]
                return Broken(use.name or lost.name, lost.path, outcome.symbols)
            if not isinstance(outcome, Possible) and outcome.module:
                module_files = self.before.evaluator_for(file.path).rules.files_of(outcome.module)
                was_in = module_files[0] if module_files else outcome.module.key
                name = use.name or (use.module if isinstance(use, Import) else "")
                return Broken(name, was_in, ())
        return None

    def _names_removed(
        self, file: FileChange, use: Use | Import, outcome: Possible
    ) -> Broken | None:
        """For new code that is written against the project as it was."""
        if _same_uses(file.before, use):
            return None
        for symbol in self._removed.get(use.name, ()):
            is_member = symbol.qualified != symbol.name
            is_alike = outcome.missing is not None and outcome.missing.is_member == is_member
            if is_alike and self._reaches_as_before(file, use, symbol):
                return Broken(use.name, symbol.path, (symbol,))
        return None

    def _reaches_as_before(self, file: FileChange, use: Use | Import, symbol: Symbol) -> bool:
        if symbol.path == file.path:
            return isinstance(use, Use) and use.is_call
        outcome = self.before.resolve(file.after, use)
        return isinstance(outcome, Resolved) and symbol in outcome.symbols

    @cached_property
    def _removed(self) -> dict[str, list[Symbol]]:
        removed = defaultdict(list)
        for path, file in self.files.items():
            for pair in self.sure_pairs(file):
                if pair.before and pair.after is None:
                    removed[pair.before.name].append(Symbol.of(path, pair.before))
        return removed

    def _subclass_may_have(self, path: str, name: str) -> bool:
        """Where types are open, `self.name` is right as soon as any subclass has that member."""
        project = self.after.project
        if self.after.evaluator_for(path).rules.types_are_closed:
            return False
        relatives = [other for other in project.paths if family_of(other) == family_of(path)]
        for other, content in project.scan(relatives):
            file = project.source(other) if has_word(decoded(content), name) else None
            for member in file.named(name) if file else ():
                if file and any(owner.bases for owner in file.qualified(member.owner)):
                    return True
        return False


def _same_uses(file: SourceFile, use: Use | Import) -> list[Use | Import]:
    """Those that are written as this one is. Those in the same definition come first."""
    same: list[Use | Import] = []
    if isinstance(use, Import):
        same += [e for e in file.outline.imports if (e.module, e.name) == (use.module, use.name)]
    else:
        same += [each for each in file.uses_named(use.name) if each.receiver == use.receiver]
    return [each for each in same if each.holder == use.holder] or same


def _is_mostly_errors(project: Project, file: SourceFile) -> bool:
    unread = sum(error.last_line - error.first_line + 1 for error in file.outline.errors)
    return unread > max(_FEW_LINES, project.text(file.path).count("\n") / 2)
