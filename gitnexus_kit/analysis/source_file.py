"""One version of one file, with its outline arranged for look-ups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence, Set
from functools import cached_property
from itertools import chain

from gitnexus_kit.symbols import stored_outline
from gitnexus_kit.symbols.outline import Call, Definition, Kind, Outline, Spot, Use

_FEW_NAMES = 50  # with more, decoding all uses is faster than seeking each name


class SourceFile:
    def __init__(self, path: str, outline: Outline) -> None:
        self.path, self.outline = path, outline
        self._by_qualified: dict[str, list[Definition]] = defaultdict(list)
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        self._holders: dict[str, list[Definition]] = defaultdict(list)
        self._sought_uses: dict[str, dict[int, Use] | None] = {}
        for definition in outline.definitions:
            self._holders[definition.qualified].append(definition)
        for definition in (*outline.definitions, *outline.fields):
            if definition.kind is not Kind.EXTENSION:
                self._by_qualified[definition.qualified].append(definition)
                self._by_name[definition.name].append(definition)

    def qualified(self, qualified_name: str) -> list[Definition]:
        """Overloads, and all assignments to one variable, share a qualified name."""
        return self._by_qualified.get(qualified_name, [])

    def member(self, owner: str, name: str) -> list[Definition]:
        """With an empty owner, those at the top level."""
        return self.qualified(f"{owner}.{name}" if owner else name)

    def named(self, name: str) -> list[Definition]:
        return self._by_name.get(name, [])

    def uses_named(self, name: str) -> list[Use]:
        sought = self._seek(name)
        if sought is None:
            return self._uses_by_name.get(name, [])
        return [use for use in sought.values() if use.name == name]

    def uses_on(self, lines: Container[int], name: str) -> list[Use]:
        """Those of this name that have a place on one of these lines."""
        named = self.uses_named(name)
        return [use for use in named if any(spot.line in lines for spot in self.spots_of(use))]

    def uses_that_may_hold(self, *names: Set[str]) -> Sequence[Use]:
        """In their order: at least those with one of these in their name or their receiver."""
        if sum(map(len, names)) > _FEW_NAMES:
            return self.outline.uses
        by_position: dict[int, Use] = {}
        for name in chain(*names):
            sought = self._seek(name)
            if sought is None:
                return self.outline.uses
            by_position.update(sought)
        return [by_position[position] for position in sorted(by_position)]

    def _seek(self, word: str) -> dict[int, Use] | None:
        if word not in self._sought_uses:
            self._sought_uses[word] = stored_outline.rows_holding(self.outline.uses, word)
        return self._sought_uses[word]

    def calls_named(self, name: str) -> list[Call]:
        sought = stored_outline.rows_holding(self.outline.calls, name)
        calls = self.outline.calls if sought is None else sought.values()
        return [call for call in calls if call.name == name]

    def uses_among(self, names: Set[str]) -> list[Use]:
        """By line."""
        if len(names) > _FEW_NAMES:
            return [use for use in self.outline.uses if use.name in names]
        uses = [use for name in sorted(names) for use in self.uses_named(name)]
        return sorted(uses, key=lambda use: use.line)

    @cached_property
    def _uses_by_name(self) -> dict[str, list[Use]]:
        by_name = defaultdict(list)
        for use in self.outline.uses:
            by_name[use.name].append(use)
        return by_name

    def spots_of(self, use: Use) -> tuple[Spot, ...]:
        """An outline lists a use once for each definition. These are all its places there."""
        sought = None if "_spots" in vars(self) else self._seek(use.name)
        if sought is None or len(sought) > _FEW_NAMES:
            return self._spots.get(use, ())
        for position, each in sought.items():
            if each == use:
                return stored_outline.row_at(self.outline.spots, position)
        return ()

    @cached_property
    def _spots(self) -> dict[Use, tuple[Spot, ...]]:
        return dict(zip(self.outline.uses, self.outline.spots, strict=False))

    def may_hide(self, name: str) -> bool:
        """Whether it may define a name at a place where its outline does not show one."""
        if self.outline.is_open:
            return True
        return bool(self.outline.errors) and (name in self.unplaced_words or name in self._by_name)

    @cached_property
    def unplaced_words(self) -> frozenset[str]:
        """Those within syntax errors."""
        return frozenset(word for error in self.outline.errors for word in error.words.split())

    def enclosing(self, holder: str, line: int = 0) -> list[Definition]:
        """The definitions around a place, the innermost first. Of overloads, the one at `line`."""
        around = []
        while overloads := self._holders.get(holder):
            at_line = [each for each in overloads if each.first_line <= line <= each.last_line]
            definition = (at_line or overloads)[0]
            around.append(definition)
            holder = definition.holder
        return around

    def is_in_overload(self, holder: str) -> bool:
        """If not, `enclosing` gives the same for any line."""
        return holder in self._within_overloads

    @cached_property
    def _within_overloads(self) -> set[str]:
        holders = set()
        for definition in self.outline.definitions:  # an inner one comes after those around it
            if len(self._holders[definition.qualified]) > 1 or definition.holder in holders:
                holders.add(definition.qualified)
        return holders

    def blocks(self, qualified_name: str) -> list[Definition]:
        """As `qualified`, without fields and with the blocks that add to a type."""
        return self._holders.get(qualified_name, [])

    def is_local(self, definition: Definition) -> bool:
        """Whether it lies within a function, where no other code can name it."""
        owners = self.enclosing(definition.owner)
        is_in_block = any(each.block for each in (definition, *owners))
        return is_in_block or any(owner.kind.is_callable for owner in owners)
