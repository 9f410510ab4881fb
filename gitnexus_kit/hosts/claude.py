"""Claude Code. Codex and Copilot CLI borrow parts of its protocol."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitnexus_kit import engines
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.hosts.base import (
    Host,
    Payload,
    all_text,
    as_blocks,
    described,
    folder_of,
    holds_agent,
    mapping_at,
    text_at,
    user_folder,
)
from gitnexus_kit.model import Event, ToolCall, ToolKind, Verdict

EVENTS: dict[str, Event] = {
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "SessionStart": "agent_start",
    "SubagentStart": "agent_start",
    "UserPromptSubmit": "turn_start",
    "Stop": "turn_end",
}
KINDS: dict[str, ToolKind] = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Write": "edit",
    "Grep": "search",
    "ReadMcpResourceTool": "resource",
}


def parse_event(host: str, kinds: dict[str, ToolKind], payload: Payload) -> ToolCall | None:
    event_name = text_at(payload, "hook_event_name")
    if event_name not in EVENTS:
        return None
    server, tool = "", text_at(payload, "tool_name")
    kind = kinds.get(tool, "other")
    if tool.startswith("mcp__"):
        kind = "mcp"
        server, _, tool = tool.removeprefix("mcp__").rpartition("__")
        server = text_at(mapping_at(payload, "mcp_server"), "name") or server
    response = payload.get("tool_response")
    marked_as_error = isinstance(response, dict) and response.get("isError") is True
    call = ToolCall(
        host=host,
        event=EVENTS[event_name],
        kind=kind,
        server=server,
        tool=tool,
        arguments=mapping_at(payload, "tool_input"),
        cwd=folder_of(text_at(payload, "cwd")),
        session=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        result=all_text(response or payload.get("error")),
        failed=event_name == "PostToolUseFailure" or marked_as_error,
    )
    return described(call)


def event_output(payload: Payload, **fields: object) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}


def denial(reason: str) -> dict[str, str]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def stop_reply(payload: Payload, verdict: Verdict) -> Payload:
    if holds_agent(payload, verdict):
        return {"decision": "block", "reason": verdict.message}
    return {"systemMessage": verdict.message}


class Claude:
    name = "claude"
    warns_before_call = True
    servers_inherit = True
    names_server_after_call = True
    # Of a longer answer, the model gets a file's name and the first 2 KB.
    longest_answers: Mapping[ToolKind, int] = {"mcp": 45_000, "shell": 30_000}

    def parse(self, payload: Payload) -> ToolCall | None:
        call = parse_event(self.name, KINDS, payload)
        if call is None:
            return None
        call = call._replace(project_dir=os.environ.get("CLAUDE_PROJECT_DIR", ""))
        if _prints_one_answer(call):
            stdout = text_at(mapping_at(payload, "tool_response"), "stdout")
            return call._replace(is_replaceable=True, result=_answer_in(stdout) or call.result)
        return call._replace(is_replaceable=call.kind == "mcp")

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        if call.event == "turn_end":
            return stop_reply(payload, verdict)
        if verdict.action == "block":
            return event_output(payload, **denial(verdict.message))
        fields: Payload = {}
        if verdict.message:
            fields["additionalContext"] = verdict.message
        if verdict.answer and call.kind == "shell":
            streams = mapping_at(payload, "tool_response")
            stdout = text_at(streams, "stdout").replace(call.result, verdict.answer, 1)
            fields["updatedToolOutput"] = {**streams, "stdout": stdout}
        elif verdict.answer:
            fields["updatedMCPToolOutput"] = as_blocks(verdict.answer)
        return event_output(payload, **fields)

    def server_files(self, root: str) -> list[str]:
        user_file = os.path.join(user_folder("CLAUDE_CONFIG_DIR"), ".claude.json")
        return [os.path.join(root, ".mcp.json"), user_file]


def _prints_one_answer(call: ToolCall) -> bool:
    """Whether this Bash call runs an engine once, and all that it prints is that run's."""
    if call.tool != "Bash" or call.arguments.get("run_in_background"):
        return False
    if not engines.named_in(call.command):
        return False
    if "&" in call.command.replace("&&", "").replace(">&", ""):
        return False  # it may go to the background
    from gitnexus_kit.shell import parser  # it is large, and few lines name an engine

    commands = [command for command in parser.parse(call.command, "") if command.program != "cd"]
    return len(commands) == 1 and not (commands[0].piped or commands[0].fed or commands[0].expands)


def _answer_in(stdout: str) -> str:
    """Claude Code mixes standard error in, where an engine prints its banner and its log."""
    lines = stdout.split("\n")
    if lines.count("{") != 1 or lines.count("}") != 1:
        return stdout
    return "\n".join(lines[lines.index("{") : lines.index("}") + 1]) or stdout


def project_key(repo: Repo) -> str:
    """Its name for a clone under `projects` in the user's file. All worktrees share one."""
    folder = repo.root if repo.git_dir == repo.common_dir else repo.common_dir
    return folder.replace(os.sep, "/").removesuffix("/.git")


HOST: Host = Claude()
