"""The tools that the proxy serves itself. They ask no graph, so they are never blocked."""

from __future__ import annotations

import threading
from collections.abc import Callable

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import mcp_tools
from gitnexus_kit.proxy.jsonrpc import Message
from gitnexus_kit.quickjson import table
from gitnexus_kit.settings import Settings

Rewire = Callable[[Repo, Settings], list[str]]


class OwnTools:
    def __init__(self, repo: Repo, rewire: Rewire) -> None:
        self._repo, self._rewire = repo, rewire
        self._one_at_a_time = threading.Lock()

    def has(self, name: object) -> bool:
        return any(tool["name"] == name for tool in mcp_tools.TOOLS)

    def added_to(self, tools: list[Message], is_last_page: bool) -> list[Message]:
        others = [tool for tool in tools if not self.has(tool.get("name"))]
        return [*others, *mcp_tools.TOOLS] if is_last_page else others

    def call(self, params: Message) -> tuple[str, bool]:
        """The text of the result, and whether the call failed."""
        repo, name = self._repo, params["name"]
        with self._one_at_a_time:
            try:
                lines = [mcp_tools.call(repo, name, table(params, "arguments"))]
            except (KitError, OSError) as error:
                return str(error), True
            if name == "note_add":  # the hooks that show notes are wired only once there is one
                lines += self._rewire(repo, settings_module.load(repo))
        return "\n".join(lines), False
