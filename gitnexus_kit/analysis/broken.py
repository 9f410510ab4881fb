"""The uses that a change has broken."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.resolver import Broken
from gitnexus_kit.analysis.spread import ReachedFile, Spread
from gitnexus_kit.symbols.outline import Import, Use


class BrokenPlace(NamedTuple):
    file: ReachedFile
    use: Use | Import
    broken: Broken


def find(changes: ChangeSet, spread: Spread) -> Iterator[BrokenPlace]:
    for _, file in sorted(spread.files.items()):
        outline = file.change.after.outline
        in_question: list[Use | Import] = [
            use for use in outline.uses if file.may_lead_elsewhere(use)
        ]
        for entry in outline.imports:
            if entry._replace(line=0) in file.imports_in_question:
                in_question.append(entry)
        for use in sorted(in_question, key=lambda use: use.line):
            outcome = changes.resolve(file.change, use)
            if isinstance(outcome, Broken):
                yield BrokenPlace(file, use, outcome)
