"""From captured nodes to definitions: their extents, and which of them holds which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures
from gitnexus_kit.symbols.outline import MOST_DEFINITION_DEPTH
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.tokens import TooDeep

_TYPES = ("class", "interface", "enum", "type", "extension")
_NOT_OWNERS = ("this", "prototype", "module", "exports")
_BODIES = ("body", "value", "right")  # the fields that hold one


class DefinitionNodes:
    """One definition in the tree. It runs from the node `first` to the node `last`."""

    def __init__(self, kind: str, node: Node, name: Node, body: Node | None, parts: list[str]):
        self.kind, self.node, self.name_node, self.body = kind, node, name, body
        self.first = self.last = node
        *self.owners, self.name = parts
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
    found: list[DefinitionNodes] = []
    around: list[DefinitionNodes] = []
    for one in sorted(_candidates(captures), key=_source_order):
        # Several names that one statement defines are siblings.
        while around and (
            around[-1].node.end_byte <= one.node.start_byte or around[-1].node == one.node
        ):
            around.pop()
        if around and around[-1].body == one.node and one.kind == around[-1].kind == "variable":
            one.node = one.first = one.last = around.pop().node  # `a = b = 1`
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


def _candidates(captures: Captures) -> Iterator[DefinitionNodes]:
    # In `export default function f`, `f` and `default` are definitions as well.
    taken = captures.ids("imported", "alias") - captures.ids("reexport")
    values = {n.id: kind for kind in ("function", "class") for n in captures.nodes[f"value.{kind}"]}
    declarators, callables = captures.ids("declarator"), captures.ids("declarator.function")
    for kind, node, match in captures.definitions:
        name, is_callable = match.get("name") or node.child_by_field_name("name"), False
        while name and name.id in declarators and name.named_children:
            is_callable = name.id in callables
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        body = match.get("body") or next(filter(None, map(node.child_by_field_name, _BODIES)), None)
        if kind in ("variable", "property") and body and body.id in values:
            kind, body = values[body.id], body.child_by_field_name("body") or body
        elif kind == "variable" and is_callable:
            kind = "function"
        if not name or name.is_missing or name.id in taken or kind == "property":
            continue
        taken.add(name.id)
        written = [captures.text(part) for part in (match.get("owner"), name) if part]
        *owners, last = (part for text in written for part in _name_parts(text))
        owners = [owner for owner in owners if owner not in _NOT_OWNERS]
        yield DefinitionNodes(kind, node, name, body, [*owners, last])


def _name_parts(text: str) -> list[str]:
    if text.isidentifier():
        return [text]
    if text[:1] in "'\"`":
        return [text[1:-1]]
    if text.startswith("["):
        return ["".join(text.split())]
    if operator := re.search(r"\boperator\b[^(]*(?:\(\s*\)$)?", text):
        owners = text[: operator.start()].rstrip(": ")
        return [*(_name_parts(owners) if owners else ()), "".join(operator[0].split())]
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
