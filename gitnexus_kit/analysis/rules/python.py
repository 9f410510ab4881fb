"""Python: packages, source roots, `import *` with `__all__`, and the standard library."""

from __future__ import annotations

import builtins
import re
import sys
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from gitnexus_kit.analysis.meanings import (
    Meaning,
    Module,
    Outside,
    Place,
    missing,
    unknown,
    unknown_module,
)
from gitnexus_kit.analysis.project import folder_of, is_outside, join, name_of, stem_of, upwards
from gitnexus_kit.analysis.rules import requirements
from gitnexus_kit.analysis.rules.base import Destination, NoSuchModule, Offer, Route, Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import

_ENDINGS = ("/__init__.py", "/__init__.pyi", ".py", ".pyi")
USUAL_ROOTS = ("src", "lib", "python")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PACKAGE_DIR = r"""package[-_]dir[^}}]{{0,300}}?\b{name}["']?\s*[=:]"""  # as setuptools has it
# Some are there only in a module, in a terminal session or on one system.
_BUILT_IN = {*dir(builtins), "__file__", "__path__", "__all__", "exit", "quit", "WindowsError"}


class _Layout(NamedTuple):
    folders: set[str]  # those with Python files in or below them
    # By a top-level module's name: the folders that hold one, and are no packages.
    roots: dict[str, list[str]]


