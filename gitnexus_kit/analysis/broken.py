"""The uses that a change has broken."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checker, NoChecker
from gitnexus_kit.analysis.resolver import Broken
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.symbols.outline import Import, Use
from gitnexus_kit.text import quote

__all__ = ["Break", "Breakage", "find"]

_NO_CHECKER = NoChecker()


def find(
    changes: ChangeSet, spread: Spread, before: Checker = _NO_CHECKER, after: Checker = _NO_CHECKER
) -> list[Break]:
    """One for each name on each line, by path and line. Those that are only possible are too."""
    breaks = []
    for path, file in sorted(spread.files.items()):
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
                name, was_in, symbols = outcome
                reason = f"{quote(was_in)} no longer has {code(name)}"
                about = (name, was_in, symbols, use.holder, True, Breakage.GONE, reason)
                breaks.append(Break(path, use.line, *about))
    return breaks
