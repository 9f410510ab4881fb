"""The `paths` and `baseUrl` of a tsconfig.json or jsconfig.json, with what it `extends`."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from gitnexus_kit.analysis.project import Project, folder_of, join, name_of, upwards
from gitnexus_kit.analysis.rules.base import ImportSettings
from gitnexus_kit.documents import text_at, value_at

CONFIG_NAMES = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
_CONFIG_FOLDER = "${configDir}"
_MOST_CONFIGS = 32


class Aliases(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_folder: str = ""  # that of the file which gave `paths`
    configs: tuple[str, ...] = ()  # the files that were read for this

    def over(self, inherited: Aliases) -> Aliases:
        with_paths = inherited if self.paths is None else self
        return Aliases(
            base_url=inherited.base_url if self.base_url is None else self.base_url,
            paths=with_paths.paths,
            paths_folder=with_paths.paths_folder,
            configs=self.configs + inherited.configs,
        )

    def targets(self, specifier: str) -> list[str]:
        """The paths that the best pattern gives, and then the one below `baseUrl`."""
        folder = self.paths_folder if self.base_url is None else self.base_url
        matched = best_match(self.paths or {}, specifier) or []
        targets = [_path_at(folder, target, self.configs[0]) for target in matched]
        return targets if self.base_url is None else [*targets, join(self.base_url, specifier)]


def _path_at(folder: str, written: str, outermost_config: str) -> str:
    if written.startswith(_CONFIG_FOLDER):
        return join(folder_of(outermost_config), "." + written.removeprefix(_CONFIG_FOLDER))
    return join(folder, written)


def best_match(patterns: dict[str, Any], specifier: str) -> list[str] | None:
    """The targets of the exact pattern, or else of that with the longest start, with `*` filled.

    A package's `exports` and `imports` are matched in the same way.
    """
    if specifier in patterns:
        return texts_in(patterns[specifier])
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        start, star, end = pattern.partition("*")
        fits = specifier.startswith(start) and specifier[len(start) :].endswith(end)
        if star and fits:
            middle = specifier[len(start) : len(specifier) - len(end)]
            return [target.replace("*", middle) for target in texts_in(patterns[pattern])]
    return None


def texts_in(value: Any) -> list[str]:
    """All strings in a nest of lists and conditions, in their order."""
    texts, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict | list):
            waiting += reversed(list(value.values() if isinstance(value, dict) else value))
    return texts


class Configs:
    def __init__(self, project: Project, in_package: Callable[[str], str | None]) -> None:
        """`in_package` gives the path for a name such as `@acme/config/base.json`."""
        self._project, self._in_package = project, in_package
        self._by_folder: dict[str, Aliases] = {}

    def aliases_in(self, folder: str) -> Aliases:
        if folder not in self._by_folder:
            self._by_folder[folder] = self._nearest(folder)
        return self._by_folder[folder]

    def beside(self, aliases: Aliases) -> list[Aliases]:
        """Those of the other configs in the folder of the nearest one."""
        paths = self._project.files_in(folder_of(aliases.configs[0])) if aliases.configs else []
        configs = [path for path in paths if fnmatchcase(name_of(path), "tsconfig*.json")]
        return [self._load(path, []) for path in configs if path not in aliases.configs]

    def import_settings(self, path: str) -> ImportSettings:
        document = self._project.document(path)
        if not document:  # it is absent, empty or damaged
            return ImportSettings(self._project.content(path), {})
        options = [value_at(document, "compilerOptions", key) for key in ("baseUrl", "paths")]
        return ImportSettings(
            repr([*options, document.get("extends"), document.get("references")]), {}
        )

    def _nearest(self, start: str) -> Aliases:
        for folder in upwards(start):
            for name in CONFIG_NAMES:
                path = join(folder, name)
                if self._project.document(path) is not None:
                    return self._with_references(path)
        return Aliases()

    def _with_references(self, path: str) -> Aliases:
        """Project templates leave tsconfig.json empty, and refer to tsconfig.app.json beside it."""
        aliases = self._load(path, [])
        references = value_at(self._project.document(path), "references")
        for reference in references if isinstance(references, list) else ():
            other = join(folder_of(path), text_at(reference, "path"))
            if other.endswith(".json") and folder_of(other) == folder_of(path):
                aliases = aliases.over(self._load(other, []))
        return aliases

    def _load(self, path: str, loaded: list[str]) -> Aliases:
        document = self._project.document(path)
        if not document or len(loaded) > _MOST_CONFIGS:  # a file that extends itself ends here
            return Aliases(configs=(path,))
        loaded.append(path)
        folder = folder_of(path)
        base_url = value_at(document, "compilerOptions", "baseUrl")
        paths = value_at(document, "compilerOptions", "paths")
        aliases = Aliases(
            base_url=_path_at(folder, base_url, loaded[0]) if isinstance(base_url, str) else None,
            paths=paths if isinstance(paths, dict) else None,
            paths_folder=folder,
            configs=(path,),
        )
        for extended in reversed(texts_in(document.get("extends"))):  # the last one wins
            other = (
                join(folder, extended) if extended.startswith(".") else self._in_package(extended)
            )
            if other is not None:  # a library's own config knows nothing of this project's paths
                aliases = aliases.over(self._load(self._config_at(other), loaded))
        return aliases

    def _config_at(self, path: str) -> str:
        if path.endswith(".json"):
            return path
        in_folder = join(path, "tsconfig.json")
        return in_folder if self._project.content(in_folder) else f"{path}.json"
