"""The whole cycle on the real GitNexus and its real server, through what `init` installed."""

import json
import os
import re
from pathlib import Path

import itsdangerous
import pytest

from gitnexus_kit.refresh import session
from tests.install.helpers import CLAUDE_FILES, claude_servers, visible
from tests.support.mcp_client import McpClient
from tests.support.sandbox import SOURCES, THREE_FILES, Sandbox, wait_until
from tests.support.shells import start_hook

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("real_gitnexus")]


@pytest.fixture
def box(tmp_path):
    """A clone of a repository that holds a real project, itsdangerous, beside the sample files."""
    modules = Path(itsdangerous.__file__).parent.glob("*.py")
    project = {f"src/itsdangerous/{file.name}": file.read_bytes() for file in modules}
    origin = Sandbox.create(tmp_path / "origin", {**SOURCES, **project})
    origin.git("clone", "-q", ".", tmp_path / "repo")
    return Sandbox(tmp_path / "repo")


def read(box, path):
    return json.loads((box.root / path).read_text())


def verdicts(box, tool):
    """What Claude Code and Cursor are told, by their installed commands. Cursor asks twice."""
    arguments, name = {"target": "helper", "direction": "upstream"}, f"mcp__gitnexus__{tool}"
    groups = read(box, ".claude/settings.local.json")["hooks"]["PreToolUse"]
    (claude,) = [g["hooks"][0]["command"] for g in groups if re.search(g["matcher"], name)]
    (cursor,) = read(box, ".cursor/hooks.json")["hooks"]["beforeMCPExecution"]
    cursor_payload = {
        "hook_event_name": "beforeMCPExecution",
        "cursor_version": "2.0",
        "workspace_roots": [str(box.root)],
        "mcp_server_name": "gitnexus",
        "tool_name": tool,
        "tool_input": json.dumps(arguments),
    }
    to_claude = box.hook("claude", box.claude_payload(name, arguments), claude) or {}
    to_cursor = [
        start_hook(box, cursor["command"], cursor_payload, "bash", transport) or {}
        for transport in ("stdin", "here-document")
    ]
    return (
        to_claude.get("hookSpecificOutput", {}).get("permissionDecision"),
        *(reply.get("permission") for reply in to_cursor),
    )


def test_block_refresh_and_let_through(box):
    box.write("AGENTS.md", "Our own rules.\n")
    box.commit()
    box.configure(autoRefresh=False)
    output = box.kit("init", "--host", "claude", "--host", "cursor", "--yes", "--no-embeddings")
    assert "Noncommercial" in output.stdout + output.stderr
    assert visible(box) == [*CLAUDE_FILES, ".cursor/hooks.json", ".cursor/mcp.json"]
    entry = claude_servers(box)["gitnexus"]
    blocked, passed = ("deny",) * 3, (None,) * 3

    with McpClient([entry["command"], *entry["args"]], box.root, dict(os.environ)) as server:

        def impact():
            assert verdicts(box, "impact") == passed
            return server.call("impact", target="brand_new", direction="upstream")

        assert "not found" in impact()
        box.edit("src/itsdangerous/signer.py", "src/itsdangerous/timed.py")
        box.edit(THREE_FILES[2], text="\n\ndef brand_new():\n    return connect()\n")
        assert verdicts(box, "impact") == blocked
        assert verdicts(box, "detect_changes") == passed
        box.kit("refresh", "--no-embeddings")
        assert "Function:src/db.py:brand_new" in impact()

        box.git("restore", ".")
        assert verdicts(box, "impact") == blocked
        # On a clean tree GitNexus would say "Already up to date" and keep the symbol.
        box.kit("refresh", "--no-embeddings")
        assert "not found" in impact()

    assert visible(box) == [*CLAUDE_FILES, ".cursor/hooks.json", ".cursor/mcp.json"]
    counts = json.loads(box.kit("scorecard", "--json").stdout)["counts"]
    assert (counts["driftRefreshBlocks"], counts["graphCalls"]) == (6, 12)

    box.configure(autoRefresh=True)
    box.edit("src/util.py", text="\n\ndef committed():\n    return 3\n")
    # The refresh cannot end before the look, however slow that is.
    with session.user_slot(1, is_urgent=lambda: False):
        box.git("commit", "-am", "change", env={"PATH": "/usr/bin:/bin"})
        assert box.status()["state"] != "fresh"

    def stage_and_look():
        box.edit("README.md")
        box.git("add", "README.md")  # fails if the refresh holds git's lock
        return box.kit("status", "--check", check=False).returncode == 0

    wait_until(stage_and_look, "the index to turn fresh by itself", seconds=400)
    assert box.git("status", "--porcelain", "-uno") == "M  README.md"
    box.settle()
