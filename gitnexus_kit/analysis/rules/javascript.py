"""TypeScript and JavaScript: relative paths, aliases, workspaces, ES exports and CommonJS."""

from __future__ import annotations

import re

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing, unknown
from gitnexus_kit.analysis.project import Project, folder_of, is_outside, join, name_of, stem_of
from gitnexus_kit.analysis.rules import npm_packages
from gitnexus_kit.analysis.rules.base import Located, NoSuchModule, Offer, Route, Rules, name_set
from gitnexus_kit.analysis.rules.tsconfig import Configs
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.documents import text_at
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import

_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue")
_COMPILED_ENDING = re.compile(r"\.(?:[cm]?js|jsx|d\.[cm]?ts)$")
_ASSET = re.compile(r"\.(?:json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|html|md|txt|wasm)$|\?")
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


class JavaScript(Rules):
    """A module's key is its file."""

    manifests = ("tsconfig*.json", "jsconfig.json", npm_packages.MANIFEST)
    members_are_bare = False
    modules_are_values = True
    interfaces_are_implicit = True
    constructors = ("constructor",)
    members_of_every_object = ("toString", "valueOf", "hasOwnProperty", "bind", "call", "apply")

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._packages = npm_packages.Packages(project)
        self._configs = Configs(project, self._packages.path_in)

    def locate(self, place: Place, module: str) -> Located:
        importer = place.file.path
        if _ASSET.search(module) and not self._first_of([join(folder_of(importer), module)]):
            return Outside(module)
        if module.startswith("."):
            target = join(folder_of(importer), module)
            if is_outside(target) or "${" in module:
                return unknown()
            candidates = [target, *self._packages.entry_points(target)]
            return self._first_of(candidates) or NoSuchModule(module)
        if module.startswith("#") and (own := self._packages.own_imports(importer, module)):
            return self._first_of(own) or unknown()
        aliases = self._configs.aliases_for(importer)
        candidates = aliases.targets(module)
        if aliases.base_url is not None:
            candidates.append(join(aliases.base_url, module))
        return self._first_of(candidates) or self._package(importer, module)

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

    def module_words(self, path: str) -> set[str]:
        stem = stem_of(path)
        return {name_of(folder_of(path)), stem} if stem == "index" else {stem}

    def manifest_words(self, path: str) -> set[str]:
        return {text_at(self.project.document(path), "name")} - {""}

    def _package(self, importer: str, specifier: str) -> Located:
        name, subpath = npm_packages.split(specifier)
        if ":" in specifier or name in _NODE_MODULES:
            return Outside(specifier, is_certain=True)
        folders = self._packages.folders_of(name)
        if len(folders) == 1:
            return self._first_of(self._packages.entry_points(folders[0], subpath)) or unknown()
        if not folders and self._packages.is_dependency(importer, name):
            return Outside(specifier, is_certain=True)
        return unknown()  # a bundler's alias, or a package that no manifest names

    def _first_of(self, targets: list[str]) -> Route | None:
        for target in targets:
            # TypeScript imports `./a.ts` as `./a.js`.
            stem = _COMPILED_ENDING.sub("", target)
            candidates = [stem + ending for ending in _ENDINGS]
            candidates += [join(target, f"index{ending}") for ending in _ENDINGS]
            for path in (target, *candidates):
                if path in self.project.paths and family_of(path) == "javascript":
                    return Route(Module(path))
        return None
