"""In TypeScript and JavaScript: the names that one of the project's files declares for all."""

from __future__ import annotations

import re

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of

_OF_A_MODULE = re.compile(r"^(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)
_GLOBAL_BLOCK = re.compile(r"\bglobal\s*\{")


class GlobalNames:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._is_declared: dict[str, bool] = {}

    def may_be_meant(self, file: SourceFile, name: str) -> bool:
        """Whether the file uses this name alone, without an import, and there is such a global."""
        if family_of(file.path) != "javascript":
            return False
        is_imported = any((entry.alias or entry.name) == name for entry in file.outline.imports)
        if is_imported or all(use.receiver for use in file.uses_named(name)):
            return False
        if name not in self._is_declared:
            paths = search.holders_of(self._project, "javascript", {name}).by_word.get(name, ())
            self._is_declared[name] = any(self._declares(path, name) for path in paths)
        return self._is_declared[name]

    def _declares(self, path: str, name: str) -> bool:
        """As a script does, which has no import or export, or in `declare global`."""
        source = self._project.text(path)
        if _OF_A_MODULE.search(source) and not _GLOBAL_BLOCK.search(source):
            return False
        file = self._project.source(path)
        return bool(file and file.member("", name))
