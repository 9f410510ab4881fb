"""The agent hosts that have hooks. They translate payloads and replies, and hold no policy."""

from __future__ import annotations

import importlib
import os

from gitnexus_kit.hosts.base import Host, Payload

MODULES = {
    "claude": "gitnexus_kit.hosts.claude",
    "cursor": "gitnexus_kit.hosts.cursor",
    "codex": "gitnexus_kit.hosts.codex",
    "gemini": "gitnexus_kit.hosts.gemini",
    "copilot": "gitnexus_kit.hosts.copilot",
    "opencode": "gitnexus_kit.hosts.opencode",
    "vscode": "gitnexus_kit.hosts.vscode",
}


def get(name: str) -> Host:
    host: Host = importlib.import_module(MODULES[name]).HOST
    return host


def sender(wired_for: str, payload: Payload) -> Host:
    """The host that really sent a payload: some also run the hooks wired for Claude Code."""
    if "cursor_version" in payload:
        return get("cursor")
    if wired_for in ("claude", "copilot") and _is_vscode(wired_for, payload):
        return get("vscode")
    return get("copilot" if wired_for == "claude" and _is_copilot(payload) else wired_for)


def _is_vscode(wired_for: str, payload: Payload) -> bool:
    tool = str(payload.get("tool_name", ""))
    if tool == "run_in_terminal" or (tool.startswith("mcp_") and not tool.startswith("mcp__")):
        return True
    # Copilot CLI also sends a time, but it sets its variable and gives a call no id.
    if not isinstance(payload.get("timestamp"), str) or "COPILOT_CLI" in os.environ:
        return False
    return wired_for == "copilot" or not tool or "tool_use_id" in payload


def _is_copilot(payload: Payload) -> bool:
    # No sign is enough alone: a Claude Code started from Copilot's shell inherits the variable.
    signs = ("timestamp" in payload, "transcript_path" not in payload, "COPILOT_CLI" in os.environ)
    return sum(signs) >= 2
