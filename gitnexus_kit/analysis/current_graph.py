"""The graph as it would be if it were indexed now: the index, with a change laid over it."""

from __future__ import annotations

from collections.abc import Iterable

from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.graph import Link, LinkChange, Node, Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.text import is_test

Depths = dict[Node, int]


class CurrentGraph:
    def __init__(self, indexed: IndexedGraph, changes: ChangeLookup) -> None:
        self.indexed, self.changes = indexed, changes
        self._at: dict[tuple[Node, bool], list[LinkChange]] = {}

    @property
    def has_changed_links(self) -> bool:
        return self.changes.extent.has_links

    def changes_at(self, node: Node, inward: bool) -> list[LinkChange]:
        """With `inward`, those of the links into a node; otherwise of those out of it."""
        if (node, inward) not in self._at:
            links = self.changes.links_at(node, inward)
            # That a variable is read matters only to who asks about the variable.
            self._at[node, inward] = [each for each in links if inward or each.link.kind != "reads"]
        return self._at[node, inward]

    def links_as_indexed(self, node: Node, inward: bool) -> list[Link]:
        """Without a table, only those that the change is known to have taken away."""
        lost = self._with_status(node, inward, Status.LOST)
        return list(dict.fromkeys([*self.indexed.links(node, inward), *lost]))

    def links(self, node: Node, inward: bool) -> list[Link]:
        """Those that are sure, or that the index has and nothing contradicts."""
        lost = set(self._with_status(node, inward, Status.LOST))
        kept = [link for link in self.indexed.links(node, inward) if link not in lost]
        return kept + self._with_status(node, inward, Status.GAINED)

    def links_of_file(self, path: str) -> list[Link]:
        """As `links`, in both directions. A definition that has moved is given in its new file."""
        moved = {
            definition.node: definition.node._replace(path=definition.path)
            for definition in self.changes.moves()
        }
        links = self.indexed.links_of_file(path)
        for node, arrived in moved.items():
            if arrived.path == path:
                links += self.indexed.links(node, inward=True)
                links += self.indexed.links(node, inward=False)
        changes = self.changes.links()
        links += [change.link for change in changes if change.status is Status.GAINED]
        lost = {change.link for change in changes if change.status is Status.LOST}
        current = []
        for link in dict.fromkeys(links):
            source, target = (
                moved.get(link.source, link.source),
                moved.get(link.target, link.target),
            )
            if link not in lost and path in (source.path, target.path):
                current.append(Link(link.kind, source, target))
        return current

    def walk(
        self,
        starts: Iterable[Node],
        inward: bool,
        most_depth: int,
        with_tests: bool = True,
        as_indexed: bool = False,
    ) -> Depths:
        """How many links away each node is that can be reached."""
        links_of = self.links_as_indexed if as_indexed else self.links
        depths = dict.fromkeys(starts, 0)
        level = list(depths)
        for depth in range(1, most_depth + 1):
            next_level = []
            for node in level:
                for link in links_of(node, inward):
                    far = link.far(inward)
                    if far not in depths and (with_tests or not is_test(far.path)):
                        depths[far] = depth
                        next_level.append(far)
            level = next_level
        return depths

    def _with_status(self, node: Node, inward: bool, status: Status) -> list[Link]:
        return [each.link for each in self.changes_at(node, inward) if each.status is status]
