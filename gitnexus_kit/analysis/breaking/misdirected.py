"""Imports that the change rewrote, as after a move, and that now lead nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.ignored import any_ignored
from gitnexus_kit.analysis.implied import may_be_bound
from gitnexus_kit.analysis.meanings import Module, Place, Unknown
from gitnexus_kit.analysis.project import folder_of, join, name_of, stem_of
from gitnexus_kit.analysis.resolver import Broken, External, Possible, Resolved
from gitnexus_kit.analysis.rules.base import NoSuchModule, Route
from gitnexus_kit.analysis.rules.python import USUAL_ROOTS
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import

_LIKE_A_TYPO = 0.8  # the share of letters that two spellings have in common
# The names of generated and compiled modules, which git does not have.
_BUILT = re.compile(r"(?:^|[./])[_$+]|_pb2|generated|\b(?:build|dist|gen|out)\b")
_ADDS_MODULES = ("sys.modules", "sys.meta_path", "__path__")


class _Fault(Enum):
    NONE = auto()
    POSSIBLE = auto()
    SURE = auto()


class _Replaced(NamedTuple):
    """What an import reached before it was rewritten."""

    broken: Broken
    moved_to: list[str]  # the files that have it now, if it has moved


def find(changes: ChangeSet) -> Iterator[Break]:
    for file in changes.files.values():
        if not changes.after.evaluator_for(file.path).rules.modules_are_values:
            continue
        for entry in file.after.outline.imports:
            is_plain = entry.module and entry.binds and not entry.is_optional
            if is_plain and not (same_uses(file.before, entry) or changes.carried(file, entry)):
                yield from _if_misdirected(changes, file, entry)


def with_uses(imports: list[Break], others: list[Break]) -> list[Break]:
    """A use that fails for the same reason as its import is just as sure."""
    is_sure = {(each.path, each.reason): each.is_sure for each in imports}
    uses = [e._replace(is_sure=is_sure.get((e.path, e.reason), e.is_sure)) for e in others]
    return [*uses, *imports]


def _if_misdirected(changes: ChangeSet, file: FileChange, entry: Import) -> Iterator[Break]:
    outcome = changes.after.resolve(file.after, entry)
    if isinstance(outcome, Resolved) or (isinstance(outcome, External) and outcome.module):
        return
    replaced = _replaced_by(changes, file, entry)
    fault = _fault(changes, file, entry, replaced) if replaced else _Fault.NONE
    if replaced and fault is not _Fault.NONE:
        is_sure = fault is _Fault.SURE and not _may_reach_unseen(changes, file, entry)
        for each in absence.breaks(changes, file, entry, replaced.broken):
            yield each._replace(is_sure=is_sure)


def _may_reach_unseen(changes: ChangeSet, file: FileChange, entry: Import) -> bool:
    """A file that git ignores, or one of a kind that the resolver does not follow."""
    evaluator, place = changes.after.evaluator_for(file.path), Place(file.after, entry.holder)
    located = evaluator.names.locate(place, entry.module)
    if family_of(file.path) != "python":
        is_followed = isinstance(located, Route)
        return not is_followed and evaluator.rules.may_lead_to_unseen(place, entry.module)
    if isinstance(located, Route):
        stem = join(located.module.key, *(located.members or [entry.name]))
    else:
        names = entry.module.lstrip(".")
        dots = len(entry.module) - len(names)
        folder = join(folder_of(file.path), *[".."] * (dots - 1)) if dots else ""
        stem = join(folder, *names.split("."))
    return any_ignored(changes.after.project, [f"{stem}.py", f"{stem}/__init__.py"])


def _fault(changes: ChangeSet, file: FileChange, entry: Import, replaced: _Replaced) -> _Fault:
    evaluator, place = changes.after.evaluator_for(file.path), Place(file.after, entry.holder)
    located, has_moved = evaluator.names.locate(place, entry.module), bool(replaced.moved_to)
    if isinstance(located, NoSuchModule):
        return _sure_if(has_moved or not _may_be_built(entry.module))
    if isinstance(located, Route) and located.members:
        return _sure_if(_lacks_submodule(changes, located.module, located.members[0], has_moved))
    if isinstance(located, Route):
        return _of_missing_name(changes, file, entry, has_moved)
    if isinstance(located, Unknown):
        is_own = has_moved and evaluator.rules.is_own_alias(place, entry.module)
        return _Fault.SURE if is_own else _Fault.NONE
    is_meant = any(_is_meant_for(entry, path) for path in replaced.moved_to)
    if located.is_certain or not is_meant or evaluator.rules.is_required(place, entry.module):
        return _Fault.NONE  # a library takes the place of the project's own code
    return _sure_if("sys.path" not in changes.after.project.text(file.path))


def _of_missing_name(
    changes: ChangeSet, file: FileChange, entry: Import, has_moved: bool
) -> _Fault:
    outcome = changes.after.resolve(file.after, entry)
    # A file in the middle of an edit may still have the name, or pass it on.
    is_being_edited = family_of(file.path) in map(family_of, changes.unfinished - {file.path})
    if is_being_edited or not (isinstance(outcome, Possible) and outcome.missing):
        return _Fault.NONE
    asked = absence.module_asked(changes.after, file, entry)
    if may_be_bound(changes.after.project, asked, entry.name):
        return _Fault.POSSIBLE
    return _sure_if(has_moved or not _may_be_built(entry.name))


def _sure_if(condition: bool) -> _Fault:
    return _Fault.SURE if condition else _Fault.POSSIBLE


def _replaced_by(changes: ChangeSet, file: FileChange, entry: Import) -> _Replaced | None:
    """Among the imports that this file has dropped, or that its code had before it moved here."""
    for path in (file.path, *changes.origins_of(file.path)):
        source = changes.files[path]
        for old in source.before.outline.imports:
            is_dropped = old.binds and old.module and not same_uses(source.after, old)
            if is_dropped and (replaced := _if_replaced(changes, source, old, entry)):
                return replaced
    return None


def _if_replaced(
    changes: ChangeSet, source: FileChange, old: Import, new: Import
) -> _Replaced | None:
    outcome, name = changes.before.resolve(source.before, old), new.name or new.module
    if isinstance(outcome, Resolved):
        lost = outcome.symbols[0]
        successor = changes.successor(lost)
        is_same = (old.name, old.alias) == (new.name, new.alias)
        if is_same or (successor and successor.name == new.name):
            moved_to = [successor.path] if successor and successor.path != lost.path else []
            return _Replaced(Broken(name, lost.path, outcome.symbols), moved_to)
    elif isinstance(outcome, External) and outcome.module and bool(old.name) == bool(new.name):
        for path in changes.before.evaluator_for(source.path).rules.files_of(outcome.module):
            moved_to = [other for other in changes.files if path in changes.origins_of(other)]
            if moved_to and new.name in ("", old.name, *map(stem_of, moved_to)):
                return _Replaced(Broken(name, path, ()), moved_to)
    return None


def _may_be_built(module: str) -> bool:
    return bool(_BUILT.search(module))


def _lacks_submodule(changes: ChangeSet, package: Module, name: str, has_moved: bool) -> bool:
    project = changes.after.project
    if name in map(stem_of, project.files_in(package.key)):  # as Cython's source is
        return False
    paths = changes.after.evaluator_of("python").rules.files_of(package)
    if any(word in project.text(path) for path in paths for word in _ADDS_MODULES):
        return False
    # Any library can add to a package without `__init__.py`.
    return has_moved or (bool(paths) and not _may_be_built(name))


def _is_meant_for(entry: Import, path: str) -> bool:
    """Whether a Python import spells the end of this path, or nearly so."""
    from difflib import SequenceMatcher  # few changes get this far

    parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
    for spelled in (entry.module, f"{entry.module}.{entry.name}"):
        length = spelled.count(".") + 1
        end, above = ".".join(parts[-length:]), "/".join(parts[:-length])
        may_be_on_the_path = end == spelled and name_of(above) in USUAL_ROOTS
        if not may_be_on_the_path and SequenceMatcher(None, spelled, end).ratio() >= _LIKE_A_TYPO:
            return path.endswith((".py", ".pyi"))
    return False
