"""Claude Code."""

from __future__ import annotations

import os

from gitnexus_kit.hosts.base import absolute, all_text, mapping_at, text_at
from gitnexus_kit.model import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.hosts.base import Host, Payload
    from gitnexus_kit.model import Event, ToolKind, Verdict

_EVENTS: dict[str, Event] = {
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "SessionStart": "agent_start",
    "SubagentStart": "agent_start",
    "UserPromptSubmit": "turn_start",
    "Stop": "turn_end",
}
_KINDS: dict[str, ToolKind] = {
    "Bash": "shell",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "Grep": "search",
    "ReadMcpResourceTool": "resource",
}


class Claude:
    name = "claude"
    warns_before_call = True

    def parse(self, payload: Payload) -> ToolCall | None:
        event_name = text_at(payload, "hook_event_name")
        if event_name not in _EVENTS:
            return None
        cwd = text_at(payload, "cwd") or os.getcwd()
        tool, arguments = text_at(payload, "tool_name"), mapping_at(payload, "tool_input")
        kind = _KINDS.get(tool, "other")
        server = text_at(arguments, "server") if kind == "resource" else ""
        if tool.startswith("mcp__"):
            kind = "mcp"
            server, _, tool = tool.removeprefix("mcp__").rpartition("__")
            server = text_at(mapping_at(payload, "mcp_server"), "name") or server
        return ToolCall(
            host=self.name,
            event=_EVENTS[event_name],
            kind=kind,
            server=server,
            tool=tool,
            arguments=arguments,
            cwd=cwd,
            project_dir=os.environ.get("CLAUDE_PROJECT_DIR", ""),
            session=text_at(payload, "session_id"),
            agent=text_at(payload, "agent_id"),
            command=text_at(arguments, "command") if kind == "shell" else "",
            paths=absolute(cwd, text_at(arguments, "file_path", "path")),
            ranged="offset" in arguments or "limit" in arguments,
            pattern=text_at(arguments, "pattern"),
            globs=_globs(arguments),
            result=all_text(payload.get("tool_response") or payload.get("error")),
            failed=event_name == "PostToolUseFailure",
        )

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        output = {"hookEventName": payload["hook_event_name"]}
        if verdict.action == "block":
            output.update(permissionDecision="deny", permissionDecisionReason=verdict.message)
        else:
            output.update(additionalContext=verdict.message)
        return {"hookSpecificOutput": output}

    def server_files(self, root: str) -> list[str]:
        home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
        return [os.path.join(root, ".mcp.json"), os.path.join(home, ".claude.json")]


def _globs(arguments: Payload) -> tuple[str, ...]:
    file_type = text_at(arguments, "type")
    return tuple(filter(None, (text_at(arguments, "glob"), file_type and f"*.{file_type}")))


HOST: Host = Claude()
