"""Java's types, read from how they are written. `None` stands for one that is not known."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.lineage import Lineage, Member
from gitnexus_kit.analysis.meanings import Outside, Place, Role, Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind

ARRAY = "[]"

_WRITTEN = re.compile(r"([\w$]+(?:\.[\w$]+)*) ?(?:<(.*)>)?")


class Type(NamedTuple):
    name: str  # with its package. Or a primitive, `void` or `ARRAY`
    arguments: tuple[Type | None, ...] = ()  # an array's is the type of its elements
    symbol: Symbol | None = None  # if it is the project's

    @property
    def is_primitive(self) -> bool:
        return self.name in jdk.BOXES or self.name == "void"

    def __str__(self) -> str:
        arguments = ", ".join(str(each or "?") for each in self.arguments)
        if self.name == ARRAY:
            return arguments + ARRAY
        name = self.symbol.qualified if self.symbol else self.name.rpartition(".")[2]
        return f"{name}<{arguments}>" if arguments else name


class Family(NamedTuple):
    """One of the project's types with its ancestors."""

    lineage: Lineage
    libraries: list[Type | None]  # the ancestors that are not the project's
    is_generic: bool
    is_readable: bool  # if not, Lombok, Kotlin or a syntax error may add to it

    def may_inherit(self, name: str) -> bool:
        """Whether it may have a member of this name that the project does not declare."""
        for library in self.libraries:
            if library is None or name in jdk.METHODS.get(library.name, (name,)):
                return True
        return not self.is_readable


class Types:
    """Of one version of the project."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._read: dict[tuple[Place, str], Type | None] = {}
        self._families: dict[Symbol, Family] = {}

    def read(self, place: Place, written: str) -> Type | None:
        if (place, written) not in self._read:
            self._read[place, written] = self._parsed(place, written.strip())
        return self._read[place, written]

    def declared(self, member: Member, written: str) -> Type | None:
        """A type that is written in a member's declaration."""
        return self.read(Place(member.file, member.owner.qualified), written)

    def of_symbol(self, symbol: Symbol) -> Type | None:
        file = self.resolver.project.source(symbol.path)
        declarations = file.qualified(symbol.qualified) if file else []
        if not (file and file.outline.language == "java" and symbol.kind.is_type):
            return None
        if sum(each.kind.is_type for each in declarations) != 1:  # as in two blocks of one method
            return None
        return Type(f"{file.outline.package}.{symbol.qualified}", symbol=symbol)

    def declaration(self, symbol: Symbol) -> tuple[SourceFile, Definition]:
        """Of a symbol that is a `Type`'s."""
        return next(self.family(symbol).lineage.declarations())

    def family(self, symbol: Symbol) -> Family:
        if symbol not in self._families:
            lineage = Lineage(self.resolver, [symbol])
            declarations = list(lineage.declarations())
            libraries: list[Type | None] = [Type(jdk.OBJECT)]
            for file, owner in declarations:
                libraries += self._library_bases(file, owner)
            is_generic = any("<" in owner.modifiers for _, owner in declarations)
            is_readable = all(self._is_readable(file) for file, _ in declarations)
            self._families[symbol] = Family(lineage, libraries, is_generic, is_readable)
        return self._families[symbol]

    def _is_readable(self, file: SourceFile) -> bool:
        has_lombok = self.resolver.project.may_hold(file.path, "lombok")
        return file.outline.language == "java" and not (file.outline.errors or has_lombok)

    def _library_bases(self, file: SourceFile, owner: Definition) -> Iterator[Type | None]:
        if owner.kind is Kind.ENUM:
            yield Type("java.lang.Enum")
        elif "@interface" in owner.modifiers:
            yield Type("java.lang.annotation.Annotation")
        elif owner.parameters is not None:
            yield Type("java.lang.Record")
        for steps in owner.bases:
            base = self.read(Place(file, owner.holder), ".".join(steps))
            if not (base and base.symbol):
                yield base

    def _parsed(self, place: Place, written: str) -> Type | None:
        if written.endswith(ARRAY):
            return Type(ARRAY, (self.read(place, written.removesuffix(ARRAY)),))
        if Type(written).is_primitive:
            return Type(written)
        match = _WRITTEN.fullmatch(written)  # no wildcard, union or annotated type does
        arguments = _split(match[2] or "") if match else None
        if match is None or arguments is None:
            return None
        named = self._named(place, tuple(match[1].split(".")))
        return named and named._replace(arguments=tuple(self.read(place, e) for e in arguments))

    def _named(self, place: Place, steps: tuple[str, ...]) -> Type | None:
        if steps[0] in place.file.outline.type_parameters:
            return None
        meaning = self.resolver.evaluator_for(place.file.path).evaluate(place, steps, Role.TYPE)
        if isinstance(meaning, Symbol):
            return self.of_symbol(meaning)
        if steps[0].islower() and len(steps) > 1 and isinstance(meaning, Outside):
            return Type(".".join(steps))
        return self._imported(place, steps)

    def _imported(self, place: Place, steps: tuple[str, ...]) -> Type | None:
        """A library's type."""
        first, imports = steps[0], place.file.outline.imports
        evaluator = self.resolver.evaluator_for(place.file.path)
        for entry in imports:
            if entry.name == first:
                is_library = isinstance(evaluator.evaluate(place, (first,), Role.TYPE), Outside)
                return Type(".".join((entry.module, *steps))) if is_library else None
        package = jdk.FULL_NAMES.get(first, "").rpartition(".")[0]
        is_open = package in ("java.lang", *(each.module for each in imports if each.is_wildcard))
        is_hidden = isinstance(evaluator.evaluate(place, (first,), Role.TYPE), Symbol)
        return Type(".".join((package, *steps))) if is_open and not is_hidden else None


def _split(arguments: str) -> list[str] | None:
    """None for what lies between the outermost brackets of `Outer<A>.Inner<B>`."""
    parts, depth = [""], 0
    for character in arguments:
        depth += (character == "<") - (character == ">")
        if depth < 0:
            return None
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts if arguments else []
