"""What a call to GitNexus asks, and which index answers it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from gitnexus_kit.engines.base import Calls, Target, Variables
from gitnexus_kit.engines.gitnexus import registry
from gitnexus_kit.git.repo import branch_of
from gitnexus_kit.model import GraphCall

if TYPE_CHECKING:  # the hook before a call reads no answer
    from gitnexus_kit.engines.answers import Answer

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
_SWITCHES = "--content --include-tests --summary-only --json --cycles --pdg"
# What GitNexus takes for a test: a part of the path in any case, or the end of the name.
_IN_TEST_PATHS = (
    "/test/ /tests/ /testing/ /spec/ /uitests/ /testproject/ __tests__/ __mocks__/ /test_ "
    "/conftest. .test. .spec. .test/ .tests/ .unittests/ .integrationtests/"
)
_TEST_ENDINGS = ("_test.py", "_test.go", "_test.rb", "_spec.rb")
_CASED_TEST_ENDINGS = ("Test.swift", "Tests.swift", "Test.cs", "Tests.cs", "Test.php", "Spec.php")


class GitNexusCalls(Calls):
    programs: tuple[str, ...] = ("gitnexus",)
    checkout_argument = "repo"
    resource_scheme = "gitnexus"
    reload_seconds = 5.3

    def index_path(self, root: str, variables: Variables) -> str:
        return registry.index_folder(root, variables)

    def target(self, arguments: dict[str, Any], server_dir: str, variables: Variables) -> Target:
        wanted = arguments.get("repo")
        target = registry.target(wanted if isinstance(wanted, str) else "", server_dir, variables)
        if target.root and any(map(variables.get, registry.STORAGE_VARIABLES)):
            # They steer `analyze` only. Answers come from where the registry says.
            stored = registry.entries(variables).get(target.root, {}).get("storagePath")
            target = target._replace(index_path=stored if isinstance(stored, str) else "")
        branch = arguments.get("branch")
        if str(wanted).startswith("@"):
            target = target._replace(unchecked="the call asks a group of repositories")
        elif branch and target.root and branch != branch_of(target.root):
            target = target._replace(unchecked="the call asks the index of another branch")
        return target

    def diffed_folder(self, tool: str, arguments: dict[str, Any], server_dir: str) -> str:
        if tool != "detect_changes":
            return ""
        worktree, wanted = arguments.get("worktree"), arguments.get("repo")
        if worktree and isinstance(worktree, str):
            return worktree
        # Asked about the main checkout, a server in a linked worktree takes that one's changes.
        names_main = isinstance(wanted, str) and os.path.isdir(os.path.join(wanted, ".git"))
        return server_dir if names_main else ""

    def server_arguments(self, words: list[str], variables: Variables) -> dict[str, str]:
        allowed = variables.get("GITNEXUS_MCP_ALLOWED_REPOS", "")
        default = variables.get("GITNEXUS_MCP_DEFAULT_REPO")
        if not default and "," not in allowed:
            default = allowed
        return {"repo": default.strip()} if default else {}

    def is_indexing(self, words: list[str]) -> bool:
        from gitnexus_kit.engines import conventions  # only a shell line needs it

        return words[:1] == ["analyze"] and not conventions.asks_for_help(words)

    def is_known(self, root: str, variables: Variables) -> bool:
        return root in registry.entries(variables)

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        scope, _, rest = uri.partition("://")[2].partition("/")
        name, _, topic = rest.partition("/")
        if scope not in ("repo", "group") or topic == "schema":
            return None
        if "%" in name:
            from urllib.parse import unquote  # it is slow to load, and few calls read a resource

            name = unquote(name)
        return {"repo": name if scope == "repo" else f"@{name}"}

    def lists_callers(self, call: GraphCall) -> bool:
        return self.is_repairable(call.tool) and True in call.directions

    def is_test(self, path: str) -> bool:
        lowered = f"/{path}".lower()
        if lowered.endswith(_TEST_ENDINGS) or path.endswith(_CASED_TEST_ENDINGS):
            return True
        return "UITests/" in path or any(part in lowered for part in _IN_TEST_PATHS.split())

    def is_repairable(self, tool: str) -> bool:
        return tool in ("impact", "context", "explore")

    def read_answer(self, tool: str, arguments: dict[str, Any], text: str) -> Answer | None:
        from gitnexus_kit.engines.gitnexus import answers

        return answers.read(tool, arguments, text)

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        from gitnexus_kit.engines import conventions  # only a shell line needs these
        from gitnexus_kit.shell.options import by_name, split_options

        if not words or conventions.asks_for_help(words):
            return None
        command, *rest = words
        if command == "group":
            return self._group_query(rest)
        tool = command.replace("-", "_")
        if tool == "augment":  # it prints a name's callers and callees
            tool = "context"
        if tool not in _SHELL_QUERIES:
            return None
        options, positional = split_options(rest, "*", _SWITCHES)
        arguments = {}
        for name, value in by_name(options).items():
            arguments[_OPTION_ARGUMENTS.get(name, name)] = value
        if tool == "impact" and "uid" in arguments:
            arguments["target_uid"] = arguments.pop("uid")
        arguments.update(zip(_SHELL_QUERIES[tool], positional, strict=False))
        return tool, arguments

    def _group_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        """`group impact NAME --repo MEMBER` is the tool `impact` with `repo="@NAME/MEMBER"`."""
        from gitnexus_kit.shell.options import by_name, split_options  # only a shell line needs it

        if not words or words[0] not in ("impact", "query"):
            return None
        tool, *rest = words
        options, positional = split_options(rest, "*", _SWITCHES)
        if not positional:
            return None
        group, *operands = positional
        arguments = by_name(options)
        arguments.update(zip(_SHELL_QUERIES[tool], operands, strict=False))
        member = arguments.get("repo")
        arguments["repo"] = f"@{group}/{member}" if member else f"@{group}"
        return tool, arguments


CALLS = GitNexusCalls()
