"""Cursor."""

from __future__ import annotations

import os

from gitnexus_kit.hosts.base import absolute, all_text, mapping_at, text_at
from gitnexus_kit.model import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.hosts.base import Host, Payload
    from gitnexus_kit.model import Event, ToolKind, Verdict

# In lower case: through Claude Code's settings the names may come capitalised.
_EVENTS: dict[str, Event] = {
    "beforemcpexecution": "before_tool",
    "beforeshellexecution": "before_tool",
    "pretooluse": "before_tool",
    "posttooluse": "after_tool",
    "sessionstart": "agent_start",
    "beforesubmitprompt": "turn_start",
    "stop": "turn_end",
}
_KINDS: dict[str, ToolKind] = {"Shell": "shell", "Read": "read", "Write": "edit", "Grep": "search"}


class Cursor:
    name = "cursor"
    # A message before the call needs `permission: allow`, which may skip the user's prompt.
    warns_before_call = False

    def parse(self, payload: Payload) -> ToolCall | None:
        event_name = text_at(payload, "hook_event_name").lower()
        if event_name not in _EVENTS:
            return None
        project_dir = _workspace(payload)
        cwd = _native(text_at(payload, "cwd")) or project_dir
        tool, arguments = text_at(payload, "tool_name"), mapping_at(payload, "tool_input")
        if event_name == "beforeshellexecution":
            tool, arguments = "Shell", {"command": text_at(payload, "command")}
        kind = _KINDS.get(tool, "other")
        server = text_at(payload, "mcp_server_name")
        if event_name == "beforemcpexecution" or tool.startswith(("MCP:", "mcp__")):
            kind, tool = "mcp", tool.removeprefix("MCP:")
        return ToolCall(
            host=self.name,
            event=_EVENTS[event_name],
            kind=kind,
            server=server,
            tool=tool,
            server_command=text_at(payload, "command", "url") if kind == "mcp" else "",
            arguments=arguments,
            cwd=cwd,
            project_dir=project_dir,
            session=text_at(payload, "conversation_id", "session_id"),
            command=text_at(arguments, "command") if kind == "shell" else "",
            paths=absolute(cwd, _native(text_at(arguments, "file_path", "path"))),
            ranged="offset" in arguments or "limit" in arguments,
            pattern=text_at(arguments, "pattern"),
            globs=tuple(filter(None, [text_at(arguments, "glob")])),
            result=all_text(mapping_at(payload, "tool_output") or payload.get("tool_output")),
        )

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        message = verdict.message
        if verdict.action == "block":
            return {"permission": "deny", "user_message": message, "agent_message": message}
        return {"additional_context": message}

    def server_files(self, root: str) -> list[str]:
        return [os.path.join(base, ".cursor", "mcp.json") for base in (root, os.path.expanduser("~"))]


def _workspace(payload: Payload) -> str:
    listed = payload.get("workspace_roots")
    roots = [_native(r) for r in listed if isinstance(r, str)] if isinstance(listed, list) else []
    # Project hooks start in their own root, which tells the roots of one workspace apart.
    if os.getcwd() in roots or not roots:
        return os.getcwd() if roots else os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd()
    return roots[0]


def _native(path: str) -> str:
    """Cursor writes Windows paths as /c:/Users/..."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


HOST: Host = Cursor()
