"""Subtypes that a change to their base has left behind, where types name their bases."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking.argument_types import cannot_be, type_at
from gitnexus_kit.analysis.breaking.callees import is_accessor, keeps_its_signature, signature_of
from gitnexus_kit.analysis.breaking.fit import Signature, misfit
from gitnexus_kit.analysis.breaking.lineage import Lineage, Member, own_members
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.contracts import is_required
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Meaning, Place, Symbol
from gitnexus_kit.analysis.resolver import Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.symbols.outline import Call, Definition, Kind, Passing, Spot
from gitnexus_kit.text import count, quote

_LANGUAGES = ("python", "typescript", "tsx", "javascript", "java")
_TYPE_ARGUMENTS = re.compile(r"<.*>")


class Subtype(NamedTuple):
    """A class with bases, or an anonymous one, on one side of the change."""

    file: SourceFile
    definition: Definition | None
    line: int
    holder: str
    members: list[Definition]
    ancestors: Lineage

    @property
    def name(self) -> str:
        return self.definition.name if self.definition else self.ancestors.types[0].name

    def own(self, name: str) -> list[Definition]:
        if self.definition:  # with the fields that a constructor sets
            return self.file.member(self.definition.qualified, name)
        return [each for each in self.members if each.name == name]


class Overrides:
    def __init__(self, changes: ChangeSet, spread: Spread) -> None:
        self._changes, self._spread = changes, spread

    def find(self) -> Iterator[Break]:
        for then, now in self._subtypes:
            involved = {each.path for each in (*then.ancestors.types, *now.ancestors.types)}
            if not self._changes.files.keys().isdisjoint({now.file.path, *involved}):
                yield from self._unimplemented(then, now)
                for member in now.members:
                    yield from self._left_behind(then, now, member)

    @cached_property
    def _subtypes(self) -> list[tuple[Subtype, Subtype]]:
        """Each before and after. What is new stands before as it would have among the old bases."""
        pairs: list[tuple[Subtype, Subtype]] = []
        if self._spread.contract_names:
            for file in self._spread.all_files():
                if file.after.outline.language in _LANGUAGES:
                    pairs += [*self._classes(file), *self._anonymous_classes(file)]
        return pairs

    def _classes(self, file: FileChange) -> Iterator[tuple[Subtype, Subtype]]:
        for before, after in file.pairs:
            if after and after.bases and after.kind.is_type:
                now = _class(self._changes.after, file.after, after)
                if before:
                    yield _class(self._changes.before, file.before, before), now
                else:
                    yield now._replace(ancestors=self._as_before(now)), now

    def _anonymous_classes(self, file: FileChange) -> Iterator[tuple[Subtype, Subtype]]:
        source = file.after
        bodies = {call.spot: call.body_lines for call in source.outline.calls if call.body_lines}
        for use in source.outline.uses if bodies else ():
            for spot in bodies.keys() & source.spots_of(use):
                outcome = self._changes.after.resolve(source, use)
                if not isinstance(outcome, Resolved):
                    continue
                first, last = bodies[spot]
                inside = [d for d in source.outline.definitions if first <= d.name_line <= last]
                members = [each for each in inside if each.holder == use.holder]
                ancestors = Lineage(self._changes.after, [outcome.symbols[0]])
                now = Subtype(source, None, spot.line, use.holder, members, ancestors)
                yield now._replace(ancestors=self._as_before(now)), now

    def _as_before(self, now: Subtype) -> Lineage:
        old_paths = self._changes.before.project.paths
        types = [each for each in now.ancestors.types if each.path in old_paths]
        return Lineage(self._changes.before, list(types))

    def _unimplemented(self, then: Subtype, now: Subtype) -> Iterator[Break]:
        if not _is_concrete(now) or not then.ancestors.types:
            return
        lacked = list(_lacking(then)) if _is_concrete(then) else []
        is_python = now.file.outline.language == "python"
        if is_python and lacked:  # it was abstract all along
            return
        excused = {each.definition.name for each in lacked}
        for required in _lacking(now):
            name, base = required.definition.name, required.symbol
            if name in excused:
                continue
            is_sure = not _may_inherit(now, name) and (not is_python or self._is_made(now))
            demand = f"{code(base.qualified)} in {quote(base.path)}"
            reason = f"{code(now.name)} does not implement {demand}"
            if not now.definition:
                reason = f"this class does not implement {demand}"
            about = (now.holder, is_sure, Breakage.UNIMPLEMENTED, reason)
            yield Break(now.file.path, now.line, name, base.path, (base,), *about)

    def _is_made(self, subtype: Subtype) -> bool:
        """Python only refuses to make the object, so a class that is only a base is not broken."""
        assert subtype.definition
        classes = [subtype.definition, *(each for _, each in subtype.ancestors.declarations())]
        has_metaclass = any(word.endswith("ABCMeta") for each in classes for word in each.modifiers)
        if not (has_metaclass or any(map(subtype.ancestors.has_base, ("ABC", "Protocol")))):
            return False
        symbol = Symbol.of(subtype.file.path, subtype.definition)
        if not any(symbol in now.ancestors.types for _, now in self._subtypes):
            return True
        for file in self._spread.all_files():
            for use in file.after.uses_named(symbol.name):
                if use.is_call and self._changes.after.resolve(file.after, use) == Resolved(
                    (symbol,)
                ):
                    return True
        return False

    def _left_behind(self, then: Subtype, now: Subtype, member: Definition) -> Iterator[Break]:
        rules = self._changes.after.evaluator_for(now.file.path).rules
        if not member.kind.is_callable or member.name in (*rules.constructors, now.name):
            return
        old = _overridden(then.ancestors, now.file, member)
        if not old or {"static", "private"} & set(member.modifiers):
            return
        base, new = old[0].symbol, _overridden(now.ancestors, now.file, member)
        named = f"{code(base.qualified)} in {quote(base.path)}"
        is_marked = "override" in map(str.lower, (*member.modifiers, *member.decorators))
        must_override = is_marked and not now.ancestors.may_hide(member.name, or_demand=True)
        if new:
            why = _conflict(self._changes.after, now.file, member, new[0])
            if not why or _conflict(self._changes.before, now.file, member, old[0]):
                return
            is_sure = all(map(keeps_its_signature, (member, new[0].definition)))
            is_sure = is_sure and _is_binding(now.file, member, new[0])
            reason = f"this override no longer fits {named}, which {why}"
        elif now.ancestors.named(member.name):  # in Java, it has become an overload
            is_sure = must_override
            reason = f"{named} now has other parameters than this override"
        else:
            successor = self._changes.successor(base)
            reason = f"{quote(base.path)} no longer has {code(base.qualified)} to override"
            if successor and successor.name != base.name:
                reason += f": it is now {code(successor.qualified)}"
            is_sure = must_override or bool(successor and self._is_bypassed(now, base, successor))
            if not is_sure and base not in self._changes.removed.get(base.name, ()):
                return
        about = (member.qualified, is_sure, Breakage.OVERRIDE, reason)
        yield Break(now.file.path, member.name_line, member.name, base.path, (base,), *about)

    def _is_bypassed(self, subtype: Subtype, base: Symbol, successor: Symbol) -> bool:
        """An override without a mark still compiles, but what called it now calls the new name."""
        if successor.name == base.name or subtype.own(successor.name):
            return False
        for file in self._changes.files.values():
            has_switched = file.before.uses_named(base.name) and not file.after.uses_named(
                base.name
            )
            if has_switched and file.after.uses_named(successor.name):
                return True
        return False


def _class(resolver: Resolver, file: SourceFile, definition: Definition) -> Subtype:
    symbol = Symbol.of(file.path, definition)
    bases: list[Meaning] = resolver.evaluator_for(file.path).members.bases(symbol)
    members, ancestors = own_members(file, definition), Lineage(resolver, bases)
    return Subtype(file, definition, definition.name_line, definition.qualified, members, ancestors)


def _is_concrete(subtype: Subtype) -> bool:
    own = subtype.definition
    if own is None:
        return True
    if own.kind is not Kind.CLASS or "abstract" in own.modifiers:
        return False
    is_declared_abstract = any(base[-1] in ("ABC", "Protocol") for base in own.bases)
    return not is_declared_abstract and not any(is_required(each, own) for each in subtype.members)


def _lacking(subtype: Subtype) -> Iterator[Member]:
    """What its ancestors demand and nothing supplies."""
    seen = set()
    for member in subtype.ancestors.members():
        required = member.definition
        if not is_required(required, member.owner) or required.signature in seen:
            continue
        seen.add(required.signature)
        inherited = subtype.ancestors.named(required.name)
        supplied = [e.definition for e in inherited if not is_required(e.definition, e.owner)]
        candidates = [*subtype.own(required.name), *supplied]
        if not any(_takes_place_of(subtype.file, each, member) for each in candidates):
            yield member


def _may_inherit(subtype: Subtype, name: str) -> bool:
    """From a library's class, or by code that a decorator generates."""
    if subtype.file.outline.language == "python":
        return subtype.ancestors.may_hide(name)
    classes = [each for _, each in subtype.ancestors.declarations()]
    classes += [subtype.definition] if subtype.definition else []
    for each in classes:
        if subtype.ancestors.is_foreign_subclass(each):
            return True
        if any(word.startswith(("Data", "Getter", "Setter", "Value")) for word in each.decorators):
            return True
    is_merged = subtype.definition and len(subtype.file.qualified(subtype.definition.qualified)) > 1
    return bool(is_merged) or name in ("equals", "hashCode", "toString")


