"""Go's types that fitted an interface before the change, and no longer do.

A type does not name the interfaces that it fits. So this is sure only where a value of the type is
given as the interface, which is also the line that the compiler names.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import go_types
from gitnexus_kit.analysis.breaking.argument_types import type_at
from gitnexus_kit.analysis.breaking.callees import signature_of
from gitnexus_kit.analysis.breaking.lineage import Lineage, Member
from gitnexus_kit.analysis.breaking.receivers import value_of
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.meanings import Instance, Meaning, Missing, Place, Role, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import quote


class _Gap(NamedTuple):
    """A method of an interface that a type lacks, or has with another signature."""

    method: Member
    is_absent: bool
    is_sure: bool


class Interfaces:
    def __init__(self, changes: ChangeSet, spread: Reached) -> None:
        self._changes, self._spread = changes, spread

    def find(self) -> Iterator[Break]:
        if not self._spread.contract_names:
            return
        files = [f.after for f in self._spread.all_files() if f.after.outline.language == "go"]
        shown = set()
        for file in files:
            for line, holder, given, wanted in self._conversions(file):
                if isinstance(given, Instance) and isinstance(wanted, Instance):
                    shown.add((given.type, wanted.type))
                    yield from self._breaks(given.type, wanted.type, file.path, line, holder)
        for interface in self._changed_interfaces(files):
            for path, definition in _types_in(files):
                own = Symbol.of(path, definition)
                if (own, interface) not in shown and definition.kind is not Kind.INTERFACE:
                    for each in self._breaks(own, interface, path, definition.name_line, own.name):
                        yield each._replace(is_sure=False)

    def _conversions(self, file: SourceFile) -> Iterator[tuple[int, str, Meaning, Meaning]]:
        """The line, its holder, the value that is given there, and the type that is wanted."""
        after = self._changes.after
        for line, holder, given, wanted in file.outline.conversions:
            place = Place(file, holder)
            yield line, holder, value_of(after, place, given), value_of(after, place, wanted)
        calls = {call.spot: call for call in file.outline.calls}
        pairs = [
            (u, calls[at]) for u in file.outline.uses for at in file.spots_of(u) if at in calls
        ]
        for use, call in pairs:
            values = [value_of(after, Place(file, use.holder), each) for each in call.arguments]
            if not any(isinstance(each, Instance) for each in values):
                continue
            outcome = after.resolve(file, use)
            callee = outcome.symbols[-1] if isinstance(outcome, Resolved) else None
            home = after.project.source(callee.path) if callee else None
            if home and callee and callee.kind.is_callable:
                signature = signature_of(home, home.qualified(callee.qualified)[0])
                for parameter, value in zip(signature.positions, values, strict=False):
                    wanted_type = type_at(after, Place(home, signature.holder), parameter.type)
                    yield call.spot.line, use.holder, value, wanted_type

    def _changed_interfaces(self, files: list[SourceFile]) -> Iterator[Symbol]:
        for path, definition in _types_in(files):
            if definition.kind is Kind.INTERFACE and definition.name in self._spread.contract_names:
                symbol = Symbol.of(path, definition)
                if any(Lineage(self._changes.before, [symbol]).members()):  # else all types fitted
                    yield symbol

    def _breaks(
        self, own: Symbol, interface: Symbol, path: str, line: int, holder: str
    ) -> Iterator[Break]:
        if interface.kind is not Kind.INTERFACE or own == interface:
            return
        gaps = list(_gaps(self._changes.after, own, interface))
        before = self._changes.before
        existed = all(before.evaluator_for(e.path).definitions_of(e) for e in (own, interface))
        if not gaps or not existed or any(_gaps(before, own, interface)):
            return
        for method, is_absent, is_sure in gaps:
            name = method.definition.name
            lack = f"it lacks {code(name)}" if is_absent else f"its {code(name)} has other types"
            named = f"{code(own.name)} in {quote(own.path)}"
            yield Break(
                path=path,
                line=line,
                name=name,
                was_in=method.file.path,
                symbols=(method.symbol,),
                holder=holder,
                is_sure=is_sure,
                breakage=Breakage.UNIMPLEMENTED,
                reason=f"{named} no longer implements {code(interface.name)}: {lack}",
            )


def _types_in(files: list[SourceFile]) -> Iterator[tuple[str, Definition]]:
    for file in files:
        yield from ((file.path, each) for each in file.outline.definitions if each.kind.is_type)


def _gaps(resolver: Resolver, own: Symbol, interface: Symbol) -> Iterator[_Gap]:
    evaluator = resolver.evaluator_for(own.path)
    for wanted in Lineage(resolver, [interface]).members():
        member = evaluator.members.of(own, wanted.definition.name, Role.CALLED)
        if isinstance(member, Missing):
            yield _Gap(wanted, is_absent=True, is_sure=True)
        if not isinstance(member, Symbol) or member.kind is not Kind.METHOD:
            continue
        mine, theirs = _types_of(evaluator.definitions_of(member)[0]), _types_of(wanted.definition)
        home = resolver.project.source(member.path)
        if list(map(len, mine)) != list(map(len, theirs)):
            yield _Gap(wanted, is_absent=False, is_sure=True)
            continue
        differences = []
        for own_type, wanted_type in zip(chain(*mine), chain(*theirs), strict=True):
            if home and go_types.bare(own_type) != go_types.bare(wanted_type):
                first = go_types.read(resolver, home, own_type)
                second = go_types.read(resolver, wanted.file, wanted_type)
                differences.append(bool(first and second and first != second))
        if differences:
            yield _Gap(wanted, is_absent=False, is_sure=any(differences))


def _types_of(method: Definition) -> tuple[list[str], list[str]]:
    """Of its parameters and its results."""
    return [each.type for each in method.parameters or ()], list(method.written_types)
