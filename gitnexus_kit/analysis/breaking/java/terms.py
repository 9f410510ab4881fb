"""The types of the terms at one place in Java code, and the members that they name."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.breaking.java import containers, jdk
from gitnexus_kit.analysis.breaking.java.types import ARRAY, Type, Types
from gitnexus_kit.analysis.breaking.lineage import Member
from gitnexus_kit.analysis.meanings import Missing, Place, Role, Symbol
from gitnexus_kit.symbols.demand import Form, Term
from gitnexus_kit.symbols.expression import of_type
from gitnexus_kit.symbols.outline import Definition, Kind, Parameter, Passing


class Lookup(NamedTuple):
    """All that a name may mean in one type. No members means that the type certainly has none."""

    owner: Type
    members: list[Member]


class Terms:
    def __init__(self, types: Types, place: Place) -> None:
        self.types, self.place = types, place
        self.consulted: list[Symbol] = []  # the definitions on which its answers rest

    def type_of(self, term: Term | None) -> Type | None:
        """A type's name has that type, as an object of it has."""
        result = self._type_of(term) if term else None
        if result and result.symbol:
            self.consulted += reversed(self.types.family(result.symbol).lineage.types)
        return result

    def look_up(self, term: Term) -> Lookup | None:
        """The fields that a name may mean, or the methods that a call or a reference may."""
        if term.of is None:
            return self._in_scope(term)
        owner = self.type_of(term.of)
        return self._in_type(owner, term) if owner else None

    def names_type(self, term: Term | None) -> bool:
        """Whether it is the name of one of the project's types, and not an object."""
        return self._type_named(_names_in(term)) is not None

    def is_missing(self, written: str) -> bool:
        """Whether the name of a type certainly leads nowhere."""
        evaluator = self.types.resolver.evaluator_for(self.place.file.path)
        steps = of_type(written, "java")
        is_implicit = jdk.may_need_no_import(steps[0])
        return not is_implicit and isinstance(
            evaluator.evaluate(self.place, steps, Role.TYPE), Missing
        )

    def member_type(self, owner: Type, member: Member, written: str) -> Type | None:
        """On a raw type, the types of all members are raw too."""
        declared = self.types.declared(member, written)
        is_raw = owner.symbol and self.types.family(owner.symbol).is_generic and not owner.arguments
        return _erased(declared) if is_raw else declared

    def _type_of(self, term: Term) -> Type | None:
        match term.form:
            case Form.TYPED:
                return self.types.read(self.place, term.text)
            case Form.THIS:
                return next(iter(self._types_around()), None)
            case Form.SUPER:
                return self._superclass()
            case Form.NAME:
                return self._of_name(term)
            case Form.CALL:
                return self._of_call(term)
            case Form.ELEMENT:
                container = self.type_of(term.of)
                return containers.element_of(container) if container else None
            case Form.PARAMETER if term.of and term.of.number == 1:
                container = self.type_of(term.of.of)
                given = containers.lambda_parameters(container, term.of.text) if container else ()
                return given[term.number] if term.number < len(given) else None
        return None

    def _of_name(self, term: Term) -> Type | None:
        lookup = self.look_up(term)
        if lookup and lookup.members:
            return self._of_members(lookup.owner, lookup.members)
        return self._type_named(_names_in(term))

    def _type_named(self, steps: tuple[str, ...]) -> Type | None:
        evaluator = self.types.resolver.evaluator_for(self.place.file.path)
        meaning = evaluator.evaluate(self.place, steps, Role.VALUE)
        return self.types.of_symbol(meaning) if isinstance(meaning, Symbol) else None

    def _of_call(self, term: Term) -> Type | None:
        if term.of is None:
            lookup = self._in_scope(term)
        elif (owner := self.type_of(term.of)) and not owner.symbol:
            return containers.result_of(owner, term.text)
        else:
            lookup = self._in_type(owner, term) if owner else None
        if lookup is None:
            return None
        overloads = [each for each in lookup.members if takes(each.definition, term.number)]
        return self._of_members(lookup.owner, overloads)

    def _of_members(self, owner: Type, members: list[Member]) -> Type | None:
        """An override may give a narrower type than its base, so all must agree."""
        results = set()
        for member in members:
            written = "".join(member.definition.written_types)
            if member.definition.kind.is_type or not written:  # or a constant of an enum
                named = member.definition if member.definition.kind.is_type else member.owner
                results.add(self.types.of_symbol(Symbol.of(member.file.path, named)))
            else:
                results.add(self.member_type(owner, member, written))
        return results.pop() if len(results) == 1 else None

    def _in_type(self, owner: Type, term: Term) -> Lookup | None:
        name, is_method = term.text, term.form is not Form.NAME
        if owner.symbol is None:
            return Lookup(owner, []) if _library_lacks(owner, name, is_method) else None
        family = self.types.family(owner.symbol)
        members = [each for each in family.lineage.named(name) if _is_named(each, is_method)]
        self.consulted += [each.symbol for each in reversed(members)]
        if members and not is_method and members[0].symbol.owner == owner.symbol.qualified:
            return Lookup(owner, members[:1])  # its own field hides any other
        # A library's interface is taken to add no overload to a class that has the method.
        is_declared = members and family.is_readable and not family.lineage.may_hide(name)
        return Lookup(owner, members) if is_declared or not family.may_inherit(name) else None

    def _in_scope(self, term: Term) -> Lookup | None:
        """The innermost type that has the name decides. After them come the static imports."""
        for around in self._types_around():
            lookup = self._in_type(around, term) if around else None
            if lookup is None or lookup.members:
                return None if lookup and _is_not_inherited(lookup) else lookup
        imports = [each for each in self.place.file.outline.imports if each.name == term.text]
        owner = self.types.read(self.place, imports[0].module) if len(imports) == 1 else None
        has_wildcard = any(each.is_wildcard for each in self.place.file.outline.imports)
        lookup = self._in_type(owner, term) if owner and not has_wildcard else None
        return lookup if lookup and lookup.members else None

    def _types_around(self) -> list[Type | None]:
        file = self.place.file
        around = [each for each in file.enclosing(self.place.holder) if each.kind.is_type]
        return [self.types.of_symbol(Symbol.of(file.path, each)) for each in around]

    def _superclass(self) -> Type | None:
        own = self._type_of(Term(Form.THIS))
        if not (own and own.symbol):
            return None
        file, definition = self.types.declaration(own.symbol)
        if "extends" not in definition.modifiers or not definition.bases:
            return None
        return self.types.read(Place(file, definition.holder), ".".join(definition.bases[0]))


