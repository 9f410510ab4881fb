"""The files that a search has reached, and which of their uses are in question."""

from __future__ import annotations

from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.symbols.expression import names_in
from gitnexus_kit.symbols.outline import Import, Use


class ReachedFile:
    """A file that the change has edited, or that holds a changed name."""

    def __init__(self, change: FileChange, shared_names: set[str], unchanged: set[str]) -> None:
        """Of the `shared_names`, those in `unchanged` mean something of this file's own."""
        self.change = change
        self.own_names: set[str] = set()  # changed within this file only
        self.passed_on: set[str] = set()  # changed for other files, by this one
        self._shared_names, self._unchanged = shared_names, unchanged
        self.is_all_in_question = False  # as after a wildcard import was redirected
        self.imports_in_question: set[Import] = set()  # each with the line 0

    def is_changed(self, *names: str) -> bool:
        if self.is_all_in_question or not self.own_names.isdisjoint(names):
            return True
        return not self._shared_names.intersection(names) <= self._unchanged

    @property
    def names_in_doubt(self) -> tuple[set[str], set[str]]:
        """Not joined, since a large change shares thousands with every file."""
        return self.own_names, self._shared_names

    def is_changed_elsewhere(self, name: str) -> bool:
        return name in self._shared_names and name not in self.passed_on

    def may_lead_elsewhere(self, use: Use) -> bool:
        return self.is_changed(use.name, *names_in(use.receiver))


class Reached:
    """The files and the uses in them that are held against a change."""

    def __init__(self) -> None:
        self.files: dict[str, ReachedFile] = {}
        self.contract_names: set[str] = set()  # with their aliases and subtypes
        self.dependents: dict[str, FileChange] = {}  # more files, which hold one of those

    def all_files(self) -> list[FileChange]:
        files = self.dependents | {path: file.change for path, file in self.files.items()}
        return [files[path] for path in sorted(files)]

    def uses_in_question(self, change: FileChange) -> list[Use]:
        file = self.files.get(change.path)
        if file and file.is_all_in_question:
            return list(change.after.outline.uses)
        in_doubt = file.names_in_doubt if file else ()
        candidates = change.after.uses_that_may_hold(self.contract_names, *in_doubt)
        return [use for use in candidates if self.is_in_question(change.path, use)]

    def is_in_question(self, path: str, use: Use | Import) -> bool:
        """Whether it may lead elsewhere now, or no longer fit what it leads to."""
        file = self.files.get(path)
        if use.name in self.contract_names:
            return True
        if file is None:
            return False
        if isinstance(use, Import):
            return use._replace(line=0) in file.imports_in_question
        return file.may_lead_elsewhere(use)
