"""How a walk through the graph differs between the index and the code as it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from gitnexus_kit.analysis.account import Account
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import Link, LinkChange, Node, Status
from gitnexus_kit.analysis.indexed_graph import TYPE_KINDS, VALUE_KINDS, node_of


class Step(NamedTuple):
    node: Node
    depth: int
    kind: str  # of the link by which it is reached


class Difference(NamedTuple):
    gone: list[Step]
    new: list[Step]


class Walk(NamedTuple):
    starts: Collection[Node]
    inward: bool
    depth: int
    follows: Callable[[Link], bool]

    def steps(self, links_of: Callable[[Node, bool], list[Link]]) -> list[Step]:
        """Each node once, at its least depth."""
        steps: list[Step] = []
        seen, level = set(self.starts), sorted(self.starts)
        for depth in range(1, self.depth + 1):
            links = [link for node in level for link in links_of(node, self.inward)]
            level = []
            for link in sorted(filter(self.follows, links), key=lambda link: link.kind != "calls"):
                far = link.far(self.inward)
                if far not in seen:
                    seen.add(far)
                    level.append(far)
                    steps.append(Step(far, depth, link.kind))
        return steps

    def difference(self, graph: CurrentGraph) -> Difference:
        if not graph.has_changed_links:  # as for most answers, which are spared two walks
            return Difference([], [])
        indexed, current = self.steps(graph.links_as_indexed), self.steps(graph.links)
        were = {(step.node, step.depth) for step in indexed}
        are = {(step.node, step.depth) for step in current}
        return Difference(
            gone=[step for step in indexed if (step.node, step.depth) not in are],
            new=[step for step in current if (step.node, step.depth) not in were],
        )

    def own_difference(self, graph: CurrentGraph) -> Difference:
        """Of the links at the starts. A node that has two kinds of link comes twice."""
        difference = Difference([], [])
        for node in sorted(self.starts):
            for status, link, _ in graph.changes_at(node, self.inward):
                step = Step(link.far(self.inward), 1, link.kind)
                if status is Status.LOST and self.follows(link):
                    difference.gone.append(step)
                elif status is Status.GAINED and self.follows(link):
                    difference.new.append(step)
        return difference


class CompletedGraph(CurrentGraph):
    """The graph with the callers that it lacks, and without those that were refuted."""

    def __init__(self, graph: CurrentGraph, account: Account | None) -> None:
        super().__init__(graph.indexed, graph.changes)
        self._accounted: dict[tuple[Node, bool], list[LinkChange]] = defaultdict(list)
        if account is None:
            return
        changes = [LinkChange(Status.GAINED, each.link, each.line) for each in account.unlinked]
        changes += [LinkChange(Status.LOST, link) for link in account.refuted]
        for change in changes:
            self._accounted[change.link.target, True].append(change)
            if change.link.kind != "reads":
                self._accounted[change.link.source, False].append(change)

    @property
    def has_changed_links(self) -> bool:
        return bool(self._accounted) or super().has_changed_links

    def changes_at(self, node: Node, inward: bool) -> list[LinkChange]:
        changes = []
        for change in super().changes_at(node, inward):
            is_new_use = change.status is Status.GAINED and change.link.kind == "uses"
            if is_new_use and not _is_type_or_value(change.link.target, self):
                # A function that is passed as a value is called from there.
                change = change._replace(link=change.link._replace(kind="calls"))
            changes.append(change)
        return changes + self._accounted.get((node, inward), [])


def _is_type_or_value(node: Node, graph: CurrentGraph) -> bool:
    kinds = {row.kind for row in graph.indexed.defined_in(node.path) if node_of(row) == node}
    kinds.update(each.kind for each in graph.changes.definitions_of([node]))
    return bool(kinds) and kinds.issubset((*TYPE_KINDS, *VALUE_KINDS))
