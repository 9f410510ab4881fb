"""The project's own Rust crates, and the names that each Cargo.toml gives its dependencies."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitnexus_kit.analysis.project import Project, folder_of, join, upwards
from gitnexus_kit.analysis.rules.base import ImportSettings
from gitnexus_kit.documents import table_at, text_at

MANIFEST = "Cargo.toml"
_DEPENDENCY_KEYS = ("dependencies", "dev-dependencies", "build-dependencies")


def name_in(manifest: dict[str, Any] | None) -> str:
    """As code spells it."""
    name = text_at(manifest, "lib", "name") or text_at(manifest, "package", "name")
    return name.replace("-", "_")


def import_settings(project: Project, path: str) -> ImportSettings:
    manifest = project.document(path)
    if not manifest:  # it is absent, empty or damaged
        return ImportSettings(project.content(path), {})
    libraries: dict[str, object] = {}
    for name, entry in _dependencies_in(manifest):
        source = text_at(entry, "package"), text_at(entry, "path")
        libraries[name] = (libraries.get(name), source)
    names = name_in(manifest), text_at(manifest, "package", "name")
    return ImportSettings((*names, text_at(manifest, "lib", "path")), libraries)


def _dependencies_in(manifest: dict[str, Any] | None) -> Iterator[tuple[str, Any]]:
    """Each entry, with its name as code spells it."""
    tables = [table_at(manifest, key) for key in _DEPENDENCY_KEYS]
    for table in (*tables, table_at(manifest, "workspace", "dependencies")):
        for key, entry in table.items():
            yield key.replace("-", "_"), entry


class Crates:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_name: dict[str, str] = {}  # each library's root file
        self._by_package: dict[str, str] = {}
        for path in project.manifests(MANIFEST):
            manifest = project.document(path)
            root = join(folder_of(path), text_at(manifest, "lib", "path") or "src/lib.rs")
            if root in project.paths:
                self._by_name[name_in(manifest)] = root
                self._by_package[text_at(manifest, "package", "name")] = root

    def root_of(self, importer: str, name: str) -> str | None:
        """The root file of the project's library that a file calls so."""
        for dependency in self._dependencies(importer, name):
            if package := text_at(dependency, "package"):
                return self._by_package.get(package)
        return self._by_name.get(name)

    def is_library(self, importer: str, name: str) -> bool:
        """Whether a manifest says that the crate of this name comes from outside the project."""
        dependencies = self._dependencies(importer, name)
        return bool(dependencies) and not any(text_at(each, "path") for each in dependencies)

    def _dependencies(self, importer: str, name: str) -> list[Any]:
        """The entries of this name in the manifests above a file, the nearest first."""
        entries = []
        for folder in upwards(folder_of(importer)):
            manifest = self._project.document(join(folder, MANIFEST))
            entries += [entry for key, entry in _dependencies_in(manifest) if key == name]
        return entries
