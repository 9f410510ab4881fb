"""The files of one family of languages that may depend on a contract which has changed."""

from __future__ import annotations

from collections.abc import Set

from gitnexus_kit.analysis import contracts, search
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.resolver import Resolved
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import of_type
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Import, Kind


class Dependents:
    def __init__(self, changes: ChangeSet, family: str, only: Set[str] | None = None) -> None:
        """With `only`, just the changed contracts with those names are followed."""
        self.names: set[str] = set()
        self.files: dict[str, FileChange] = {}
        self.unparsed: dict[str, Unparsed] = {}
        self._changes, self._family = changes, family
        self._rules = changes.after.evaluator_of(family).rules
        self._types: set[str] = set()  # among the names: those that subtypes take on
        self._lambda_types: set[str] = set()  # among the names: those that a lambda can have
        self._words: set[str] = set()  # to search for
        self._holders: dict[str, list[str]] = {}  # by each word that was searched for
        for path, file in changes.files.items():
            if family_of(path) == family and path not in changes.unfinished:
                self._start_from(file, only)

    def read(self, already_read: Set[str], most_files: int) -> int:
        """Returns how many more files it has parsed."""
        names_before = -1
        parsed = 0
        while names_before != len(self.names) + len(self._words):
            names_before = len(self.names) + len(self._words)
            if parsed < most_files:
                self._search(self._words - self._holders.keys())
            holders = {path for word in self._words for path in self._holders.get(word, ())}
            unread = sorted(holders - self.files.keys() - self.unparsed.keys())
            self._changes.after.project.parse(unread[: max(most_files - parsed, 0)])
            for path in unread:
                if path in already_read or parsed < most_files:
                    parsed += path not in already_read
                    self._read(path)
            for file in self.files.values():
                self._pass_on(file.after)
        return parsed

    def _search(self, words: set[str]) -> None:
        holders = search.holders_of(self._changes.after.project, self._family, words)
        self._holders.update((word, holders.by_word.get(word, [])) for word in words)
        self.unparsed.update(holders.unreadable)

    def _start_from(self, file: FileChange, only: Set[str] | None) -> None:
        if only is not None and not any(map(file.before.named, only)) and not file.changed_imports:
            return
        for name, is_shared, is_type in contracts.changed_in(file, self._rules):
            if only is None or name in only:
                self.files[file.path] = file
                self._add(file.path, name, is_shared, is_type)
                if is_type and _is_functional(file.before, name):
                    self._lambda_types.add(name)
        for before, after in file.pairs:
            is_followed = before and (only is None or before.name in only)
            if (
                before
                and is_followed
                and not after
                and _is_in_exported_object(file.before, before.name)
            ):
                self._add(file.path, before.name, is_shared=True)
        for entry in file.changed_imports:
            name = self._rules.bound_name(file.before, entry) or entry.alias or entry.name
            # An import that the file itself did not use was there for others.
            was_offered = self._rules.passes_on(entry) and not file.before.uses_named(name)
            is_kept = name in {each.alias or each.name for each in file.after.outline.imports}
            is_dropped = was_offered and entry.name and not is_kept
            if (
                is_dropped
                and (only is None or name in only)
                and self._is_foreign(file.before, entry)
            ):
                self._add(file.path, name, is_shared=True)

    def _is_foreign(self, file: SourceFile, entry: Import) -> bool:
        """`Spread` follows only those that lead to one of the project's definitions."""
        return not isinstance(self._changes.before.resolve(file, entry), Resolved)

    def _add(self, path: str, name: str, is_shared: bool, is_type: bool = False) -> None:
        self.names.add(name)
        if is_type:
            self._types.add(name)
        if is_shared and name == "default":
            self._words |= self._rules.module_words(path) - {""}
        elif is_shared:
            self._words.add(name)

    def _read(self, path: str) -> None:
        changes = self._changes
        if file := changes.file(path):
            self.files[path] = file
        elif path in changes.not_compared:
            self.unparsed[path] = changes.not_compared[path].cause
        elif isinstance(cause := changes.after.project.parsed(path), Unparsed):
            self.unparsed[path] = cause

    def _pass_on(self, file: SourceFile) -> None:
        for entry in file.outline.imports:
            if entry.alias and entry.name in self.names and self._leads_to_changed(file, entry):
                is_type = entry.name in self._types
                self._add(file.path, entry.alias, self._rules.passes_on(entry), is_type)
        for definition in file.outline.definitions:
            is_subtype = any(base[-1] in self._types for base in definition.bases)
            held = definition.value[-1] if definition.value else ""
            if is_subtype or (definition.kind is Kind.VARIABLE and held in self.names):
                is_type = is_subtype or held in self._types
                self._add(file.path, definition.name, not file.is_local(definition), is_type)
            elif self._lambda_types and self._takes_lambda(definition):
                self._add(file.path, definition.name, not file.is_local(definition))

    def _takes_lambda(self, function: Definition) -> bool:
        """Its callers need not name the lambda's type."""
        written = [of_type(each.type, "java") for each in function.parameters or ()]
        return any(steps[-1] in self._lambda_types for steps in written)

    def _leads_to_changed(self, file: SourceFile, entry: Import) -> bool:
        if entry.name != "default":
            return True
        outcome = self._changes.after.resolve(file, entry)
        return isinstance(outcome, Resolved) and outcome.symbols[-1].name in self.names


def _is_functional(file: SourceFile, name: str) -> bool:
    """Whether it is a Java interface with one abstract method."""
    for owner in file.named(name) if file.outline.language == "java" else ():
        members = [each for each in file.outline.definitions if each.owner == owner.qualified]
        required = [each for each in members if contracts.is_required(each, owner)]
        if owner.kind is Kind.INTERFACE and len(required) == 1:
            return True
    return False


def _is_in_exported_object(file: SourceFile, name: str) -> bool:
    """As `verify` is in `export const Jwt = { verify }`."""
    for use in file.uses_named(name):
        holders = [] if use.is_call or use.receiver else file.qualified(use.holder)
        if any(each.kind is Kind.VARIABLE and each.is_exported for each in holders):
            return True
    return False
