"""Whether a definition that came is one that went, or only has its name or its value."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.project import Project, folder_of, name_of
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Import, Kind

_WORD = re.compile(r"\w+")
_PART_OF_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHARE_OF_WORDS = 0.5


class Located(NamedTuple):
    path: str
    definition: Definition


class Likeness:
    def __init__(self, before: Project, after: Project, files: Mapping[str, FileChange]) -> None:
        self._before, self._after, self._files = before, after, files
        self._lines: dict[tuple[Project, str], list[str]] = {}

    def is_move(self, old: Located, new: Located) -> bool:
        """Of two with one name, in different files. Any two files may each have a `main`."""
        then, now = old.definition, new.definition
        if then.tokens == now.tokens and not now.kind.is_type:  # a type's lack its members
            return True
        if then.parameters and then.signature == now.signature:
            return True
        shares_its_package = not rules.class_for(family_of(old.path)).modules_are_values
        if shares_its_package and folder_of(old.path) == folder_of(new.path):
            return True
        if self._files[old.path].is_removed and name_of(old.path) == name_of(new.path):
            return True
        if now.name in self._newly_imported:
            return True
        old_words, new_words = self._words(self._before, old), self._words(self._after, new)
        mean_size = (len(old_words) + len(new_words)) / 2
        return len(old_words & new_words) >= _SHARE_OF_WORDS * mean_size

    def is_rename(self, old: Definition, new: Definition) -> bool:
        """Of two that are alike but for their names. Any two constants may each be 30."""
        if old.kind is not Kind.VARIABLE or old.name == new.name or old.last_line > old.name_line:
            return True
        if not _parts_of(old.name).isdisjoint(_parts_of(new.name)):
            return True
        return any(_has_switched(file, old.name, new.name) for file in self._files.values())

    @cached_property
    def _newly_imported(self) -> set[str]:
        """The names that a file now takes from another module than before, or passes on."""
        names = set()
        for file in self._files.values():
            had = {entry.name for entry in file.before.outline.imports}
            for entry in file.changed_imports.intersection(_imports(file.after)):
                if entry.name in had or file.before.member("", entry.name):
                    names.add(entry.name)
        return names

    def _words(self, project: Project, located: Located) -> set[str]:
        path, definition = located
        if (project, path) not in self._lines:
            self._lines[project, path] = project.text(path).splitlines()
        lines = self._lines[project, path][definition.first_line - 1 : definition.last_line]
        return set(_WORD.findall(" ".join(lines))) - {definition.name}


def _parts_of(name: str) -> set[str]:
    return {part.lower() for part in _PART_OF_NAME.findall(name)}


def _has_switched(file: FileChange, old: str, new: str) -> bool:
    """Whether it names the new one, and had named only the old one."""
    return _names(file.after, new) and _names(file.before, old) and not _names(file.before, new)


def _names(file: SourceFile, name: str) -> bool:
    return bool(file.uses_named(name)) or any(entry.name == name for entry in file.outline.imports)


def _imports(file: SourceFile) -> list[Import]:
    return [entry._replace(line=0) for entry in file.outline.imports]
