"""From captured nodes to definitions: their extents, and which of them holds which."""

from __future__ import annotations

import re
from collections import Counter

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures, Match
from gitnexus_kit.symbols.outline import MOST_DEFINITION_DEPTH
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.tokens import TooDeep

_TYPES = ("class", "interface", "enum", "type", "extension")


class DefinitionNodes:
    """One definition in the tree. It runs from the node `first` to the node `last`."""

    def __init__(self, captures: Captures, kind: str, node: Node, match: Match) -> None:
        self.kind, self.node, self.name_node = kind, node, match["name"]
        self.first = self.last = node
        self.body = match.get("body") or node.child_by_field_name("body")
        *self.owners, self.name = _name_parts(captures.text(self.name_node))
        if "owner" in match:
            self.owners[:0] = _name_parts(captures.text(match["owner"]))
        self.qualified = ""
        self.holder: DefinitionNodes | None = None

    def place_in(self, holder: DefinitionNodes | None) -> None:
        self.holder = holder
        self.qualified = ".".join(
            [*([holder.qualified] if holder else []), *self.owners, self.name]
        )
        if self.kind == "function" and holder and holder.kind in _TYPES:
            self.kind = "method"


def find(captures: Captures, scopes: Ranges[Node]) -> list[DefinitionNodes]:
    """In the order of the source. A variable within a scope is added to the locals instead."""
    by_name: dict[int, DefinitionNodes] = {}
    imported = captures.ids("imported", "alias")
    for kind, node, match in captures.definitions:
        name = match["name"]
        if name.id not in by_name and name.id not in imported and not name.is_missing:
            by_name[name.id] = DefinitionNodes(captures, kind, node, match)
    found: list[DefinitionNodes] = []
    around: list[DefinitionNodes] = []
    for one in sorted(by_name.values(), key=_source_order):
        # Several names that one statement defines are siblings.
        while around and (
            around[-1].node.end_byte <= one.node.start_byte or around[-1].node == one.node
        ):
            around.pop()
        holder = around[-1] if around else None
        scope = scopes.innermost(one.node.start_byte) if one.kind == "variable" else None
        if scope and (not holder or scope.start_byte >= holder.node.start_byte):
            captures.bindings.append((one.name_node, one.node))
            continue
        if len(around) >= MOST_DEFINITION_DEPTH:
            raise TooDeep
        one.place_in(holder)
        found.append(one)
        around.append(one)
    _widen(captures, found)
    return found


def without_type_arguments(text: str) -> str:
    count = 1
    while count:
        text, count = re.subn(r"(?<=[\w\s])(?:<[^<>]*>|\[[^\[\]]*\])", "", text)
    return "".join(text.split())


def _name_parts(text: str) -> list[str]:
    if text.isidentifier():
        return [text]
    if text[:1] in "'\"`":
        return [text[1:-1]]
    if text.startswith(("operator", "[")):
        return ["".join(text.split())]
    return [part for part in re.split(r"::|[.\\]", without_type_arguments(text)) if part] or [text]


def _source_order(one: DefinitionNodes) -> tuple[int, int, int]:
    return one.node.start_byte, -one.node.end_byte, one.name_node.start_byte


def _widen(captures: Captures, found: list[DefinitionNodes]) -> None:
    """Takes in the wrappers that hold nothing else, and then the attributes in front."""
    wrappers, attributes = captures.ids("wrapper"), captures.ids("attribute")
    wrapped_in: dict[int, list[Node]] = {}
    for node in {one.node for one in found}:
        chain = wrapped_in[node.id] = []
        while (parent := (chain[-1] if chain else node).parent) and parent.id in wrappers:
            chain.append(parent)
    held = Counter(wrapper.id for chain in wrapped_in.values() for wrapper in chain)
    for one in found:
        for wrapper in wrapped_in[one.node.id]:
            if held[wrapper.id] == 1:
                one.first = one.last = wrapper
        before = one.first.prev_named_sibling if attributes else None
        while before and (before.id in attributes or before.is_extra):
            if before.id in attributes:
                one.first = before
            before = before.prev_named_sibling