def _is_not_inherited(lookup: Lookup) -> bool:
    """A base's private members hide nothing that lies further out."""
    for file, owner, definition in lookup.members:
        is_own = Symbol.of(file.path, owner) == lookup.owner.symbol
        if is_own or "private" not in definition.modifiers:
            return False
    return True


def _names_in(term: Term | None) -> tuple[str, ...]:
    """Those of `a.b.c`. Empty for any other term."""
    if term is None or term.form is not Form.NAME:
        return ()
    front = _names_in(term.of)
    return (*front, term.text) if front or term.of is None else ()


def parameters_of(definition: Definition) -> tuple[Parameter, ...] | None:
    """A record's component is also a method without any."""
    return () if definition.kind is Kind.VARIABLE else definition.parameters


def takes(definition: Definition, count: int) -> bool:
    parameters = parameters_of(definition)
    if parameters and parameters[-1].passing is Passing.REST:
        return count >= len(parameters) - 1
    return parameters is None or count == len(parameters)


def _is_named(member: Member, as_method: bool) -> bool:
    definition = member.definition
    if definition.kind.is_callable and "->" not in definition.modifiers:  # no field with a lambda
        return as_method and bool(definition.written_types)  # nor a constructor
    is_component = definition.name in [each.name for each in member.owner.parameters or ()]
    return is_component or not as_method


def _library_lacks(owner: Type, name: str, is_method: bool) -> bool:
    if owner.is_primitive:
        return True
    if not is_method:
        return name == "length" and (owner.name in jdk.COLLECTIONS or owner.name in jdk.FINAL)
    if name in jdk.METHODS[jdk.OBJECT]:
        return False
    return owner.name == ARRAY or name not in jdk.METHODS.get(owner.name, (name,))


def _erased(full: Type | None) -> Type | None:
    if full is None:
        return None
    elements = (_erased(full.arguments[0]),) if full.name == ARRAY else ()
    return full._replace(arguments=elements)