class Python(Rules):
    """A module's key is its path without an ending, such as `src/shop/cart`."""

    members_are_bare = False
    modules_are_values = True
    class_body_is_scope = True
    later_wildcard_wins = True
    earlier_base_wins = True
    constructors = ("__init__", "__new__")

    def locate(self, place: Place, module: str) -> Destination:
        names = module.lstrip(".")
        parts = names.split(".") if names else []
        folder = folder_of(place.file.path)
        if dots := len(module) - len(names):
            package = join(folder, *[".."] * (dots - 1))
            return unknown() if is_outside(package) else self._route(package, parts, module)
        if not parts:
            return unknown()
        roots = self._layout.roots.get(parts[0], [])
        above = [root for root in upwards(folder) if root in roots]
        if parts[0] in sys.stdlib_module_names:
            # Which of the two wins depends on how the program is started.
            on_path = [root for root in roots if root in above or name_of(root) in USUAL_ROOTS]
            if any(self._file_of(join(root, parts[0])) for root in on_path):
                return unknown_module(*self._modules_in(on_path, parts))
            return Outside(module, is_certain=True)
        installed = [root for root in roots if self._is_installed(root, parts[0])]
        for root in above:
            # A folder without `__init__.py` yields to a real package of its name.
            is_namespace = not installed and self._is_module(join(root, *parts[:2]))
            if is_namespace or self._file_of(join(root, parts[0])):
                return self._route(root, parts, module)
        complete = [root for root in installed if self._is_module(join(root, *parts))]
        if len(likeliest := complete or installed) == 1:
            return self._route(likeliest[0], parts, module)
        # A file that is run as a script has its own folder on the path, even in a package.
        candidates = self._modules_in([*roots, folder], parts)
        if parts[1:]:
            candidates += self._modules_in(self._packages_installed_as(parts[0]), parts[1:])
        others = [each for each in candidates if self._file_of(each.key) != place.file.path]
        return unknown_module(*others) if others else Outside(module)

    def is_required(self, place: Place, module: str) -> bool:
        return requirements.has(self.project, folder_of(place.file.path), module.partition(".")[0])

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        return entry.alias or entry.name or entry.module.partition(".")[0]

    def bound_module(self, entry: Import) -> str:
        """`import a.b` binds `a`."""
        return entry.module if entry.alias else entry.module.partition(".")[0]

    def files_of(self, module: Module) -> list[str]:
        path = self._file_of(module.key)
        return [path] if path else []

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        imports, wildcards = [], []
        for entry in filter(self.passes_on, file.outline.imports):
            if entry.is_wildcard:
                wildcards.append(entry)
            elif self.bound_name(file, entry) == name:
                imports.append(entry)
        return Offer(file.member("", name), imports, wildcards)

    def passes_on(self, entry: Import) -> bool:
        return entry.binds and not entry.holder

    def wildcard_brings(self, module: Module, name: str) -> bool:
        for path in self.files_of(module):
            file = self.project.source(path)
            if file is None or file.uses_named("__all__"):
                return True  # its `__all__` is computed
            if file.outline.listed_names:
                return name in file.outline.listed_names
            if file.member("", "__all__"):
                return True
        return not name.startswith("_")

    def submodule(self, module: Module, name: str) -> Module | None:
        key = join(module.key, name)
        return Module(key) if self._is_module(key) else None

    def undeclared(self, place: Place, name: str) -> Meaning:
        return Outside(name, is_certain=True) if name in _BUILT_IN else missing(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        if name.startswith("__"):
            return Outside(name, is_certain=True)
        files = [self.project.source(path) for path in self.files_of(module)]
        if not files or any(file and file.member("", "__getattr__") for file in files):
            return unknown(name)  # other folders can add to a package without `__init__.py`
        return missing(name)

    def may_stand_for_own(self, library_type: Outside) -> bool:
        """As `Mapped[Order]` does, or an exception after `isinstance`."""
        return not library_type.is_certain or library_type.name.endswith(("Error", "Exception"))

    def module_words(self, path: str) -> set[str]:
        stem = stem_of(path)
        return {name_of(folder_of(path)) if stem == "__init__" else stem}

    def importers_name_the_file(self, path: str) -> bool:
        for folder in upwards(folder_of(path)):
            if "import *" in self.project.text(join(folder, "__init__.py")):
                return False
        return True

    def _route(self, root: str, parts: list[str], spelling: str) -> Destination:
        """A string such as "a.b.Store.load" goes on past its last module."""
        key = root
        for position, part in enumerate(parts):
            if not self._is_module(join(key, part)):
                if position == 0:
                    return NoSuchModule(spelling)
                return Route(Module(key), tuple(parts[position:]))
            key = join(key, part)
        return Route(Module(key))

    def _modules_in(self, folders: list[str], parts: list[str]) -> list[Module]:
        keys = [join(folder, *parts) for folder in folders]
        return [Module(key) for key in keys if self._is_module(key)]

    def _packages_installed_as(self, name: str) -> list[str]:
        """The folders that may be imported by this name, although they have another."""
        folders = [""] if self._is_package("") else []
        for file in _PROJECT_FILES:
            if re.search(_PACKAGE_DIR.format(name=re.escape(name)), self.project.text(file)):
                folders += sorted(self._layout.folders)
        return folders

    def _file_of(self, key: str) -> str:
        for ending in _ENDINGS:
            path = f"{key}{ending}".removeprefix("/")
            if path in self.project.paths:
                return path
        return ""

    def _is_module(self, key: str) -> bool:
        return key in self._layout.folders or bool(self._file_of(key))

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.project.paths

    def _is_installed(self, root: str, name: str) -> bool:
        """Whether code anywhere in the project can be expected to have it on its path."""
        if self._is_package(join(root, name)) and not name_of(root).startswith("test"):
            return True
        is_project = any(self.project.content(join(root, file)) for file in _PROJECT_FILES)
        return name_of(root) in USUAL_ROOTS or (
            is_project and bool(self._file_of(join(root, name)))
        )

    @cached_property
    def _layout(self) -> _Layout:
        return _layout_of(self.project.paths)


@lru_cache(maxsize=2)  # both sides of a change mostly have the same paths
def _layout_of(paths: frozenset[str]) -> _Layout:
    sources = [path for path in paths if path.endswith((".py", ".pyi"))]
    holding = set(map(folder_of, sources))
    folders = {folder for start in holding for folder in upwards(start)}
    packages = {folder_of(path) for path in sources if path.endswith("/__init__.py")}
    outside_packages = [path for path in sources if folder_of(path) not in packages]
    keys = {path.rpartition(".")[0] for path in outside_packages} | folders
    roots = defaultdict(list)
    for key in sorted(keys - {""}):
        root = folder_of(key)
        if root not in packages:
            roots[name_of(key)].append(root)
    return _Layout(folders, dict(roots))
