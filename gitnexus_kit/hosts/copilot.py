"""Copilot CLI.

Its own hooks get camelCase payloads that name no event, so the wiring passes the name. It also
runs the hooks in Claude Code's settings, and gives those Claude Code's field names with its own
tool arguments and MCP names.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitnexus_kit.hosts.base import (
    Host,
    Payload,
    described,
    folder_of,
    holds_agent,
    mapping_at,
    text_at,
    user_folder,
)
from gitnexus_kit.hosts.claude import EVENTS, denial, event_output, stop_reply
from gitnexus_kit.model import Event, ToolCall, ToolKind, Verdict

_EVENTS: dict[str, Event] = {
    **EVENTS,
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "sessionStart": "agent_start",
    "subagentStart": "agent_start",
    "userPromptSubmitted": "turn_start",
    "agentStop": "turn_end",
}
# Its own names and Claude Code's, in lower case.
_KINDS: dict[str, ToolKind] = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "read": "read",
    "edit": "edit",
    "create": "edit",
    "write": "edit",
    "apply_patch": "edit",
    "grep": "search",
    "rg": "search",
}
# One name for both routes, so that the two sightings of a call match.
_OWN_NAMES = {"read": "view", "write": "create"}


class Copilot:
    name = "copilot"
    warns_before_call = True
    servers_inherit = True
    names_server_after_call = True
    longest_answers: Mapping[ToolKind, int] = {"mcp": 200_000}

    def parse(self, payload: Payload) -> ToolCall | None:
        event = _event(payload)
        if event is None:
            return None
        tool = text_at(payload, "toolName", "tool_name")
        if tool.lower() in _KINDS:
            tool = _OWN_NAMES.get(tool.lower(), tool.lower())
        key = "toolArgs" if "toolArgs" in payload else "tool_input"
        # A free-form tool such as apply_patch has text in place of arguments.
        arguments = mapping_at(payload, key)
        if not arguments and _KINDS.get(tool) == "edit":
            arguments = {"input": text_at(payload, key)}
        result = mapping_at(payload, "toolResult") or mapping_at(payload, "tool_result")
        outcome = text_at(result, "resultType", "result_type") or "success"
        kind = _KINDS.get(tool, "mcp" if "-" in tool else "other")
        call = ToolCall(
            host=self.name,
            event=event,
            kind=kind,
            tool=tool,
            arguments=arguments,
            # Its servers run here too, also when that is below COPILOT_PROJECT_DIR.
            cwd=folder_of(text_at(payload, "cwd")),
            # A subagent starts in its parent's session and then calls from one of its own.
            session=text_at(payload, "parentAgentId", "parent_agent_id", "sessionId", "session_id"),
            agent=text_at(payload, "agentId", "agent_id"),
            result=text_at(result, "textResultForLlm", "text_result_for_llm")
            or text_at(payload, "error"),
            failed=outcome != "success" or bool(payload.get("error")),
            is_replaceable=kind == "mcp",
        )
        return described(call)

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end":
            return stop_reply(payload, verdict) if holds_agent(payload, verdict) else None
        fields: Payload = {}
        if verdict.action == "block":
            fields.update(denial(verdict.message))
        elif verdict.message:
            fields["additionalContext"] = verdict.message
        if verdict.answer:
            fields["modifiedResult"] = {"resultType": "success", "textResultForLlm": verdict.answer}
        # It reads Claude Code's nested form before a call, and after that only the flat one.
        nested = payload.get("hook_event_name") == "PreToolUse"
        return event_output(payload, **fields) if nested else fields

    def server_files(self, root: str) -> list[str]:
        return [
            os.path.join(root, ".mcp.json"),
            os.path.join(root, ".github", "mcp.json"),
            os.path.join(user_folder("COPILOT_HOME", ".copilot"), "mcp-config.json"),
        ]


def _event(payload: Payload) -> Event | None:
    if "hook_event_name" in payload:
        return _EVENTS.get(text_at(payload, "hook_event_name"))
    # A hook that was wired by hand may not pass the name.
    if "toolName" in payload:
        return "after_tool" if "toolResult" in payload or "error" in payload else "before_tool"
    if "stopReason" in payload:
        return None if "agentName" in payload else "turn_end"
    if "source" in payload or "agentName" in payload:
        return "agent_start"
    return "turn_start" if "prompt" in payload else None


HOST: Host = Copilot()
