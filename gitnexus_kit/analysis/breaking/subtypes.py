"""The classes with bases in the files that a change has reached, each before and after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.breaking.lineage import Lineage, Member, own_members
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.meanings import Meaning, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition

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


def affected(changes: ChangeSet, spread: Reached) -> list[tuple[Subtype, Subtype]]:
    """What is new stands before as it would have among the old bases."""
    if not spread.contract_names or all(map(_changes_only_functions, changes.files.values())):
        return []
    pairs = []
    for file in spread.all_files():
        if file.after.outline.language not in _LANGUAGES:
            continue
        for then, now in (*_classes(changes, file), *_anonymous_classes(changes, file)):
            involved = {each.path for each in (*then.ancestors.types, *now.ancestors.types)}
            if not changes.files.keys().isdisjoint({file.path, *involved}):
                pairs.append((then, now))
    return pairs


def takes_place_of(file: SourceFile, method: Definition, base: Member) -> bool:
    """`file` is the method's. Only Java also goes by the parameters."""
    own, others = method.parameters, base.definition.parameters
    if file.outline.language != "java" or own is None or others is None:
        return True
    if len(own) != len(others):
        return False
    for mine, theirs in zip(own, others, strict=True):
        one, other = _erased(mine.type), _erased(theirs.type)
        is_open = _may_stand_for(file, one, other) or _may_stand_for(base.file, other, one)
        if one and other and one != other and not is_open:
            return False
    return True


def has_same_parameters(method: Definition, other: Definition) -> bool:
    own, others = ([_erased(e.type) for e in each.parameters or ()] for each in (method, other))
    return own == others


def _may_stand_for(file: SourceFile, written: str, other: str) -> bool:
    """`T` may stand for any type, and `T[]` only for an array."""
    is_variable = written.rstrip("[]") in file.outline.type_parameters
    return is_variable and written.count("[") <= other.count("[")


def _changes_only_functions(file: FileChange) -> bool:
    """Those outside any class, which no subtype takes on."""
    for pair in file.pairs:
        is_function = pair.definition.kind.is_callable and not pair.definition.owner
        if not is_function and pair.change not in (None, Change.LINES):
            return False
    return not file.changed_imports


def _classes(changes: ChangeSet, file: FileChange) -> Iterator[tuple[Subtype, Subtype]]:
    for before, after in file.pairs:
        if after and after.bases and after.kind.is_type:
            now = _class(changes.after, file.after, after)
            if before:
                yield _class(changes.before, file.before, before), now
            else:
                yield now._replace(ancestors=_as_before(changes, now)), now


def _anonymous_classes(changes: ChangeSet, file: FileChange) -> Iterator[tuple[Subtype, Subtype]]:
    source = file.after
    if source.outline.language != "java":
        return
    bodies = {call.spot: call.body_lines for call in source.outline.calls if call.body_lines}
    for use in source.outline.uses if bodies else ():
        for spot in bodies.keys() & source.spots_of(use):
            outcome = changes.after.resolve(source, use)
            if not isinstance(outcome, Resolved):
                continue
            first, last = bodies[spot]
            inside = [d for d in source.outline.definitions if first <= d.name_line <= last]
            members = [each for each in inside if each.holder == use.holder]
            ancestors = Lineage(changes.after, [outcome.symbols[0]])
            now = Subtype(source, None, spot.line, use.holder, members, ancestors)
            yield now._replace(ancestors=_as_before(changes, now)), now


def _as_before(changes: ChangeSet, now: Subtype) -> Lineage:
    old_paths = changes.before.project.paths
    types = [each for each in now.ancestors.types if each.path in old_paths]
    return Lineage(changes.before, list(types))


def _class(resolver: Resolver, file: SourceFile, definition: Definition) -> Subtype:
    symbol = Symbol.of(file.path, definition)
    bases: list[Meaning] = resolver.evaluator_for(file.path).members.bases(symbol)
    members, ancestors = own_members(file, definition), Lineage(resolver, bases)
    return Subtype(file, definition, definition.name_line, definition.qualified, members, ancestors)


def _erased(written: str) -> str:
    return _TYPE_ARGUMENTS.sub("", written).rpartition(".")[2].rpartition(" ")[2]
