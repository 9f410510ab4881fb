"""GitNexus as the guard sees it. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines.gitnexus import registry
from gitnexus_kit.git.repo import branch_of
from gitnexus_kit.state import files
from gitnexus_kit.text import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from gitnexus_kit.engines.base import Coverage, Engine, Index, Target
    from gitnexus_kit.engines.indexer import Indexer
    from gitnexus_kit.git.repo import Repo

# Each query command, and the tool arguments that its positional words stand for.
_SHELL_QUERIES = {
    "query": ("search_query",),
    "context": ("name",),
    "impact": ("target",),
    "cypher": ("statement",),
    "trace": ("from", "to"),
    "detect_changes": (),
    "check": (),
}
_OPTION_ARGUMENTS = {"r": "repo", "f": "file_path", "file": "file_path", "u": "uid", "q": "query"}
_SWITCHES = ("--content", "--include-tests", "--summary-only", "--json", "--cycles", "--pdg")
_STORAGE_VARIABLES = ("GITNEXUS_STORAGE_PATH", "GITNEXUS_STORAGE_ROOT")


class GitNexus:
    name = "gitnexus"
    title = "GitNexus"
    hash_name = "sha256"
    programs: tuple[str, ...] = ("gitnexus",)
    resource_scheme = "gitnexus"
    variables: tuple[str, ...] = (
        "GITNEXUS_HOME",
        *_STORAGE_VARIABLES,
        "GITNEXUS_NO_GITIGNORE",
        "GITNEXUS_NO_GLOBAL_IGNORE",
    )
    reload_seconds = 5.3
    asks_git = False
    sees_untracked = True

    def has_index(self, repo: Repo) -> bool:
        return os.path.isdir(registry.index_folder(repo.root))

    def index_path(self, root: str) -> str:
        return registry.index_folder(root)

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines import git_ignores
        from gitnexus_kit.engines.gitnexus import coverage, metadata

        folder = registry.index_folder(repo.root)
        return [
            registry.path(),
            *(os.path.join(folder, name) for name in (*metadata.FILE_NAMES, metadata.DATABASE)),
            *coverage.ignore_files(repo),
            *git_ignores.git_config_files(repo),
        ]

    def outputs(self, repo: Repo) -> list[str]:
        return [repo.path(registry.index_folder(repo.root))]

    def rewrites(self, repo: Repo, path: str) -> bool:
        name = os.path.basename(path)
        return files.read(path) != b"*\n" if name == ".gitignore" else name != ".gitkeep"

    def read_index(self, repo: Repo) -> tuple[Index, dict[str, str] | None]:
        from gitnexus_kit.engines.gitnexus import metadata

        return metadata.read_index(registry.index_folder(repo.root))

    def locked(self, repo: Repo) -> str:
        return ""

    def coverage(self, repo: Repo) -> Coverage:
        from gitnexus_kit.engines.gitnexus.coverage import GitNexusCoverage

        return GitNexusCoverage(repo)

    def accepts(self, path: str, content: bytes) -> bool:
        return True

    def steers_resolution(self, file_name: str) -> bool:
        return file_name.startswith(("tsconfig", "jsconfig")) and file_name.endswith(".json")

    def target(self, arguments: dict[str, Any], server_dir: str) -> Target:
        wanted = arguments.get("repo")
        target = registry.target(wanted if isinstance(wanted, str) else "", server_dir)
        if target.root and any(map(os.environ.get, _STORAGE_VARIABLES)):
            # They steer `analyze` only. Answers come from where the registry says.
            stored = registry.entries().get(target.root, {}).get("storagePath")
            target = target.replace(index=stored if isinstance(stored, str) else "")
        branch = arguments.get("branch")
        if str(wanted).startswith("@"):
            target = target.replace(unchecked="the call asks a group of repositories")
        elif branch and target.root and branch != branch_of(target.root):
            target = target.replace(unchecked="the call asks the index of another branch")
        # `detect_changes` has an argument of its own for asking about another worktree.
        return target.replace(named="by path") if arguments.get("worktree") else target

    def server_arguments(self, words: list[str], variables: Mapping[str, str]) -> dict[str, str]:
        allowed = variables.get("GITNEXUS_MCP_ALLOWED_REPOS", "")
        default = variables.get("GITNEXUS_MCP_DEFAULT_REPO") or ("" if "," in allowed else allowed)
        return {"repo": default.strip()} if default else {}

    def argument_for(self, root: str) -> str:
        return f"repo={quote(root)}"

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        scope, _, rest = uri.partition("://")[2].partition("/")
        name, _, topic = rest.partition("/")
        if scope not in ("repo", "group") or topic == "schema":
            return None
        if "%" in name:
            from urllib.parse import unquote

            name = unquote(name)
        return {"repo": name if scope == "repo" else f"@{name}"}

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        if words[:1] == ["group"] and words[1:2] in (["impact"], ["query"]):
            return self._group_query(words[1:])
        tool = words[0].replace("-", "_") if words else ""
        tool = "context" if tool == "augment" else tool  # it prints a name's callers and callees
        if tool not in _SHELL_QUERIES or "--help" in words or "-h" in words:
            return None
        arguments: dict[str, Any] = {}
        positional = []
        rest = iter(words[1:])
        for word in rest:
            if not word.startswith("-"):
                positional.append(word)
            elif word not in _SWITCHES:
                option, joined, value = word.lstrip("-").replace("-", "_").partition("=")
                value = word.partition("=")[2] if joined else next(rest, "")
                arguments[_OPTION_ARGUMENTS.get(option, option)] = value
        if tool == "impact" and "uid" in arguments:
            arguments["target_uid"] = arguments.pop("uid")
        return tool, {**arguments, **dict(zip(_SHELL_QUERIES[tool], positional, strict=False))}

    def _group_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        """`group impact NAME --repo MEMBER` is the tool `impact` with `repo="@NAME/MEMBER"`."""
        from gitnexus_kit.engines import conventions

        positional, options = conventions.split_options(words[1:], _SWITCHES)
        if not positional or "--help" in words or "-h" in words:
            return None
        arguments = {name: "".join(values[-1:]) for name, values in options.items()}
        arguments.update(zip(_SHELL_QUERIES[words[0]], positional[1:], strict=False))
        group = "/".join([f"@{positional[0]}", *options.get("repo", [])[-1:]])
        return words[0], {**arguments, "repo": group}

    def indexer(self) -> Indexer:
        from gitnexus_kit.engines.gitnexus.indexer import GitNexusIndexer

        return GitNexusIndexer()


ENGINE: Engine = GitNexus()
