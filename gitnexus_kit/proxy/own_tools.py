"""The tools that the proxy serves itself. They are never blocked."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import NamedTuple

from gitnexus_kit import settings as settings_module
from gitnexus_kit.documents import table_at
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import mcp_tools
from gitnexus_kit.proxy.jsonrpc import Message
from gitnexus_kit.settings import Settings

Rewire = Callable[[Repo, Settings], list[str]]


_MOST_REPORT_BYTES = 16_000
_IMPACT: Message = {
    "name": "branch_impact",
    "description": "What this branch and its uncommitted work change, break and reach: "
    "callers, tests and notes. It needs no refresh. Useful before a commit.",
    "inputSchema": {
        "type": "object",
        "properties": {"base": {"type": "string", "description": "Else the default branch."}},
    },
    "annotations": {"readOnlyHint": True},
}
TOOLS = [*mcp_tools.TOOLS, _IMPACT]


class ToolResult(NamedTuple):
    text: str
    failed: bool = False


class OwnTools:
    def __init__(self, repo: Repo, engine: Engine, rewire: Rewire) -> None:
        self._repo, self._engine, self._rewire = repo, engine, rewire
        self._one_at_a_time = threading.Lock()

    def has(self, name: object) -> bool:
        return any(tool["name"] == name for tool in TOOLS)

    def added_to(self, tools: list[Message], is_last_page: bool) -> list[Message]:
        others = [tool for tool in tools if not self.has(tool.get("name"))]
        return [*others, *TOOLS] if is_last_page else others

    def call(self, params: Message) -> ToolResult:
        repo, name = self._repo, params["name"]
        with self._one_at_a_time:
            try:
                arguments = table_at(params, "arguments")
                if name == _IMPACT["name"]:
                    return ToolResult(self._impact(arguments.get("base")))
                lines = [mcp_tools.call(repo, name, arguments)]
            except (KitError, OSError) as error:
                return ToolResult(str(error), failed=True)
            if name == "note_add":  # the hooks that show notes are wired only once there is one
                lines += self._rewire(repo, settings_module.load(repo))
        return ToolResult("\n".join(lines))

    def _impact(self, base: object) -> str:
        # The proxy starts without these.
        from gitnexus_kit.branch import sides
        from gitnexus_kit.impact import build, markdown

        index = GuardedIndex(self._repo, self._engine, settings_module.load(self._repo))
        compared = sides.of_branch(self._repo, str(base) if base else None)
        return markdown.render(build.report(index, compared), _MOST_REPORT_BYTES)
