"""Graphify as the guard sees it. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines import conventions
from gitnexus_kit.text import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from gitnexus_kit.engines.base import Coverage, Engine, Index, Target
    from gitnexus_kit.engines.indexer import Indexer
    from gitnexus_kit.git.repo import Repo

GRAPH = "graph.json"
MANIFEST = "manifest.json"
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
_SWITCHES = ("--dfs", "--directed", "--undirected", "--all", "--json")
_SERVER_SWITCHES = ("--json-response", "--stateless")
_INTERPRETERS = (
    *("python", "ruby", "node", "nodejs", "lua", "php", "julia", "Rscript"),
    *("sh", "bash", "dash", "ksh", "zsh"),
)


def output_folder(root: str) -> str:
    chosen = os.path.normpath(os.environ.get("GRAPHIFY_OUT", "").strip())
    is_root_or_above = not chosen.replace(os.sep, "").strip(".")
    return os.path.join(root, "graphify-out" if is_root_or_above else chosen)


class Graphify:
    name = "graphify"
    title = "Graphify"
    hash_name = "md5"
    programs: tuple[str, ...] = ("graphify", "graphify-mcp", "graphifyy", "graphify.serve")
    resource_scheme = "graphify"
    variables: tuple[str, ...] = ("GRAPHIFY_OUT",)
    reload_seconds = 0.0
    asks_git = True
    sees_untracked = True

    def has_index(self, repo: Repo) -> bool:
        folder = output_folder(repo.root)
        return any(os.path.exists(os.path.join(folder, name)) for name in (GRAPH, MANIFEST))

    def index_path(self, root: str) -> str:
        return os.path.join(output_folder(root), GRAPH)

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines.graphify import coverage, manifest

        return [*manifest.paths(repo), *coverage.rule_files(repo)]

    def outputs(self, repo: Repo) -> list[str]:
        return [output_folder(repo.root)]

    def rewrites(self, repo: Repo, path: str) -> bool:
        return os.path.basename(path) not in (".gitignore", ".gitkeep")

    def read_index(self, repo: Repo) -> tuple[Index, dict[str, str] | None]:
        from gitnexus_kit.engines.graphify import manifest

        return manifest.read_index(repo)

    def locked(self, repo: Repo) -> str:
        return ""  # its files are replaced whole

    def coverage(self, repo: Repo) -> Coverage:
        from gitnexus_kit.engines.graphify.coverage import GraphifyCoverage

        return GraphifyCoverage(repo)

    def accepts(self, path: str, content: bytes) -> bool:
        return conventions.has_extension(path) or conventions.interpreter(content) in _INTERPRETERS

    def steers_resolution(self, file_name: str) -> bool:
        return False  # it sees such a change itself, and then rebuilds in full

    def target(self, arguments: dict[str, Any], server_dir: str) -> Target:
        target = conventions.target_by_path(arguments.get("project_path"), server_dir)
        if target.root and target.named != "no":
            return target.replace(index=self.index_path(target.root))
        if isinstance(graph := arguments.get(_GRAPH_OPTION), str):
            return target.replace(index=os.path.join(server_dir, graph), named="by path")
        # It does not look upwards, so in a subfolder it answers from that folder's graph.
        return target.replace(index=self.index_path(server_dir))

    def server_arguments(self, words: list[str], variables: Mapping[str, str]) -> dict[str, str]:
        positional, options = conventions.split_options(words, _SERVER_SWITCHES)
        graphs = options.get("graph") or positional
        return {_GRAPH_OPTION: graphs[-1]} if graphs else {}

    def argument_for(self, root: str) -> str:
        return f"project_path={quote(root)}"

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        return {}

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        if not words or words[0] not in _SHELL_QUERIES or "--help" in words or "-h" in words:
            return None
        tool, names = _SHELL_QUERIES[words[0]]
        positional, options = conventions.split_options(words[1:], _SWITCHES)
        arguments: dict[str, Any] = dict(zip(names, positional, strict=False))
        if seeds := options.get("seed"):
            arguments["seed"] = seeds
        for graph in options.get("graph", ()):
            arguments[_GRAPH_OPTION] = graph
        return tool, arguments

    def indexer(self) -> Indexer:
        from gitnexus_kit.engines.graphify.indexer import GraphifyIndexer

        return GraphifyIndexer()


ENGINE: Engine = Graphify()
