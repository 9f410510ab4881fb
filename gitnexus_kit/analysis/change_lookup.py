"""What a change does to a graph, arranged so that a question reads only the parts near it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from gitnexus_kit.analysis.graph import (
    BrokenUse,
    Change,
    DefinitionChange,
    GraphChanges,
    Link,
    LinkChange,
    Node,
    Status,
)

# The first word of a part's key:
_NAMED, _IN_FILE, _MOVES, _INTO, _OUT_OF, _BROKEN = "named", "file", "moves", "to", "from", "broken"

Parts = dict[str, Any]  # by key: a list, or its JSON while nobody has asked for it


class Extent(NamedTuple):
    """What `GraphChanges` says about the files, without its long lists."""

    compared: int
    edited: list[str]
    not_compared: dict[str, str]
    partly_compared: dict[str, str]
    unsearched_names: list[str]
    has_table: bool
    has_links: bool  # if not, no link has changed and no use is broken


class ChangeLookup:
    def __init__(self, extent: Extent, parts: Parts) -> None:
        self._extent, self._parts = extent, parts

    def __repr__(self) -> str:
        return repr((self.extent, self._parts))

    @classmethod
    def of(cls, changes: GraphChanges) -> "ChangeLookup":
        return cls(extent_of(changes), parts_of(changes))

    @classmethod
    def none(cls, has_table: bool = False) -> "ChangeLookup":
        return cls.of(GraphChanges.none(has_table))

    def packed(self) -> tuple[Any, ...]:
        """As the plain values that the cache takes."""
        texts = {key: json.dumps(part, separators=(",", ":")) for key, part in self._parts.items()}
        return tuple(self.extent), texts

    @classmethod
    def unpacked(cls, packed: tuple[Any, ...]) -> "ChangeLookup":
        extent, texts = packed
        return cls(Extent(*extent), texts)

    @property
    def extent(self) -> Extent:
        return self._extent

    def unsearched_near(self, nodes: Iterable[Node]) -> list[str]:
        names = {node.name for node in nodes}
        return [name for name in self.extent.unsearched_names if name in names]

    def definitions(self) -> list[DefinitionChange]:
        return self._all(_IN_FILE, _definition_from)

    def definitions_named(self, name: str) -> list[DefinitionChange]:
        return self._part(f"{_NAMED} {name}", _definition_from)

    def definitions_in(self, path: str) -> list[DefinitionChange]:
        """Those that are there now, or were there last."""
        return self._part(f"{_IN_FILE} {path}", _definition_from)

    def definitions_of(self, nodes: Iterable[Node]) -> list[DefinitionChange]:
        """By file and line."""
        wanted, definitions = set(nodes), []
        for name in sorted({node.name for node in wanted}):
            definitions += [each for each in self.definitions_named(name) if each.node in wanted]
        return sorted(definitions, key=lambda each: (each.path, each.first_line))

    def moves(self) -> list[DefinitionChange]:
        """Those that are in another file now."""
        return self._part(_MOVES, _definition_from)

    def links(self) -> list[LinkChange]:
        return self._all(_OUT_OF, _link_from)

    def links_at(self, node: Node, inward: bool) -> list[LinkChange]:
        """With `inward`, those into a node; otherwise those out of it."""
        part = self._part(_key(node, inward), _link_from)
        return [each for each in part if each.link.near(inward) == node]

    def links_named(self, name: str) -> list[LinkChange]:
        """Those with an end of this name."""
        keys = [_key(Node("", name), inward) for inward in (True, False)]
        return [each for key in keys for each in self._part(key, _link_from)]

    def broken(self) -> list[BrokenUse]:
        return self._part(_BROKEN, _broken_from)

    def broken_near(self, nodes: Iterable[Node]) -> list[BrokenUse]:
        """At least those that reached one of these nodes, or lie in one that was looked at."""
        return self.broken()

    def _all(self, kind: str, row_from: Callable[[Any], Any]) -> list[Any]:
        keys = [key for key in self._parts if key.partition(" ")[0] == kind]
        return [row for key in keys for row in self._part(key, row_from)]

    def _part(self, key: str, row_from: Callable[[Any], Any]) -> list[Any]:
        part: list[Any] | str = self._parts.get(key, [])
        if isinstance(part, str):
            part = self._parts[key] = list(map(row_from, json.loads(part)))
        return part


def extent_of(changes: GraphChanges) -> Extent:
    return Extent(
        compared=changes.compared,
        edited=changes.edited,
        not_compared=changes.not_compared,
        partly_compared=changes.partly_compared,
        unsearched_names=changes.unsearched_names,
        has_table=changes.has_table,
        has_links=bool(changes.links or changes.broken or changes.unsearched_names),
    )


def parts_of(changes: GraphChanges) -> Parts:
    parts: Parts = defaultdict(list, {_BROKEN: changes.broken})
    for definition in changes.definitions:
        parts[f"{_NAMED} {definition.node.name}"].append(definition)
        parts[f"{_IN_FILE} {definition.path}"].append(definition)
        if definition.change is Change.OTHER_FILE:
            parts[_MOVES].append(definition)
    for change in changes.links:
        parts[_key(change.link.target, inward=True)].append(change)
        parts[_key(change.link.source, inward=False)].append(change)
    return dict(parts)


def _key(node: Node, inward: bool) -> str:
    return f"{_INTO if inward else _OUT_OF} {node.name or node.path}"


def _definition_from(row: Any) -> DefinitionChange:
    change, node, *fields = row
    return DefinitionChange(Change(change), Node(*node), *fields)


def _link_from(row: Any) -> LinkChange:
    status, (kind, source, target), line = row
    return LinkChange(Status(status), Link(kind, Node(*source), Node(*target)), line)


def _broken_from(row: Any) -> BrokenUse:
    path, line, name, was_in, source, targets, reason = row
    nodes = tuple(Node(*target) for target in targets)
    return BrokenUse(path, line, name, was_in, Node(*source), nodes, reason)
