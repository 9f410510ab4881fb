"""Classes that lack a method which their bases now demand."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking.lineage import Member
from gitnexus_kit.analysis.breaking.subtypes import Subtype, takes_place_of
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.contracts import is_required
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Resolved
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import quote


class Unimplemented:
    def __init__(
        self, changes: ChangeSet, spread: Reached, subtypes: list[tuple[Subtype, Subtype]]
    ) -> None:
        self._changes, self._spread, self._subtypes = changes, spread, subtypes
        self._bases = {base for _, now in subtypes for base in now.ancestors.types}

    def find(self) -> Iterator[Break]:
        for then, now in self._subtypes:
            yield from self._unimplemented(then, now)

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
            yield Break(
                path=now.file.path,
                line=now.line,
                name=name,
                was_in=base.path,
                symbols=(base,),
                holder=now.holder,
                is_sure=is_sure,
                breakage=Breakage.UNIMPLEMENTED,
                reason=reason,
            )

    def _is_made(self, subtype: Subtype) -> bool:
        """Python only refuses to make the object, so a class that is only a base is not broken."""
        assert subtype.definition
        classes = [subtype.definition, *(each for _, each in subtype.ancestors.declarations())]
        has_metaclass = any(word.endswith("ABCMeta") for each in classes for word in each.modifiers)
        if not (has_metaclass or any(map(subtype.ancestors.has_base, ("ABC", "Protocol")))):
            return False
        symbol = Symbol.of(subtype.file.path, subtype.definition)
        if symbol not in self._bases:
            return True
        for file in self._spread.all_files():
            for use in file.after.uses_named(symbol.name):
                if use.is_call and self._changes.after.resolve(file.after, use) == Resolved(
                    (symbol,)
                ):
                    return True
        return False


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
        supplied = [e for e in inherited if not is_required(e.definition, e.owner)]
        candidates = [(subtype.file, each) for each in subtype.own(required.name)]
        candidates += [(each.file, each.definition) for each in supplied]
        if not (subtype.definition and subtype.definition.parameters is not None):  # not a record
            candidates = [each for each in candidates if not _is_only_a_field(*each)]
        if not any(takes_place_of(file, each, member) for file, each in candidates):
            yield member


def _is_only_a_field(file: SourceFile, member: Definition) -> bool:
    """In Java it implements no method, unless Lombok generates one."""
    is_field = file.outline.language == "java" and member.kind is Kind.VARIABLE
    return is_field and not (file.uses_named("Getter") or file.uses_named("Setter"))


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
