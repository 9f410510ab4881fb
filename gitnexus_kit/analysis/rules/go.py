"""Go: modules in any folder, and packages that span a folder's files."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis.meanings import (
    Meaning,
    Module,
    Outside,
    Place,
    missing,
    unknown,
    unknown_module,
)
from gitnexus_kit.analysis.project import folder_of, join, name_of
from gitnexus_kit.analysis.rules import go_modules
from gitnexus_kit.analysis.rules.base import (
    Destination,
    ImportSettings,
    NoSuchModule,
    Offer,
    Route,
    Rules,
    name_set,
)
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import

_PACKAGE_LINE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_VERSION = re.compile(r"[/.]v\d+$")
_BUILT_IN = name_set("""
    _ any bool byte cap clear close comparable complex complex64 complex128 copy delete error
    false float32 float64 imag int int8 int16 int32 int64 iota len max min nil panic print println
    real recover rune string true uint uint8 uint16 uint32 uint64 uintptr
""")
# The commonest types of the standard library that are no interfaces.
_LIBRARY_STRUCTS = name_set("""
    B Buffer Builder Cmd Duration F Header Mutex Once RWMutex Regexp Request Response
    ResponseRecorder T Time URL Values WaitGroup
""")
_GIVE_ANY_TYPE = ("new", "make", "append")


class Go(Rules):
    """A module's key is its folder. `inner` is set for a package as its own files see it."""

    manifests = (go_modules.MANIFEST,)
    members_are_bare = False
    types_are_closed = True
    interfaces_are_implicit = True
    libraries_return_their_own = True
    nearest_base_wins = True
    constructors = ()

    def locate(self, place: Place, module: str) -> Destination:
        own_root = self._modules.root_of(place.file.path)
        folders = self._modules.folders_of(module, own_root)
        packages = [Module(folder) for folder in folders if self.files_of(Module(folder))]
        if len(packages) == 1:
            return Route(packages[0])
        if folders:
            return unknown_module(*packages) if packages else NoSuchModule(module)
        vendored = Module(join(own_root or "", "vendor", module))
        if self.files_of(vendored):
            return Route(vendored)
        # Without a go.mod that can be read, nothing says what a folder's address is.
        is_all_known = own_root is not None and not self._modules.has_damaged_manifest
        if is_all_known or "/" not in module or name_of(module) not in self._folder_names:
            return Outside(module, is_certain="." not in module.partition("/")[0])
        return unknown()

    def is_required(self, place: Place, module: str) -> bool:
        root = self._modules.root_of(place.file.path) or ""
        if self.project.content(join(root, "vendor", "modules.txt")) is not None:
            return False  # Go then takes every library from vendor/
        required = go_modules.required(self.project.text(join(root, go_modules.MANIFEST)))
        return any(f"{module}/".startswith(f"{address}/") for address in required)

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        if entry.alias or entry.is_wildcard:
            return entry.alias
        located = self.locate(Place(file), entry.module)
        if isinstance(located, Route) and self.imported_files(located.module):
            return self._library_name(located.module) or "main"  # its own tests can import that
        return name_of(_VERSION.sub("", entry.module)).removeprefix("go-").removesuffix("-go")

    def files_of(self, module: Module) -> list[str]:
        return [path for path in self.project.files_in(module.key) if path.endswith(".go")]

    def may_offer(self, module: Module, path: str, name: str) -> bool:
        return self.project.may_hold(path, name)

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        package = file.outline.package
        is_generator = package == "main" and bool(self._library_name(module))
        is_importable = not (is_generator or package.endswith("_test"))
        is_part = package == module.inner if module.inner else is_importable
        return Offer(file.member("", name) if is_part else [], [], [])

    def surroundings(self, place: Place) -> list[Module]:
        return [Module(folder_of(place.file.path), place.file.outline.package)]

    def undeclared(self, place: Place, name: str) -> Meaning:
        if name in _GIVE_ANY_TYPE:
            return unknown()
        return Outside(name, is_certain=True) if name in _BUILT_IN else missing(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        return missing(name)

    def may_stand_for_own(self, library_type: Outside) -> bool:
        """It may be an interface, which any type can fit. What a library returns has no name."""
        return bool(library_type.name) and library_type.name not in _LIBRARY_STRUCTS

    def files_with_members(self, type_path: str) -> list[str]:
        return self.files_of(Module(folder_of(type_path)))

    def imported_files(self, module: Module) -> list[str]:
        return [path for path in self.files_of(module) if not path.endswith("_test.go")]

    def module_words(self, path: str) -> set[str]:
        folder = folder_of(path)
        addresses = self._modules.addresses_of(folder)
        return {name_of(_VERSION.sub("", address)) for address in addresses or [folder]}

    def import_settings(self, manifest: str) -> ImportSettings:
        source = self.project.text(manifest)
        layout = self.project.content(manifest) is None, go_modules.parse(source)
        return ImportSettings(layout, dict.fromkeys(go_modules.required(source), True))

    def manifest_words(self, path: str) -> set[str]:
        return {go_modules.parse(self.project.text(path)).address} - {""}

    def _library_name(self, module: Module) -> str:
        """Empty for a program. A file of `package main` beside a library is not built with it."""
        for path in self.imported_files(module):
            declared = _PACKAGE_LINE.search(self.project.text(path))
            if declared and declared[1] != "main":
                return declared[1]
        return ""

    @cached_property
    def _modules(self) -> go_modules.Modules:
        return go_modules.Modules(self.project)

    @cached_property
    def _folder_names(self) -> set[str]:
        return set(map(name_of, self.project.folders))
