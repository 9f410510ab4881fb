"""Java and Kotlin, which share their packages."""

from __future__ import annotations

import re

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, missing
from gitnexus_kit.analysis.project import Project, name_of
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.analysis.rules.namespaces import Namespaces, unquoted

_COMMENT_OR_PACKAGE = re.compile(r"//[^\n\r]*|/\*.*?(?:\*/|\Z)|\bpackage\s+([\w.`]+)", re.DOTALL)
_JAVA_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")
_ROOT_PACKAGES = ("java", "javax", "kotlin", "kotlinx", "android")
_BUILT_IN = name_set("""
    boolean byte char double float int long short void var Appendable AssertionError AutoCloseable
    Boolean Byte CharSequence Character Class ClassLoader Cloneable Comparable Deprecated Double
    Enum Error Exception Float FunctionalInterface Integer Iterable Long Math Number Object
    Override Runnable RuntimeException SafeVarargs Short String StringBuffer StringBuilder
    SuppressWarnings System Thread Throwable Void Any Array Char Int List Map Nothing Pair Set
    Unit listOf mapOf println require setOf
""")


class Jvm(Namespaces):
    family = "jvm"
    methods_are_apart = True
    members_of_every_object = (
        "clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString",
        "wait", "name", "ordinal", "values", "valueOf", "copy", "let", "apply", "also", "run",
    )  # fmt: skip

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._java_types: dict[str, set[str]] = {}

    def declared_in(self, source: str) -> set[str]:
        for match in _COMMENT_OR_PACKAGE.finditer(source):
            if match[1]:
                return {unquoted(match[1])}
        return set()

    def may_offer(self, module: Module, path: str, name: str) -> bool:
        if not path.endswith(".java") or not self.project.text(path):
            return super().may_offer(module, path, name)
        if path not in self._java_types:
            self._java_types[path] = set(_JAVA_TYPE.findall(self.project.text(path)))
        return name in self._java_types[path]

    def may_extend(self, path: str, name: str) -> bool:
        return not path.endswith(".java") and super().may_extend(path, name)

    def surroundings(self, place: Place) -> list[Module]:
        return [Module(unquoted(place.file.outline.package))]

    def absent_from(self, module: Module, name: str) -> Meaning:
        """Java finds the functions of Tools.kt in a class `ToolsKt`."""
        file_name = name.removesuffix("Kt") + ".kt"
        if name.endswith("Kt") and file_name in map(name_of, self.files_of(module)):
            return module
        return super().absent_from(module, name)

    def undeclared(self, place: Place, name: str) -> Meaning:
        if package := self.submodule(Module(""), name):
            return package
        if name in _BUILT_IN or name in _ROOT_PACKAGES:
            return Outside(name, is_certain=True)
        return missing(name)
