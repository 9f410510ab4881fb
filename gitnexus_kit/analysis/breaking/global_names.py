"""In TypeScript and JavaScript: the names that one of the project's files declares for all."""

from __future__ import annotations

import re

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of, is_typescript

_OF_A_MODULE = re.compile(r"^(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)
_GLOBAL_BLOCK = re.compile(r"\bglobal\s*\{")


class GlobalNames:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._homes: dict[str, list[str]] = {}

    def may_be_meant(self, file: SourceFile, name: str) -> bool:
        """Whether the file uses this name alone, without an import, and there is such a global."""
        if family_of(file.path) != "javascript":
            return False
        is_imported = any((entry.alias or entry.name) == name for entry in file.outline.imports)
        if is_imported or all(use.receiver for use in file.uses_named(name)):
            return False
        if name not in self._homes:
            paths = search.holders_of(self._project, "javascript", {name}).by_word.get(name, ())
            self._homes[name] = [path for path in paths if self._declares(path, name)]
        # TypeScript sees a JavaScript file only if it is told to, and then its checker says so.
        return any(
            is_typescript(home) or not is_typescript(file.path) for home in self._homes[name]
        )

    def _declares(self, path: str, name: str) -> bool:
        """As a script does, which has no import or export, or in `declare global`."""
        source = self._project.text(path)
        if _OF_A_MODULE.search(source) and not _GLOBAL_BLOCK.search(source):
            return False
        file = self._project.source(path)
        return bool(file and file.member("", name))
