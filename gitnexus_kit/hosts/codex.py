"""Codex. It ignores a reply with any unknown key, and then runs the call."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitnexus_kit.hosts.base import Host, Payload, text_at, user_folder
from gitnexus_kit.hosts.claude import denial, event_output, parse_event, stop_reply
from gitnexus_kit.model import ToolCall, ToolKind, Verdict

_KINDS: dict[str, ToolKind] = {
    "Bash": "shell",
    "apply_patch": "edit",
    "read_mcp_resource": "resource",
}


class Codex:
    name = "codex"
    warns_before_call = True
    servers_inherit = False
    names_server_after_call = True
    # It cuts a replacement near 10,000 characters, and a script in code mode never gets one.
    longest_answers: Mapping[ToolKind, int] = {}

    def parse(self, payload: Payload) -> ToolCall | None:
        return parse_event(self.name, _KINDS, payload)

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end":
            return stop_reply(payload, verdict)
        if verdict.action != "block":
            return event_output(payload, additionalContext=verdict.message)
        fields = denial(verdict.message.removesuffix("."))  # Codex adds its own full stop
        # In code mode a denial is an exception, which the model's script may swallow.
        if text_at(payload, "tool_use_id").startswith("exec-"):
            fields["additionalContext"] = verdict.message
        return event_output(payload, **fields)

    def server_files(self, root: str) -> list[str]:
        folders = (os.path.join(root, ".codex"), user_folder("CODEX_HOME", ".codex"))
        return [os.path.join(folder, "config.toml") for folder in folders]


HOST: Host = Codex()
