"""Looks a member up in a type and its ancestors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.meanings import (
    Evaluator,
    Instance,
    Meaning,
    Outside,
    Place,
    Role,
    Symbol,
    agreed,
    chosen,
    missing,
    unknown,
)
from gitnexus_kit.analysis.rules.base import Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import INSTANCE
from gitnexus_kit.symbols.outline import Definition, Kind

_CATCH_ALL = ("__getattr__", "__getattribute__", "method_missing", "__call", "__get")
_EMPTY_BASES = ("object", "ABC", "Generic", "Protocol")
_MOST_ANCESTORS = 200


class Ancestry(NamedTuple):
    types: tuple[Symbol, ...]  # the type itself, then its ancestors in the order of look-up
    has_outside_base: bool = False
    has_unknown_base: bool = False
    behind_foreign_base: tuple[Symbol, ...] = ()  # those that come after a base of either kind


class Members:
    def __init__(self, rules: Rules, evaluator: Evaluator) -> None:
        self._rules, self._evaluator, self._project = rules, evaluator, rules.project

    def of(self, owner: Symbol, name: str, role: Role, skips_own: bool = False) -> Meaning:
        """`skips_own` starts at the first base, as `super` does."""
        if not skips_own and (own := self._own(owner, name, role)):
            return own
        ancestry = self.ancestry(owner)
        if inherited := self._inherited(ancestry, name, role):
            return inherited
        if name in self._rules.members_of_every_object:
            return Outside(name, is_certain=True)
        if ancestry.has_unknown_base or any(self._may_have(each, name) for each in ancestry.types):
            return unknown(name)
        if ancestry.has_outside_base:
            # Go can embed a library's interface, which any of the project's types may fit.
            is_sure = self._rules.types_are_closed and not self._rules.interfaces_are_implicit
            return Outside(name) if is_sure else unknown(name)
        return missing(name, is_member=True)

    def ancestry(self, owner: Symbol) -> Ancestry:
        """Depth first, and a base that several share comes after all of them."""
        order: list[Meaning] = []
        waiting: list[Meaning] = [owner]
        for _ in range(_MOST_ANCESTORS):
            current = waiting.pop()
            if current in order:
                order.remove(current)
            order.append(current)
            if isinstance(current, Symbol):
                waiting += reversed(self.bases(current))
            if not waiting:
                return _ancestry_of(order)
        # Such as a class that extends itself.
        return _ancestry_of(list(dict.fromkeys([owner, *order, unknown()])))

    def bases(self, owner: Symbol) -> list[Meaning]:
        """Each is a symbol if it is one of the project's types."""
        bases: list[Meaning] = []
        for file, definition in self._declarations(owner):
            for base in definition.bases:
                place = Place(file, definition.holder)
                meaning = self._evaluator.evaluate(place, (*base, INSTANCE), Role.VALUE)
                bases.append(meaning.type if isinstance(meaning, Instance) else meaning)
        return bases

    def overload_for(self, method: Symbol, argument_count: int | None) -> Symbol:
        """A method does not hide the overloads that its type inherits."""
        file = self._project.source(method.path)
        owners = file.qualified(method.owner) if file else []
        if method.kind is not Kind.METHOD or argument_count is None or not owners:
            return method
        for ancestor in self.ancestry(Symbol.of(method.path, owners[0])).types:
            member = self._own(ancestor, method.name, Role.CALLED)
            if isinstance(member, Symbol) and argument_count in self._parameter_counts(member):
                return member
        return method

    def names_in(self, owner: Symbol) -> set[str]:
        """Those of its own members."""
        names = set()
        for file in self._files_with(owner, owner.name):
            for definition in (*file.outline.definitions, *file.outline.fields):
                if definition.owner.rpartition(".")[2] == owner.name:
                    names.add(definition.name)
        return names

    def _inherited(self, ancestry: Ancestry, name: str, role: Role) -> Meaning | None:
        members = []
        for ancestor in ancestry.types[1:]:
            member = self._own(ancestor, name, role)
            if member is None:
                continue
            if self._rules.earlier_base_wins and ancestor in ancestry.behind_foreign_base:
                return unknown(name)
            if not self._rules.nearest_base_wins:
                return member
            members.append(member)
        return agreed(members) if members else None

    def _own(self, owner: Symbol, name: str, role: Role) -> Meaning | None:
        members: list[Meaning] = []
        for file in self._files_with(owner, name):
            definitions = [
                definition
                for definition in file.named(name)
                if self._belongs(file, definition, owner) and self._fits(definition, role)
            ]
            if definitions:
                members.append(chosen(file.path, definitions, role))
        return agreed(members) if members else None

    def _parameter_counts(self, method: Symbol) -> list[int | None]:
        file = self._project.source(method.path)
        return [each.parameter_count for each in file.qualified(method.qualified)] if file else []

    def _fits(self, definition: Definition, role: Role) -> bool:
        if definition.kind.is_callable and definition.owner.rpartition(".")[2] == definition.name:
            return not self._rules.members_are_bare  # a constructor, which bears the type's name
        if not self._rules.methods_are_apart or definition.kind.is_type:
            return True
        is_method = definition.kind.is_callable and "->" not in definition.modifiers  # no lambda
        return is_method == (role is Role.CALLED)

    def _belongs(self, file: SourceFile, definition: Definition, owner: Symbol) -> bool:
        if file.path == owner.path and definition.owner == owner.qualified:
            return True
        if definition.owner.rpartition(".")[2] != owner.name or definition.extends:
            return False
        if self._rules.types_can_be_partial:
            return definition.owner == owner.qualified
        # A Go method or a Rust `impl` names its type, which may be another of that name.
        named = self._evaluator.evaluate(Place(file, definition.holder), (owner.name,), Role.TYPE)
        return named == owner and not file.qualified(definition.owner)

    def _files_with(self, owner: Symbol, word: str) -> Iterator[SourceFile]:
        for path in self._rules.files_with_members(owner.path):
            is_candidate = path == owner.path or (
                self._project.may_hold(path, word) and self._project.may_hold(path, owner.name)
            )
            if is_candidate and (file := self._project.source(path)):
                yield file

    def _declarations(self, owner: Symbol) -> Iterator[tuple[SourceFile, Definition]]:
        """The type's own, its other parts, and the blocks that make it implement something."""
        is_partial = self._rules.types_can_be_partial
        for path in self._rules.files_with_members(owner.path) if is_partial else [owner.path]:
            may_declare = path == owner.path or self._project.may_hold(path, owner.name)
            file = self._project.source(path) if may_declare else None
            if file is None:
                continue
            for definition in file.blocks(owner.qualified):
                if definition.kind.is_type or definition.kind is Kind.EXTENSION:
                    yield file, definition

    def _may_have(self, owner: Symbol, name: str) -> bool:
        """Whether it can have a member that no declaration shows."""
        file = self._project.source(owner.path)
        if file is None or (file.outline.errors and file.may_hide(name)):
            return True
        if not (self._rules.types_are_closed or self._rules.modules_are_values):
            return True  # as in Rust, where any trait can add a method
        if owner.kind is Kind.TYPE and self._rules.modules_are_values:
            return True  # a union or an intersection
        return any(file.member(owner.qualified, name) for name in _CATCH_ALL)


def _ancestry_of(order: list[Meaning]) -> Ancestry:
    types, behind_foreign_base = [], []
    has_outside = has_unknown = is_behind = False
    for base in order:
        if isinstance(base, Symbol):
            types.append(base)
            if is_behind:
                behind_foreign_base.append(base)
        elif isinstance(base, Outside):
            has_outside = True
            is_behind = is_behind or base.name not in _EMPTY_BASES
        else:
            has_unknown = is_behind = True
    return Ancestry(tuple(types), has_outside, has_unknown, tuple(behind_foreign_base))
