"""What the agent is told when the guard gets nowhere with a call that may ask a graph."""

from __future__ import annotations

import re

from gitnexus_kit import engines
from gitnexus_kit.model import ToolCall, Verdict
from gitnexus_kit.policy import messages

_NAMING_FIELDS = "hook_event_name|event|tool_name|toolName|tool|cursor_version|command"
_FIELD = re.compile(rf'"({_NAMING_FIELDS})"\s*:\s*"([^"]{{0,1000}})'.encode())


def verdict(call: ToolCall) -> Verdict | None:
    names = (call.server, call.tool, call.command, str(call.arguments.get("uri", "")))
    if not any(map(engines.named_in, names)):
        return None
    if call.event == "before_tool" and _asks_to_write(call):
        return Verdict(action="block", rule="stale-write", message=messages.WRITE_NOT_CHECKED)
    return Verdict(action="warn", rule="context", message=messages.GUARD_FAILED)


def _asks_to_write(call: ToolCall) -> bool:
    """Told without the catalog, since loading the settings may be what failed."""
    if "dry_run" in call.arguments:
        return call.arguments["dry_run"] not in (True, "true", None)
    return call.tool.endswith("apply_refactor_tool")


def salvaged(start: bytes) -> dict[str, object]:
    """From the start of a payload that cannot be read whole, the fields that name the call."""
    fields: dict[str, object] = {}
    for name, value in _FIELD.findall(start):
        fields.setdefault(name.decode(), value.decode(errors="replace"))
    arguments = {"command": fields.get("command", "")}
    opencode_input = {"tool": fields.get("tool"), "args": arguments}
    return {**fields, "tool_input": arguments, "input": opencode_input}
