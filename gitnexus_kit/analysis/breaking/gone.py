"""Uses of a name that the change has removed, moved, renamed or hidden."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence, access
from gitnexus_kit.analysis.breaking.unfollowed import Unfollowed
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checker, Position
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Broken, Resolved
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import, Use


def find(changes: ChangeSet, spread: Reached, before: Checker, after: Checker) -> list[Break]:
    breaks: list[Break] = []
    unless_global: dict[Position, list[Break]] = {}
    unfollowed = Unfollowed(changes)
    for file, use in _uses_in_question(changes, spread):
        outcome = changes.resolve(file, use)
        if isinstance(outcome, Broken):
            at_each_place = absence.breaks(changes, file, use, outcome)
            if position := _if_it_may_be_global(file, use):
                unless_global[position] = at_each_place
            else:
                breaks += at_each_place
        elif isinstance(use, Import):
            continue
        elif isinstance(outcome, Resolved):
            breaks += access.newly_refused(changes, file, use, outcome.symbols[0])
        else:
            unfollowed.add(file, use, outcome)
    still_defined = after.definitions(list(unless_global)) if unless_global else {}
    for position, at_each_place in unless_global.items():
        if position not in still_defined:
            breaks += at_each_place
    return [*breaks, *unfollowed.breaks(before, after)]


def _uses_in_question(
    changes: ChangeSet, spread: Reached
) -> Iterator[tuple[FileChange, Use | Import]]:
    for file in spread.all_files():
        outline = file.after.outline
        has_moved_in = bool(changes.origins_of(file.path))
        uses = outline.uses if has_moved_in else spread.uses_in_question(file)
        candidates: list[Use | Import] = [*outline.imports, *uses]
        for use in candidates:
            if spread.is_in_question(file.path, use) or changes.carried(file, use):
                yield file, use


def _if_it_may_be_global(file: FileChange, use: Use | Import) -> Position | None:
    """JavaScript's hosts and type packages have more global names than any list."""
    if isinstance(use, Import) or use.receiver or family_of(file.path) != "javascript":
        return None
    is_imported = any((e.alias or e.name) == use.name for e in file.after.outline.imports)
    spots = file.after.spots_of(use)
    return Position(file.path, spots[0]) if spots and not is_imported else None
