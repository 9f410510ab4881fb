"""The part of Graphify's graph that a model extracted, which `update` keeps but does not renew."""

from __future__ import annotations

from typing import Any


def sources_of(graph: dict[str, Any]) -> set[str]:
    """The files that a model has read, as the graph spells them."""
    sources = set()
    for item in items_of(graph):
        if item.get("source_file") and not is_from_parser(item):
            sources.add(str(item["source_file"]))
    return sources


def items_of(graph: dict[str, Any]) -> list[dict[str, Any]]:
    """Its nodes, edges and hyperedges."""
    items: list[dict[str, Any]] = []
    for part in graph.values():
        if isinstance(part, list):
            items += [item for item in part if isinstance(item, dict)]
    return items


def is_from_parser(item: dict[str, Any]) -> bool:
    """Graphify marks all that it parses, but not the nodes that stand for imported packages."""
    is_package = item.get("external") is True and not item.get("source_file")
    return is_package or item.get("_origin") == "ast"
