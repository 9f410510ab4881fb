"""Holds the links that an incremental run left against what the resolver expects of its changes."""

from __future__ import annotations

import sys
from collections import defaultdict
from typing import NamedTuple

from gitnexus_kit.analysis import join
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Change, Link, Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.resolver import Possible, Resolved
from gitnexus_kit.symbols.table import Linked, Symbols, SymbolTable
from gitnexus_kit.text import quote


class Ends(NamedTuple):
    """A link without its lines, which may have moved."""

    kind: str
    source_path: str
    source_name: str
    target_path: str
    target_name: str

    @classmethod
    def of_row(cls, row: Linked) -> Ends:
        return cls(row.kind, row.source_path, row.source_name, row.target_path, row.target_name)

    @classmethod
    def of_link(cls, link: Link) -> Ends:
        kind, source, target = link
        return cls(kind, source.path, source.name, target.path, target.name)


class NewCall(NamedTuple):
    holders: list[str]  # the names of the definitions around it
    name: str


class Expected:
    """Taken before the run, for changes that must not reach other files."""

    def __init__(self, table: SymbolTable, changes: ChangeSet) -> None:
        self._fixed_edges = table.fixed_edges
        effects = join.graph_changes(changes, IndexedGraph(table, sys.maxsize), most_files=0)
        losses = (Status.LOST, Status.POSSIBLY_LOST)
        may_go = {Ends.of_link(each.link) for each in effects.links if each.status in losses}
        self._gone: dict[str, set[str]] = defaultdict(set)
        for definition in effects.definitions:
            name, path = definition.node.name, definition.node.path
            is_away = definition.change in (Change.REMOVED, Change.OTHER_FILE)
            if is_away and not changes.files[path].after.named(name):
                self._gone[path].add(name)
        self._kept: dict[str, set[Ends]] = {}
        self._new_calls: dict[str, list[NewCall]] = {}
        for path, file in changes.files.items():
            held = map(Ends.of_row, (*table.links_from(path), *table.links_to(path)))
            self._kept[path] = {ends for ends in held if not self._has_gone_end(ends)} - may_go
            self._new_calls[path] = _new_calls(changes, file)

    def wrong_in(self, now: Symbols, resolves_all: bool) -> dict[str, str]:
        """By path, words that follow the file's name in a sentence.

        Unless the engine `resolves_all` files anew, a new call without a link counts too.
        """
        reasons = {}
        if self._fixed_edges and self._fixed_edges != now.fixed_edges:
            reasons = dict.fromkeys(self._kept, "has other edges than calls changed")
        held: dict[str, set[Ends]] = {path: set() for path in self._kept}
        for row in now.links:
            for path in {row.source_path, row.target_path} & held.keys():
                held[path].add(Ends.of_row(row))
        homes: dict[str, set[str]] = defaultdict(set)
        for defined in () if resolves_all else now.definitions:
            homes[defined.name].add(defined.path)
        for path, kept in self._kept.items():
            if lost := kept - held[path]:
                ends = min(lost)
                reasons[path] = f"has lost a link to {quote(ends.target_name or ends.target_path)}"
            reached = {ends.target_name for ends in held[path] if ends.target_path == path}
            if stayed := reached & self._gone[path]:
                reasons[path] = f"has links to {quote(min(stayed))}, which is gone"
            linked = {(e.source_name, e.target_name) for e in held[path] if e.source_path == path}
            for holders, name in self._new_calls[path]:
                if homes[name] - {path} and not any((each, name) in linked for each in holders):
                    reasons[path] = f"has a new call of {quote(name)} that is not linked"
        return reasons

    def _has_gone_end(self, ends: Ends) -> bool:
        is_source_gone = ends.source_name in self._gone[ends.source_path]
        return is_source_gone or ends.target_name in self._gone[ends.target_path]


def _new_calls(changes: ChangeSet, file: FileChange) -> list[NewCall]:
    """An engine may link a call by its bare name, so one that leads to a library counts too."""
    earlier = {
        (use.holder, use.receiver, use.name) for use in file.before.outline.uses if use.is_call
    }
    calls = []
    for use in file.after.outline.uses:
        if not use.is_call or (use.holder, use.receiver, use.name) in earlier:
            continue
        outcome = changes.resolve(file, use)
        names = {use.name}
        if isinstance(outcome, Resolved):
            names = {outcome.symbols[0].name}
        elif isinstance(outcome, Possible):
            names = set(outcome.names)
        calls += [NewCall(use.holder.split("."), name) for name in sorted(names)]
    return calls
