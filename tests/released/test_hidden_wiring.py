"""A clone in which the released kit hid `.mcp.json` and the other hosts' files from git."""

import json

import pytest

from tests.install.helpers import (
    CLAUDE_FILES,
    change_json,
    claude_servers,
    document,
    snapshot,
    visible,
)
from tests.released import kept

CURSOR = [".cursor/hooks.json", ".cursor/mcp.json"]
MINE = {"command": "my-server"}


@pytest.mark.parametrize(
    "happening",
    [
        lambda box: json.dumps(box.hook("claude", box.claude_payload("", {}, "SessionStart"))),
        lambda box: box.claude("Bash", {"command": "git checkout team"})[1],
        lambda box: box.run("git", "commit", "--allow-empty", "-m", "x").stderr,
        lambda box: box.kit("status", "--json").stdout,
    ],
    ids=["agent start", "agent's git", "git hook", "status"],
)
def test_the_first_run_of_the_kit_stops_hiding_them(indexed, happening):
    box = indexed
    box.git("checkout", "-qb", "team")
    box.write(".mcp.json", "{}\n")
    box.commit()
    box.git("checkout", "-q", "main")
    kept.restore("hidden-wiring", box, kept.SECOND)
    assert visible(box) == []
    said = happening(box)
    assert visible(box) == [*CLAUDE_FILES, *CURSOR, ".mcp.json"]
    assert "Git now sees" in said
    assert "Git now sees" not in happening(box)
    change_json(box, ".mcp.json", lambda content: content["mcpServers"].update(mine=MINE))
    assert box.run("git", "checkout", "team", check=False).returncode == 1
    assert document(box, ".mcp.json")["mcpServers"]["mine"] == MINE


@pytest.mark.parametrize("upgraded", [False, True])
def test_init_moves_the_server_out_and_uninstall_takes_everything(indexed, upgraded):
    before = snapshot(indexed.root)
    kept.restore("hidden-wiring", indexed, kept.SECOND)
    if upgraded:
        indexed.kit("init", "--no-index")
        assert visible(indexed) == [*CLAUDE_FILES, *CURSOR]
        assert list(claude_servers(indexed)) == ["gitnexus"]
    indexed.kit("uninstall", "--yes")
    assert (snapshot(indexed.root), claude_servers(indexed)) == (before, {})
