"""Runs a language's query, and sorts what it captures. docs/outlines.md lists the captures."""

from __future__ import annotations

import importlib
from collections import defaultdict
from functools import cache

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from gitnexus_kit.symbols import languages

Match = dict[str, Node]


class Captures:
    def __init__(self, language: str, source: bytes) -> None:
        parser, query, settings = _compiled(language)
        self.source = source
        self.root = parser.parse(source).root_node
        self.nodes: dict[str, list[Node]] = defaultdict(list)  # by capture
        self.definitions: list[tuple[str, Node, Match]] = []  # with the kind
        self.imports: list[tuple[Match, dict[str, str | None]]] = []  # with what `#set!` says
        self.bindings: list[tuple[Node, Node]] = []  # a local's name, and what declares it
        self.receivers: dict[int, Node] = {}  # by the member's id
        # By pattern, so that the first one to match a definition decides its kind.
        for pattern, found in sorted(QueryCursor(query).matches(self.root), key=lambda m: m[0]):
            for capture, nodes in found.items():
                self.nodes[capture] += nodes
            if "use" not in found:
                self._relate({name: nodes[0] for name, nodes in found.items()}, settings[pattern])

    def _relate(self, match: Match, settings: dict[str, str | None]) -> None:
        if "receiver" in match:
            self.receivers[match["member"].id] = match["receiver"]
        elif "local" in match:
            self.bindings.append((match["local"], match.get("declaration", match["local"])))
        elif "module" in match or "imported" in match or "wildcard" in match:
            self.imports.append((match, settings))
        else:
            for capture, node in match.items():
                if capture.startswith("definition."):
                    self.definitions.append((capture.partition(".")[2], node, match))

    def ids(self, *captures: str) -> set[int]:
        return {node.id for capture in captures for node in self.nodes[capture]}

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


@cache
def _compiled(language: str) -> tuple[Parser, Query, list[dict[str, str | None]]]:
    package, function = languages.grammar_of(language)
    grammar = Language(getattr(importlib.import_module(package), function)())
    query = Query(grammar, languages.query_of(language))
    return Parser(grammar), query, [query.pattern_settings(i) for i in range(query.pattern_count)]
