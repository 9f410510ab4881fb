"""Which lines of a file a change has kept, and which old lines the others replace."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet

_LINE_END = re.compile(r"\r\n?|\n")


class _Origin(NamedTuple):
    lines: range
    is_kept: bool


class LineHistory:
    """Lines are counted from 1."""

    def __init__(self, changes: ChangeSet, path: str) -> None:
        self._changes, self._path = changes, path

    @cached_property
    def now(self) -> list[str]:
        return _LINE_END.split(self._changes.after.project.text(self._path))

    @cached_property
    def earlier(self) -> list[str]:
        return _LINE_END.split(self._changes.before.project.text(self._path))

    def are_kept(self, lines: range) -> bool:
        return all(line in self._origins and self._origins[line].is_kept for line in lines)

    def origins_of(self, lines: range) -> set[int]:
        """The old lines that these are or replace. A line that was only added has none."""
        return {old for line in lines if line in self._origins for old in self._origins[line].lines}

    @cached_property
    def _origins(self) -> dict[int, _Origin]:
        if self._path not in self._changes.files:
            lines = range(1, len(self.now) + 1)
            return {line: _Origin(range(line, line + 1), is_kept=True) for line in lines}
        from difflib import SequenceMatcher  # few changes get this far

        origins = {}
        edits = SequenceMatcher(None, self.earlier, self.now).get_opcodes()
        for edit, old_start, old_end, new_start, new_end in edits:
            old = range(old_start + 1, old_end + 1)
            for step, line in enumerate(range(new_start + 1, new_end + 1)):
                is_kept = edit == "equal"
                origins[line] = _Origin(old[step : step + 1] if is_kept else old, is_kept)
        return origins
