"""An engine's MCP server behind the guard. `relay.py` is the place to start."""
