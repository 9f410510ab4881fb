"""The agent hosts that have hooks. They translate payloads and replies, and hold no policy."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.hosts.base import Host, Payload

MODULES = {
    "claude": "gitnexus_kit.hosts.claude",
    "cursor": "gitnexus_kit.hosts.cursor",
}


def get(name: str) -> Host:
    host: Host = __import__(MODULES[name], fromlist=["HOST"]).HOST
    return host


def sender(wired_for: str, payload: Payload) -> Host:
    """The host that really sent a payload: some also run the hooks wired for Claude Code."""
    return get("cursor" if "cursor_version" in payload else wired_for)
