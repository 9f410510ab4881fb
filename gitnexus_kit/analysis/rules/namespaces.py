"""What Java, Kotlin and C# share: a file says which namespace it is in, wherever it lies."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing
from gitnexus_kit.analysis.project import decoded
from gitnexus_kit.analysis.rules.base import Destination, Offer, Route, Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of


class Namespaces(Rules):
    """A module's key is the namespace's whole name."""

    family = ""
    types_are_closed = True
    has_extension_functions = True
    has_overloads = True
    constructors = ("constructor",)

    def declared_in(self, source: str) -> set[str]:
        """The namespaces that a file's text declares. A wrong guess only costs a parse."""
        raise NotImplementedError

    def locate(self, place: Place, module: str) -> Destination:
        parts = unquoted(module).split(".")
        for length in range(len(parts), 0, -1):
            name, members = ".".join(parts[:length]), tuple(parts[length:])
            # `com.google.common.Lists` is not in the project's own `com.google`.
            if name in self._files and not (members and members[0].islower()):
                return Route(Module(name), members)
        return Outside(module)

    def files_of(self, module: Module) -> list[str]:
        return self._files.get(module.key, [])

    def may_offer(self, module: Module, path: str, name: str) -> bool:
        return self.project.may_hold(path, name)

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        offered = []
        for definition in file.named(name):
            namespace = ".".join(filter(None, [unquoted(file.outline.package), definition.owner]))
            if namespace == module.key and not definition.kind.only_groups:
                offered.append(definition)
        return Offer(offered, [], [])

    def submodule(self, module: Module, name: str) -> Module | None:
        inner = f"{module.key}.{name}" if module.key else name
        return Module(inner) if inner in self._prefixes else None

    def absent_from(self, module: Module, name: str) -> Meaning:
        return missing(name) if module.key in self._files else Outside(name)

    def imported_files(self, module: Module) -> list[str]:
        return []

    def module_words(self, path: str) -> set[str]:
        return set()  # imports name what the file defines

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        sources = sorted(path for path in self.project.paths if family_of(path) == self.family)
        by_namespace = defaultdict(list)
        for path, content in self.project.scan(sources):
            for namespace in self.declared_in(decoded(content)) or {""}:
                by_namespace[namespace].append(path)
        return {namespace: sorted(paths) for namespace, paths in by_namespace.items()}

    @cached_property
    def _prefixes(self) -> set[str]:
        return {prefix for namespace in self._files for prefix in outwards(namespace)}


def unquoted(name: str) -> str:
    """Kotlin puts backticks around a part that is a keyword."""
    return name.replace("`", "")


def outwards(namespace: str) -> list[str]:
    """`a.b`, `a`, and then the namespace without a name."""
    names = [namespace]
    while names[-1]:
        names.append(names[-1].rpartition(".")[0])
    return names
