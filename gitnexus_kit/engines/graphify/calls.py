"""What a call to Graphify asks, and which graph answers it."""

from __future__ import annotations

import os
from typing import Any

from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.base import Calls, Target, Variables
from gitnexus_kit.engines.graphify.location import GRAPH, output_folder
from gitnexus_kit.model import GraphCall
from gitnexus_kit.shell.options import split_options, values

_GRAPH_OPTION = "--graph"  # kept among a call's arguments, under a name that no tool has

# Each query command: the tool that it amounts to, and what its positional words stand for.
_SHELL_QUERIES = {
    "query": ("query_graph", ("question",)),
    "path": ("shortest_path", ("source", "target")),
    "explain": ("get_node", ("label",)),
    "affected": ("get_neighbors", ("label",)),
    "section": ("get_section", ("label",)),
    "god-nodes": ("god_nodes", ()),
}
_SWITCHES = "--dfs --directed --undirected --all --json"
_SERVER_SWITCHES = "--json-response --stateless"


class GraphifyCalls(Calls):
    programs: tuple[str, ...] = ("graphify", "graphify-mcp", "graphifyy", "graphify.serve")
    checkout_argument = "project_path"
    resource_scheme = "graphify"

    def index_path(self, root: str, variables: Variables) -> str:
        return os.path.join(output_folder(root, variables), GRAPH)

    def target(self, arguments: dict[str, Any], server_dir: str, variables: Variables) -> Target:
        target = conventions.target_by_path(arguments.get("project_path"), server_dir)
        if target.root and target.named != "no":
            return target._replace(index_path=self.index_path(target.root, variables))
        if isinstance(graph := arguments.get(_GRAPH_OPTION), str):
            return target._replace(index_path=os.path.join(server_dir, graph), named="by path")
        # It does not look upwards, so in a subfolder it answers from that folder's graph.
        return target._replace(index_path=self.index_path(server_dir, variables))

    def server_arguments(self, words: list[str], variables: Variables) -> dict[str, str]:
        options, positional = split_options(words, "*", _SERVER_SWITCHES)
        graphs = values(options, _GRAPH_OPTION) or positional
        return {_GRAPH_OPTION: graphs[-1]} if graphs else {}

    def lists_callers(self, call: GraphCall) -> bool:
        relation = str(call.arguments.get("relation_filter") or "").lower()
        return call.tool == "get_neighbors" and relation in "calls"  # it matches a part

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        if not words or words[0] not in _SHELL_QUERIES or conventions.asks_for_help(words):
            return None
        tool, names = _SHELL_QUERIES[words[0]]
        options, positional = split_options(words[1:], "*", _SWITCHES)
        arguments: dict[str, Any] = dict(zip(names, positional, strict=False))
        if seeds := values(options, "--seed"):
            arguments["seed"] = seeds
        for graph in values(options, _GRAPH_OPTION):
            arguments[_GRAPH_OPTION] = graph
        return tool, arguments


CALLS = GraphifyCalls()
