"""Looks a name up: in the scopes around a place, in a module, and through imports."""

from __future__ import annotations

from collections import defaultdict

from gitnexus_kit.analysis.meanings import (
    Evaluator,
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
    chosen,
    missing,
    unknown,
)
from gitnexus_kit.analysis.rules.base import Destination, NoSuchModule, Offer, Route, Rules
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Import, Kind

WILDCARD = "*"


class Names:
    def __init__(self, rules: Rules, evaluator: Evaluator, earlier_rules: Rules | None) -> None:
        """`earlier_rules` are those of the project before a change, if this is the one after."""
        self._rules, self._evaluator, self._earlier_rules = rules, evaluator, earlier_rules
        self._project = rules.project
        self._bound: dict[SourceFile, dict[tuple[str, str], list[Import]]] = {}
        self._located: dict[tuple[Place, str], Destination] = {}

    def in_scope(self, place: Place, name: str, role: Role) -> Meaning:
        """What a name that stands alone means."""
        file = place.file
        uncertain: list[Meaning] = []  # from places that may have the name without showing it
        is_in_function = False
        for scope in file.enclosing(place.holder):
            if scope.kind.is_type or scope.kind is Kind.EXTENSION:
                is_own_value = place.holder == f"{scope.qualified}.{name}"  # `run = wrap(run)`
                meaning = self._in_type(file, scope, name, role, is_in_function or is_own_value)
            else:
                meaning = self._bound_in(Place(file, scope.qualified), name, role)
            if isinstance(meaning, Unknown | Outside) and scope.kind.is_type:
                uncertain.append(meaning)
            elif meaning is not None:
                return meaning
            is_in_function = is_in_function or scope.kind.is_callable
            if scope.kind is Kind.MODULE and not self._rules.modules_see_outwards:
                break
        else:
            if (meaning := self._bound_in(Place(file), name, role)) is not None:
                return meaning
        return self._from_other_files(place, name, role, uncertain)

    def in_block(self, place: Place, name: str, role: Role) -> Meaning:
        """A name that a callback, or another block around the place, defines."""
        file = place.file
        for holder in (*(scope.qualified for scope in file.enclosing(place.holder)), ""):
            local = [
                each for each in file.member(holder, name) if each.block and not each.is_property
            ]
            if local:
                return chosen(file.path, local, role)
        return unknown(name)

    def in_module(self, module: Module, name: str, role: Role) -> Meaning:
        """What other files get from a module under a name."""
        meanings: list[Meaning] = []
        wildcards: list[tuple[SourceFile, Import]] = []
        submodule = self._rules.submodule(module, name)
        is_open = False
        for path in self._rules.files_of(module):
            if not self._rules.may_offer(module, path, name):
                continue
            file = self._project.source(path)
            if file is None:
                is_open = True
                continue
            offer = self._rules.offer(module, file, name)
            meanings += self._offered(module, file, offer, name, role)
            meanings += self._replacements(file, offer, name, role)
            wildcards += [(file, entry) for entry in offer.wildcards]
            is_open = is_open or file.may_hide(name)
        if meanings:
            return self._one_of(meanings)
        if submodule:
            return submodule
        brought = [self._through_wildcard(file, entry, name, role) for file, entry in wildcards]
        absent = unknown(name) if is_open else self._rules.absent_from(module, name)
        return _best_of([*brought, absent])

    def imported(self, file: SourceFile, entry: Import, role: Role) -> Meaning:
        """What an import names: the member, or else the whole module."""
        place = Place(file, entry.holder)
        if not entry.module:  # `export { name }`
            return self._evaluator.evaluate(place, (entry.name,), role)
        meaning = self._follow(self.locate(place, entry.module))
        if entry.name:
            meaning = self._evaluator.member(meaning, entry.name, role)
        if isinstance(meaning, Missing) and entry.is_optional:
            return Unknown(meaning.names)
        return meaning

    def locate(self, place: Place, module: str) -> Destination:
        if (place, module) not in self._located:
            located = self._rules.locate(place, module)
            # A module that the project had and has no more did not turn into a library,
            # unless the project now says that it needs one of that name.
            is_assumed = isinstance(located, Outside) and not located.is_certain
            earlier = self._earlier_rules
            if is_assumed and earlier and isinstance(earlier.locate(place, module), Route):
                is_replaced = self._rules.is_required(place, module)
                located = located if is_replaced else NoSuchModule(module)
            elif earlier and isinstance(located, Unknown):
                is_dead = self._rules.is_dead_alias(earlier, place, module)
                located = NoSuchModule(module) if is_dead else located
            self._located[place, module] = located
        return self._located[place, module]

    def bindings(self, file: SourceFile) -> dict[tuple[str, str], list[Import]]:
        """A file's imports, by their holder and the name that each binds."""
        if file not in self._bound:
            self._bound[file] = defaultdict(list)
            for entry in file.outline.imports:
                if entry.binds:
                    name = WILDCARD if entry.is_wildcard else self._rules.bound_name(file, entry)
                    self._bound[file][entry.holder, name].append(entry)
        return self._bound[file]

    def visible_modules(self, place: Place) -> list[Module]:
        """Those whose names can be used here without being imported one by one."""
        modules = self._rules.surroundings(place)
        for entry in self._wildcards_at(place):
            module = self.imported(place.file, entry, Role.VALUE)
            if isinstance(module, Module):
                modules.append(module)
        return modules

    def _in_type(
        self, file: SourceFile, scope: Definition, name: str, role: Role, skips_body: bool
    ) -> Meaning | None:
        if self._rules.members_are_bare and scope.kind.is_type:
            member = self._evaluator.member(Instance(Symbol.of(file.path, scope)), name, role)
            return None if isinstance(member, Missing) else member
        own = file.member(scope.qualified, name)
        if own and not skips_body and self._rules.class_body_is_scope:
            return chosen(file.path, own, role)
        return None

    def _bound_in(self, place: Place, name: str, role: Role) -> Meaning | None:
        """What one scope defines or imports under a name."""
        file = place.file
        meanings: list[Meaning] = []
        definitions = []
        for definition in file.member(place.holder, name):
            is_reached = self._rules.members_are_bare or not definition.is_property
            if is_reached and not definition.block and not self._is_module_block(definition):
                definitions.append(definition)
        if definitions:
            meanings.append(chosen(file.path, definitions, role))
        imports = self.bindings(file).get((place.holder, name), [])
        for entry in imports:
            meanings.append(self._bound_by(file, entry, role))
        wildcards = self.bindings(file).get((place.holder, WILDCARD), [])
        meanings += self._replacements(file, Offer(definitions, imports, wildcards), name, role)
        return self._one_of(meanings) if meanings else None

    def _replacements(self, file: SourceFile, offer: Offer, name: str, role: Role) -> list[Meaning]:
        """What the wildcard imports below a name's last binding put in its place."""
        lines = [definition.first_line for definition in offer.definitions]
        lines += [entry.line for entry in offer.imports]
        if not (lines and self._rules.later_wildcard_wins):
            return []
        later = [entry for entry in offer.wildcards if entry.line > max(lines)]
        brought = [self._through_wildcard(file, entry, name, role) for entry in later]
        return [meaning for meaning in brought if isinstance(meaning, Symbol | Module)]

    def _is_module_block(self, definition: Definition) -> bool:
        """Where a namespace can span files, the rules find it and not the file."""
        return definition.kind is Kind.MODULE and not self._rules.modules_are_values

    def _bound_by(self, file: SourceFile, entry: Import, role: Role) -> Meaning:
        if not entry.name:
            entry = entry._replace(module=self._rules.bound_module(entry))
        return self.imported(file, entry, role)

    def _from_other_files(
        self, place: Place, name: str, role: Role, uncertain: list[Meaning]
    ) -> Meaning:
        for module in self._rules.surroundings(place):
            meaning = self._evaluator.member(module, name, role)
            if isinstance(meaning, Symbol | Module):
                return meaning
            if isinstance(meaning, Unknown):
                uncertain.append(meaning)
        for entry in self._wildcards_at(place):
            uncertain.append(self._through_wildcard(place.file, entry, name, role))
        undeclared = self._rules.undeclared(place, name)
        if isinstance(undeclared, Missing) and place.file.may_hide(name):
            undeclared = unknown(name)
        best = _best_of([*uncertain, undeclared])
        if isinstance(best, Symbol | Module) or (role is Role.CALLED and isinstance(best, Unknown)):
            return best
        if isinstance(undeclared, Outside):
            return undeclared
        # That a library's base or wildcard has it is only assumed, and safe only for a type.
        # An anonymous class or a block's receiver can bring any method, and `it` is any object.
        is_assumed = isinstance(best, Outside) and not best.is_certain
        is_type = role is not Role.CALLED and name[:1].isupper()
        return unknown(name) if is_assumed and not is_type else best

    def _wildcards_at(self, place: Place) -> list[Import]:
        holders = [scope.qualified for scope in place.file.enclosing(place.holder)]
        wildcards: list[Import] = []
        for holder in (*holders, ""):
            wildcards += self.bindings(place.file).get((holder, WILDCARD), ())
        if self._rules.modules_are_values:  # `export *` brings nothing into the file itself
            return [entry for entry in wildcards if not entry.is_reexport]
        return wildcards

    def _through_wildcard(self, file: SourceFile, entry: Import, name: str, role: Role) -> Meaning:
        source = self.imported(file, entry, Role.VALUE)
        if isinstance(source, Module) and not self._rules.wildcard_brings(source, name):
            return missing(name)
        return self._evaluator.member(source, name, role)

    def _offered(
        self, module: Module, file: SourceFile, offer: Offer, name: str, role: Role
    ) -> list[Meaning]:
        meanings: list[Meaning] = []
        if offer.definitions:
            meanings.append(chosen(file.path, offer.definitions, role))
        for entry in offer.imports:
            # `from . import cart` and `mod cart;` ask the module for its own submodule.
            located = self.locate(Place(file, entry.holder), entry.module) if entry.module else None
            asks_itself = located in (Route(module), Route(module, (name,)))
            if not (asks_itself and entry.name in (name, "")):
                meanings.append(self._bound_by(file, entry, role))
            elif submodule := self._rules.submodule(module, name):
                meanings.append(submodule)
        return meanings

    def _follow(self, located: Destination) -> Meaning:
        if isinstance(located, NoSuchModule):
            return Missing(frozenset())
        if not isinstance(located, Route):
            return located
        meaning: Meaning = located.module
        for name in located.members:
            meaning = self._evaluator.member(meaning, name, Role.TYPE)
        return meaning

    def _one_of(self, meanings: list[Meaning]) -> Meaning:
        for meaning in meanings:
            if not isinstance(meaning, Symbol):
                return agreed(meanings)
            if not (meaning.kind.is_type and self._rules.is_partial(meaning.path)):
                return agreed(meanings)
        return meanings[0]  # the parts of one type


def _best_of(meanings: list[Meaning]) -> Meaning:
    """Of the places that may each supply a name. The last one speaks if all lack it."""
    supplied = [meaning for meaning in meanings if isinstance(meaning, Symbol | Module)]
    if supplied:
        return agreed(supplied)
    for kind in (Unknown, Outside):
        for meaning in meanings:
            if isinstance(meaning, kind):
                return meaning
    return meanings[-1]
