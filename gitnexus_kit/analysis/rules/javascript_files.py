"""Which TypeScript or JavaScript file a path in an import stands for."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from gitnexus_kit.analysis.ignored import any_ignored
from gitnexus_kit.analysis.meanings import Module
from gitnexus_kit.analysis.project import Project, folder_of, join, name_of, stem_of
from gitnexus_kit.symbols.languages import family_of, is_typescript

_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue")
_COMPILED_ENDING = re.compile(r"\.(?:[cm]?js|jsx|d\.[cm]?ts)$")
_SOURCE_ENDINGS = {".js": ".ts", ".jsx": ".tsx", ".mjs": ".mts", ".cjs": ".cts"}
_MOST_GUESSES = 20


class ModuleFiles:
    def __init__(self, project: Project) -> None:
        self._project = project

    def first_of(self, targets: list[str], importer: str) -> Module | None:
        for target in targets:
            if module := self.file_at(target, importer) or self.index_of(target):
                return module
        return None

    def file_at(self, target: str, importer: str) -> Module | None:
        """TypeScript imports `./a.ts` as `./a.js`, even where that one is there too."""
        stem = _COMPILED_ENDING.sub("", target)
        source = stem + _SOURCE_ENDINGS.get(target[len(stem) :], target[len(stem) :])
        is_typescript = importer.endswith(tuple(_SOURCE_ENDINGS.values()))
        spelled = [source, target] if is_typescript else [target, source]
        return self._first([*spelled, *(stem + ending for ending in _ENDINGS)])

    def index_of(self, folder: str) -> Module | None:
        return self._first([join(folder, f"index{ending}") for ending in _ENDINGS])

    def may_be_at(self, target: str, importer: str, suffixes: list[str]) -> bool:
        """As data, as one platform's file, or as a file that git ignores."""
        if not self._project.paths.isdisjoint((target, f"{target}.json", f"{target}/index.json")):
            return True
        stem = _COMPILED_ENDING.sub("", target)
        stems = [stem, f"{stem}/index"]
        if any(self.file_at(each + suffix, importer) for each in stems for suffix in suffixes):
            return True
        # Many TypeScript projects ignore all JavaScript, which says nothing about this import.
        ending = ".ts" if is_typescript(importer) else ".js"
        return any_ignored(self._project, [each + ending for each in stems])

    def guesses(self, specifier: str) -> list[Module]:
        """The files that end as an alias does, such as src/ui/card.ts for `~/ui/card`."""
        _alias, _, rest = specifier.partition("?")[0].partition("/")
        tail = rest or specifier.lstrip("@#~$")
        paths = []
        for path in self._by_stem.get(stem_of(tail), ()):
            if folder_of(tail) in folder_of(path):
                paths.append(path)
        return [Module(path) for path in paths[:_MOST_GUESSES]]

    def _first(self, paths: list[str]) -> Module | None:
        for path in paths:
            if path in self._project.paths and family_of(path) == "javascript":
                return Module(path)
        return None

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        """An index file is also listed under its folder's name."""
        by_stem = defaultdict(list)
        for path in sorted(self._project.paths):
            if family_of(path) == "javascript":
                by_stem[stem_of(path)].append(path)
                if stem_of(path) == "index":
                    by_stem[name_of(folder_of(path))].append(path)
        return dict(by_stem)
