"""C#: nested namespaces, `using` in all its forms, and partial types."""

from __future__ import annotations

import re
from functools import cached_property

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing
from gitnexus_kit.analysis.project import decoded
from gitnexus_kit.analysis.rules.base import Located, Route, name_set
from gitnexus_kit.analysis.rules.namespaces import Namespaces, outwards
from gitnexus_kit.symbols.outline import Kind

_NAMESPACE = re.compile(r"\bnamespace\s+([\w.]+)")
_GLOBAL_USING = re.compile(r"^\s*global\s+using\s+([\w.]+)\s*;", re.MULTILINE)
_BUILT_IN = name_set("""
    bool byte char decimal double float int long nameof object sbyte short string uint ulong
    ushort value var void System Microsoft
""")


class CSharp(Namespaces):
    family = "csharp"
    types_can_be_partial = True
    members_of_every_object = ("Equals", "GetHashCode", "GetType", "ToString", "MemberwiseClone")

    def declared_in(self, source: str) -> set[str]:
        names = _NAMESPACE.findall(source)
        # Each may lie within the first one, or beside it.
        return {*names, *(f"{names[0]}.{name}" for name in names[1:]), ".".join(names)} - {""}

    def locate(self, place: Place, module: str) -> Located:
        """A `using` is read from the namespace that it stands in outwards."""
        for namespace in outwards(self._namespace_at(place)):
            prefix = f"{namespace}." if namespace else ""
            located = super().locate(place, prefix + module)
            if isinstance(located, Route) and len(located.module.key) > len(namespace):
                return located
        return Outside(module)

    def surroundings(self, place: Place) -> list[Module]:
        return [Module(name) for name in (*outwards(self._namespace_at(place)), *self._everywhere)]

    def undeclared(self, place: Place, name: str) -> Meaning:
        return Outside(name, is_certain=True) if name in _BUILT_IN else missing(name)

    def files_with_members(self, type_path: str) -> list[str]:
        source = self.project.text(type_path)
        if "partial" not in source:
            return [type_path]
        namespaces = self.declared_in(source) or {""}
        return sorted({path for name in namespaces for path in self.files_of(Module(name))})

    def _namespace_at(self, place: Place) -> str:
        for definition in place.file.enclosing(place.holder):
            if definition.kind is Kind.MODULE:
                return definition.qualified
        return place.file.outline.package

    @cached_property
    def _everywhere(self) -> list[str]:
        """The namespaces of `global using`."""
        sources = [path for path in self.project.paths if path.endswith(".cs")]
        names = set()
        for _, content in self.project.scan(sources):
            names.update(_GLOBAL_USING.findall(decoded(content)))
        return sorted(names)
