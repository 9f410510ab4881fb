"""Whether a use that leads to one method may run another, because of what its object is."""

from __future__ import annotations

from gitnexus_kit.analysis.meanings import Instance, Outside, Place, Role, Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import SELF, SUPER
from gitnexus_kit.symbols.outline import Kind, Use

# Python's abstract types, which any object fits that has their methods.
_ABSTRACT_LIBRARY_FILES = ("typing.pyi", "_typeshed/__init__.pyi", "contextlib.pyi")
_ABSTRACT_LIBRARY_TYPES = (
    "IO", "TextIO", "BinaryIO", "Mapping", "MutableMapping", "Sequence", "MutableSequence",
    "Iterator", "AsyncIterator", "Generator", "AsyncGenerator",
)  # fmt: skip
_LANGUAGE_FILES = ("builtins.pyi", "lib/lib.es")
_BASES_WITHOUT_METHODS = ("object", "ABC", "Generic", "Protocol", "Exception", "Error")


class Dispatch:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._project = resolver, resolver.project

    def may_run(self, file: SourceFile, use: Use, reached: Symbol, method: Symbol) -> bool:
        """Whether this use of `reached` runs `method`, if its object is of another type."""
        if not self._is_dispatched(method) or reached.name != method.name:
            return False
        declared = self.owner_of(reached)
        if declared is None or use.receiver[:1] == (SUPER,):
            return False
        if self._is_structural(declared):
            return True
        if use.receiver:
            evaluator = self._resolver.evaluator_for(file.path)
            receiver = evaluator.evaluate(Place(file, use.holder), use.receiver, Role.VALUE)
            if isinstance(receiver, Instance):
                declared = receiver.type
            elif isinstance(receiver, Symbol) and receiver.kind.is_type:
                return False  # as in `Base.run(self)`
        owner = self.owner_of(method)
        if owner is None:  # it is of an object literal or an anonymous class
            return declared.kind is not Kind.CLASS or not self._has_structural_types(declared)
        ancestry = self._resolver.evaluator_for(owner.path).members.ancestry(owner)
        return declared in ancestry.types or ancestry.has_unknown_base

    def may_run_for_library(self, file: SourceFile, use: Use, method: Symbol) -> bool:
        """The same, for a use on an object that is declared as one of a library's types."""
        if not (use.receiver and self._is_dispatched(method)) or use.receiver[0] == SUPER:
            return False
        evaluator = self._resolver.evaluator_for(file.path)
        receiver = evaluator.evaluate(Place(file, use.holder), use.receiver, Role.VALUE)
        if isinstance(receiver, Symbol) and receiver.kind is Kind.VARIABLE:
            receiver = evaluator.held_by(receiver)
        if not (isinstance(receiver, Outside) and receiver.is_object and receiver.name):
            return False
        if receiver.name in _ABSTRACT_LIBRARY_TYPES:
            return True
        return any(base.name == receiver.name for base in self._library_bases(method))

    def may_stand_in(self, method: Symbol, library_file: str) -> bool:
        """The same, for a use that a checker has led to a method in this file of a library."""
        if not self._is_dispatched(method):
            return False
        if library_file.endswith(_ABSTRACT_LIBRARY_FILES):
            return True
        is_of_language = any(part in library_file for part in _LANGUAGE_FILES)
        return any(base.is_certain == is_of_language for base in self._library_bases(method))

    def may_be_above(self, file: SourceFile, use: Use, method: Symbol) -> bool:
        """Whether a use through `super` can reach it. That of a mixin can reach any class."""
        evaluator = self._resolver.evaluator_for(file.path)
        own = evaluator.evaluate(Place(file, use.holder), (SELF,), Role.VALUE)
        if not isinstance(own, Instance) or not evaluator.members.bases(own.type):
            return True
        ancestry = evaluator.members.ancestry(own.type)
        return ancestry.has_unknown_base or self.owner_of(method) in ancestry.types[1:]

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        owner, base = self.owner_of(method), self.owner_of(other)
        if base is not None and self._is_structural(base):
            return True
        if owner is None or base is None:
            return False
        return base in self._resolver.evaluator_for(owner.path).members.ancestry(owner).types

    def owner_of(self, member: Symbol) -> Symbol | None:
        file = self._project.source(member.path)
        if file is None or not member.owner:
            return None
        for definition in file.qualified(member.owner):
            if definition.kind.is_type:
                return Symbol.of(member.path, definition)
        # A Go method or a Rust `impl` may stand in another file than its type.
        name = member.owner.rpartition(".")[2]
        named = self._resolver.evaluator_for(member.path).evaluate(Place(file), (name,), Role.TYPE)
        return named if isinstance(named, Symbol) and named.kind.is_type else None

    def _is_dispatched(self, method: Symbol) -> bool:
        evaluator = self._resolver.evaluator_for(method.path)
        if method.name in evaluator.rules.constructors:
            return False
        return any(
            definition.is_property and not definition.is_static
            for definition in evaluator.definitions_of(method)
        )

    def _is_structural(self, declared: Symbol) -> bool:
        """Whether a type can fit it without saying so where it is declared."""
        if declared.kind in (Kind.INTERFACE, Kind.TYPE):
            return self._has_structural_types(declared)
        bases = self._resolver.evaluator_for(declared.path).members.bases(declared)
        return any(isinstance(base, Outside) and base.name == "Protocol" for base in bases)

    def _has_structural_types(self, declared: Symbol) -> bool:
        return not self._resolver.evaluator_for(declared.path).rules.members_are_bare

    def _library_bases(self, method: Symbol) -> list[Outside]:
        owner = self.owner_of(method)
        members = self._resolver.evaluator_for(method.path).members
        bases = []
        for ancestor in members.ancestry(owner).types if owner else ():
            for base in members.bases(ancestor):
                if isinstance(base, Outside) and base.name not in _BASES_WITHOUT_METHODS:
                    bases.append(base)
        return bases
