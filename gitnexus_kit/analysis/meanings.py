"""What a name or an expression can stand for."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple, Protocol

from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import Expression
from gitnexus_kit.symbols.outline import Definition, Kind


class Symbol(NamedTuple):
    """A definition with its overloads. It stays the same when lines move."""

    path: str
    qualified: str
    name: str
    kind: Kind

    @classmethod
    def of(cls, path: str, definition: Definition) -> Symbol:
        return cls(path, definition.qualified, definition.name, definition.kind)

    @property
    def owner(self) -> str:
        return self.qualified[: -len(self.name) - 1]


class Instance(NamedTuple):
    """An object of one of the project's types."""

    type: Symbol


class Module(NamedTuple):
    """One of the project's modules, packages or namespaces. Its language defines the fields."""

    key: str
    inner: str = ""


class Outside(NamedTuple):
    """Something of the language's own, or of a library."""

    name: str = ""
    is_object: bool = False
    is_certain: bool = False  # if not, it is only taken for that because the project lacks it


class Unknown(NamedTuple):
    """Nothing tells where it leads. It may be any definition with one of these names."""

    names: frozenset[str] = frozenset()
    # Or one of these modules, which can offer a definition under another name than its own.
    modules: frozenset[Module] = frozenset()


class Missing(NamedTuple):
    """It leads into the project, to a place that certainly has no such thing."""

    names: frozenset[str]
    is_member: bool = False  # the place is a type, which a subclass may add to


Meaning = Symbol | Instance | Module | Outside | Unknown | Missing


class Role(Enum):
    """What is done with a name. It chooses between a type, a method and a field of one name."""

    CALLED = auto()
    TYPE = auto()
    VALUE = auto()


class Place(NamedTuple):
    """Where an expression stands."""

    file: SourceFile
    holder: str = ""


class Evaluator(Protocol):
    """Names, types and expressions are looked up in terms of each other."""

    def evaluate(self, place: Place, expression: Expression, role: Role) -> Meaning: ...

    def member(self, receiver: Meaning, name: str, role: Role) -> Meaning: ...


def unknown(*names: str) -> Unknown:
    return Unknown(frozenset(names))


def unknown_module(*candidates: Module) -> Unknown:
    return Unknown(modules=frozenset(candidates))


def missing(name: str, is_member: bool = False) -> Missing:
    return Missing(frozenset([name]), is_member)


def names_of(meaning: Meaning) -> frozenset[str]:
    """The names of the definitions that it may be."""
    if isinstance(meaning, Symbol):
        return frozenset([meaning.name])
    return meaning.names if isinstance(meaning, Unknown | Missing) else frozenset()


def agreed(meanings: Iterable[Meaning]) -> Meaning:
    """What several bindings of one name come to, as in the two arms of an `if`."""
    distinct = set(meanings)
    if len(distinct) == 1:
        return distinct.pop()
    if distinct and all(isinstance(meaning, Outside) for meaning in distinct):
        return Outside()
    return any_of(distinct)


def any_of(meanings: Iterable[Meaning]) -> Unknown:
    names: set[str] = set()
    modules: set[Module] = set()
    for meaning in meanings:
        names |= names_of(meaning)
        if isinstance(meaning, Module):
            modules.add(meaning)
        elif isinstance(meaning, Unknown):
            modules |= meaning.modules
    return Unknown(frozenset(names), frozenset(modules))


def chosen(path: str, definitions: list[Definition], role: Role) -> Symbol:
    """Of one file's definitions with one qualified name, the one that fits the role."""

    def fits(definition: Definition) -> bool:
        if role is Role.TYPE:
            return definition.kind.is_type
        if role is Role.CALLED:
            return definition.kind.is_callable or definition.kind is Kind.CLASS
        return definition.kind is Kind.VARIABLE

    return Symbol.of(path, next(filter(fits, definitions), definitions[0]))
