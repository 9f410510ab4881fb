"""In TypeScript and JavaScript: imports of JSON, styles or images that are no longer there."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.ignored import any_ignored
from gitnexus_kit.analysis.meanings import Place
from gitnexus_kit.analysis.project import folder_of, stem_of
from gitnexus_kit.analysis.rules.base import Route
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import
from gitnexus_kit.text import quote


def find(changes: ChangeSet) -> Iterator[Break]:
    stems = set(map(stem_of, changes.lost_assets))
    holders = search.holders_of(changes.after.project, "javascript", stems, how=As.IMPORT)
    paths = {path for path in changes.files if changes.origins_of(path)}  # code has moved here
    paths.update(*holders.by_word.values())
    changes.after.project.parse(paths)
    for file in filter(None, map(changes.file, sorted(paths))):
        for entry in file.after.outline.imports if family_of(file.path) == "javascript" else ():
            yield from _if_lost(changes, file, entry)


def _if_lost(changes: ChangeSet, file: FileChange, entry: Import) -> Iterator[Break]:
    history = file if same_uses(file.before, entry) else changes.carried(file, entry)
    if history is None:
        return
    before, after = changes.before.evaluator_for(file.path), changes.after.evaluator_for(file.path)
    project, place = changes.after.project, Place(file.after, entry.holder)
    earlier = before.rules.asset_paths(Place(history.before), entry.module)
    reached = [path for path in earlier if path in changes.lost_assets or path in project.paths]
    wanted = after.rules.asset_paths(place, entry.module)
    if not (reached and wanted) or not project.paths.isdisjoint(wanted):
        return
    if isinstance(after.names.locate(place, entry.module), Route):
        return
    was_in = reached[0]
    reason = f"{code(entry.module)} leads to no file: this place reached {quote(was_in)} before"
    # As theme.css is from theme.scss.
    may_be_built = stem_of(wanted[0]) in map(stem_of, _other_data(changes, folder_of(wanted[0])))
    yield Break(
        path=file.path,
        line=entry.line,
        name=entry.module,
        was_in=was_in,
        symbols=(),
        holder=entry.holder,
        is_sure=not (may_be_built or any_ignored(project, wanted[:1])),
        breakage=Breakage.GONE,
        reason=reason if was_in in project.paths else f"{quote(was_in)} is gone",
    )


def _other_data(changes: ChangeSet, folder: str) -> list[str]:
    return [path for path in changes.after.project.files_in(folder) if not family_of(path)]
