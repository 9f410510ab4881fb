"""From captured nodes to a file's imports."""

from __future__ import annotations

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures, Match, line_of
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.outline import Import
from gitnexus_kit.symbols.ranges import Ranges

PARTS = ("module", "imported", "alias")
_QUOTES = ("''", '""', "``", "<>")


def find(captures: Captures, holders: Ranges[DefinitionNodes]) -> tuple[Import, ...]:
    reexports = Ranges((*node.byte_range, True) for node in captures.nodes["reexport"])
    optional = Ranges((*node.byte_range, True) for node in captures.nodes["optional"])
    type_only = Ranges((*node.byte_range, True) for node in captures.nodes["type_only"])
    groups = [match for match in captures.imports if "group" in match.nodes]
    groups.sort(key=lambda match: -match.nodes["group"].start_byte)  # the innermost first
    # Several patterns may match one import. The first one for the name or module holds.
    by_start: dict[int, Import] = {}
    seen_parts: set[int] = set()
    for match in captures.imports:
        nodes = match.nodes
        node = nodes.get("imported") or nodes.get("alias") or nodes.get("wildcard")
        node = node or nodes["module"]
        if "group" in nodes or node.start_byte in by_start or node.id in seen_parts:
            continue
        module = _in_groups(captures, _spelled(captures, nodes.get("module")), node, groups)
        name = match.settings.get("imported") or _spelled(captures, nodes.get("imported"))
        if separator := match.settings.get("separator"):
            module, _, name = module.rpartition(separator)
        seen_parts.update(nodes[part].id for part in PARTS if part in nodes)
        holder = holders.innermost(node.start_byte)
        by_start[node.start_byte] = Import(
            module=module,
            name=name,
            alias=match.settings.get("alias") or _spelled(captures, nodes.get("alias")),
            holder=holder.qualified if holder else "",
            line=line_of(node),
            is_reexport=bool(reexports.innermost(node.start_byte)),
            is_wildcard="wildcard" in nodes,
            is_optional=bool(optional.innermost(node.start_byte)),
            binds="unbound" not in match.settings,
            is_type_only=bool(type_only.innermost(node.start_byte)),
        )
    return tuple(by_start[start] for start in sorted(by_start))


def _in_groups(captures: Captures, module: str, node: Node, groups: list[Match]) -> str:
    """`a::b::c` for the `c` in `use a::{b::{c}}`."""
    for group in groups:
        start, end = group.nodes["group"].byte_range
        if start <= node.start_byte < end:
            prefix = _spelled(captures, group.nodes["module"])
            module = f"{prefix}{group.settings['separator']}{module}" if module else prefix
    return module


def _spelled(captures: Captures, node: Node | None) -> str:
    written = captures.text(node) if node else ""
    if written[:1] + written[-1:] in _QUOTES:
        return written[1:-1]
    return "".join(written.split())
