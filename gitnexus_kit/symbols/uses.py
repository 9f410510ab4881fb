"""From captured nodes to a file's uses of names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols import imports
from gitnexus_kit.symbols.captures import Captures, line_of
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.expression import UNKNOWN
from gitnexus_kit.symbols.outline import Kind, Spot, Use
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.values import Values

_WORD = re.compile(r"(\.\s*)?\b([^\W\d]\w*)(\s*\()?")


def find(
    captures: Captures,
    values: Values,
    definitions: list[DefinitionNodes],
    holders: Ranges[DefinitionNodes],
) -> list[tuple[Use, tuple[Spot, ...]]]:
    """The first of each kind in each definition. Each overload counts as one of its own."""
    first: dict[tuple[DefinitionNodes | None, Use], int] = {}
    spots: dict[tuple[DefinitionNodes | None, Use], list[Spot]] = defaultdict(list)
    for node in _names(captures, definitions):
        is_member = node.id in values.members
        if not is_member and values.is_local(node):
            continue
        holder = holders.innermost(node.start_byte)
        name = captures.text(node)
        use = Use(
            name=name,
            receiver=values.receiver_of(node) if is_member else values.block_around(name, node),
            holder=holder.qualified if holder else "",
            line=0,
            is_call=node.id in values.calls,
            argument_count=_argument_count(values.calls.get(node.id)),
        )
        first.setdefault((holder, use), line_of(node))
        _, column = node.start_point
        spots[holder, use].append(Spot(line_of(node), column))
    for node in captures.nodes["words"]:
        holder = holders.innermost(node.start_byte)
        for use in in_text(captures.text(node), holder.qualified if holder else "", line_of(node)):
            first.setdefault((holder, use._replace(line=0)), use.line)
    return [
        (use._replace(line=line), tuple(spots[holder, use]))
        for (holder, use), line in first.items()
    ]


def in_text(text: str, holder: str, first_line: int) -> Iterator[Use]:
    """The words of code that has no syntax tree, such as a macro's body."""
    for line, line_text in enumerate(text.split("\n"), first_line):
        for dot, word, bracket in _WORD.findall(line_text):
            yield Use(word, (UNKNOWN,) if dot else (), holder, line, is_call=bool(bracket))


def _names(captures: Captures, definitions: list[DefinitionNodes]) -> Iterator[Node]:
    """The names that refer to something: not those that define, import or label."""
    not_uses = {node.start_byte for node in captures.nodes["label"]}
    not_uses.update(node.start_byte for node in captures.nodes["field"])
    for definition in definitions:
        if definition.kind is not Kind.EXTENSION:
            not_uses.add(_own_name(definition).start_byte)
    not_uses.difference_update(node.start_byte for node in captures.nodes["also_use"])
    skipped = [node for part in (*imports.PARTS, "package") for node in captures.nodes[part]]
    in_import = Ranges((*node.byte_range, True) for node in skipped)
    names = [*captures.nodes["use"], *captures.nodes["named_in_string"]]
    by_start = {node.start_byte: node for node in names if not node.is_missing}
    for start in sorted(by_start):
        if start not in not_uses and not in_import.innermost(start):
            yield by_start[start]


def _own_name(definition: DefinitionNodes) -> Node:
    """In `Store::load`, only the last word is its own."""
    node = definition.name_node
    while node.named_children:
        node = node.child_by_field_name("name") or node.named_children[-1]
    return node


def _argument_count(call: Node | None) -> int | None:
    return count_items(call.child_by_field_name("arguments")) if call else None


def count_items(brackets: Node | None) -> int | None:
    if brackets is None:
        return None
    return sum(not child.is_extra for child in brackets.named_children)
