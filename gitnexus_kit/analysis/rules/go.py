"""Go: modules in any folder, and packages that span a folder's files."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing, unknown
from gitnexus_kit.analysis.project import folder_of, join, name_of, upwards
from gitnexus_kit.analysis.rules.base import Located, NoSuchModule, Offer, Route, Rules, name_set
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_PACKAGE_LINE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_VERSION = re.compile(r"[/.]v\d+$")
_BUILT_IN = name_set("""
    _ any bool byte cap clear close comparable complex complex64 complex128 copy delete error
    false float32 float64 imag int int8 int16 int32 int64 iota len max min nil panic print println
    real recover rune string true uint uint8 uint16 uint32 uint64 uintptr
""")
_GIVE_ANY_TYPE = ("new", "make", "append")


class Go(Rules):
    """A module's key is its folder. `inner` is set for a package as its own files see it."""

    manifests = ("go.mod",)
    members_are_bare = False
    types_are_closed = True
    interfaces_are_implicit = True
    libraries_return_their_own = True
    constructors = ()

    def locate(self, place: Place, module: str) -> Located:
        for address in sorted(self._modules, key=len, reverse=True):
            if module == address or module.startswith(f"{address}/"):
                folder = join(self._modules[address], module[len(address) :].lstrip("/"))
                exists = self.files_of(Module(folder))
                return Route(Module(folder)) if exists else NoSuchModule(module)
        own_folders = set(upwards(folder_of(place.file.path)))
        is_in_module = not own_folders.isdisjoint(self._modules.values())
        if is_in_module or "/" not in module or name_of(module) not in self._folder_names:
            return Outside(module, is_certain="." not in module.partition("/")[0])
        return unknown()  # without a go.mod, nothing says what the project's address is

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        if entry.alias or entry.is_wildcard:
            return entry.alias
        located = self.locate(Place(file), entry.module)
        for path in self.imported_files(located.module) if isinstance(located, Route) else ():
            declared = _PACKAGE_LINE.search(self.project.text(path))
            if declared and declared[1] != "main":
                return declared[1]
        return name_of(_VERSION.sub("", entry.module)).removeprefix("go-").removesuffix("-go")

    def files_of(self, module: Module) -> list[str]:
        return [path for path in self.project.files_in(module.key) if path.endswith(".go")]

    def may_offer(self, module: Module, path: str, name: str) -> bool:
        return self.project.may_hold(path, name)

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        package = file.outline.package
        is_part = package == module.inner if module.inner else not package.endswith("_test")
        return Offer(file.member("", name) if is_part else [], [], [])

    def surroundings(self, place: Place) -> list[Module]:
        return [Module(folder_of(place.file.path), place.file.outline.package)]

    def undeclared(self, place: Place, name: str) -> Meaning:
        if name in _GIVE_ANY_TYPE:
            return unknown()
        return Outside(name, is_certain=True) if name in _BUILT_IN else missing(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        return missing(name)

    def files_with_members(self, type_path: str) -> list[str]:
        return self.files_of(Module(folder_of(type_path)))

    def imported_files(self, module: Module) -> list[str]:
        return [path for path in self.files_of(module) if not path.endswith("_test.go")]

    def module_words(self, path: str) -> set[str]:
        folder = folder_of(path)
        addresses = [address for address, root in self._modules.items() if root == folder]
        return {name_of(_VERSION.sub("", address)) for address in addresses or [folder]}

    def manifest_words(self, path: str) -> set[str]:
        return set(_MODULE_LINE.findall(self.project.text(path)))

    @cached_property
    def _modules(self) -> dict[str, str]:
        """Each module's folder, by its address."""
        modules = {}
        for path in self.project.manifests("go.mod"):
            if line := _MODULE_LINE.search(self.project.text(path)):
                modules[line[1]] = folder_of(path)
        return modules

    @cached_property
    def _folder_names(self) -> set[str]:
        return set(map(name_of, self.project.folders))
