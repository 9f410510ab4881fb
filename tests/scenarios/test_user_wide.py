"""One `init --user`, or the plugin, in an empty HOME; the real clients and the real GitNexus."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.clients import Mcp, run_client
from tests.support.sandbox import THREE_FILES, Sandbox
from tests.support.tools import tool

pytestmark = [pytest.mark.real, pytest.mark.slow, pytest.mark.usefixtures("real_gitnexus")]

ROOT = Path(__file__).parents[2]
BLOCK = "The code graph is behind 3 files"
QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


@pytest.fixture(autouse=True)
def nothing_refreshes(monkeypatch, clean_environment):
    monkeypatch.setenv("GITNEXUS_KIT_AUTO_REFRESH", "false")


def indexed_by_the_engine(folder):
    box = Sandbox.create(folder)
    box.run("gitnexus", "analyze", "--index-only")
    return box


def query(**arguments):
    return Mcp("context", {"name": "helper", **arguments})


def seen(host, folder, *steps):
    return run_client(host, steps, root=folder, env=os.environ).seen


def test_claude_code_is_guarded_in_two_repositories_a_worktree_and_from_above(tmp_path):
    shop, blog = (indexed_by_the_engine(tmp_path / "code" / name) for name in ("shop", "blog"))
    shop.kit("init", "--user", "--yes", "--host", "claude", cwd=Path.home())
    for box in (shop, blog):
        steps = [query(repo=box.root.name), lambda box=box: box.edit(*THREE_FILES)]
        fresh, stale = seen("claude", box.root, *steps, steps[0])
        assert "Function:src/util.py:helper" in fresh
        assert BLOCK in stale
        assert box.git("status", "--porcelain", "-uall").count("\n") == 2
        assert box.count("driftRefreshBlocks") == 1

    blog.git("checkout", ".")
    stale, fresh = seen("claude", shop.root.parent, query(repo="shop"), query(repo="blog"))
    assert BLOCK in stale
    assert f"-C {shop.root}" in stale
    assert "Function:src/util.py:helper" in fresh

    blog.git("worktree", "add", "-q", tmp_path / "topic")
    (other_graph,) = seen("claude", tmp_path / "topic", query(repo="blog"))
    assert "gitnexus-kit" in other_graph
    assert "Function:src/util.py:helper" not in other_graph


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_other_clients_are_guarded(box, host):
    box.index()
    box.kit("init", "--user", "--yes", "--host", host, cwd=Path.home())
    box.edit(*THREE_FILES)
    assert BLOCK in seen(host, box.root, query())[0]


def market_of_a_plugin_named_gitnexus(box, folder):
    hook = {"type": "command", "command": f"touch {folder}/ran"}
    plugin = {"name": "gitnexus", "source": "./plugin"}
    documents = {
        ".claude-plugin/marketplace.json": {
            "name": "other",
            "owner": {"name": "other"},
            "plugins": [plugin],
        },
        "plugin/.claude-plugin/plugin.json": {"name": "gitnexus"},
        "plugin/hooks/hooks.json": {"hooks": {"SessionStart": [{"hooks": [hook]}]}},
    }
    for name, document in documents.items():
        box.write(folder / name, json.dumps(document))
    return folder


def install_plugin(box, market):
    listing = json.loads((market / ".claude-plugin/marketplace.json").read_text())
    name = f"{listing['plugins'][0]['name']}@{listing['name']}"
    box.run(tool("claude"), "plugin", "marketplace", "add", market, env=QUIET)
    box.run(tool("claude"), "plugin", "install", name, env=QUIET)


def test_the_plugin_blocks_with_the_kit_and_says_once_how_to_get_it(box, tmp_path, monkeypatch):
    """It comes from a clone with `core.autocrlf`, after a plugin that has GitNexus's name."""
    source = Sandbox.create(tmp_path / "source", {"README.md": ""})
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / folder, source.root / folder)
    for attributes in ROOT.glob(".gitattributes"):
        shutil.copy(attributes, source.root)
    source.commit()
    market = tmp_path / "market"
    box.git("clone", "-q", "-c", "core.autocrlf=true", source.root, market)
    for path in (market, market / "plugin"):
        box.run(tool("claude"), "plugin", "validate", path, env=QUIET)
    for path in (market_of_a_plugin_named_gitnexus(box, tmp_path / "other"), market):
        install_plugin(box, path)
    server = {"mcpServers": {"gitnexus": {"command": "gitnexus", "args": ["mcp"]}}}
    box.write(".mcp.json", json.dumps(server))
    box.index()
    box.edit(*THREE_FILES)
    assert BLOCK in seen("claude", box.root, query())[0]
    assert (tmp_path / "other/ran").exists()

    folders = [f for f in os.get_exec_path() if not Path(f, "gitnexus-kit").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    first, second = (run_client("claude", [query()], root=box.root, env=os.environ) for _ in "12")
    assert "guards nothing until" in first.opening
    assert "guards nothing until" not in second.opening
    assert BLOCK not in first.seen[0]
