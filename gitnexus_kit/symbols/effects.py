"""What the drift changes in the graph: definitions, and links that come or go. Cheap to import."""

from __future__ import annotations

from gitnexus_kit.model import Record
from gitnexus_kit.symbols.graph import Node

# What happened (see `difference.change_of`), the node, its qualified name, its kind, and its
# first and last line now. Those are 0 if it is gone.
DefinitionChange = tuple[str, Node, str, str, int, int]
# "+" or "-", the link's kind, its source, its target, and the line of the use if it is known.
LinkChange = tuple[str, str, Node, Node, int]


class Effects(Record):
    definitions: list[DefinitionChange]
    links: list[LinkChange]
    compared: int  # files
    edited: list[str]  # the files in which more than comments and formatting differ
    unread: dict[str, str]  # the files that could not be compared, each with the reason
    has_table: bool
