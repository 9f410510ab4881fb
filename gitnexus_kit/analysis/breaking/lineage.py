"""A type with its ancestors, and whether a library's type among them may add to what they have."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gitnexus_kit.analysis.breaking import standard_bases
from gitnexus_kit.analysis.meanings import Meaning, Outside, Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind

_OF_ERRORS = name_set("""
    __init__ add_note args with_traceback addSuppressed fillInStackTrace getCause
    getLocalizedMessage getMessage getStackTrace getSuppressed initCause printStackTrace
    setStackTrace cause constructor message name stack
""")
# The languages' own types that projects often extend, with the members that each brings.
_KNOWN_BASES = {
    **dict.fromkeys(name_set("ABC Cloneable Generic Protocol Serializable object"), name_set("")),
    **dict.fromkeys(name_set("Error Exception RuntimeException ValueError"), _OF_ERRORS),
    "AutoCloseable": name_set("close"),
    "Closeable": name_set("close"),
    "Comparable": name_set("compareTo"),
    "Flushable": name_set("flush"),
    "Iterable": name_set("forEach iterator spliterator"),
    "NamedTuple": name_set("_asdict _field_defaults _fields _make _replace count index"),
    "Runnable": name_set("run"),
}
_CATCH_ALL = ("__getattr__", "__getattribute__")


class Member(NamedTuple):
    file: SourceFile
    owner: Definition
    definition: Definition

    @property
    def symbol(self) -> Symbol:
        return Symbol.of(self.file.path, self.definition)


class Lineage:
    def __init__(self, resolver: Resolver, bases: list[Meaning]) -> None:
        """Of a type with these bases. With one of the project's types alone, it is that type's."""
        self._resolver = resolver
        self.types: list[Symbol] = []  # in the order of look-up
        self.foreign: list[Meaning] = []  # the bases that are not the project's, or not known
        for base in bases:
            if not isinstance(base, Symbol):
                self.foreign.append(base)
                continue
            members = resolver.evaluator_for(base.path).members
            ancestry = members.ancestry(base).types
            self.types = [each for each in self.types if each not in ancestry] + list(ancestry)
            for ancestor in ancestry:
                self.foreign += [e for e in members.bases(ancestor) if not isinstance(e, Symbol)]

    def declarations(self) -> Iterator[tuple[SourceFile, Definition]]:
        for symbol in self.types:
            file = self._resolver.project.source(symbol.path)
            for definition in file.qualified(symbol.qualified) if file else ():
                if file and definition.kind.is_type:
                    yield file, definition

    def named(self, name: str) -> list[Member]:
        """The nearest first. In Go, only those in the file of their type."""
        members = []
        for file, owner in self.declarations():
            members += [Member(file, owner, each) for each in file.member(owner.qualified, name)]
        return members

    def members(self) -> Iterator[Member]:
        for file, owner in self.declarations():
            for definition in own_members(file, owner):
                yield Member(file, owner, definition)

    def has_base(self, name: str) -> bool:
        return any(isinstance(base, Outside) and base.name == name for base in self.foreign)

    def may_hide(self, name: str, or_demand: bool = False) -> bool:
        """Whether it may have a member of this name that the project does not declare.

        A library's interface only demands members of a class that can be made, and gives it none.
        """
        is_supplied_here = not or_demand and self._is_concrete_and_extends_no_library()
        for base in self.foreign:
            if is_supplied_here and not (isinstance(base, Outside) and base.name in _KNOWN_BASES):
                continue
            if not isinstance(base, Outside) or self._may_supply(base, name):
                return True
        for file, _ in self.declarations():
            rules = self._resolver.evaluator_for(file.path).rules
            if name in file.unplaced_words or name in rules.members_of_every_object:
                return True
        return any(self.named(catch_all) for catch_all in _CATCH_ALL)

    def extends_library(self) -> bool:
        """In a language that tells extending from implementing."""
        return any(self.is_foreign_subclass(owner) for _, owner in self.declarations())

    def is_foreign_subclass(self, owner: Definition) -> bool:
        known = {each.name for each in self.types if each.qualified != owner.qualified}
        return "extends" in owner.modifiers and not known.intersection(*owner.bases[:1])

    def _may_supply(self, base: Outside, name: str) -> bool:
        if base.is_certain and base.name not in _KNOWN_BASES and self._is_plain_python():
            return standard_bases.may_supply(base.name, name)
        return name in _KNOWN_BASES.get(base.name, (name,))

    def _is_plain_python(self) -> bool:
        """A metaclass may answer to any name."""
        for file, owner in self.declarations():
            has_metaclass = any(each.startswith("metaclass") for each in owner.modifiers)
            if file.outline.language != "python" or has_metaclass:
                return False
        return bool(self.types)

    def _is_concrete_and_extends_no_library(self) -> bool:
        for file, owner in self.declarations():
            is_concrete = owner.kind is Kind.CLASS and "abstract" not in owner.modifiers
            is_told = file.outline.language in ("java", "typescript", "tsx")
            return is_told and is_concrete and not self.extends_library()
        return False


def own_members(file: SourceFile, owner: Definition) -> list[Definition]:
    return _by_owner(file).get(owner.qualified, [])


@lru_cache(maxsize=64)
def _by_owner(file: SourceFile) -> dict[str, list[Definition]]:
    by_owner = defaultdict(list)
    for definition in file.outline.definitions:
        by_owner[definition.owner].append(definition)
    return by_owner