def _overridden(ancestors: Lineage, file: SourceFile, method: Definition) -> list[Member]:
    namesakes = ancestors.named(method.name)
    visible = [each for each in namesakes if "private" not in each.definition.modifiers]
    return [each for each in visible if _takes_place_of(file, method, each)]


def _takes_place_of(file: SourceFile, method: Definition, base: Member) -> bool:
    """Only Java also goes by the parameters."""
    own, others = method.parameters, base.definition.parameters
    if file.outline.language != "java" or own is None or others is None:
        return True
    if len(own) != len(others):
        return False
    for mine, theirs in zip(own, others, strict=True):
        erased = _erased(theirs.type)
        is_variable = erased.rstrip("[] ") in base.file.outline.type_parameters
        is_variable = is_variable or len(mine.type) == 1  # an ancestor's method supplies it
        if mine.type and theirs.type and _erased(mine.type) != erased and not is_variable:
            return False
    return True


def _erased(written: str) -> str:
    return _TYPE_ARGUMENTS.sub("", written).rpartition(".")[2].rpartition(" ")[2]


def _conflict(resolver: Resolver, file: SourceFile, method: Definition, base: Member) -> str:
    """Words that follow the base's name; empty if the override fits it."""
    if file.outline.language == "java":
        return _conflict_in_java(resolver, file, method, base)
    overloads = base.file.qualified(base.definition.qualified)
    is_plain = len(overloads) == 1 and len(file.qualified(method.qualified)) == 1
    if not is_plain or any(e.parameters is None or is_accessor(e) for e in (method, *overloads)):
        return ""
    own, other = signature_of(file, method), signature_of(base.file, base.definition)
    if file.outline.language != "python":
        needed = sum(not each.is_optional for each in own.positions)
        takes_more = needed > len(other.positions) and not other.takes(Passing.REST)
        return f"now takes {count(len(other.positions), 'argument')}" if takes_more else ""
    if other.takes(Passing.REST) and other.takes(Passing.OTHER_KEYWORDS):
        return ""
    fits = not any(misfit(own, call) for call in _calls_of(other, with_optional=True))
    return "" if fits else "now takes other arguments"


