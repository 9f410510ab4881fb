"""The project's own npm packages, and what their `exports`, `imports` and `main` lead to."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from gitnexus_kit.analysis.project import Project, folder_of, join, name_of, stem_of, upwards
from gitnexus_kit.analysis.rules.base import ImportSettings
from gitnexus_kit.analysis.rules.tsconfig import best_match, texts_in
from gitnexus_kit.documents import table_at, text_at

MANIFEST = "package.json"
_ENTRY_KEYS = ("types", "typings", "module", "main")
_ALL_ENTRY_KEYS = (*_ENTRY_KEYS, "source", "exports")
_LOCAL_VERSIONS = ("file:", "link:", "portal:", "workspace:", ".")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_BUILD_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs", "types", "distribution")
_SOURCE_FOLDERS = ("src", "source", "")

EntryPoint = list[str]  # the paths at which it may lie, the likeliest first


def split(specifier: str) -> tuple[str, str]:
    """("@acme/ui", "button") for `@acme/ui/button`."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


class Packages:
    def __init__(self, project: Project) -> None:
        self._project = project

    def folders_of(self, name: str) -> list[str]:
        return self._folders.get(name, [])

    def path_in(self, specifier: str) -> str | None:
        """Without regard to `exports`. None unless it names one of the project's packages."""
        name, subpath = split(specifier)
        folders = self.folders_of(name)
        return join(folders[0], subpath) if len(folders) == 1 else None

    def entry_points(self, folder: str, subpath: str = "") -> list[EntryPoint]:
        """Those that an import of this package may mean. The program that loads it chooses."""
        manifest = self._project.document(join(folder, MANIFEST)) or {}
        exports = manifest.get("exports")
        if exports is not None:
            has_subpaths = isinstance(exports, dict) and any(key[:1] == "." for key in exports)
            by_subpath = exports if has_subpaths else {".": exports}
            targets = best_match(by_subpath, f"./{subpath}" if subpath else ".") or []
        elif subpath:
            return [[*_with_sources(folder, subpath), join(folder, "src", subpath)]]
        else:
            named = texts_in([manifest.get(key) for key in _ENTRY_KEYS])
            targets = texts_in(manifest.get("source")) or named or ["index"]
            if not text_at(manifest, "main") and all(".d." in target for target in targets):
                targets.append("index")
        return [_with_sources(folder, target) for target in targets]

    def own_imports(self, importer: str, specifier: str) -> list[EntryPoint]:
        """For a specifier that starts with `#`."""
        for folder in upwards(folder_of(importer)):
            if (manifest := self._project.document(join(folder, MANIFEST))) is not None:
                targets = best_match(table_at(manifest, "imports"), specifier) or []
                return [_with_sources(folder, target) for target in targets]
        return []

    def is_library(self, importer: str, name: str) -> bool:
        """Whether a manifest says that the package of this name comes from outside the project."""
        if any(name_of(folder) == name_of(name) for folder in self._damaged_folders):
            return False
        for folder in upwards(folder_of(importer)):
            manifest = self._project.document(join(folder, MANIFEST))
            for key in _DEPENDENCY_KEYS:
                if name in table_at(manifest, key):
                    return not text_at(manifest, key, name).startswith(_LOCAL_VERSIONS)
        return False

    def import_settings(self, path: str) -> ImportSettings:
        manifest = self._project.document(path)
        if not manifest:  # it is absent, empty or damaged
            return ImportSettings(self._project.content(path), {})
        libraries: dict[str, object] = {}
        for key in _DEPENDENCY_KEYS:
            for name in table_at(manifest, key):
                libraries.setdefault(name, text_at(manifest, key, name).startswith(_LOCAL_VERSIONS))
        # As text, since the order of an entry's conditions counts.
        layout = repr([manifest.get(key) for key in ("name", "imports", *_ALL_ENTRY_KEYS)])
        return ImportSettings(layout, libraries)

    def names_for(self, path: str) -> set[str]:
        """The name of the nearest package, if one of its entry points may be this file."""
        for folder in upwards(folder_of(path)):
            if manifest := self._project.document(join(folder, MANIFEST)):
                targets = texts_in([manifest.get(key) for key in _ALL_ENTRY_KEYS]) or ["index"]
                if stem_of(path) in map(stem_of, targets):
                    return {name_of(text_at(manifest, "name"))} - {""}
                break
        return set()

    @cached_property
    def _damaged_folders(self) -> list[str]:
        paths = self._project.manifests(MANIFEST)
        return [folder_of(path) for path in paths if self._project.is_damaged(path)]

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self._project.manifests(MANIFEST):
            folders[text_at(self._project.document(path), "name")].append(folder_of(path))
        return dict(folders)


def _with_sources(folder: str, target: str) -> EntryPoint:
    """A manifest names built files, such as dist/index.js, and the checkout has their sources."""
    built = parts = join(target).split("/")
    while len(parts) > 1 and parts[0] in _BUILD_FOLDERS:
        parts = parts[1:]
    sources = _SOURCE_FOLDERS if parts != built else ()
    return [join(folder, target), *(join(folder, source, *parts) for source in sources)]
