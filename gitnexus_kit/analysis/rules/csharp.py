"""C#: nested namespaces, `using` in all its forms, and partial types."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing, unknown
from gitnexus_kit.analysis.project import decoded
from gitnexus_kit.analysis.rules.base import Destination, Route, name_set
from gitnexus_kit.analysis.rules.namespaces import Namespaces, outwards
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Kind

_NAMESPACE = re.compile(r"\bnamespace\s+([\w.]+)")
_GLOBAL_USING = re.compile(r"^\s*global\s+using\s+([\w.]+)\s*;", re.MULTILINE)
_GLOBAL_ALIAS = re.compile(r"\bglobal\s+using\s+(\w+)\s*=")
_TYPE = re.compile(r"\b(?:class|struct|interface|enum|record)\s+(?:class\s+|struct\s+)?(\w+)")
_EXTENSION_METHOD = re.compile(r"\b(\w+)\s*(?:<[^<>()]*>\s*)?\(\s*this\s+\w")
_BUILT_IN = name_set("""
    bool byte char decimal double float int long nameof object sbyte short string uint ulong
    ushort var void System Microsoft
""")


class _Everywhere(NamedTuple):
    """What any file may see. A project file can import a namespace too, and none is read."""

    namespaces: list[str]  # those of `global using`
    types: set[str]
    extension_methods: set[str]


class CSharp(Namespaces):
    family = "csharp"
    types_can_be_partial = True
    members_of_every_object = ("Equals", "GetHashCode", "GetType", "ToString", "MemberwiseClone")

    def declared_in(self, source: str) -> set[str]:
        names = _NAMESPACE.findall(source)
        # Each may lie within the first one, or beside it.
        return {*names, *(f"{names[0]}.{name}" for name in names[1:]), ".".join(names)} - {""}

    def locate(self, place: Place, module: str) -> Destination:
        """A `using` is read from the namespace that it stands in outwards."""
        if module.startswith("global::"):
            return super().locate(place, module.removeprefix("global::"))
        for namespace in outwards(self._namespace_at(place)):
            prefix = f"{namespace}." if namespace else ""
            located = super().locate(place, prefix + module)
            if isinstance(located, Route) and len(located.module.key) > len(namespace):
                return located
        return Outside(module)

    def surroundings(self, place: Place) -> list[Module]:
        names = (*outwards(self._namespace_at(place)), *self._everywhere.namespaces)
        return [Module(name) for name in names]

    def undeclared(self, place: Place, name: str) -> Meaning:
        if name in _BUILT_IN:
            return Outside(name, is_certain=True)
        return unknown(name) if name in self._everywhere.types else missing(name)

    def has_unimported_extension(self, name: str) -> bool:
        return name in self._everywhere.extension_methods

    def is_partial(self, type_path: str) -> bool:
        return self.project.may_hold(type_path, "partial")

    def files_with_members(self, type_path: str) -> list[str]:
        if not self.is_partial(type_path):
            return [type_path]
        namespaces = self.declared_in(self.project.text(type_path)) or {""}
        return sorted({path for name in namespaces for path in self.files_of(Module(name))})

    def _namespace_at(self, place: Place) -> str:
        for definition in place.file.enclosing(place.holder):
            if definition.kind is Kind.MODULE:
                return definition.qualified
        return place.file.outline.package

    @cached_property
    def _everywhere(self) -> _Everywhere:
        paths = [path for path in self.project.paths if family_of(path) == self.family]
        namespaces: set[str] = set()
        types: set[str] = set()
        extension_methods: set[str] = set()
        for _, content in self.project.scan(paths):
            source = decoded(content)
            namespaces.update(_GLOBAL_USING.findall(source))
            types.update(_TYPE.findall(source), _GLOBAL_ALIAS.findall(source))
            extension_methods.update(_EXTENSION_METHOD.findall(source))
        return _Everywhere(sorted(namespaces), types, extension_methods)