def _conflict_in_java(
    resolver: Resolver, file: SourceFile, method: Definition, base: Member
) -> str:
    other = base.definition
    if "final" in other.modifiers:
        return "is now final"
    is_public = "public" in other.modifiers or base.owner.kind is Kind.INTERFACE
    owners = file.enclosing(method.holder)[:1]
    is_in_interface = any(each.kind is Kind.INTERFACE for each in owners)
    if is_public and "public" not in method.modifiers and not is_in_interface:
        return "is now public"
    mine, theirs = "".join(method.written_types), "".join(other.written_types)
    given = type_at(resolver, Place(file, method.qualified), mine)
    wanted = type_at(resolver, Place(base.file, other.qualified), theirs)
    if (mine == "void") != (theirs == "void") or cannot_be(resolver, given, wanted):
        return f"now returns {code(theirs)}"
    return ""


def _is_binding(file: SourceFile, method: Definition, base: Member) -> bool:
    """In Python, an optional parameter that the override lacks only hurts once it is given."""
    if file.outline.language != "python":
        return True
    own, other = signature_of(file, method), signature_of(base.file, base.definition)
    return any(misfit(own, call) for call in _calls_of(other, with_optional=False))


def _calls_of(signature: Signature, with_optional: bool) -> Iterator[Call]:
    """The shortest call that it takes, and the longest."""
    for is_longest in (False, True) if with_optional else (False,):
        given = [each for each in signature.parameters if is_longest or not each.is_optional]
        positions = tuple(() for each in given if each in signature.positions)
        keywords = tuple(each.name for each in given if each.passing is Passing.KEYWORD)
        yield Call("", Spot(0, 0), positions, keywords)
