"""What a call of a function, a method or a type must give, in one version of the project."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.breaking import records
from gitnexus_kit.analysis.breaking.fit import Signature
from gitnexus_kit.analysis.breaking.lineage import Lineage, Member
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.rules.base import name_set
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind, Parameter, Passing

# Any other decorator may give a function or a class that takes something else.
_KEEP_THE_SIGNATURE = name_set("""
    abstractmethod asynccontextmanager cache classmethod contextmanager deprecated final lru_cache
    overload override runtime_checkable staticmethod total_ordering
""")
_MAKE_A_PROPERTY = name_set("cached_property property setter")
_GENERATE_CONSTRUCTORS = ("Constructor", "Builder", "Data", "Value")  # Lombok's annotations


class Callee(NamedTuple):
    symbol: Symbol  # the definition that states the parameters
    signatures: tuple[Signature, ...]  # a call must fit one
    is_sure: bool = True  # if not, a decorator or a library's type may take other calls


def callee_of(
    resolver: Resolver, symbol: Symbol, owner: Symbol | None = None, is_on_type: bool = False
) -> Callee | None:
    """`owner` is the type on which a method is called, if known. None if any call may fit."""
    file = resolver.project.source(symbol.path)
    if file is None or not file.qualified(symbol.qualified):
        return None
    if symbol.kind.is_type:
        return _constructor(resolver, file, symbol)
    if not symbol.kind.is_callable:
        return None
    if file.outline.language == "java":
        return _java_method(resolver, file, symbol, owner)
    overloads = file.qualified(symbol.qualified)
    return _of_overloads(symbol, file, overloads, is_on_type)


def signature_of(file: SourceFile, definition: Definition, is_on_type: bool = False) -> Signature:
    parameters, language = definition.parameters or (), file.outline.language
    is_method = definition.kind is Kind.METHOD
    if (
        language == "python"
        and is_method
        and parameters
        and parameters[0].passing is not Passing.REST
    ):
        is_bound = "classmethod" in definition.decorators or not is_on_type
        if is_bound and "staticmethod" not in definition.decorators:
            parameters = parameters[1:]
    elif language == "go" and is_method and is_on_type:  # as in `Store.Load(store, key)`
        parameters = (Parameter("", Passing.POSITION), *parameters)
    elif family_of(file.path) == "javascript":
        parameters = tuple(_optional_if_void(file, definition, each) for each in parameters)
    results = len(definition.written_types) if language == "go" else None
    return Signature(parameters, file.path, definition.qualified, results)


def keeps_its_signature(definition: Definition) -> bool:
    return _KEEP_THE_SIGNATURE.issuperset(definition.decorators)


def is_accessor(definition: Definition) -> bool:
    """A call of it is a call of what it gives."""
    has_keyword = "get" in definition.modifiers or "set" in definition.modifiers
    return has_keyword or not _MAKE_A_PROPERTY.isdisjoint(definition.decorators)


def _of_overloads(
    symbol: Symbol, file: SourceFile, overloads: list[Definition], is_on_type: bool = False
) -> Callee | None:
    if any(each.parameters is None or is_accessor(each) for each in overloads):
        return None
    is_sure = all(map(keeps_its_signature, overloads))
    if family_of(file.path) == "javascript":
        # Callers see only the overloads, and not the implementation behind them.
        overloads = [each for each in overloads if not each.has_body] or overloads
        # In `const run: Task = () => {}` it is the type that says what a call gives.
        is_sure = not any(":" in each.modifiers for each in overloads)
    signatures = tuple(signature_of(file, each, is_on_type) for each in overloads)
    return Callee(symbol, signatures, is_sure)


def _optional_if_void(file: SourceFile, function: Definition, parameter: Parameter) -> Parameter:
    """An alias may stand for `void`, and so may a type parameter of a method's class."""
    names = parameter.type.split(" | ")
    is_aliased = any(each.value == ("void",) for name in names for each in file.member("", name))
    is_generic = not set(names).isdisjoint(file.outline.type_parameters)
    is_void = "void" in names or is_aliased or (is_generic and function.kind is Kind.METHOD)
    return parameter._replace(is_optional=True) if is_void else parameter


