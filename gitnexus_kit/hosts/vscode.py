"""VS Code's local agent. It runs the hooks wired for Claude Code and for Copilot CLI.

Whichever file a hook is in, payloads and replies have Claude Code's form, with its own tool names.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitnexus_kit import engines
from gitnexus_kit.hosts.base import Host, Payload, holds_agent
from gitnexus_kit.hosts.claude import KINDS, Claude, event_output, parse_event, stop_reply
from gitnexus_kit.model import ToolCall, ToolKind, Verdict

# With Claude Code's names, a call of Claude Code that is taken for VS Code's is still judged.
_KINDS: dict[str, ToolKind] = {**KINDS, "run_in_terminal": "shell"}
_LONGEST_SERVER = 13  # in a tool's name, the server's is cut here


class VSCode(Claude):
    name = "vscode"
    longest_answers: Mapping[ToolKind, int] = {}

    def parse(self, payload: Payload) -> ToolCall | None:
        call = parse_event(self.name, _KINDS, payload)
        if call is None or not call.tool.startswith("mcp_"):
            return call
        joined = call.tool.removeprefix("mcp_")
        for engine in engines.MODULES:
            if joined.startswith(start := f"{engine[:_LONGEST_SERVER]}_"):
                joined = f"{engine}_{joined.removeprefix(start)}"
        return call._replace(kind="mcp", tool=joined)

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end" and holds_agent(payload, verdict):
            fields = stop_reply(payload, verdict)
            # The flat form and the nested one have both been its own.
            return fields | event_output(payload, **fields)
        return super().reply(payload, call, verdict)

    def server_files(self, root: str) -> list[str]:
        return [os.path.join(root, ".vscode", "mcp.json"), os.path.join(root, ".mcp.json")]


HOST: Host = VSCode()
