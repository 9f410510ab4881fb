"""Makes the report. It is right with an index of the base, of the branch, or one that is behind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import trees
from gitnexus_kit.impact import broken, callers, wording
from gitnexus_kit.impact.report import Report, Symbol
from gitnexus_kit.impact.sides import Sides
from gitnexus_kit.impact.sources import Sources
from gitnexus_kit.notes import review
from gitnexus_kit.refresh import session, symbols
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import Definition, Outline, Use

_ORDER = ("removed", "signature", "body", "added")
_CALLABLE = ("function", "method")


def report(index: GuardedIndex, compared: Sides, skip: Sequence[str] = ()) -> Report:
    """A file that matches a pattern in `skip` is not held to hide a finding."""
    repo = index.repo
    sources = Sources(index, compared.base, compared.head, skip)
    changes = [
        (path, *found) for path, sides in sources.changed.items() for found in _changes(*sides)
    ]
    _prepare(index)
    graph = callers.Graph(index)
    graph.load(sources.changed)
    dropped = _by_name((p, difference.uses_only_in(*sides)) for p, sides in sources.changed.items())
    changed_names = {definition.name for _, _, definition in changes}
    named = {} if graph.is_usable else sources.naming(changed_names, may_be_gone=False)
    present = _by_name((path, outline.uses) for path, outline in named.items())
    notes = (
        [checked.note for checked in review.of(repo, [(p, "") for p, _, _ in changes]).in_force]
        if changes
        else []
    )
    found = []
    for path, change, one in changes:
        symbol = Symbol(one.name, one.qualified, one.kind, path, one.name_line, change)
        symbol.callers, symbol.tests = graph.reach(path, one, change != "removed")
        symbol.add(callers.by_name(present, one.name))
        if change != "added":
            symbol.add(callers.by_name(dropped, one.name, lost=True))
        symbol.notes = [
            {"kind": note.kind, "title": note.title, "path": note.path, "approved": note.approved}
            for note in notes
            if any(review.bears_on(anchor, path, one.qualified) for anchor in note.anchors)
        ]
        found.append(symbol)
    found.sort(key=lambda s: (_ORDER.index(s.change), -len(s.users), s.path, s.line))
    dangling = broken.uses(sources, [(p, one) for p, change, one in changes if change == "removed"])
    still = {(use.name, use.path) for use in dangling}
    for symbol in (one for one in found if one.change == "removed"):
        symbol.callers = [
            replace(c, lost=False) if (symbol.name, c.path) in still else c for c in symbol.callers
        ]
    caller_gaps = list(graph.left_out)
    if found and graph.is_usable and _differs_from_checkout(compared.head):
        caller_gaps.append("Callers are those of the working tree, which differs from this commit")
    with_symbols = {symbol.path for symbol in found}
    top_level = [
        path
        for path, (old, new) in sources.changed.items()
        if old.top_level != new.top_level and path not in with_symbols
    ]
    unchecked = list(dict.fromkeys(sources.unchecked))
    return Report(
        base=compared.base.commit,
        base_ref=compared.base_ref,
        engine=index.name,
        files=sources.count,
        symbols=found,
        broken=dangling,
        left_out=[*caller_gaps, *wording.unchecked(unchecked)],
        top_level=top_level,
        unchecked=unchecked,
        callers_complete=not caller_gaps,
    )


def _differs_from_checkout(head: trees.Tree) -> bool:
    """The graph is corrected for the working tree, and for no other commit."""
    if isinstance(head, trees.WorkingTree):
        return False
    return any(map(language_of, trees.differing(head, trees.WorkingTree(head.root))))


def _prepare(index: GuardedIndex) -> None:
    """Nothing is indexed. A checkout without an index may get one from the cache."""
    if index.inspect().freshness.state == "missing":
        session.restore(index, RefreshLog(index))
    symbols.take(index, RefreshLog(index))


def _changes(old: Outline, new: Outline) -> Iterator[tuple[str, Definition]]:
    """A change to what a function defines inside itself is a change to its body."""
    pairs = difference.paired(old.definitions, new.definitions)
    functions = {d.qualified for d in (*old.definitions, *new.definitions) if d.kind in _CALLABLE}
    outer, touched = [], set()
    for before, now in pairs:
        one, change = now or before, difference.change_of(before, now)
        assert one
        parts = one.holder.split(".")
        around = functions & {".".join(parts[: at + 1]) for at in range(len(parts))}
        if around and change not in ("", "moved"):
            touched |= around
        elif not around and one.kind not in ("module", "extension"):
            outer.append((change, one))
    for change, one in outer:
        if change not in ("", "moved"):
            yield "signature" if change == "bases" else change, one
        elif one.qualified in touched:
            yield "body", one


def _by_name(files: Iterable[tuple[str, Iterable[Use]]]) -> dict[str, list[tuple[str, Use]]]:
    found: dict[str, list[tuple[str, Use]]] = {}
    for path, uses in files:
        for use in uses:
            found.setdefault(use[0], []).append((path, use))
    return found
