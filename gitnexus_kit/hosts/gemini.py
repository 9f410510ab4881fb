"""Gemini CLI."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitnexus_kit.hosts.base import (
    Host,
    Payload,
    all_text,
    described,
    folder_of,
    mapping_at,
    text_at,
    texts_at,
    user_folder,
)
from gitnexus_kit.hosts.claude import stop_reply
from gitnexus_kit.model import Event, ToolCall, ToolKind, Verdict

_EVENTS: dict[str, Event] = {
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "SessionStart": "agent_start",
    "BeforeAgent": "turn_start",
    "AfterAgent": "turn_end",
}
_KINDS: dict[str, ToolKind] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "replace": "edit",
    "write_file": "edit",
    "grep_search": "search",
    "search_file_content": "search",
    "read_mcp_resource": "resource",
}
_MOST_SHOWN_BYTES = 63 * 1024  # its limit is 64 KiB, with the tags around both parts
_MOST_REPEATED_BYTES = 54 * 1024  # this leaves room for the longest message


class Gemini:
    name = "gemini"
    warns_before_call = False  # it drops context from BeforeTool
    servers_inherit = True
    names_server_after_call = True
    # A replacement would reach the model as an error.
    longest_answers: Mapping[ToolKind, int] = {}

    def parse(self, payload: Payload) -> ToolCall | None:
        event_name = text_at(payload, "hook_event_name")
        if event_name not in _EVENTS:
            return None
        tool, server = text_at(payload, "tool_name"), mapping_at(payload, "mcp_context")
        kind = _KINDS.get(tool, "other")
        if server or tool.startswith("mcp_"):
            kind, tool = "mcp", text_at(server, "tool_name") or tool.removeprefix("mcp_")
        response = mapping_at(payload, "tool_response")
        if response.get("error"):
            return None  # context would be lost, so a kept warning waits for the next answer
        call = ToolCall(
            host=self.name,
            event=_EVENTS[event_name],
            kind=kind,
            server=text_at(server, "server_name"),
            tool=tool,
            server_command=" ".join(texts_at(server, "command", "url") + texts_at(server, "args")),
            arguments=mapping_at(payload, "tool_input"),
            cwd=folder_of(text_at(payload, "cwd")),
            project_dir=os.environ.get("GEMINI_PROJECT_DIR", ""),
            session=text_at(payload, "session_id"),
            result=_unwrapped(all_text(response.get("llmContent"))),
        )
        return described(call)

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end":
            return stop_reply(payload, verdict)
        if verdict.action == "block":
            return {"decision": "deny", "reason": verdict.message}
        if _would_lose(call, verdict.message):
            return {"decision": "deny", "reason": _in_front_of(call.result, verdict.message)}
        output = {"hookEventName": payload["hook_event_name"], "additionalContext": verdict.message}
        return {"hookSpecificOutput": output}

    def server_files(self, root: str) -> list[str]:
        bases = (root, user_folder("GEMINI_CLI_HOME"))
        return [os.path.join(base, ".gemini", "settings.json") for base in bases]


def _would_lose(call: ToolCall, message: str) -> bool:
    """It adds context to the answer and then cuts the end off. Of a shell's it keeps the end."""
    size = len(f"{call.result}{message}".encode(errors="replace"))
    return call.kind != "shell" and size > _MOST_SHOWN_BYTES


def _in_front_of(answer: str, message: str) -> str:
    """Only a denial can put text there."""
    start = answer.encode(errors="replace")[:_MOST_REPEATED_BYTES].decode(errors="ignore")
    start = start.replace("</untrusted_context", "&lt;/untrusted_context")
    return (
        f"{message}\nThe call itself succeeded. Its answer is too long to show, and starts:\n"
        f"<untrusted_context>\n{start}\n</untrusted_context>"
    )


def _unwrapped(result: str) -> str:
    return result.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


HOST: Host = Gemini()
