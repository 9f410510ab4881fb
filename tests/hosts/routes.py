"""Each way a call can reach the guard: the payloads that are sent, and the exact replies.

The files in payloads/ were recorded from the real clients, apart from Cursor's, which follow
its documentation.
"""

import json
from dataclasses import dataclass
from pathlib import Path

PAYLOADS = Path(__file__).with_name("payloads")
QUESTION = {"target": "helper", "direction": "upstream"}


def load(name, root="/repo"):
    text = (PAYLOADS / f"{name}.json").read_text()
    return json.loads(text.replace('"/repo', json.dumps(str(root))[:-1]))


def nested(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def flat_denial(text):
    return {"permissionDecision": "deny", "permissionDecisionReason": text}


def nested_denial(text):
    return nested("PreToolUse", **flat_denial(text))


def cursor_denial(text):
    return {"permission": "deny", "user_message": text, "agent_message": text}


def with_arguments(payload, arguments):
    if "input" in payload:
        payload["input" if "args" in payload["input"] else "output"]["args"] = arguments
    elif "toolArgs" in payload:
        payload["toolArgs"] = arguments
    elif "tool_input" in payload:
        encoded = isinstance(payload["tool_input"], str)
        payload["tool_input"] = json.dumps(arguments) if encoded else arguments
    else:
        payload.update(arguments)
    return payload


def message_in(reply):
    """The kit's message, wherever the reply holds it."""
    for value in (reply or {}).values():
        found = message_in(value) if isinstance(value, dict) else value
        if "[gitnexus-kit: " in found:
            return found
    return ""


@dataclass(frozen=True)
class Route:
    host: str
    wired_for: str
    query: tuple[str, str]  # the payloads before and after the call
    shell: tuple[str, str]
    resource: str | None
    denial: object  # from the message to the whole reply
    warning: object
    warns_before: bool = True

    def payload(self, box, name, arguments=QUESTION):
        return with_arguments(load(f"{self.host}/{name}", box.root), arguments)

    def send(self, box, name, arguments=QUESTION):
        return box.hook(self.wired_for, self.payload(box, name, arguments))

    def blocked(self, reply):
        """The message of a reply that has to be exactly this host's denial."""
        assert message_in(reply)
        assert reply == self.denial(message_in(reply))
        return message_in(reply)


_CLAUDE_LIKE = {
    "query": ("PreToolUse-mcp__gitnexus__impact", "PostToolUse-mcp__gitnexus__impact"),
    "shell": ("PreToolUse-Bash", "PostToolUse-Bash"),
    "denial": nested_denial,
    "warning": lambda text: nested("PreToolUse", additionalContext=text),
}
_CURSOR = {
    "resource": "preToolUse-FetchMcpResource",
    "denial": cursor_denial,
    "warning": lambda text: {"additional_context": text},
    "warns_before": False,
}
ROUTES = {
    "claude": Route("claude", "claude", resource="PreToolUse-ReadMcpResourceTool", **_CLAUDE_LIKE),
    "codex": Route("codex", "codex", resource="PreToolUse-read_mcp_resource", **_CLAUDE_LIKE),
    "cursor": Route(
        "cursor",
        "cursor",
        query=("beforeMCPExecution-impact", "postToolUse-MCP-impact"),
        shell=("beforeShellExecution", "postToolUse-Shell"),
        **_CURSOR,
    ),
    "cursor-through-claude": Route(
        "cursor",
        "claude",
        query=("preToolUse-MCP-impact", "postToolUse-MCP-impact"),
        shell=("preToolUse-Shell", "postToolUse-Shell"),
        **_CURSOR,
    ),
    "gemini": Route(
        "gemini",
        "gemini",
        query=("BeforeTool-mcp_gitnexus_impact", "AfterTool-mcp_gitnexus_impact"),
        shell=("BeforeTool-run_shell_command", "AfterTool-run_shell_command"),
        resource="BeforeTool-read_mcp_resource",
        denial=lambda text: {"decision": "deny", "reason": text},
        warning=lambda text: nested("AfterTool", additionalContext=text),
        warns_before=False,
    ),
    "copilot": Route(
        "copilot",
        "copilot",
        query=("preToolUse-gitnexus-impact", "postToolUse-gitnexus-impact"),
        shell=("preToolUse-bash", "postToolUse-bash"),
        resource=None,
        denial=flat_denial,
        warning=lambda text: {"additionalContext": text},
    ),
    "copilot-through-claude": Route(
        "copilot",
        "claude",
        query=(
            "PreToolUse-gitnexus-impact-via-claude-settings",
            "PostToolUse-gitnexus-impact-via-claude-settings",
        ),
        shell=("PreToolUse-Bash-via-claude-settings", "PostToolUse-Bash-via-claude-settings"),
        resource=None,
        denial=nested_denial,
        warning=_CLAUDE_LIKE["warning"],
    ),
    "opencode": Route(
        "opencode",
        "opencode",
        query=("tool.execute.before-gitnexus_impact", "tool.execute.after-gitnexus_impact"),
        shell=("tool.execute.before-bash", "tool.execute.after-bash"),
        resource="tool.execute.before-read_mcp_resource",
        denial=lambda text: {"block": text},
        warning=lambda text: {"context": text},
        warns_before=False,
    ),
}
