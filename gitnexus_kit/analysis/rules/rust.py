"""Rust: crates, `mod`, `use` and `pub use`."""

from __future__ import annotations

from functools import cached_property

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing, unknown
from gitnexus_kit.analysis.project import folder_of, join, name_of, stem_of, upwards
from gitnexus_kit.analysis.rules import crates
from gitnexus_kit.analysis.rules.base import (
    Destination,
    ImportSettings,
    Offer,
    Route,
    Rules,
    name_set,
)
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Import, Kind

_CRATE_FILES = ("lib.rs", "main.rs")
_FOLDERS_OF_CRATES = ("bin", "tests", "examples", "benches")
_STANDARD_CRATES = ("std", "core", "alloc")
_BUILT_IN = name_set("""
    bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize Box Clone Copy
    Default Err Fn FnMut FnOnce From Into Iterator None Ok Option Result Self Send Some String
    Sync Vec assert assert_eq assert_ne cfg derive drop format panic println test vec write
""")


class Rust(Rules):
    """A module's key is its file. `inner` is the qualified name of a `mod` block within it."""

    manifests = (crates.MANIFEST,)
    members_are_bare = False
    modules_see_outwards = False
    names_start_paths = True
    constructors = ()

    def locate(self, place: Place, module: str) -> Destination:
        first, *rest = module.removeprefix("::").split("::")
        here = self._module_at(place)
        if first not in ("crate", "self", "super") and self._has(place, here, first):
            return Route(here, (first, *rest))
        start = self._start(here, first)
        while start and rest[:1] == ["super"]:
            start, rest = self._parent(start), rest[1:]
        if start:
            return Route(start, tuple(rest))
        if first in _STANDARD_CRATES:
            return Outside(module, is_certain=True)
        # Any other name has come with a wildcard, `#[path]` or a macro, or starts at the crate.
        return Outside(module) if self._crates.is_library(here.key, first) else unknown()

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        if entry.alias or entry.name not in ("", "self"):
            return entry.alias or entry.name
        return entry.module.rpartition("::")[2]

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        """A private `use` counts too, since the modules below can import it."""
        imports, wildcards = [], []
        for entry in file.outline.imports:
            if entry.holder != module.inner:
                continue
            if entry.is_wildcard:
                wildcards.append(entry)
            elif self.bound_name(file, entry) == name:
                imports.append(entry)
        members = file.member(module.inner, name)
        items = [definition for definition in members if definition.kind is not Kind.MODULE]
        return Offer(items, imports, wildcards)

    def passes_on(self, entry: Import) -> bool:
        return True

    def submodule(self, module: Module, name: str) -> Module | None:
        if name == "self":
            return module
        if name == "super":
            return self._parent(module)
        file = self.project.source(module.key)
        if file is None:
            return None
        for definition in file.member(module.inner, name):
            if definition.kind is Kind.MODULE:
                return Module(module.key, definition.qualified)
        is_declared = self._declares(module.key, name)
        key = join(self._folder_below(module), name)
        for path in (f"{key}.rs", f"{key}/mod.rs"):
            if is_declared and path in self.project.paths:
                return Module(path)
        return None

    def surroundings(self, place: Place) -> list[Module]:
        return [self._module_at(place)]

    def undeclared(self, place: Place, name: str) -> Meaning:
        if start := self._start(self._module_at(place), name):
            return start
        if name in _BUILT_IN or name in _STANDARD_CRATES:
            return Outside(name, is_certain=True)
        return missing(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        return missing(name)

    def may_stand_for_own(self, library_type: Outside) -> bool:
        """Any type can have one of the project's traits, or deref to one of its types."""
        return True

    def files_with_members(self, type_path: str) -> list[str]:
        root = self._crate_root(type_path)
        in_crate = self.project.files_below(folder_of(root.key)) if root else [type_path]
        return [path for path in in_crate if path.endswith(".rs")]

    def module_words(self, path: str) -> set[str]:
        return {name_of(folder_of(path)) if name_of(path) == "mod.rs" else stem_of(path)}

    def import_settings(self, manifest: str) -> ImportSettings:
        return crates.import_settings(self.project, manifest)

    def manifest_words(self, path: str) -> set[str]:
        return {crates.name_in(self.project.document(path))} - {""}

    def _start(self, here: Module, name: str) -> Module | None:
        if name == "crate":
            return self._crate_root(here.key)
        if name in ("self", "super"):
            return self.submodule(here, name)
        root = self._crates.root_of(here.key, name)
        return Module(root) if root else None

    def _has(self, place: Place, here: Module, name: str) -> bool:
        """Whether a path can start with this name because the module itself has it."""
        if self.submodule(here, name) or place.file.member(here.inner, name):
            return True
        return any(
            self.bound_name(place.file, entry) == name and entry.module.partition("::")[0] != name
            for entry in place.file.outline.imports
            if not entry.is_wildcard
        )

    def _module_at(self, place: Place) -> Module:
        for definition in place.file.enclosing(place.holder):
            if definition.kind is Kind.MODULE:
                return Module(place.file.path, definition.qualified)
        return Module(place.file.path)

    def _is_crate_root(self, path: str) -> bool:
        if name_of(path) in (*_CRATE_FILES, "build.rs"):
            return True
        folder = folder_of(path)
        if name_of(folder) not in _FOLDERS_OF_CRATES or name_of(path) == "mod.rs":
            return False
        return name_of(folder) == "bin" or bool(self.project.content(join(folder, "../Cargo.toml")))

    def _crate_root(self, path: str) -> Module | None:
        if self._is_crate_root(path):
            return Module(path)
        for folder in upwards(folder_of(path)):
            if root := self._crate_in(folder, path):
                return root
        return None

    def _crate_in(self, folder: str, member: str) -> Module | None:
        """Of a library and a program in one folder, the one that a file below belongs to."""
        roots = [join(folder, name) for name in _CRATE_FILES]
        roots = [root for root in roots if root in self.project.paths]
        top_module = stem_of(member[len(folder) :].lstrip("/").partition("/")[0])
        declaring = [root for root in roots if len(roots) > 1 and self._declares(root, top_module)]
        return Module((declaring or roots)[0]) if roots else None

    def _declares(self, path: str, name: str) -> bool:
        """Whether the file has `mod name;`."""
        file = self.project.source(path)
        imports = file.outline.imports if file else ()
        return any(entry.module == name and not entry.name for entry in imports)

    def _folder_below(self, module: Module) -> str:
        """Where the files of a module's own modules lie."""
        path = module.key
        has_own_folder = self._is_crate_root(path) or name_of(path) == "mod.rs"
        folder = folder_of(path) if has_own_folder else path.removesuffix(".rs")
        return join(folder, *module.inner.split("."))

    def _parent(self, module: Module) -> Module | None:
        if module.inner:
            return Module(module.key, module.inner.rpartition(".")[0])
        if self._is_crate_root(module.key):
            return None
        folder = folder_of(module.key.removesuffix("/mod.rs"))
        for path in (f"{folder}.rs", join(folder, "mod.rs")):
            if path in self.project.paths:
                return Module(path)
        return self._crate_in(folder, module.key)

    @cached_property
    def _crates(self) -> crates.Crates:
        return crates.Crates(self.project)
