"""The project's own npm packages, and what their `exports`, `imports` and `main` lead to."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from gitnexus_kit.analysis.project import Project, folder_of, join, upwards
from gitnexus_kit.analysis.rules.tsconfig import best_match, texts_in
from gitnexus_kit.documents import table_at, text_at

MANIFEST = "package.json"
_ENTRY_KEYS = ("source", "types", "typings", "module", "main")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_BUILD_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs", "types", "distribution")
_SOURCE_FOLDERS = ("src", "source", "")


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

    def entry_points(self, folder: str, subpath: str = "") -> list[str]:
        """The paths that an import of this package may mean, the likeliest first."""
        manifest = self._project.document(join(folder, MANIFEST)) or {}
        exports = manifest.get("exports")
        if exports is not None:
            has_subpaths = isinstance(exports, dict) and any(key[:1] == "." for key in exports)
            by_subpath = exports if has_subpaths else {".": exports}
            targets = best_match(by_subpath, f"./{subpath}" if subpath else ".") or []
        elif subpath:
            targets = [subpath, f"src/{subpath}"]
        else:
            targets = [*texts_in([manifest.get(key) for key in _ENTRY_KEYS]), "index"]
        return _with_sources(folder, targets)

    def own_imports(self, importer: str, specifier: str) -> list[str]:
        """For a specifier that starts with `#`."""
        for folder in upwards(folder_of(importer)):
            if (manifest := self._project.document(join(folder, MANIFEST))) is not None:
                targets = best_match(table_at(manifest, "imports"), specifier) or []
                return _with_sources(folder, targets)
        return []

    def is_dependency(self, importer: str, name: str) -> bool:
        for folder in upwards(folder_of(importer)):
            manifest = self._project.document(join(folder, MANIFEST))
            if any(name in table_at(manifest, key) for key in _DEPENDENCY_KEYS):
                return True
        return False

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self._project.manifests(MANIFEST):
            folders[text_at(self._project.document(path), "name")].append(folder_of(path))
        return dict(folders)


def _with_sources(folder: str, targets: list[str]) -> list[str]:
    """A manifest names built files, such as dist/index.js, and the checkout has their sources."""
    paths = [join(folder, target) for target in targets]
    for target in targets:
        parts = join(target).split("/")
        built = parts
        while len(parts) > 1 and parts[0] in _BUILD_FOLDERS:
            parts = parts[1:]
        if parts != built:
            paths += [join(folder, source, *parts) for source in _SOURCE_FOLDERS]
    return paths
