"""code-review-graph as the guard sees it. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.code_review_graph import location
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.text import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from gitnexus_kit.engines.base import Coverage, Engine, Index, Target
    from gitnexus_kit.engines.indexer import Indexer
    from gitnexus_kit.git.repo import Repo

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
_SWITCHES = ("--brief", "--json", "--verify", "--source", "--members", "--churn")
_DATA_OPTION = "--data-dir"  # kept among a call's arguments, under a name that no tool has
_OPTION_ARGUMENTS = {"repo": "repo_root", "path": "file_pattern", "data_dir": _DATA_OPTION}
_INTERPRETERS = (
    *("python", "pypy", "ruby", "node", "nodejs", "lua", "perl", "php", "Rscript"),
    *("sh", "ash", "bash", "dash", "ksh", "zsh"),
)
_BINARY_PROBE_BYTES = 8192
_OLDER_DATABASE = ".code-review-graph.db"


class CodeReviewGraph:
    name = "code-review-graph"
    title = "code-review-graph"
    hash_name = "sha256"
    programs: tuple[str, ...] = ("code-review-graph", "code_review_graph")
    resource_scheme = ""
    variables: tuple[str, ...] = ("CRG_DATA_DIR", "CRG_HOME", "CRG_REPO_ROOT")
    reload_seconds = 0.0
    asks_git = True
    sees_untracked = False

    def has_index(self, repo: Repo) -> bool:
        return os.path.exists(location.database(repo.root))

    def index_path(self, root: str) -> str:
        return location.database(root)

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines.code_review_graph import coverage

        # Not the folder or the -shm file: every answer of the server changes those.
        database = location.database(repo.root)
        return [location.registry(), database, f"{database}-wal", *coverage.rule_files(repo)]

    def outputs(self, repo: Repo) -> list[str]:
        # It moves a database of its older layout into the folder, and removes that one's logs.
        older = [repo.path(_OLDER_DATABASE + end) for end in ("", "-wal", "-shm", "-journal")]
        return [os.path.dirname(location.database(repo.root)), *older]

    def rewrites(self, repo: Repo, path: str) -> bool:
        name = os.path.basename(path).lower()
        if name == _OLDER_DATABASE:
            return not self.has_index(repo)
        return name.startswith(("graph.db", _OLDER_DATABASE))  # not languages.toml, or the wiki

    def read_index(self, repo: Repo) -> tuple[Index, dict[str, str] | None]:
        from gitnexus_kit.engines.code_review_graph import database

        return database.read_index(repo)

    def locked(self, repo: Repo) -> str:
        held = location.stays_locked(location.database(repo.root))
        return "another program has locked the graph database for writing" if held else ""

    def coverage(self, repo: Repo) -> Coverage:
        from gitnexus_kit.engines.code_review_graph.coverage import ReviewGraphCoverage

        return ReviewGraphCoverage(repo)

    def accepts(self, path: str, content: bytes) -> bool:
        if b"\0" in content[:_BINARY_PROBE_BYTES]:
            return False
        if path.lower().endswith((".yml", ".yaml", ".properties")):
            from gitnexus_kit.engines.code_review_graph import coverage

            return coverage.is_spring_or_ansible(path.lower(), content)
        return conventions.has_extension(path) or conventions.interpreter(content) in _INTERPRETERS

    def steers_resolution(self, file_name: str) -> bool:
        return False  # the graph holds no digest of such files

    def target(self, arguments: dict[str, Any], server_dir: str) -> Target:
        wanted = arguments.get("repo_root")
        fixed = os.path.expanduser(os.environ.get("CRG_REPO_ROOT", "").strip())
        target = conventions.target_by_path(wanted or fixed, server_dir)
        if target.named != "no" and target.root and os.path.isdir(target.root):
            target = target.replace(root=_project_above(target.root))
        if isinstance(folder := arguments.get(_DATA_OPTION), str):
            database = os.path.join(server_dir, folder, "graph.db")
            return target.replace(index=database, named="by path")
        return target if wanted else target.replace(named="no")

    def server_arguments(self, words: list[str], variables: Mapping[str, str]) -> dict[str, str]:
        roots = conventions.split_options(words, ())[1].get("repo")
        return {"repo_root": roots[-1]} if roots else {}

    def argument_for(self, root: str) -> str:
        return f"repo_root={quote(root)}"

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        return None

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        if not words or words[0] not in _SHELL_QUERIES or "--help" in words or "-h" in words:
            return None
        tool, names = _SHELL_QUERIES[words[0]]
        positional, options = conventions.split_options(words[1:], _SWITCHES, ("--files",))
        arguments: dict[str, Any] = dict(zip(names, positional, strict=False))
        if changed := options.pop("files", None):
            arguments["changed_files"] = changed
        for option, values in options.items():
            arguments[_OPTION_ARGUMENTS.get(option, option)] = "".join(values[-1:])
        return tool, arguments

    def indexer(self) -> Indexer:
        from gitnexus_kit.engines.code_review_graph.indexer import ReviewGraphIndexer

        return ReviewGraphIndexer()


def _project_above(folder: str) -> str:
    """A subfolder with a graph of its own is a project, like a checkout."""
    repo = git_repo.find(folder)
    while repo and folder != repo.root and not os.path.isdir(f"{folder}/.code-review-graph"):
        folder = os.path.dirname(folder)
    return folder


ENGINE: Engine = CodeReviewGraph()
