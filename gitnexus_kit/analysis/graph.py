"""The parts of a code graph, and of what a change does to one."""

from enum import Enum
from typing import NamedTuple


class Node(NamedTuple):
    """A definition, or without a name a file. A name that could not be placed has no path."""

    path: str
    name: str = ""
    line: int = 0  # in the index, if it is there
    is_indexed: bool = True


class Label(NamedTuple):
    """How a node is shown."""

    path: str
    name: str


class Link(NamedTuple):
    kind: str  # calls, imports, inherits, overrides or uses as in the symbol table, or reads
    source: Node
    target: Node

    def near(self, inward: bool) -> Node:
        """The end from which a walk comes. An inward walk goes from a target to its sources."""
        return self.target if inward else self.source

    def far(self, inward: bool) -> Node:
        return self.source if inward else self.target


class Change(str, Enum):
    """What has happened to a definition."""

    ADDED = "added"
    REMOVED = "removed"
    OTHER_FILE = "other file"  # it has moved to one
    BASES = "bases"
    SIGNATURE = "signature"
    BODY = "body"
    LINES = "lines"  # it has only moved within its file


class Status(str, Enum):
    """What has happened to a link."""

    GAINED = "gained"
    LOST = "lost"
    POSSIBLE = "possible"  # a use has the name, and nothing tells where it leads
    POSSIBLY_LOST = "possibly lost"
    KEPT = "kept"  # nothing, but a gained link has brought it into an answer


class DefinitionChange(NamedTuple):
    change: Change
    node: Node
    qualified: str
    kind: str
    path: str  # where it is now, or was last
    first_line: int = 0  # 0 if it is gone
    last_line: int = 0

    @property
    def owner_name(self) -> str:
        """Of what it is a member of."""
        return self.qualified.rpartition(".")[0].rpartition(".")[2]


class LinkChange(NamedTuple):
    status: Status
    link: Link
    line: int = 0  # of the use, if it is there


class BrokenUse(NamedTuple):
    path: str
    line: int
    name: str
    was_in: str
    source: Node
    targets: tuple[Node, ...]  # what it reached before
    reason: str


class GraphChanges(NamedTuple):
    """All that a change set does to an index's graph, whatever the question."""

    definitions: list[DefinitionChange]
    links: list[LinkChange]
    broken: list[BrokenUse]
    compared: int  # files
    edited: list[str]  # the files in which more than comments and formatting differ
    # By path, words that follow the file's name in a sentence:
    not_compared: dict[str, str]
    partly_compared: dict[str, str]
    unsearched_names: list[str]  # they may mean something else now, in files not read
    has_table: bool

    @classmethod
    def none(cls, has_table: bool = False) -> "GraphChanges":
        return cls([], [], [], 0, [], {}, {}, [], has_table)

    def joined(self, other: "GraphChanges") -> "GraphChanges":
        """For a graph that may hold either of two versions."""
        return self._replace(
            definitions=list(dict.fromkeys([*self.definitions, *other.definitions])),
            links=list(dict.fromkeys([*self.links, *other.links])),
            broken=list(dict.fromkeys([*self.broken, *other.broken])),
            compared=max(self.compared, other.compared),
            edited=sorted({*self.edited, *other.edited}),
            not_compared=other.not_compared | self.not_compared,
            partly_compared=other.partly_compared | self.partly_compared,
            unsearched_names=sorted({*self.unsearched_names, *other.unsearched_names}),
        )
