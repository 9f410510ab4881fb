import json

import pytest


@pytest.fixture
def indexed(indexed):
    """Cursor's `preToolUse` names no server, so the guard goes by what is registered."""
    servers = {"gitnexus": {"command": "gitnexus", "args": ["mcp"]}}
    indexed.write(".cursor/mcp.json", json.dumps({"mcpServers": servers}))
    return indexed
