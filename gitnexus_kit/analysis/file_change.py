"""How one file differs between two versions, by their outlines."""

from __future__ import annotations

from collections import defaultdict, deque
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Import, Outline

_NO_FILE = Outline(language="")


class Pair(NamedTuple):
    """One definition on both sides. At least one of them is there."""

    before: Definition | None
    after: Definition | None

    @property
    def definition(self) -> Definition:
        definition = self.after or self.before
        assert definition
        return definition

    @property
    def change(self) -> Change | None:
        """The first that applies."""
        before, after = self
        if before is None:
            return Change.ADDED
        if after is None:
            return Change.REMOVED
        if before.bases != after.bases:
            return Change.BASES
        if (before.signature, before.kind) != (after.signature, after.kind):
            return Change.SIGNATURE
        if before.tokens != after.tokens:
            return Change.BODY
        if (before.first_line, before.last_line) != (after.first_line, after.last_line):
            return Change.LINES
        return None


class FileChange:
    """A side on which the file does not exist has an empty outline."""

    def __init__(self, path: str, before: SourceFile | None, after: SourceFile | None) -> None:
        self.path = path
        self.is_added, self.is_removed = before is None, after is None
        self.before = before or SourceFile(path, _NO_FILE)
        self.after = after or SourceFile(path, _NO_FILE)
        # Errors that both sides have are gaps in the grammar, which hide no difference.
        old, new = self.before.outline.errors, self.after.outline.errors
        self.has_new_errors = [error.tokens for error in old] != [error.tokens for error in new]

    def take_errors_for_gaps(self) -> None:
        """Both sides are valid code. They can be compared, unless a gap hides a definition."""
        for before, after in self.pairs:
            if before and not after and before.name in self.after.unplaced_words:
                return
            if after and not before and after.name in self.before.unplaced_words:
                return
        self.has_new_errors = False

    @cached_property
    def pairs(self) -> list[Pair]:
        """Overloads share a name, so the most alike are paired first."""
        before, after = self.before.outline.definitions, self.after.outline.definitions
        partners: dict[int, int] = {}  # positions: after, and before
        for likeness in ("tokens", "signature", "name"):
            taken = set(partners.values())
            free: dict[tuple[str, str], deque[int]] = defaultdict(deque)
            for position, definition in enumerate(before):
                if position not in taken:
                    free[definition.qualified, getattr(definition, likeness)].append(position)
            for position, definition in enumerate(after):
                alike = free[definition.qualified, getattr(definition, likeness)]
                if alike and position not in partners:
                    partners[position] = alike.popleft()
        pairs = []
        for position, definition in enumerate(after):
            partner = before[partners[position]] if position in partners else None
            pairs.append(Pair(partner, definition))
        taken = set(partners.values())
        for position, definition in enumerate(before):
            if position not in taken:
                pairs.append(Pair(definition, None))
        return pairs

    @cached_property
    def changed_imports(self) -> set[Import]:
        """Those that only one side has, each with the line 0."""
        before = {entry._replace(line=0) for entry in self.before.outline.imports}
        after = {entry._replace(line=0) for entry in self.after.outline.imports}
        return before ^ after

    @property
    def has_other_top_level(self) -> bool:
        return self.before.outline.top_level != self.after.outline.top_level

    @property
    def is_edited(self) -> bool:
        """Whether more differs than comments and formatting."""
        changes = {pair.change for pair in self.pairs} - {None, Change.LINES}
        return bool(changes) or self.has_other_top_level
