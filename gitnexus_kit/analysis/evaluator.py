"""Follows an expression step by step, through the types that the code states."""

from __future__ import annotations

from gitnexus_kit.analysis.meanings import (
    Instance,
    Meaning,
    Missing,
    Module,
    Outside,
    Place,
    Role,
    Symbol,
    Unknown,
    agreed,
    any_of,
    chosen,
    missing,
    unknown,
)
from gitnexus_kit.analysis.members import Members
from gitnexus_kit.analysis.memo import Memo
from gitnexus_kit.analysis.names import Names
from gitnexus_kit.analysis.rules.base import Rules
from gitnexus_kit.symbols.expression import (
    BLOCK,
    CALL,
    INSTANCE,
    LITERAL,
    SELF,
    SUPER,
    UNKNOWN,
    Expression,
)
from gitnexus_kit.symbols.outline import Definition, Kind

_ROLE_BEFORE = {CALL: Role.CALLED, INSTANCE: Role.TYPE}
_OWN_OBJECT = ((SELF,), (SELF, INSTANCE))
_MOST_ALIASES = 10


class FamilyEvaluator:
    """For one family of languages, in one version of the project."""

    def __init__(self, rules: Rules, earlier_rules: Rules | None) -> None:
        self.rules, self._project = rules, rules.project
        self.names = Names(rules, self, earlier_rules)
        self.members = Members(rules, self)
        self._memo = Memo()

    def evaluate(self, place: Place, expression: Expression, role: Role) -> Meaning:
        """`role` is that of its last name."""
        if not expression:
            return unknown()
        return self._memo.get(
            (place, expression, role), lambda: self._evaluate(place, expression, role), unknown()
        )

    def member(self, receiver: Meaning, name: str, role: Role) -> Meaning:
        if isinstance(receiver, Outside):
            if receiver.is_object and self.rules.may_stand_for_own(receiver):
                return unknown(name)
            return Outside(name, is_certain=receiver.is_certain)
        if isinstance(receiver, Missing):  # without names, it is a module that is gone
            return unknown(name) if receiver.names else missing(name)
        if isinstance(receiver, Unknown):
            return self._member_of_any(receiver.modules, name, role)
        return self._memo.get(
            (receiver, name, role), lambda: self._member(receiver, name, role), unknown(name)
        )

    def held_by(self, symbol: Symbol) -> Meaning:
        """What a variable holds, a function returns or a type stands for."""
        file = self._project.source(symbol.path)
        definitions = [each for each in self.definitions_of(symbol) if each.value]
        typed = [definition for definition in definitions if definition.is_typed]
        if file is None or not definitions:
            return unknown()
        meanings = []
        for definition in typed or definitions:
            holder = definition.qualified if definition.kind.is_callable else definition.holder
            role = Role.TYPE if definition.kind is Kind.TYPE else Role.VALUE
            meanings.append(self.evaluate(Place(file, holder), definition.value, role))
        return agreed(meanings)

    def with_aliased(self, symbol: Symbol) -> tuple[Symbol, ...]:
        """After `const scale = weigh`, a use of `scale` is one of `weigh` too."""
        symbols = [symbol]
        while symbols[-1].kind is Kind.VARIABLE and len(symbols) < _MOST_ALIASES:
            held = self.held_by(symbols[-1])
            if not isinstance(held, Symbol) or held in symbols:
                break
            symbols.append(held)
        return tuple(symbols) if symbols[-1].kind is not Kind.VARIABLE else (symbol,)

    def definitions_of(self, symbol: Symbol) -> list[Definition]:
        file = self._project.source(symbol.path)
        overloads = file.qualified(symbol.qualified) if file else []
        return [definition for definition in overloads if definition.kind is symbol.kind]

    def _evaluate(self, place: Place, expression: Expression, role: Role) -> Meaning:
        *front, last = expression
        if expression[0] == UNKNOWN:
            return unknown(last) if front and last not in _ROLE_BEFORE else unknown()
        if not front:
            return self._first_step(place, last, role)
        if front == [BLOCK]:
            return self.names.in_block(place, last, role)
        if front in ([SUPER], [SUPER, CALL]) and last not in _ROLE_BEFORE:
            own = self._own_object(place)
            if not isinstance(own, Instance):
                return unknown(last)
            return self.members.of(own.type, last, role, skips_own=True)
        before = self.evaluate(place, tuple(front), _ROLE_BEFORE.get(last, Role.VALUE))
        if last == INSTANCE:
            return self._instance_of(before)
        if last == CALL:
            return self._result_of(before, place, tuple(front))
        return self._member_at(place, tuple(front), before, last, role)

    def _first_step(self, place: Place, step: str, role: Role) -> Meaning:
        if step == SELF:
            return self._own_object(place)
        if step == LITERAL:
            return Outside(is_object=True, is_certain=True)
        return unknown() if step == SUPER else self.names.in_scope(place, step, role)

    def _member_at(
        self, place: Place, receiver: Expression, before: Meaning, name: str, role: Role
    ) -> Meaning:
        if isinstance(before, Outside) and not before.is_object and len(receiver) > 1:
            # A field of a library's object can hold one of the project's, as `request.app` does.
            owner = self._value_of(self.evaluate(place, receiver[:-1], Role.VALUE))
            is_field = isinstance(owner, Instance) or (
                isinstance(owner, Outside) and owner.is_object
            )
            if is_field and not self.rules.libraries_return_their_own:
                return unknown(name)
        member = self.member(before, name, role)
        if self.rules.has_extension_functions and not isinstance(member, Symbol | Module):
            return self._extension(place, self._value_of(before), name) or member
        return member

    def _member(self, receiver: Symbol | Instance | Module, name: str, role: Role) -> Meaning:
        if isinstance(receiver, Module):
            return self.names.in_module(receiver, name, role)
        if isinstance(receiver, Instance):
            return self.members.of(receiver.type, name, role)
        file = self._project.source(receiver.path)
        own = file.member(receiver.qualified, name) if file else []
        if receiver.kind.is_callable:
            own = [definition for definition in own if definition.is_property]
        if own and not receiver.kind.is_type:  # of an object literal, or a namespace
            return chosen(receiver.path, own, role)
        if receiver.kind.is_type:
            return self.member(self._instance_of(receiver), name, role)
        value = self._value_of(receiver)
        return unknown(name) if value == receiver else self.member(value, name, role)

    def _member_of_any(self, modules: frozenset[Module], name: str, role: Role) -> Unknown:
        members: list[Meaning] = [unknown(name)]
        for module in sorted(modules):
            member = self.member(module, name, role)
            members += self.with_aliased(member) if isinstance(member, Symbol) else [member]
        return any_of(members)

    def _value_of(self, meaning: Meaning) -> Meaning:
        """A method that is not called is a property, and stands for its result."""
        if isinstance(meaning, Symbol) and meaning.kind in (Kind.VARIABLE, Kind.METHOD):
            return self.held_by(meaning)
        return meaning

    def _instance_of(self, meaning: Meaning) -> Meaning:
        if isinstance(meaning, Outside):
            return meaning._replace(is_object=True)
        if isinstance(meaning, Instance):  # `Self` as a type
            return meaning
        if not isinstance(meaning, Symbol):
            return unknown()
        if meaning.kind in (Kind.TYPE, Kind.VARIABLE):
            aliased = self.held_by(meaning)
            if isinstance(aliased, Symbol | Outside):
                return self._memo.get(
                    (meaning, INSTANCE), lambda: self._instance_of(aliased), unknown()
                )
        return Instance(meaning) if meaning.kind.is_type else unknown()

    def _result_of(self, callee: Meaning, place: Place, steps: Expression) -> Meaning:
        if isinstance(callee, Outside) and self.rules.libraries_return_their_own:
            return Outside(is_object=True)
        if not isinstance(callee, Symbol):
            return unknown()
        if callee.kind.is_type:
            return self._instance_of(callee)
        if callee.kind is Kind.VARIABLE:
            held = self.held_by(callee)
            is_class = isinstance(held, Symbol) and held.kind.is_type
            return self._instance_of(held) if is_class else unknown()
        returns_own = all(each.value in _OWN_OBJECT for each in self.definitions_of(callee))
        if returns_own and len(steps) > 1:
            receiver = self._value_of(self.evaluate(place, steps[:-1], Role.VALUE))
            if isinstance(receiver, Symbol | Instance):
                return self._instance_of(receiver)
        return self.held_by(callee)

    def _own_object(self, place: Place) -> Meaning:
        file = place.file
        method: Definition | None = None
        for scope in file.enclosing(place.holder):
            if scope.kind.is_type:
                return Instance(Symbol.of(file.path, scope))
            if scope.kind is Kind.EXTENSION:
                return self.evaluate(Place(file, scope.holder), (scope.name, INSTANCE), Role.VALUE)
            if method:  # of an object literal or an anonymous class
                is_literal = scope.kind is Kind.VARIABLE and self.rules.modules_are_values
                return Symbol.of(file.path, scope) if is_literal else unknown()
            if scope.owner != scope.holder:  # `Store.prototype.load`, `fun Store.load()`
                owner = scope.owner.rpartition(".")[2]
                return self.evaluate(Place(file, scope.holder), (owner, INSTANCE), Role.VALUE)
            if scope.kind is Kind.METHOD:
                method = scope
        return unknown()

    def _extension(self, place: Place, receiver: Meaning, name: str) -> Meaning | None:
        """A Kotlin or C# function that is called like a method of a type that does not have it."""
        imports = self.names.bindings(place.file).get(("", name), [])
        if renamed := [entry.name for entry in imports if entry.alias and entry.name]:
            return unknown(*renamed)
        if isinstance(receiver, Instance):
            types = {ancestor.name for ancestor in self.members.ancestry(receiver.type).types}
        elif isinstance(receiver, Outside):
            types = {receiver.name}
        else:
            return None
        modules = self.names.visible_modules(place)
        for entry in imports:
            package = self.names.imported(place.file, entry._replace(name=""), Role.VALUE)
            modules += [package] if isinstance(package, Module) else []
        fitting, has_others = [], self.rules.has_unimported_extension(name)
        for path in sorted({path for module in modules for path in self.rules.files_of(module)}):
            file = self._project.source(path) if self.rules.may_extend(path, name) else None
            for definition in file.named(name) if file else ():
                if definition.extends in types - {""}:
                    fitting.append(Symbol.of(path, definition))
                has_others = has_others or bool(definition.extends)
        if fitting:
            return agreed(fitting)
        return unknown(name) if has_others else None
