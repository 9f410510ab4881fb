"""From captured nodes to definitions: their extents, and which of them holds which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures, Local
from gitnexus_kit.symbols.expression import without_type_arguments
from gitnexus_kit.symbols.outline import MOST_DEFINITION_DEPTH, Kind
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.tokens import TooDeep

_NOT_OWNERS = ("this", "prototype", "module", "exports")
_BODY_FIELDS = ("body", "value", "right")


class DefinitionNodes:
    """One definition in the tree. It runs from the node `first` to the node `last`."""

    def __init__(self, kind: Kind, node: Node, name: Node, body: Node | None, parts: list[str]):
        self.kind, self.node, self.name_node, self.body = kind, node, name, body
        self.first = self.last = node
        *self.owners, self.name = parts
        self.qualified = ""
        self.is_property = False
        self.block: Node | None = None  # the scope without a name that it is local to
        self.holder: DefinitionNodes | None = None

    def place_in(self, holder: DefinitionNodes | None) -> None:
        self.holder = holder
        outer = [holder.qualified] if holder else []
        self.qualified = ".".join([*outer, *self.owners, self.name])
        is_in_type = holder and (holder.kind.is_type or holder.kind is Kind.EXTENSION)
        if self.kind is Kind.FUNCTION and is_in_type:
            self.kind = Kind.METHOD

    def holds(self, other: DefinitionNodes) -> bool:
        # Several names that one statement defines are siblings.
        return other.node.start_byte < self.node.end_byte and other.node != self.node


def find(captures: Captures, scopes: Ranges[Node]) -> list[DefinitionNodes]:
    """In the order of the source. A variable within a scope is added to the locals instead."""
    definitions: list[DefinitionNodes] = []
    around: list[DefinitionNodes] = []
    for definition in sorted(_candidates(captures), key=_source_order):
        while around and not around[-1].holds(definition):
            around.pop()
        if around and _is_chained_assignment(around[-1], definition):
            definition.node = definition.first = definition.last = around.pop().node
        holder = around[-1] if around else None
        if _is_local_variable(definition, holder, scopes):
            captures.locals.append(Local(definition.name_node, definition.node, captures.hoists))
            continue
        if len(around) >= MOST_DEFINITION_DEPTH:
            raise TooDeep
        definition.place_in(holder)
        definitions.append(definition)
        around.append(definition)
    _widen(captures, definitions)
    _find_blocks(captures, definitions)
    return definitions


def _find_blocks(captures: Captures, definitions: list[DefinitionNodes]) -> None:
    """What a named function defines is told apart by its qualified name, and needs no block."""
    scopes = captures.ids("scope") - captures.ids("members")
    for definition in definitions:
        if definition.holder and definition.holder.kind is not Kind.VARIABLE:
            continue
        node = definition.node.parent
        while node and node.id not in scopes:
            node = node.parent
        definition.block = node


def _is_chained_assignment(outer: DefinitionNodes, inner: DefinitionNodes) -> bool:
    """As in `a = b = 1`."""
    return outer.body == inner.node and outer.kind is inner.kind is Kind.VARIABLE


def _is_local_variable(
    definition: DefinitionNodes, holder: DefinitionNodes | None, scopes: Ranges[Node]
) -> bool:
    if definition.kind is not Kind.VARIABLE:
        return False
    scope = scopes.innermost(definition.node.start_byte)
    if scope is None:
        return False
    return holder is None or scope.start_byte >= holder.node.start_byte


def _candidates(captures: Captures) -> Iterator[DefinitionNodes]:
    # In `export default function f`, `f` and `default` are definitions as well.
    taken = captures.ids("imported", "alias") - captures.ids("reexport")
    value_kinds = dict.fromkeys(captures.ids("value.function"), "function")
    value_kinds |= dict.fromkeys(captures.ids("value.class"), "class")
    declarators, callables = captures.ids("declarator"), captures.ids("declarator.function")
    for kind, node, match in captures.definitions:
        name = match.nodes.get("name") or node.child_by_field_name("name")
        is_callable = False
        while name and name.id in declarators and name.named_children:
            is_callable = name.id in callables
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        body = match.nodes.get("body") or _body_of(node)
        if kind in ("variable", "property") and body and body.id in value_kinds:
            kind, body = value_kinds[body.id], body.child_by_field_name("body") or body
        elif kind == "variable" and is_callable:
            kind = "function"
        # A property is a definition only if a function or a class is assigned to it.
        if not name or name.is_missing or name.id in taken or kind == "property":
            continue
        taken.add(name.id)
        parts = _name_parts(captures.text(name))
        if owner := match.nodes.get("owner"):
            parts = _name_parts(captures.text(owner)) + parts
        *owners, own_name = parts
        owners = [part for part in owners if part not in _NOT_OWNERS]
        definition = DefinitionNodes(Kind(kind), node, name, body, [*owners, own_name])
        definition.is_property = "property" in match.settings
        yield definition


def _body_of(node: Node) -> Node | None:
    for field in _BODY_FIELDS:
        if body := node.child_by_field_name(field):
            return body
    return None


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


def _source_order(definition: DefinitionNodes) -> tuple[int, int, int]:
    node = definition.node
    return node.start_byte, -node.end_byte, definition.name_node.start_byte


def _widen(captures: Captures, definitions: list[DefinitionNodes]) -> None:
    """Takes in the wrappers that hold nothing else, and then the attributes in front."""
    wrappers, attributes = captures.ids("wrapper"), captures.ids("attribute")
    wrapped_in: dict[int, list[Node]] = {}
    for node in {definition.node for definition in definitions}:
        chain = wrapped_in[node.id] = []
        parent = node.parent
        while parent and parent.id in wrappers:
            chain.append(parent)
            parent = parent.parent
    held = Counter(wrapper.id for chain in wrapped_in.values() for wrapper in chain)
    for definition in definitions:
        for wrapper in wrapped_in[definition.node.id]:
            if held[wrapper.id] == 1:
                definition.first = definition.last = wrapper
        before = definition.first.prev_named_sibling if attributes else None
        while before and (before.id in attributes or before.is_extra):
            if before.id in attributes:
                definition.first = before
            before = before.prev_named_sibling
