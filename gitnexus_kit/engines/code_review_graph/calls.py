"""What a call to code-review-graph asks, and which database answers it."""

from __future__ import annotations

import os
from typing import Any

from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.base import Calls, Target, Variables, with_home
from gitnexus_kit.engines.code_review_graph import location
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.model import GraphCall
from gitnexus_kit.shell.options import by_name, split_options, values

# Each query command: the tool that it amounts to, and what its positional words stand for.
_SHELL_QUERIES = {
    "query": ("query_graph_tool", ("pattern", "target")),
    "impact": ("get_impact_radius_tool", ()),
    "search": ("semantic_search_nodes_tool", ("query",)),
    "detect-changes": ("detect_changes_tool", ()),
    "dead-code": ("refactor_tool", ()),
    "refactor": ("refactor_tool", ("mode",)),
    "flows": ("list_flows_tool", ()),
    "flow": ("get_flow_tool", ()),
    "communities": ("list_communities_tool", ()),
    "community": ("get_community_tool", ()),
    "architecture": ("get_architecture_overview_tool", ()),
    "large-functions": ("find_large_functions_tool", ()),
}
_SWITCHES = "--brief --json --verify --source --members --churn"
_DATA_OPTION = "--data-dir"  # kept among a call's arguments, under a name that no tool has
_OPTION_ARGUMENTS = {"repo": "repo_root", "path": "file_pattern", "data_dir": _DATA_OPTION}


class ReviewGraphCalls(Calls):
    programs: tuple[str, ...] = ("code-review-graph", "code_review_graph")
    checkout_argument = "repo_root"

    def index_path(self, root: str, variables: Variables) -> str:
        return location.database(root, variables)

    def target(self, arguments: dict[str, Any], server_dir: str, variables: Variables) -> Target:
        wanted = arguments.get("repo_root")
        fixed = with_home(variables.get("CRG_REPO_ROOT", "").strip(), variables)
        target = conventions.target_by_path(wanted or fixed, server_dir)
        if target.named != "no" and target.root and os.path.isdir(target.root):
            target = target._replace(root=_project_above(target.root))
        if isinstance(folder := arguments.get(_DATA_OPTION), str):
            database = os.path.join(server_dir, folder, "graph.db")
            return target._replace(index_path=database, named="by path")
        return target if wanted else target._replace(named="no")

    def server_arguments(self, words: list[str], variables: Variables) -> dict[str, str]:
        options, _ = split_options(words, "*")
        roots = values(options, "--repo")
        return {"repo_root": roots[-1]} if roots else {}

    def lists_callers(self, call: GraphCall) -> bool:
        return call.tool == "query_graph_tool" and call.arguments.get("pattern") == "callers_of"

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        if not words or words[0] not in _SHELL_QUERIES or conventions.asks_for_help(words):
            return None
        tool, names = _SHELL_QUERIES[words[0]]
        options, positional = split_options(words[1:], "* --files...", _SWITCHES)
        arguments: dict[str, Any] = dict(zip(names, positional, strict=False))
        for name, value in by_name(options).items():
            arguments[_OPTION_ARGUMENTS.get(name, name)] = value
        if arguments.pop("files", None):
            arguments["changed_files"] = values(options, "--files")
        return tool, arguments


def _project_above(folder: str) -> str:
    """A subfolder with a graph of its own is a project, like a checkout."""
    repo = git_repo.find(folder)
    while repo and folder != repo.root and not os.path.isdir(f"{folder}/.code-review-graph"):
        folder = os.path.dirname(folder)
    return folder


CALLS = ReviewGraphCalls()
