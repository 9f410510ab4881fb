"""Running code that needs a name which is now imported or exported only for type checkers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.implied import may_be_bound
from gitnexus_kit.analysis.meanings import Missing, Place
from gitnexus_kit.analysis.resolver import External, Resolved, Resolver
from gitnexus_kit.analysis.rules.base import Route
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of, only_declares
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import, Kind
from gitnexus_kit.text import quote

_PLAIN_GUARD = re.compile(r"\s*if +(?:\w+\.)?TYPE_CHECKING *:")


def find(changes: ChangeSet) -> Iterator[Break]:
    for family in ("python", "javascript"):
        names, paths = set(), set()
        for path, file in changes.files.items():
            if family_of(path) == family and (own := _newly_type_only(file)):
                names |= own
                paths.add(path)
        holders = search.holders_of(changes.after.project, family, names, how=As.IMPORT)
        paths.update(*holders.by_word.values())
        changes.after.project.parse(paths)
        for user in filter(None, map(changes.file, sorted(paths))):
            for entry in user.after.outline.imports if not only_declares(user.path) else ():
                if entry.binds and not names.isdisjoint(_names_of(entry)):
                    yield from _of_import(changes, user, entry)


def _newly_type_only(file: FileChange) -> set[str]:
    if only_declares(file.path):
        return set()
    before = [_names_of(each) for each in file.before.outline.imports if not each.is_type_only]
    after = [_names_of(each) for each in file.after.outline.imports if each.is_type_only]
    was_there = {each.name for each in file.before.outline.definitions if not each.owner}
    return set().union(*after) & was_there.union(*before)


def _names_of(entry: Import) -> set[str]:
    return {entry.name or entry.module.partition(".")[0], entry.alias} - {""}


def _of_import(changes: ChangeSet, file: FileChange, entry: Import) -> Iterator[Break]:
    barrier = _barrier(changes.after, file.after, entry, set())
    if not barrier or entry.is_optional or _was_barred(changes, file, entry):
        return
    is_python = family_of(file.path) == "python"
    outcome = changes.after.resolve(file.after, entry)
    symbols = outcome.symbols[:1] if isinstance(outcome, Resolved) else ()
    if any(each.kind in (Kind.INTERFACE, Kind.TYPE) for each in symbols) and not is_python:
        return  # it never was a value, so a global of that name is meant
    name = changes.after.evaluator_for(file.path).rules.bound_name(file.after, entry)
    is_own = bool(symbols) or (isinstance(outcome, External) and outcome.module is not None)
    if is_python and not entry.is_type_only:
        places = [(entry.line, entry.holder)]  # the import itself fails
        is_sure = True
    else:
        places = list(_run_time_uses(changes.after, file.after, entry, name))
        # In TypeScript, a library's name may be a mere type.
        is_sure = _has_only_plain_guards(changes.after, file.after) if is_python else is_own
    how = "imports" if is_python or barrier == file.path else "exports"
    how += " {} only under `TYPE_CHECKING`" if is_python else " {} only as a type"
    for line, holder in places:
        yield Break(
            path=file.path,
            line=line,
            name=name,
            was_in=barrier,
            symbols=symbols,
            holder=holder,
            is_sure=is_sure,
            breakage=Breakage.HIDDEN,
            reason=f"{quote(barrier)} now {how.format(code(name))}",
        )


def _has_only_plain_guards(resolver: Resolver, file: SourceFile) -> bool:
    """With any other test of `TYPE_CHECKING`, the outline does not tell which code is run."""
    lines = resolver.project.text(file.path).split("\n")
    spots = [spot for use in file.uses_named("TYPE_CHECKING") for spot in file.spots_of(use)]
    return all(
        _PLAIN_GUARD.match(lines[spot.line - 1]) for spot in spots if spot.line <= len(lines)
    )


def _was_barred(changes: ChangeSet, file: FileChange, entry: Import) -> bool:
    earlier = [each for each in same_uses(file.before, entry) if isinstance(each, Import)]
    barriers = [_barrier(changes.before, file.before, each, set()) for each in earlier]
    return bool(barriers) and all(barriers)


def _barrier(
    resolver: Resolver, file: SourceFile, entry: Import, seen: set[tuple[str, Import]]
) -> str:
    """The file on this import's way that passes its name on only as a type. Empty if none does."""
    if entry.is_type_only:
        return "" if only_declares(file.path) else file.path
    if not entry.name or (file.path, entry) in seen:
        return ""
    seen.add((file.path, entry))
    home, steps = _next_steps(resolver, file, entry)
    barriers = [_barrier(resolver, home, step, seen) for step in steps]
    return barriers[0] if barriers and all(barriers) else ""


def _next_steps(
    resolver: Resolver, file: SourceFile, entry: Import
) -> tuple[SourceFile, list[Import]]:
    """The file that an import asks, and the imports by which alone that has the name."""
    evaluator, name = resolver.evaluator_for(file.path), entry.name
    if not entry.module:  # `export { name }`
        bound = evaluator.names.bindings(file).get(("", name), [])
        return file, [] if file.member("", name) else bound
    located = evaluator.names.locate(Place(file, entry.holder), entry.module)
    if not isinstance(located, Route) or located.members:
        return file, []
    paths = evaluator.rules.files_of(located.module)
    home = resolver.project.source(paths[0]) if paths else None
    if home is None or evaluator.rules.submodule(located.module, name):
        return file, []
    offer = evaluator.rules.offer(located.module, home, name)
    is_defined = any(each.is_exported for each in home.member("", name)) or offer.definitions
    imported = evaluator.names.bindings(home)
    is_lazy = home.member("", "__getattr__") or ("", "__getattr__") in imported
    if is_defined or is_lazy or _may_be_supplied(resolver, home, name):
        return home, []
    through_wildcards = [each._replace(name=name, is_wildcard=False) for each in offer.wildcards]
    supplying = [e for e in through_wildcards if isinstance(resolver.resolve(home, e), Resolved)]
    return home, offer.imports or supplying


def _may_be_supplied(resolver: Resolver, file: SourceFile, name: str) -> bool:
    """In Python, by code that no outline follows."""
    if file.outline.language != "python":
        return False
    has_wildcard = any(entry.is_wildcard for entry in file.outline.imports)
    return has_wildcard or file.may_hide(name) or may_be_bound(resolver.project, file.path, name)


def _run_time_uses(
    resolver: Resolver, file: SourceFile, entry: Import, name: str
) -> Iterator[tuple[int, str]]:
    """The line and the holder of each use outside a type to which only this import gives a name."""
    evaluator = resolver.evaluator_for(file.path)
    is_built_in = not isinstance(evaluator.rules.undeclared(Place(file), name), Missing)
    if _may_be_supplied(resolver, file, name) or (
        is_built_in and file.outline.language == "python"
    ):
        return
    if name in file.unplaced_words:  # nothing tells where a type ends
        return
    in_types, bindings = set(file.outline.type_spots), evaluator.names.bindings(file)
    for use in file.uses_named(name):
        scopes = ["", *(scope.qualified for scope in file.enclosing(use.holder))]
        imports = [each for scope in scopes for each in bindings.get((scope, name), ())]
        is_defined = any(file.member(scope, name) for scope in scopes)
        has_other = any(each != entry and not each.is_type_only for each in imports)
        if entry in imports and not (use.receiver or is_defined or has_other):
            yield from ((s.line, use.holder) for s in file.spots_of(use) if s not in in_types)
