"""Cursor. It sends the same payloads to its own hooks and to those wired for Claude Code."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from gitnexus_kit.hosts.base import (
    Host,
    Payload,
    all_text,
    as_blocks,
    described,
    mapping_at,
    native_path,
    text_at,
    texts_at,
)
from gitnexus_kit.model import Event, ToolCall, ToolKind, Verdict

# In lower case: through Claude Code's settings the names may come capitalised.
_EVENTS: dict[str, Event] = {
    "beforemcpexecution": "before_tool",
    "beforeshellexecution": "before_tool",
    "pretooluse": "before_tool",
    "posttooluse": "after_tool",
    "posttoolusefailure": "after_tool",
    "sessionstart": "agent_start",
    "subagentstart": "agent_start",
    "beforesubmitprompt": "turn_start",
    "stop": "turn_end",
}
_CONTEXT_EVENTS = ("posttooluse", "posttoolusefailure", "sessionstart", "subagentstart")
_KINDS: dict[str, ToolKind] = {
    "Shell": "shell",
    "Read": "read",
    "Write": "edit",
    "Delete": "edit",
    "Grep": "search",
    "FetchMcpResource": "resource",
}


class Cursor:
    name = "cursor"
    # A message before the call needs `permission: allow`, which may skip the user's prompt.
    warns_before_call = False
    servers_inherit = True
    names_server_after_call = False
    longest_answers: Mapping[ToolKind, int] = {"mcp": sys.maxsize}

    def parse(self, payload: Payload) -> ToolCall | None:
        event_name = text_at(payload, "hook_event_name").lower()
        if event_name not in _EVENTS:
            return None
        project_dir = _workspace(payload)
        tool, arguments = text_at(payload, "tool_name"), mapping_at(payload, "tool_input")
        if event_name == "beforeshellexecution":
            tool, arguments = "Shell", {"command": text_at(payload, "command")}
        kind = _KINDS.get(tool, "other")
        server = text_at(payload, "mcp_server_name")
        if tool.startswith("mcp__"):
            named, _, tool = tool.removeprefix("mcp__").rpartition("__")
            kind, server = "mcp", server or named
        elif event_name == "beforemcpexecution" or tool.startswith("MCP:"):
            kind, tool = "mcp", tool.removeprefix("MCP:")
        output = mapping_at(payload, "tool_output")
        agent = ""
        if event_name == "subagentstart":
            agent = text_at(payload, "subagent_id") or "subagent"
        call = ToolCall(
            host=self.name,
            event=_EVENTS[event_name],
            kind=kind,
            server=server,
            tool=tool,
            server_command=text_at(payload, "command", "url") if kind == "mcp" else "",
            arguments=arguments,
            cwd=native_path(text_at(payload, "cwd")) or project_dir,
            project_dir=project_dir,
            session=text_at(payload, "conversation_id", "session_id"),
            agent=agent,
            result=all_text(output or payload.get("tool_output") or payload.get("error_message")),
            failed=output.get("isError") is True or event_name == "posttoolusefailure",
            is_repeat=kind == "mcp" and event_name == "pretooluse",
            is_replaceable=kind == "mcp",
        )
        # It never sends a read's range, so no read is known to be of the whole file.
        return described(call)._replace(ranged=kind == "read")

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        message = verdict.message
        if call.event == "turn_end":
            is_first_stop = payload.get("status") == "completed" and not payload.get("loop_count")
            is_held = is_first_stop and verdict.action == "block"
            return {"followup_message": message} if is_held else None
        if verdict.action == "block":
            return {"permission": "deny", "user_message": message, "agent_message": message}
        # Before a call, a version that takes no context would block for an off-schema reply.
        takes_context = text_at(payload, "hook_event_name").lower() in _CONTEXT_EVENTS
        fields: Payload = {}
        if message and takes_context:
            fields["additional_context"] = message
        if verdict.answer:
            fields["updated_mcp_tool_output"] = {"content": as_blocks(verdict.answer)}
        return fields or None

    def server_files(self, root: str) -> list[str]:
        bases = (root, os.path.expanduser("~"))
        return [os.path.join(base, ".cursor", "mcp.json") for base in bases]


def _workspace(payload: Payload) -> str:
    roots = [native_path(root) for root in texts_at(payload, "workspace_roots")]
    if not roots:
        return os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd()
    # Project hooks start in their own root, which tells the roots of one workspace apart.
    return os.getcwd() if os.getcwd() in roots else roots[0]


HOST: Host = Cursor()
