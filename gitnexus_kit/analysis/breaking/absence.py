"""The breaks of a use that no longer reaches its definition, with words for what became of that."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Module, Outside, Place, Role, Symbol
from gitnexus_kit.analysis.resolver import Broken, Resolver
from gitnexus_kit.analysis.rules.base import NoSuchModule, Route
from gitnexus_kit.symbols.outline import Import, Spot, Use
from gitnexus_kit.text import quote


def breaks(changes: ChangeSet, file: FileChange, use: Use | Import, broken: Broken) -> list[Break]:
    """A sure one at each of its places."""
    if wrong_import := _wrong_import(changes, file, use, broken):
        breakage, whereabouts = _whereabouts(changes, broken)
        reason = f"{wrong_import}: {whereabouts}"
    else:
        breakage, reason = _loss(changes, file, use, broken)
    first = Break(
        path=file.path,
        line=use.line,
        name=broken.name,
        was_in=broken.was_in,
        symbols=broken.lost_symbols,
        holder=use.holder,
        is_sure=True,
        breakage=breakage,
        reason=reason,
    )
    return [first._replace(line=spot.line) for spot in spots_of(file, use)]


def spots_of(file: FileChange, use: Use | Import) -> tuple[Spot, ...]:
    """At least one. That of an import has only its line."""
    spots = file.after.spots_of(use) if isinstance(use, Use) else ()
    return spots or (Spot(use.line, 0),)


def module_asked(resolver: Resolver, file: FileChange, use: Use | Import) -> str:
    """The file from which an import takes the name, or the module before its dot. May be empty."""
    evaluator = resolver.evaluator_for(file.path)
    module: object = None
    if isinstance(use, Use) and use.receiver:
        module = evaluator.evaluate(Place(file.after, use.holder), use.receiver, Role.VALUE)
    elif entry := _import_behind(resolver, file, use):
        located = evaluator.names.locate(Place(file.after, entry.holder), entry.module)
        module = located.module if isinstance(located, Route) else None
    paths = evaluator.rules.files_of(module) if isinstance(module, Module) else []
    return paths[0] if len(paths) == 1 else ""


def what_became_of(changes: ChangeSet, lost: Symbol, was_in: str) -> tuple[Breakage, str]:
    reason = f"{quote(was_in)} no longer has {code(lost.qualified)}"
    successor = changes.successor(lost)
    if successor is None:
        return Breakage.GONE, reason
    if successor.path != lost.path:
        return Breakage.MOVED, f"{reason}: it has moved to {quote(successor.path)}"
    return Breakage.RENAMED, f"{reason}: it is now {code(successor.qualified)}"


def _loss(
    changes: ChangeSet, file: FileChange, use: Use | Import, broken: Broken
) -> tuple[Breakage, str]:
    was_in, name = quote(broken.was_in), code(broken.name)
    if not broken.lost_symbols:
        if _is_removed(changes, broken.was_in):
            return Breakage.GONE, f"{was_in} is gone"
        if asked := module_asked(changes.before, file, use):
            return Breakage.GONE, f"{quote(asked)} no longer has {name}"
        return Breakage.GONE, f"this place no longer reaches {name}"
    lost = broken.lost_symbols[0]
    if changes.successor(lost) or not _is_still_there(changes, broken):
        return what_became_of(changes, lost, broken.was_in)
    asked = "" if lost.owner else module_asked(changes.before, file, use)
    if asked == lost.path:
        return Breakage.HIDDEN, f"{was_in} no longer exports {name}"
    lacking = f"{quote(asked)} no longer has" if asked else "this place no longer reaches"
    return Breakage.HIDDEN, f"{lacking} {name}: it is still in {was_in}"


def _wrong_import(changes: ChangeSet, file: FileChange, use: Use | Import, broken: Broken) -> str:
    """What is wrong with the import behind a use, if it no longer asks the file that it did."""
    evaluator = changes.after.evaluator_for(file.path)
    entry = _import_behind(changes.after, file, use)
    if not (entry and entry.binds and evaluator.rules.modules_are_values):
        return ""
    is_new = not same_uses(file.before, entry)
    if not is_new and _is_removed(changes, module_asked(changes.before, file, entry)):
        return ""
    if _leads_to_no_file(changes.after, file, entry, is_new):
        return f"{code(entry.module)} leads to no file"
    asked = module_asked(changes.after, file, entry)
    names_it = entry.name and (isinstance(use, Import) or not use.receiver)
    if is_new and names_it and asked not in ("", broken.was_in):
        return f"{quote(asked)} has no {code(entry.name)}"
    return ""


def _leads_to_no_file(resolver: Resolver, file: FileChange, entry: Import, is_new: bool) -> bool:
    evaluator, place = resolver.evaluator_for(file.path), Place(file.after, entry.holder)
    located = evaluator.names.locate(place, entry.module)
    if isinstance(located, Route):
        return bool(located.members)  # it goes past the last module that there is
    if isinstance(located, Outside):
        return is_new and not located.is_certain
    return isinstance(located, NoSuchModule) or evaluator.rules.is_own_alias(place, entry.module)


def _whereabouts(changes: ChangeSet, broken: Broken) -> tuple[Breakage, str]:
    was_in = quote(broken.was_in)
    if not broken.lost_symbols:
        return Breakage.GONE, f"this place reached {was_in} before"
    lost = broken.lost_symbols[0]
    name = code(lost.qualified)
    if successor := changes.successor(lost):
        if successor.path != lost.path:
            return Breakage.MOVED, f"{name} has moved to {quote(successor.path)}"
        return Breakage.RENAMED, f"{name} in {was_in} is now {code(successor.qualified)}"
    if _is_still_there(changes, broken):
        return Breakage.HIDDEN, f"{name} is still in {was_in}"
    return Breakage.GONE, f"{name} was in {was_in}"


def _import_behind(resolver: Resolver, file: FileChange, use: Use | Import) -> Import | None:
    """The one that binds the first name of a use."""
    if isinstance(use, Import):
        return use if use.module else None
    rules, first = resolver.evaluator_for(file.path).rules, (*use.receiver, use.name)[0]
    for entry in file.after.outline.imports:
        if entry.binds and entry.module and rules.bound_name(file.after, entry) == first:
            return entry
    return None


def _is_removed(changes: ChangeSet, path: str) -> bool:
    return path in changes.files and changes.files[path].is_removed


def _is_still_there(changes: ChangeSet, broken: Broken) -> bool:
    lost = broken.lost_symbols[0]
    home = changes.file(lost.path)
    return bool(home and home.after.qualified(lost.qualified))
