"""Who reaches a definition: by the graph's links, corrected for what has changed since indexing."""

from __future__ import annotations

import sys
import time

from gitnexus_kit.freshness import effects
from gitnexus_kit.freshness.comparison import Comparison
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.impact.report import Caller
from gitnexus_kit.policy.messages import describe
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.effects import LinkChange
from gitnexus_kit.symbols.graph import TYPE_KINDS, IndexedGraph, Node, TooLarge, node_of
from gitnexus_kit.symbols.outline import CALLED, LOCAL, Definition, Outline, Use
from gitnexus_kit.symbols.source_file import SourceFile
from gitnexus_kit.text import is_test, name_some

DEPTH = 3

_TEST_DEPTH = 8
_ENOUGH_TESTS = 50
_SECONDS = 300
_CONSTRUCTORS = ("constructor", "__init__", "initialize")

_Step = tuple[Node, bool, bool, int]  # a source; by name; lost; the line of the use


class Graph:
    """Without a usable index, `is_usable` is false and `left_out` says why."""

    def __init__(self, index: GuardedIndex) -> None:
        self.left_out: list[str] = []
        self._until, self._changes = time.monotonic() + _SECONDS, dict[Node, list[LinkChange]]()
        self._files: dict[tuple[str, int], SourceFile] = {}
        inspection = index.inspect()
        ledger, freshness = inspection.ledger, inspection.freshness
        table = (
            symbol_table.open_table(index.repo, index.name, ledger.info.stamp) if ledger else None
        )
        self._graph, self._ledger = IndexedGraph(table, sys.maxsize), ledger
        self.is_usable = bool(ledger and ledger.has_digests and table)
        if not (ledger and self.is_usable):
            why = describe(freshness) if freshness.cause else "The graph could not be read."
            by_name = "Only direct callers are given, matched by name; run `gitnexus-kit refresh`"
            self.left_out.append(f"{why} {by_name}")
            return
        try:
            if len(freshness.drifting) > effects.MOST_FILES:
                raise TooLarge
            found = effects.of(ledger, freshness, IndexedGraph(table), self._until, {})
        except TooLarge:
            self.left_out.append(
                "The index is too far behind to correct, so callers are as indexed"
            )
            return
        for link in found.links:
            self._changes.setdefault(link[3], []).append(link)
        if found.unread:
            self.left_out.append(f"Calls are as indexed in {name_some(sorted(found.unread))}")

    def load(self, sides: dict[str, tuple[Outline, Outline]]) -> None:
        """Ties both sides of each changed file to the graph's nodes."""
        if not (self.is_usable and self._ledger):
            return
        versions = [(path, self._ledger.indexed_digest(path)) for path in sides]
        outlines = Comparison(self._ledger, self._until).outlines(versions)
        for (path, pair), indexed in zip(sides.items(), outlines, strict=True):
            for number, side in enumerate(pair):
                old = indexed if isinstance(indexed, Outline) else side
                self._files[path, number] = SourceFile(self._graph, path, old, side)

    def reach(
        self, path: str, one: Definition, is_present: bool
    ) -> tuple[list[Caller], list[Caller]]:
        """The callers, and the tests, which are sought further."""
        starts = self._nodes(path, one, is_present)
        seen, level, found = set(starts), dict.fromkeys(starts, False), list[Caller]()
        for depth in range(1, _TEST_DEPTH + 1):
            if depth > DEPTH and sum(is_test(caller.path) for caller in found) >= _ENOUGH_TESTS:
                break
            above: dict[Node, bool] = {}
            for target, is_guessed in level.items():
                for node, by_name, is_lost, line in self._steps(target):
                    # One that calls itself is its own caller, and no further step.
                    is_new = node not in seen or (depth == 1 and node == target)
                    if is_new and (depth == 1 or not is_lost):
                        source = "name" if is_guessed or by_name else "graph"
                        found.append(
                            Caller(node[1], node[0], line, depth, source, target[1], is_lost)
                        )
                        if node not in seen and not (is_lost and is_present):
                            above[node] = source == "name"
                        seen.add(node)
            level = above
        tests = [caller for caller in found if is_test(caller.path) and not caller.lost]
        return [caller for caller in found if caller.depth <= DEPTH], tests

    def _nodes(self, path: str, one: Definition, is_present: bool) -> set[Node]:
        """Engines differ in whether making an object calls its class or its constructor."""
        file = self._files.get((path, is_present))
        if file is None:
            return set()
        owner = "".join(one.qualified.split(".")[-2:-1])
        made = one.qualified if one.kind in TYPE_KINDS else one.holder
        is_maker = one.kind in TYPE_KINDS or one.name in (*_CONSTRUCTORS, owner)
        names = (*_CONSTRUCTORS, made.rpartition(".")[2])
        alike = [
            other
            for other in file.new.definitions
            if other.qualified == one.qualified
            or (
                is_maker
                and (other.qualified == made or (other.holder == made and other.name in names))
            )
        ]
        nodes = {node for other in alike if (node := file.nodes.get(id(other)))}
        held = [node_of(each) for each in self._graph.outline(path) if each.name == one.name]
        is_placed = any(node[2] > 0 for node in nodes)
        return nodes if is_placed or len(held) != 1 else nodes | set(held)

    def _steps(self, target: Node) -> list[_Step]:
        changes = self._changes.get(target, ())
        lost = {link[1:4] for link in changes if link[0] == "-"}
        held = [link for link in self._graph.links(target, inward=True) if link[0] != "imports"]
        steps = [(link[1], False, link in lost, link[1][2]) for link in held]
        steps += [(link[2], True, False, link[4]) for link in changes if link[0] == "+"]
        return sorted(steps, key=lambda step: (step[2], step[1], step[0]))


def by_name(uses: dict[str, list[tuple[str, Use]]], name: str, lost: bool = False) -> list[Caller]:
    return [
        Caller(use[1].rpartition(".")[2], path, use[2], 1, "name", name, lost)
        for path, use in uses.get(name, ())
        if use[3] & (CALLED | LOCAL) == CALLED
    ]