def _java_method(
    resolver: Resolver, file: SourceFile, symbol: Symbol, owner: Symbol | None
) -> Callee | None:
    """Its overloads may lie in any of the ancestors."""
    declaring = [Symbol.of(file.path, each) for each in file.qualified(symbol.owner)]
    types = [each for each in (owner, *declaring) if each and each.kind.is_type]
    lineage = Lineage(resolver, list(types))
    methods = [each for each in lineage.named(symbol.name) if each.definition.kind.is_callable]
    if not methods or any(each.definition.parameters is None for each in methods):
        return None
    signatures = tuple(signature_of(each.file, each.definition) for each in methods)
    return Callee(symbol, signatures, is_sure=not lineage.may_hide(symbol.name))


def _constructor(resolver: Resolver, file: SourceFile, symbol: Symbol) -> Callee | None:
    declarations = resolver.evaluator_for(file.path).definitions_of(symbol)
    if len(declarations) != 1 or symbol.kind not in (Kind.CLASS, Kind.ENUM):
        return None
    family, lineage = family_of(file.path), Lineage(resolver, [symbol])
    if file.outline.language == "java":
        return _java_constructor(file, declarations[0])
    if family == "go":
        return Callee(symbol, tuple(records.go_literals(file, declarations[0])))
    if family == "python":
        return _python_constructor(lineage, symbol)
    if family == "javascript" and symbol.kind is Kind.CLASS:
        return _inherited_constructor(lineage, symbol)
    return None


def _java_constructor(file: SourceFile, owner: Definition) -> Callee | None:
    if any(name.endswith(_GENERATE_CONSTRUCTORS) for name in owner.decorators):
        return None
    own = [each for each in file.member(owner.qualified, owner.name) if each.kind.is_callable]
    signatures = [signature_of(file, each) for each in own if each.parameters is not None]
    if owner.parameters is not None or not own:  # a record, or a class without any
        signatures.append(signature_of(file, owner))
    return Callee(Symbol.of(file.path, own[0] if own else owner), tuple(signatures))


def _inherited_constructor(lineage: Lineage, symbol: Symbol) -> Callee | None:
    for file, owner in lineage.declarations():
        if own := file.member(owner.qualified, "constructor"):
            return _of_overloads(Symbol.of(file.path, own[0]), file, own)
        if file.outline.language == "javascript":
            return None
        if "extends" not in owner.modifiers:  # any other base is only implemented
            return Callee(symbol, (Signature(()),))
        if lineage.is_foreign_subclass(owner):
            return None
    return None


def _python_constructor(lineage: Lineage, symbol: Symbol) -> Callee | None:
    classes = list(lineage.declarations())
    is_sure = not lineage.named("__new__") and not any(map(_may_be_made_otherwise, classes))
    for position, (file, owner) in enumerate(classes):
        if own := file.member(owner.qualified, "__init__"):
            callee = _of_overloads(Member(file, owner, own[0]).symbol, file, own)
            # A library's class may stand before this one in the order of look-up.
            is_first = position == 0 or len(classes[0][1].bases) == 1 or not lineage.foreign
            return callee and callee._replace(is_sure=callee.is_sure and is_sure and is_first)
        if signature := records.python_fields(lineage, position):
            return Callee(Symbol.of(file.path, owner), (signature,), is_sure)
    if lineage.may_hide("__init__") or not is_sure:
        return None
    return Callee(symbol, (Signature(()),))


def _may_be_made_otherwise(declaration: tuple[SourceFile, Definition]) -> bool:
    _, owner = declaration
    has_metaclass = any(
        each.startswith("metaclass") and not each.endswith("ABCMeta") for each in owner.modifiers
    )
    return has_metaclass or not set(owner.decorators) <= _KEEP_THE_SIGNATURE | records.DECORATORS
