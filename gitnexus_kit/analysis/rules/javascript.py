"""TypeScript and JavaScript: relative paths, aliases, workspaces, ES exports and CommonJS."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis.meanings import (
    Meaning,
    Module,
    Outside,
    Place,
    Unknown,
    missing,
    unknown,
    unknown_module,
)
from gitnexus_kit.analysis.project import (
    Project,
    decoded,
    folder_of,
    is_outside,
    join,
    name_of,
    stem_of,
)
from gitnexus_kit.analysis.rules import npm_packages
from gitnexus_kit.analysis.rules.base import (
    Destination,
    ImportSettings,
    NoSuchModule,
    Offer,
    Route,
    Rules,
    name_set,
)
from gitnexus_kit.analysis.rules.javascript_files import ModuleFiles
from gitnexus_kit.analysis.rules.npm_packages import EntryPoint
from gitnexus_kit.analysis.rules.tsconfig import (
    CONFIG_NAMES,
    Aliases,
    Configs,
    best_match,
    texts_in,
)
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.documents import text_at, value_at
from gitnexus_kit.symbols.languages import family_of, is_asset, is_typescript
from gitnexus_kit.symbols.outline import Import

_PNPM_WORKSPACE = "pnpm-workspace.yaml"
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_LIBRARY_SCHEMES = ("node:", "bun:", "npm:", "jsr:", "http:", "https:", "data:", "cloudflare:")
_ONLY_DOTS = re.compile(r"""["']\.[./]*["']""")
_NODE_MODULES = name_set("""
    assert async_hooks buffer child_process cluster crypto dns events fs http http2 https module
    net os path perf_hooks process querystring readline stream timers tls tty url util v8 vm
    worker_threads zlib
""")
_BUILT_IN = name_set("""
    AbortController Array ArrayBuffer BigInt Blob Boolean Buffer Date Error File FormData Function
    Headers Intl JSON Map Math Number Object Promise Proxy ReadableStream Record Reflect RegExp
    Request Response Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams
    Uint8Array WeakMap WeakSet afterAll afterEach atob beforeAll beforeEach bigint boolean btoa
    clearTimeout console crypto decodeURIComponent describe document encodeURIComponent expect
    fetch it never number parseFloat parseInt performance process require setTimeout string
    structuredClone test undefined void
""")
_PLATFORMS = (".android", ".ios", ".native", ".web")  # React Native tries these unasked


class JavaScript(Rules):
    """A module's key is its file."""

    manifests = ("tsconfig*.json", "jsconfig.json", npm_packages.MANIFEST, _PNPM_WORKSPACE)
    members_are_bare = False
    modules_are_values = True
    interfaces_are_implicit = True
    constructors = ("constructor",)
    members_of_every_object = ("toString", "valueOf", "hasOwnProperty", "bind", "call", "apply")

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._packages = npm_packages.Packages(project)
        self._files = ModuleFiles(project)
        self._configs = Configs(project, self._packages.path_in)

    def locate(self, place: Place, module: str) -> Destination:
        importer = place.file.path
        if module.startswith("."):
            located = self._relative(importer, module)
        else:
            located = self._named(importer, module)
        # `./theme.css` is an asset only if there is no theme.css.ts.
        return Outside(module) if is_asset(module) and not isinstance(located, Route) else located

    def is_own_alias(self, place: Place, module: str) -> bool:
        patterns = self._configs.aliases_in(folder_of(place.file.path)).paths or {}
        with_prefix = {alias: paths for alias, paths in patterns.items() if alias[:1] != "*"}
        is_alias = best_match(with_prefix, module) is not None
        return is_alias and not self._may_be_package(place.file.path, module)

    def may_lead_to_unseen(self, place: Place, module: str) -> bool:
        importer, path = place.file.path, module.partition("?")[0]
        aliases = self._configs.aliases_in(folder_of(importer))
        targets = (
            [join(folder_of(importer), path)] if path.startswith(".") else aliases.targets(path)
        )
        suffixes = list(_PLATFORMS)
        for config in map(self.project.document, aliases.configs):
            suffixes += texts_in(value_at(config, "compilerOptions", "moduleSuffixes"))
        return any(self._files.may_be_at(target, importer, suffixes) for target in targets)

    def is_dead_alias(self, earlier: Rules, place: Place, module: str) -> bool:
        importer, folder = place.file.path, folder_of(place.file.path)
        if module.startswith(".") or not isinstance(earlier, JavaScript):
            return False
        then, now = earlier._configs.aliases_in(folder), self._configs.aliases_in(folder)
        old_targets, new_targets = then.targets(module), now.targets(module)
        reached = earlier._files.first_of(old_targets, importer)
        if reached is None or reached.key.endswith(_DECLARATIONS):  # those describe a library
            return False
        if self._may_be_package(importer, module) or any(map(self.project.is_damaged, now.configs)):
            return False
        if new_targets == old_targets:
            return True
        for other in self._configs.beside(now):  # a build may be given any of these
            if self._files.first_of(other.targets(module), importer):
                return False
        # A new target may be built, a new base config may be a library's, and JavaScript may
        # still get the alias from its bundler.
        has_same_bases = all(
            value_at(earlier.project.document(path), "extends")
            == value_at(self.project.document(path), "extends")
            for path in now.configs
        )
        is_narrower = set(new_targets) < set(old_targets) and now.configs == then.configs
        return is_typescript(importer) and is_narrower and has_same_bases

    def asset_paths(self, place: Place, module: str) -> list[str]:
        folder, path = folder_of(place.file.path), module.partition("?")[0]
        if path.startswith("."):
            # `require("./data")` finds data.json.
            spellings = [path] if is_asset(path) else [f"{path}.json", f"{path}/index.json"]
            return [join(folder, each) for each in spellings]
        if not is_asset(path) or self._may_be_package(place.file.path, path):
            return []
        return self._configs.aliases_in(folder).targets(path)

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        return "" if entry.is_reexport else entry.alias or entry.name

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        imports, wildcards = [], []
        for entry in filter(self.passes_on, file.outline.imports):
            if entry.is_wildcard and name != "default":
                wildcards.append(entry)
            elif (entry.alias or entry.name) == name:
                imports.append(entry)
        if imports:
            return Offer([], imports, wildcards)
        definitions = file.member("", name)
        if name == "default":  # `module.exports = function () {}` is named by its last word
            definitions = [*file.member("", "exports"), *definitions]
        exported = [definition for definition in definitions if definition.is_exported]
        return Offer(exported, [], wildcards)

    def undeclared(self, place: Place, name: str) -> Meaning:
        return Outside(name, is_certain=True) if name in _BUILT_IN else missing(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        # A default import of a CommonJS module gives all that it exports.
        is_common_js = "exports" in self.project.text(module.key)
        if is_common_js and name == "default":
            return module
        return unknown(name) if module.key.endswith(".d.ts") else missing(name)

    def may_stand_for_own(self, library_type: Outside) -> bool:
        """As `Mocked<Store>` does, or an error after `instanceof`."""
        name = library_type.name
        return name == "Error" or (bool(name) and name not in _BUILT_IN)

    def module_words(self, path: str) -> set[str]:
        stem = stem_of(path)
        words = {name_of(folder_of(path)), stem} if stem == "index" else {stem}
        for aliases in self._aliases_by_folder.values():
            for alias, targets in (aliases.paths or {}).items():
                if not words.isdisjoint(map(stem_of, texts_in(targets))):
                    words.add(name_of(alias).lstrip("@#~"))
        return words | self._packages.names_for(path)

    def wordless_importers(self, path: str) -> list[str]:
        """An index file can be imported as `..`."""
        if stem_of(path) != "index":
            return []
        below = [each for each in self.project.files_below(folder_of(path)) if family_of(each)]
        return [each for each, text in self.project.scan(below) if _ONLY_DOTS.search(decoded(text))]

    def import_settings(self, manifest: str) -> ImportSettings:
        if name_of(manifest) == _PNPM_WORKSPACE:  # a package is found by its name, listed or not
            return ImportSettings(None, {})
        if name_of(manifest) == npm_packages.MANIFEST:
            return self._packages.import_settings(manifest)
        return self._configs.import_settings(manifest)

    def steered_folders(self, manifest: str) -> set[str]:
        """A config also steers those that extend it."""
        by_folder = self._aliases_by_folder
        extending = {folder for folder in by_folder if manifest in by_folder[folder].configs}
        return {folder_of(manifest), *extending}

    def manifest_words(self, path: str) -> set[str]:
        return {text_at(self.project.document(path), "name")} - {""}

    @cached_property
    def _aliases_by_folder(self) -> dict[str, Aliases]:
        """For the folders that have a config."""
        paths = [path for name in CONFIG_NAMES for path in self.project.manifests(name)]
        return {folder: self._configs.aliases_in(folder) for folder in map(folder_of, paths)}

    def _may_be_package(self, importer: str, specifier: str) -> bool:
        name, _ = npm_packages.split(specifier)
        is_own = self._packages.folders_of(name) or self._packages.own_imports(importer, specifier)
        return bool(is_own) or self._packages.is_library(importer, name)

    def _relative(self, importer: str, specifier: str) -> Destination:
        target = join(folder_of(importer), specifier)
        if is_outside(target) or "${" in specifier:
            return unknown()
        if "?" in specifier:  # a bundler gives what it likes for that
            return unknown_module(*self._files.guesses(target))
        names_folder = name_of(specifier) in ("", ".", "..")
        if not names_folder and (file := self._files.file_at(target, importer)):
            return Route(file)
        if index := self._files.index_of(target):
            return Route(index)
        entered = self._entered(self._packages.entry_points(target), importer)
        return entered or NoSuchModule(specifier)

    def _named(self, importer: str, specifier: str) -> Destination:
        if specifier.startswith("#") and (own := self._packages.own_imports(importer, specifier)):
            return self._entered(own, importer) or unknown()
        aliases = self._configs.aliases_in(folder_of(importer))
        if aliased := self._files.first_of(aliases.targets(specifier), importer):
            return Route(aliased)
        name, subpath = npm_packages.split(specifier)
        folders = self._packages.folders_of(name)
        if specifier.startswith(_LIBRARY_SCHEMES) or (name in _NODE_MODULES and not folders):
            return Outside(specifier, is_certain=True)
        if len(folders) == 1 and name not in _NODE_MODULES:
            entered = self._entered(self._packages.entry_points(folders[0], subpath), importer)
            return entered or unknown_module(*self._files.guesses(specifier))
        may_be_redirected = any(map(self.project.is_damaged, aliases.configs))
        if not (folders or may_be_redirected) and self._packages.is_library(importer, name):
            return Outside(specifier, is_certain=True)
        # Such as a bundler's alias, or a package that no manifest names.
        return unknown_module(*self._files.guesses(specifier))

    def _entered(self, entry_points: list[EntryPoint], importer: str) -> Route | Unknown | None:
        """Declarations count only where the project lacks the code that they describe."""
        modules = {self._files.first_of(paths, importer) for paths in entry_points}
        present = [module for module in modules if module]
        code = [module for module in present if not module.key.endswith(_DECLARATIONS)] or present
        if len(code) > 1:
            return unknown_module(*code)
        return Route(code[0]) if code else None
