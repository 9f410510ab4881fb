"""Runs a language's query, and sorts what it captures. queries/README.md lists the captures."""

from __future__ import annotations

import importlib
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from gitnexus_kit.symbols import languages

Settings = dict[str, str | None]  # what a pattern's `#set!` says


class Match(NamedTuple):
    nodes: dict[str, Node]  # by capture
    settings: Settings


class Local(NamedTuple):
    """A parameter or a local variable."""

    name: Node
    declaration: Node  # the name means this variable after it
    is_hoisted: bool  # or else in all of its scope


class Captures:
    def __init__(self, language: str, source: bytes) -> None:
        parser, query, settings = _compiled(language)
        self.language, self.source = language, source
        self.hoists = languages.LANGUAGES[language].hoists
        self.root = parser.parse(source).root_node
        self.nodes: dict[str, list[Node]] = defaultdict(list)  # by capture
        self.definitions: list[tuple[str, Node, Match]] = []  # with the kind
        self.imports: list[Match] = []
        self.fields: list[Match] = []
        self.locals: list[Local] = []
        self.receivers: dict[int, Node] = {}  # by the member's id
        # By the id of the name that they are given to:
        self.types: dict[int, Node] = {}
        self.initial_values: dict[int, Match] = {}
        self.extended_types: dict[int, Node] = {}
        matches = QueryCursor(query).matches(self.root)
        # By pattern, so that the first one to match a definition decides its kind.
        for pattern, captured in sorted(matches, key=lambda match: match[0]):
            for capture, nodes in captured.items():
                self.nodes[capture] += nodes
            if "use" not in captured:
                firsts = {capture: nodes[0] for capture, nodes in captured.items()}
                self._sort(Match(firsts, settings[pattern]))
        imported = self.ids("imported", "alias")  # as in `const { a } = require("./a")`
        self.locals = [local for local in self.locals if local.name.id not in imported]

    def _sort(self, match: Match) -> None:
        nodes = match.nodes
        if "receiver" in nodes:
            self.receivers[nodes["member"].id] = nodes["receiver"]
        if "local" in nodes:
            is_hoisted = self.hoists and "declaration" not in nodes
            declaration = nodes.get("declaration", nodes["local"])
            self.locals.append(Local(nodes["local"], declaration, is_hoisted))
        if "field" in nodes:
            self.fields.append(match)
        if nodes.keys() & {"module", "imported", "wildcard"}:
            self.imports.append(match)
        if name := nodes.get("typed") or nodes.get("local") or nodes.get("field"):
            if "type" in nodes:
                self.types[name.id] = nodes["type"]
            if "initial" in nodes:
                self.initial_values[name.id] = match
            if "extended" in nodes:
                self.extended_types[name.id] = nodes["extended"]
        for capture, node in nodes.items():
            if capture.startswith("definition."):
                self.definitions.append((capture.removeprefix("definition."), node, match))

    def ids(self, *captures: str) -> set[int]:
        return {node.id for capture in captures for node in self.nodes[capture]}

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


def line_of(node: Node) -> int:
    row, _ = node.start_point
    return row + 1


@cache
def _compiled(language: str) -> tuple[Parser, Query, list[Settings]]:
    package, function = languages.grammar_of(language)
    grammar = Language(getattr(importlib.import_module(package), function)())
    query = Query(grammar, languages.query_of(language))
    settings = [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]
    return Parser(grammar), query, settings
