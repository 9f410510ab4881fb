"""Which of the definitions that left a file are those that came, under another name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition


def renamed(
    file: FileChange, gone: list[Definition], new: list[Definition]
) -> list[tuple[Definition, Definition]]:
    """Each before and after. They are alike but for the name, and no other is like them."""
    if not gone or not new:
        return []
    pairs: list[tuple[Definition, Definition]] = []
    new_names: dict[str, str] = {}  # qualified, by the old ones
    members_before, members_after = _member_names(file.before), _member_names(file.after)
    # Outer definitions first, since their new names tell where to look for their members.
    for depth in sorted({each.qualified.count(".") for each in gone}):
        departures: dict[Hashable, list[Definition]] = defaultdict(list)
        for before in gone:
            if before.qualified.count(".") != depth:
                continue
            owner = new_names.get(before.owner, before.owner)
            if owner != before.owner and file.after.member(owner, before.name):
                departures[owner, before.name].append(before)
            else:
                members = frozenset(members_before[before.qualified])
                departures[owner, before.kind, before.unnamed, members].append(before)
        arrivals: dict[Hashable, list[Definition]] = defaultdict(list)
        for after in new:
            if (after.owner, after.name) in departures:
                arrivals[after.owner, after.name].append(after)
            else:
                members = frozenset(members_after[after.qualified])
                arrivals[after.owner, after.kind, after.unnamed, members].append(after)
        for likeness, befores in departures.items():
            afters = arrivals[likeness]
            if len(befores) == len(afters) and len({each.name for each in befores}) == 1:
                pairs += zip(befores, afters, strict=True)
                new_names[befores[0].qualified] = afters[0].qualified
    return pairs


def _member_names(file: SourceFile) -> dict[str, set[str]]:
    """By their holder. A constructor that bears its type's name is left out."""
    names = defaultdict(set)
    for definition in file.outline.definitions:
        if definition.name != definition.holder.rpartition(".")[2]:
            names[definition.holder].add(definition.name)
    return names
