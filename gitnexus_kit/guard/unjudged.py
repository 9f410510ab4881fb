"""What the agent is told when the guard gets nowhere with a call that may ask a graph."""

from __future__ import annotations

import re

from gitnexus_kit import engines
from gitnexus_kit.model import ToolCall, Verdict
from gitnexus_kit.policy import notices

_NAMING_FIELDS = "hook_event_name|event|tool_name|toolName|tool|cursor_version|command"
_FIELD = rf'"({_NAMING_FIELDS})"\s*:\s*"([^"]{{0,1000}})'.encode()
_UNREAD = "unread arguments"  # a key that stands for those of a payload that could not be read


def verdict(call: ToolCall) -> Verdict | None:
    if block := write_block(call):
        return block
    names = (call.server, call.tool, call.command, str(call.arguments.get("uri", "")))
    if not any(map(engines.named_in, names)):
        return None
    return Verdict(action="warn", rule="context", message=notices.GUARD_FAILED)


def write_block(call: ToolCall) -> Verdict | None:
    if call.event == "before_tool" and _may_rewrite_files(call):
        return Verdict(action="block", rule="stale-write", message=notices.WRITE_NOT_CHECKED)
    return None


def _may_rewrite_files(call: ToolCall) -> bool:
    """Told without the catalog or the host's servers, since loading those may be what failed."""
    is_dry_run = call.arguments.get("dry_run") in (True, "true")
    if call.tool.endswith("apply_refactor_tool"):
        return not is_dry_run
    if not call.tool.endswith("rename") or is_dry_run:
        return False
    is_of_engine = any(map(engines.named_in, (call.server, call.tool)))
    if _UNREAD in call.arguments:
        return is_of_engine
    has_its_arguments = "symbol_name" in call.arguments or "symbol_uid" in call.arguments
    return (is_of_engine or has_its_arguments) and call.arguments.get("dry_run") is not None


def salvaged(start: bytes) -> dict[str, object]:
    """From the start of a payload that cannot be read whole, the fields that name the call."""
    fields: dict[str, object] = {}
    for name, value in re.findall(_FIELD, start):
        fields.setdefault(name.decode(), value.decode(errors="replace"))
    arguments = {"command": fields.get("command", ""), _UNREAD: True}
    opencode_input = {"tool": fields.get("tool"), "args": arguments}
    return {**fields, "tool_input": arguments, "input": opencode_input}
