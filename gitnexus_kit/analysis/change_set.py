"""A change set: two versions of a project, and the files in which they differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis import rules, search
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.implied import is_implied, may_be_bound
from gitnexus_kit.analysis.likeness import Likeness, Located
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, Unparsed, name_of, stem_of
from gitnexus_kit.analysis.renames import renamed
from gitnexus_kit.analysis.resolver import Broken, External, Outcome, Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.git.trees import Unread
from gitnexus_kit.symbols.expression import SELF
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Import, NoOutline, Use

_FEW_LINES = 5  # a syntax error within so many is local, however short the file is


class NotCompared(NamedTuple):
    cause: Unparsed
    is_before: bool = False  # it is the earlier version that could not be read

    @property
    def is_text_lost(self) -> bool:
        return self.is_before and self.cause is Unread.FAILED


class ChangeSet:
    def __init__(
        self, before: Project, after: Project, paths: Iterable[str], lost_assets: Iterable[str] = ()
    ) -> None:
        """`paths` are those at which the two may differ. `lost_assets` are no source, and gone."""
        self.lost_assets = frozenset(lost_assets)
        self.before = Resolver(before)
        self.after = Resolver(after, earlier=self.before)
        self.files: dict[str, FileChange] = {}
        self.not_compared: dict[str, NotCompared] = {}
        self.manifests: list[str] = []  # changed files that steer imports
        self._subtypes_with: dict[tuple[str, str], list[Symbol]] = {}
        paths = sorted(paths)
        for project in (after, before):
            project.parse(filter(family_of, paths))
        for path in paths:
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
        if not isinstance(outcome, Possible):
            return outcome
        if outcome.missing is None:
            is_gone = isinstance(use, Import) and self._names_deleted_module(file, use)
            return (
                self._reached_before(file, use, is_member=False) if is_gone else None
            ) or outcome
        history = self.carried(file, use) or file
        broken = self._reached_before(history, use, outcome.missing.is_member)
        broken = broken or self._names_removed(file, use, outcome)
        if broken is None or self._is_being_edited(file.path, broken):
            return outcome
        if any(is_implied(self.after.project, lost) for lost in broken.lost_symbols[:1]):
            return outcome
        if outcome.missing.is_member and isinstance(use, Use) and broken.lost_symbols:
            owner = Dispatch(self.before).owner_of(broken.lost_symbols[0])
            if self.subtype_may_have(file.path, use, owner):
                return outcome
        return broken

    def earlier_outcome(self, file: FileChange, use: Use) -> Outcome:
        """Where a use in the later version led, or would have led, before the change."""
        outcomes = [self.before.resolve(file.before, each) for each in same_uses(file.before, use)]
        return outcomes[0] if outcomes else self.before.resolve(file.after, use)

    def carried(self, file: FileChange, use: Use | Import) -> FileChange | None:
        """For a use in code that has moved here: its old file, paired with this one."""
        origins = self.origins_of(file.path)
        if not origins or same_uses(file.before, use):
            return None
        for path in origins:
            before = self.files[path].before
            for earlier in same_uses(before, use):
                if earlier.holder == use.holder:
                    return FileChange(file.path, before, file.after)
        return None

    def origins_of(self, path: str) -> list[str]:
        """The files from which code has moved into this one."""
        return self._origins.get(path, [])

    def successor(self, lost: Symbol) -> Symbol | None:
        """What a definition has become by a move or a rename."""
        return self._successors.get(lost)

    def subtype_may_have(self, path: str, use: Use, owner: Symbol | None) -> bool:
        """Where types are open, `thing.name` is right as soon as any subtype has that member."""
        evaluator = self.after.evaluator_for(path)
        if evaluator.rules.types_are_closed:
            return False
        for other in self._types_with(family_of(path), use.name):
            ancestry = evaluator.members.ancestry(other)
            if owner is None or owner in ancestry.types or ancestry.has_unknown_base:
                return True
        # A class that mixes this one in may take the member from another of its bases.
        is_moved = any(symbol.name == use.name for symbol in self._added_members)
        return use.receiver == (SELF,) and is_moved

    @cached_property
    def unfinished(self) -> set[str]:
        """The files that are in the middle of an edit, or in a merge conflict."""
        paths = {path for path, why in self.not_compared.items() if not why.is_before}
        for path, file in self.files.items():
            if file.has_new_errors and file.after.outline.errors:
                paths.add(path)
        return paths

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
        unrelated: set[tuple[str, str]] = set()  # by path and qualified name, with their members
        for key, arrivals in added.items():
            departures = removed.get(key, [])
            is_clear = len({each.path for each in (*arrivals, *departures)}) == 2
            if not is_clear or len(arrivals) != len(departures):
                continue
            path, definition = arrivals[0]
            if definition.holder:
                is_move = (path, definition.holder) not in unrelated
            else:
                is_move = any(map(self._likeness.is_move, departures, arrivals))
            if is_move:
                moves.update(zip(arrivals, departures, strict=True))
            else:
                unrelated.add((path, definition.qualified))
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
                if self._likeness.is_rename(before, after):
                    renames[Located(path, after)] = Located(path, before)
        return renames

    @cached_property
    def departures(self) -> set[Located]:
        return set(self.moves.values())

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self.before.project, self.after.project, self.files)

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

    def _reached_before(
        self, file: FileChange, use: Use | Import, is_member: bool
    ) -> Broken | None:
        for earlier in same_uses(file.before, use):
            outcome = self.before.resolve(file.before, earlier)
            if isinstance(outcome, Resolved):
                lost = outcome.symbols[0]
                return Broken(use.name or lost.name, lost.path, outcome.symbols)
            if not isinstance(outcome, Possible) and outcome.module:
                module_files = self.before.evaluator_for(file.path).rules.files_of(outcome.module)
                was_in = module_files[0] if module_files else outcome.module.key
                name = use.name or (use.module if isinstance(use, Import) else "")
                return Broken(name, was_in, ())
            if isinstance(earlier, Use) and self._was_library_import(file, earlier, outcome):
                return Broken(use.name, file.before.path, ())
            was_missing = isinstance(outcome, Possible) and outcome.missing is not None
            if isinstance(outcome, Possible) and not was_missing and not is_member:
                # It was one of several of that name, as with Go's build tags.
                lost_ones = [each for each in self.removed.get(use.name, ()) if not each.owner]
                if len(lost_ones) > 1:
                    return Broken(use.name, lost_ones[0].path, tuple(lost_ones))
            if isinstance(earlier, Import) and earlier.name and not was_missing:
                # The module had it from a library, or in one of several ways.
                for path in self.before.imported_files(file.before, earlier):
                    if path in self.files and self.before.project.may_hold(path, use.name):
                        return Broken(use.name, path, ())
        return None

    def _was_library_import(self, file: FileChange, use: Use, outcome: Outcome) -> bool:
        """Only Python has so few global names that one without its import is surely undefined."""
        if family_of(file.path) != "python" or use.receiver or not isinstance(outcome, External):
            return False
        bindings = self.before.evaluator_for(file.path).names.bindings(file.before)
        was_imported = any(name == use.name for _, name in bindings)
        return was_imported and not may_be_bound(self.after.project, file.path, use.name)

    def _names_deleted_module(self, file: FileChange, entry: Import) -> bool:
        """Any folder can add to a Python package without `__init__.py`, but none here does."""
        if family_of(file.path) != "python" or entry.is_optional:
            return False
        for path in self.before.imported_files(file.after, entry):
            if path in self.files and self.files[path].is_removed:
                stem, project = stem_of(path), self.after.project
                return all(stem_of(other) != stem for other in (*project.paths, *project.folders))
        return False

    def _is_being_edited(self, user: str, broken: Broken) -> bool:
        """Whether another file that is unfinished may have held the name, or passed it on."""
        for path in self.unfinished - {user}:
            before = self.before.project.source(path) if path in self.before.project.paths else None
            has_wildcard = before and any(entry.is_wildcard for entry in before.outline.imports)
            passed_on = before and any(
                broken.name in (entry.name, entry.alias) for entry in before.outline.imports
            )
            still_has = self.after.project.may_hold(path, broken.name) and not has_wildcard
            if path == broken.was_in or ((has_wildcard or passed_on) and not still_has):
                return True
        return False

    def _names_removed(
        self, file: FileChange, use: Use | Import, outcome: Possible
    ) -> Broken | None:
        """For new code that is written against the project as it was."""
        if same_uses(file.before, use):
            return None
        for symbol in self.removed.get(use.name, ()):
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
    def removed(self) -> dict[str, list[Symbol]]:
        """By name: the definitions and fields that their file no longer has."""
        removed: dict[str, list[Symbol]] = defaultdict(list)
        for path, file in self.files.items():
            lost = [pair.before for pair in self.sure_pairs(file) if pair.before and not pair.after]
            if not file.has_new_errors:
                lost += file.before.outline.fields
            for definition in lost:
                symbol = Symbol.of(path, definition)
                if (
                    not file.after.qualified(symbol.qualified)
                    and symbol not in removed[symbol.name]
                ):
                    removed[symbol.name].append(symbol)
        return {name: symbols for name, symbols in removed.items() if symbols}

    @cached_property
    def _added_members(self) -> list[Definition]:
        pairs = [pair for file in self.files.values() for pair in file.pairs]
        return [after for before, after in pairs if after and after.owner and not before]

    @cached_property
    def _origins(self) -> dict[str, list[str]]:
        """By file: those from which code has moved into it."""
        origins: dict[str, set[str]] = defaultdict(set)
        for new, old in self.moves.items():
            origins[new.path].add(old.path)
        # A barrel, or a file of test blocks, has no definition by which its move would show.
        removed: dict[str, list[str]] = defaultdict(list)
        for path, file in self.files.items():
            if file.is_removed:
                removed[name_of(path)].append(path)
        for path, file in self.files.items():
            if file.is_added and len(removed[name_of(path)]) == 1:
                origins[path].update(removed[name_of(path)])
        return {path: sorted(paths) for path, paths in origins.items()}

    @cached_property
    def _successors(self) -> dict[Symbol, Symbol]:
        changes = self.moves | self.renames
        return {Symbol.of(*old): Symbol.of(*new) for new, old in changes.items()}

    def _types_with(self, family: str, name: str) -> list[Symbol]:
        """The types with bases that have such a member of their own."""
        if (family, name) not in self._subtypes_with:
            project, types = self.after.project, []
            for path in search.holders_of(project, family, {name}).by_word.get(name, ()):
                file = project.source(path)
                for member in file.named(name) if file else ():
                    owners = file.qualified(member.owner) if file else []
                    types += [Symbol.of(path, owner) for owner in owners if owner.bases]
            self._subtypes_with[family, name] = types
        return self._subtypes_with[family, name]


def same_uses(file: SourceFile, use: Use | Import) -> list[Use | Import]:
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
