"""Overrides that a change to their base has left behind."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking.callees import is_accessor, keeps_its_signature, signature_of
from gitnexus_kit.analysis.breaking.fit import Signature, misfit
from gitnexus_kit.analysis.breaking.lineage import Lineage, Member
from gitnexus_kit.analysis.breaking.subtypes import Subtype, has_same_parameters, takes_place_of
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Call, Definition, Passing, Spot
from gitnexus_kit.text import count, quote


class Overrides:
    def __init__(self, changes: ChangeSet, subtypes: list[tuple[Subtype, Subtype]]) -> None:
        self._changes, self._subtypes = changes, subtypes

    def find(self) -> Iterator[Break]:
        for then, now in self._subtypes:
            for member in now.members:
                yield from self._left_behind(then, now, member)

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
            why = _conflict_with_all(self._changes.after, now.file, member, new)
            if not why or _conflict_with_all(self._changes.before, now.file, member, old):
                return
            is_sure = _is_binding(now.file, member, new[0])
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
        yield Break(
            path=now.file.path,
            line=member.name_line,
            name=member.name,
            was_in=base.path,
            symbols=(base,),
            holder=member.qualified,
            is_sure=is_sure,
            breakage=Breakage.OVERRIDE,
            reason=reason,
        )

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


def _overridden(ancestors: Lineage, file: SourceFile, method: Definition) -> list[Member]:
    namesakes = ancestors.named(method.name)
    visible = [each for each in namesakes if "private" not in each.definition.modifiers]
    bases = [each for each in visible if takes_place_of(file, method, each)]
    if file.outline.language == "java":
        bases.sort(key=lambda base: not has_same_parameters(method, base.definition))
    return bases


def _conflict_with_all(
    resolver: Resolver, file: SourceFile, method: Definition, bases: list[Member]
) -> str:
    """Where a type parameter hides which of Java's overloads it overrides, it may fit any."""
    is_open = file.outline.language == "java" and not has_same_parameters(
        method, bases[0].definition
    )
    reasons = [
        _conflict(resolver, file, method, each) for each in (bases if is_open else bases[:1])
    ]
    return reasons[0] if all(reasons) else ""


def _conflict(resolver: Resolver, file: SourceFile, method: Definition, base: Member) -> str:
    """Words that follow the base's name; empty if the override fits it."""
    if file.outline.language == "java":
        from gitnexus_kit.analysis.breaking.java import overriding  # only Java pays for it

        return overriding.conflict(resolver, file, method, base)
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


def _is_binding(file: SourceFile, method: Definition, base: Member) -> bool:
    if file.outline.language == "java":  # against a type parameter, it may be an overload
        return "Override" in method.decorators or has_same_parameters(method, base.definition)
    if not all(map(keeps_its_signature, (method, base.definition))):
        return False
    if file.outline.language != "python":
        return True
    # An optional parameter that the override lacks only hurts once it is given.
    own, other = signature_of(file, method), signature_of(base.file, base.definition)
    return any(misfit(own, call) for call in _calls_of(other, with_optional=False))


def _calls_of(signature: Signature, with_optional: bool) -> Iterator[Call]:
    """The shortest call that it takes, and the longest."""
    for is_longest in (False, True) if with_optional else (False,):
        given = [each for each in signature.parameters if is_longest or not each.is_optional]
        positions = tuple(() for each in given if each in signature.positions)
        keywords = tuple(each.name for each in given if each.passing is Passing.KEYWORD)
        yield Call("", Spot(0, 0), positions, keywords)
