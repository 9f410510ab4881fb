"""OpenCode. The other half is the plugin guards/opencode.js, which sends and applies these."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from gitnexus_kit.hosts.base import (
    Host,
    Payload,
    all_text,
    described,
    folder_of,
    holds_agent,
    mapping_at,
    text_at,
    texts_at,
    user_folder,
)
from gitnexus_kit.model import Event, ToolCall, ToolKind, Verdict

_EVENTS: dict[str, Event] = {
    "tool.execute.before": "before_tool",
    "tool.execute.after": "after_tool",
    "session.start": "agent_start",
    "chat.message": "turn_start",
    "session.idle": "turn_end",
}
_KINDS: dict[str, ToolKind] = {
    "bash": "shell",
    "read": "read",
    "edit": "edit",
    "multiedit": "edit",
    "write": "edit",
    "apply_patch": "edit",
    "grep": "search",
    "read_mcp_resource": "resource",
    "list_mcp_resources": "other",
    "list_mcp_resource_templates": "other",
}


class OpenCode:
    name = "opencode"
    warns_before_call = False  # before a call, a plugin can only throw
    servers_inherit = True
    names_server_after_call = True
    longest_answers: Mapping[ToolKind, int] = {"mcp": 40_000}  # it cuts the end off more

    def parse(self, payload: Payload) -> ToolCall | None:
        given, produced = mapping_at(payload, "input"), mapping_at(payload, "output")
        tool = text_at(given, "tool")
        event = _EVENTS.get(text_at(payload, "event"))
        if tool and "event" not in payload:
            event = "after_tool" if "args" in given else "before_tool"
        if event is None:
            return None
        kind = _KINDS.get(tool, "mcp" if "_" in tool else "other")
        servers = mapping_at(payload, "servers")
        server, tool = _split(tool, servers) if kind == "mcp" else ("", tool)
        arguments = mapping_at(given, "args") or mapping_at(produced, "args")
        entry = mapping_at(mapping_at(payload, "entries"), server or text_at(arguments, "server"))
        # A subagent has a session of its own.
        session, parent = text_at(given, "sessionID"), text_at(payload, "parent")
        exit_code = mapping_at(produced, "metadata").get("exit")
        call = ToolCall(
            host=self.name,
            event=event,
            kind=kind,
            server=server,
            tool=tool,
            server_command=" ".join(texts_at(servers, server)),
            server_entry=entry or None,
            arguments=arguments,
            cwd=folder_of(text_at(payload, "cwd")),
            session=parent or session,
            agent=session if parent else "",
            result=all_text(produced.get("content") or produced.get("output")),
            failed=produced.get("isError") is True or exit_code not in (None, 0),
            is_replaceable=kind == "mcp" and payload.get("takesAnswer") is True,
        )
        return described(call)

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end":
            return {"prompt": verdict.message} if holds_agent(payload, verdict) else None
        if verdict.action == "block":
            return {"block": verdict.message}
        fields = {"context": verdict.message, "answer": verdict.answer}
        return {name: text for name, text in fields.items() if text}

    def server_files(self, root: str) -> list[str]:
        user = os.path.join(user_folder("XDG_CONFIG_HOME", ".config"), "opencode")
        folders = (root, os.path.join(root, ".opencode"), user)
        names = ("opencode.json", "opencode.jsonc")
        return [os.path.join(folder, name) for folder in folders for name in names]


def _split(name: str, servers: Payload) -> tuple[str, str]:
    """The server and tool in `<server>_<tool>`, where both may hold underscores."""
    for server in sorted(servers, key=len, reverse=True):
        spelled = re.sub(r"[^A-Za-z0-9-]", "_", server)
        if name.startswith(f"{spelled}_"):
            return server, name[len(server) + 1 :]
    return "", name


HOST: Host = OpenCode()
