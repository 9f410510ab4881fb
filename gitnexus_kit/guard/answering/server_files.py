"""Reads the MCP server entries out of a host's settings file."""

from __future__ import annotations

from typing import Any

from gitnexus_kit import documents, engines, text
from gitnexus_kit.documents import table_at
from gitnexus_kit.model import KitError

_MOST_BYTES = 64 * 1024 * 1024
_SECTIONS = ("mcpServers", "mcp_servers", "mcp", "servers")


def entries_in(path: str) -> list[tuple[str, str, dict[str, Any]]]:
    """For each: the project that it is limited to, if any, its name, and the entry."""
    document = _read(path)
    entries = []
    for project, scope in {**table_at(document, "projects"), "": document}.items():
        sections = [section for name in _SECTIONS if (section := table_at(scope, name))]
        if not sections and not project and path.endswith("mcp.json"):
            sections = [document]  # such a file may list them at its top level
        for section in sections:
            entries += [
                (project, name, entry) for name in section if (entry := table_at(section, name))
            ]
    return entries


def _read(path: str) -> dict[str, Any]:
    try:
        source = text.decode(text.read_bytes(path, _MOST_BYTES) or b"")
        spelled = source.lower()
        if not any(n in spelled or n.replace("-", "_") in spelled for n in engines.MODULES):
            return {}
        document = documents.parse(path, source)
    except (OSError, KitError, ValueError):
        return {}  # the host could not start a server from it either
    return document if isinstance(document, dict) else {}
