"""Finds code that still names something that is gone. Where that is in doubt, it says nothing."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator

from gitnexus_kit.impact.report import Use
from gitnexus_kit.impact.sources import Sources
from gitnexus_kit.symbols import modules
from gitnexus_kit.symbols.outline import CALLED, LOCAL, MEMBER, Definition, Import, Outline
from gitnexus_kit.symbols.source_file import bindings

# A definition may be deleted because the language has come to offer it.
_BUILT_IN = {
    "python": set(dir(builtins)),
    "go": {"any", "clear", "comparable", "max", "min"},
    "javascript": {"atob", "btoa", "crypto", "fetch", "performance", "structuredClone", "URL"},
}
_OF_EVERY_OBJECT = ("equals", "hashCode", "toString", "clone", "constructor", "valueOf", "String")
_OWN_OBJECT = ("self", "this", "cls")
_MUST_IMPORT = ("python", "javascript")
_LONGEST_TRY = 10  # lines
_WHOLE = Import(module="", name="", alias="", reexported=False, wildcard=False, holder="", line=0)
_EXPORTED = re.compile(
    r"^export (?:(?:declare|abstract|async|const|let|var|function\*?|class|enum|interface|type) )+"
    r"([\w$]+)",
    re.MULTILINE,
)
_HAS_DEFAULT = re.compile(r"export\s+default|as\s+default|module\.exports|export\s*=")
# A keyword, a key, a field or a binding, all of which an outline takes for uses.
_MAY_BIND = r"\bN\s*(:|=(?!=))|\b(as|for)\s+([\w(]+,\s*){0,9}N\b|^\s*N[ \t]+[\w*\[]"

Gone = tuple[str, Definition]


def uses(sources: Sources, removed: list[Gone]) -> list[Use]:
    changed = {p: sides for p, sides in sources.changed.items() if not p.endswith(".pyi")}
    removed = [gone for gone in removed if gone[0] in changed]
    deleted = [path for path, (_, new) in changed.items() if not new.language]
    unexported = [
        (path, name)
        for path, (old, new) in changed.items()
        for name in (_offered(path, old) - _offered(path, new)) | _made_private(sources, path)
    ]
    # These are imported by the module's name alone.
    unnamed = [*deleted, *(path for path, name in unexported if name == "default")]
    stems = {word for path in unnamed for word in modules.module_words(path)}
    names = {one.name for _, one in removed} | {name for _, name in unexported}
    if not (names or deleted):
        return []
    search = _Search(sources, sources.naming(names | stems), removed, unexported, deleted)
    return sorted(set(search.all()), key=lambda use: (use.path, use.line, use.name))


def _offered(path: str, outline: Outline) -> set[str]:
    """The names that other files can import from it."""
    is_python = modules.family_of(path) == "python"
    passed_on = [one for one in outline.imports if one.reexported or (is_python and one.name)]
    own = {one.name for one in outline.definitions if not one.holder}
    return own | bindings(passed_on).keys() - {"*"}


def _made_private(sources: Sources, path: str) -> set[str]:
    if modules.family_of(path) != "javascript":
        return set()
    before, now = ({*_EXPORTED.findall(sources.text(path, at_base))} for at_base in (True, False))
    return before - now


class _Search:
    def __init__(
        self,
        sources: Sources,
        files: dict[str, Outline],
        removed: list[Gone],
        unexported: list[tuple[str, str]],
        deleted: list[str],
    ) -> None:
        self._sources, self._files, self._deleted = sources, files, set(deleted)
        self._unexported = {pair for pair in unexported if not self._may_still_give(*pair)}
        self._go_modules = sources.go_modules()
        self._removed: dict[str, list[Gone]] = {}
        for path, one in removed:
            self._removed.setdefault(one.name, []).append((path, one))
        self._defined: dict[str, list[str]] = {}
        for path, outline in files.items():
            for one in outline.definitions:
                self._defined.setdefault(one.name, []).append(path)
        self._named: dict[str, list[str]] = {}
        for path in sources.present | self._deleted:
            for word in modules.module_words(path):
                self._named.setdefault(word, []).append(path)

    def all(self) -> Iterator[Use]:
        for path, outline in self._files.items():
            bound, dangling = bindings(outline.imports), {}
            for local_name, one in ((name, one) for name in bound for one in bound[name]):
                if (use := self._dangling(path, one)) and not _is_optional(outline, one):
                    dangling[local_name] = use
                    yield use
            for name, holder, line, flags, receiver in outline.uses:
                if flags & LOCAL:
                    continue
                if not flags & MEMBER and name in dangling:
                    yield Use(dangling[name].name, path, line, dangling[name].was_in)
                elif flags & MEMBER and receiver in bound:
                    homes = (
                        h for one in bound[receiver] for h in self._homes(path, one, inner=True)
                    )
                    yield from (Use(name, path, line, h) for h in homes if self._has_lost(h, name))
                elif flags & MEMBER and ("." in receiver or "::" in receiver):
                    lost = (
                        h
                        for h in self._homes(path, _WHOLE.replace(module=receiver))
                        if self._has_lost(h, name)
                    )
                    yield from (Use(name, path, line, home) for home in lost)
                for home, gone in self._removed.get(name, ()):
                    if self._still_names(path, outline, (holder, flags, receiver), home, gone):
                        yield Use(name, path, line, home)

    def _may_still_give(self, path: str, name: str) -> bool:
        """Through a wildcard, an assignment that no outline lists, or a module's `__getattr__`."""
        new = self._sources.changed[path][1]
        if name == "default":
            return bool(_HAS_DEFAULT.search(self._sources.text(path)))
        return (
            any(one.wildcard for one in new.imports)
            or name in bindings(new.imports)
            or any(one.name == "__getattr__" for one in new.definitions if not one.holder)
            or any(use[0] == name and not use[1] and not use[3] & CALLED for use in new.uses)
        )

    def _has_lost(self, home: str, name: str) -> bool:
        is_alone = modules.family_of(home) in _MUST_IMPORT or not self._is_defined_beside(
            home, name
        )
        return (home, name) in self._unexported and is_alone

    def _is_defined_beside(self, home: str, name: str) -> bool:
        paths = self._defined.get(name, ())
        if modules.family_of(home) == "go":
            return any(modules.same_package(path, home) for path in paths)
        return bool(paths)

    def _homes(self, importer: str, one: Import, inner: bool = False) -> list[str]:
        """The files that an import names, of those now present if there are any."""
        module = modules.joined(importer, one.module, one.name) if inner else one.module
        if not module or (inner and one.name and module == one.module):
            return []
        every = modules.imported_files(importer, module, lambda word: self._named.get(word, ()))
        present = modules.imported_files(
            importer, module, lambda word: set(self._named.get(word, ())) - self._deleted
        )
        is_go = modules.family_of(importer) == "go"
        found = every if is_go or not present else present
        return [home for home in found if self._is_surely_ours(importer, module, home)]

    def _dangling(self, importer: str, one: Import) -> Use | None:
        homes = self._homes(importer, one)
        if one.name and self._homes(importer, one, inner=True):
            homes = self._homes(importer, one, inner=True)
        elif lost := [home for home in homes if self._has_lost(home, one.name)]:
            return Use(one.name, importer, one.line, lost[0])
        if homes and self._deleted.issuperset(homes):
            return Use(one.name or one.module, importer, one.line, homes[0])
        return None

    def _still_names(
        self, path: str, outline: Outline, use: tuple[str, int, str], home: str, gone: Definition
    ) -> bool:
        (holder, flags, receiver), family = use, modules.family_of(home)
        if modules.family_of(path) != family or gone.name in _BUILT_IN.get(family, ()):
            return False
        owner = "".join(gone.qualified.split(".")[-2:-1])
        if not owner:
            is_near = path == home or (
                family not in _MUST_IMPORT and modules.same_package(path, home)
            )
            is_free = not flags & MEMBER and not {gone.name, "*"} & bindings(outline.imports).keys()
            is_elsewhere = family not in _MUST_IMPORT and self._is_defined_beside(home, gone.name)
            return (
                is_near
                and is_free
                and not is_elsewhere
                and path not in self._defined.get(gone.name, ())
                and (bool(flags & CALLED) or not self._may_bind(path, gone.name))
            )
        if not flags & CALLED or self._may_inherit(home, gone, owner):
            return False
        if receiver in _OWN_OBJECT and family in _MUST_IMPORT:
            is_own = path == home and owner in holder.split(".")
            return is_own and not self._may_be_supplied(gone.name, owner)
        if gone.name in self._defined:
            return False
        if not flags & MEMBER:
            return (
                family not in (*_MUST_IMPORT, "go") and owner in holder.split(".") and path == home
            )
        if receiver in _OWN_OBJECT:
            return owner in holder.split(".")
        # Any other receiver counts only where the same definition names the type.
        named = {each[0] for each in outline.uses if each[1] == holder}
        return receiver == owner or (owner in named and receiver.lower() in owner.lower())

    def _may_bind(self, path: str, name: str) -> bool:
        pattern = _MAY_BIND.replace("N", re.escape(name))
        return bool(re.search(pattern, self._sources.text(path), re.MULTILINE))

    def _may_be_supplied(self, method: str, owner: str) -> bool:
        """By the type itself, or by one that may be derived from it."""
        for path in self._defined.get(method, ()):
            definitions = self._files[path].definitions
            holders = {one.holder for one in definitions if one.name == method}
            if any(d.qualified in holders and (d.bases or d.name == owner) for d in definitions):
                return True
        return False

    def _may_inherit(self, home: str, gone: Definition, owner: str) -> bool:
        """Or be given it in another way, as by an assignment."""
        new = self._sources.changed[home][1]
        return (
            gone.name.startswith("__")
            or gone.name in _OF_EVERY_OBJECT
            or any(one.name == owner and one.bases for one in new.definitions)
            or any(one.name == "__getattr__" for one in new.definitions)
            or any(use[0] == gone.name and not use[3] & CALLED for use in new.uses)
        )

    def _is_surely_ours(self, importer: str, module: str, home: str) -> bool:
        """`import json` and `django.utils` need not mean the project's files of those names."""
        family = modules.family_of(importer)
        if family == "javascript":
            return not modules.is_library(importer, module)
        if family == "go":
            return not self._go_modules or f"{module}/".startswith(self._go_modules)
        if family not in ("python", "java") or module.startswith("."):
            return True
        stem = "/" + home.rpartition(".")[0].removesuffix("/__init__")
        above = stem.removesuffix("/" + module.replace(".", "/"))
        is_beside = above[1:] in ("", "src", modules.folder_of(importer))
        return above != stem and (is_beside or not module.isidentifier())


def _is_optional(outline: Outline, one: Import) -> bool:
    lines = (use[2] for use in outline.uses if use[0] in ("ImportError", "ModuleNotFoundError"))
    return any(0 < line - one.line <= _LONGEST_TRY for line in lines)
