"""What is around the wired files: submodules, ignore rules, switches and other launchers."""

import json
import shutil
from pathlib import Path

import pytest

from tests.install.helpers import document, init, kit, script, snapshot, uninstall
from tests.support.sandbox import Sandbox


def test_a_submodule_is_not_changed_unasked(box, tmp_path):
    team = Sandbox.create(tmp_path / "team", {"hooks.json": '{"version": 1}\n'})
    script(team, "git/pre-commit", "#!/bin/sh\n")
    team.commit()
    box.git("-c", "protocol.file.allow=always", "submodule", "add", team.root, ".cursor")
    box.commit()
    box.git("config", "core.hooksPath", ".cursor/git")
    before = snapshot(box.root / ".cursor")
    output = init(box, "--host", "cursor")
    assert snapshot(box.root / ".cursor") == before
    assert "Left .cursor/hooks.json alone" in output and "No git hooks were added" in output
    init(box, "--host", "cursor", "--yes")
    assert "Cursor is not guarded" not in kit(box, "status")
    uninstall(box)
    assert snapshot(box.root / ".cursor") == before


def test_a_new_file_that_gitignore_brings_back_is_named(box):
    box.write(".gitignore", "*.md\n!status.md\n")
    assert "an edit of yours: .claude/commands/gitnexus/status.md, " in init(box)


def test_the_last_uninstall_leaves_nothing_of_a_removed_worktree(box, tmp_path):
    before = snapshot(box.root)
    box.git("worktree", "add", "-q", tmp_path / "side")
    init(box)
    init(Sandbox(tmp_path / "side"))
    box.git("worktree", "remove", tmp_path / "side")
    uninstall(box)
    assert snapshot(box.root) == before


@pytest.mark.parametrize(
    ("host", "name", "content", "reason"),
    [
        ("claude", ".claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("claude", "~/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig"),
        ("codex", ".codex/hooks.json", {"version": 1}, "the key version"),
        (
            "codex",
            ".codex/hooks.json",
            {"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}},
            "http",
        ),
    ],
)
def test_a_host_that_would_run_no_hook_is_named(box, host, name, content, reason):
    box.write(Path(name).expanduser(), json.dumps(content))
    for output in (init(box, "--host", host), kit(box, "status")):
        assert "is not guarded" in output and reason in output


def test_a_switch_that_a_nearer_file_overrides_is_no_problem(box):
    box.write(Path.home() / ".claude/settings.json", '{"disableAllHooks": true}')
    box.write(".claude/settings.json", '{"disableAllHooks": false}')
    assert "not guarded" not in init(box)


@pytest.mark.parametrize(
    "line", ["node tools/wrap.js mcp", "npx -y mcp-remote https://example.invalid/gitnexus"]
)
def test_a_wrapper_behind_a_runner_is_not_replaced(indexed, line):
    program, *arguments = line.split()
    servers = {"mcpServers": {"gitnexus": {"command": program, "args": arguments}}}
    indexed.write(".mcp.json", json.dumps(servers))
    init(indexed)
    assert document(indexed, ".mcp.json") == servers


@pytest.mark.parametrize(
    "line",
    ["uv run --with graphifyy --with mcp -m graphify.serve", "uvx --from graphifyy graphify-mcp"],
)
def test_a_runners_own_options_do_not_reach_the_server(box, tmp_path, line):
    program, *arguments = line.split()
    entry = {"command": program, "args": [*arguments, "graphify-out/graph.json"]}
    box.write(".mcp.json", json.dumps({"mcpServers": {"graphify": entry}}))
    box.configure(engineCommand={"graphify": [str(script(box, tmp_path / "bin/graphify", ""))]})
    init(box, "--engine", "graphify")
    entry = document(box, ".mcp.json")["mcpServers"]["graphify"]
    assert (Path(entry["command"]).name, entry["args"]) == (
        "graphify-mcp",
        ["graphify-out/graph.json"],
    )


def test_a_copy_leaves_the_originals_per_user_entry_and_a_move_takes_it_along(box, tmp_path):
    servers = Path.home() / ".codeium/windsurf/mcp_config.json"

    def served():
        return [entry["args"][-1] for entry in document(box, servers)["mcpServers"].values()]

    init(box, "--host", "windsurf")
    copy = Sandbox(shutil.copytree(box.root, tmp_path / "copy"))
    init(copy, "--host", "windsurf")
    assert served() == [str(box.root), str(copy.root)]
    uninstall(copy)
    assert served() == [str(box.root)]
    moved = Sandbox(box.root.rename(tmp_path / "moved"))
    init(moved, "--host", "windsurf")
    assert served() == [str(moved.root)]
    uninstall(moved)
    assert not servers.exists()


def test_a_server_variable_that_moves_the_index_is_named(box, monkeypatch):
    entry = {"command": "graphify-mcp", "env": {"GRAPHIFY_OUT": "elsewhere"}}
    box.write(".mcp.json", json.dumps({"mcpServers": {"graphify": entry}}))
    assert "sets GRAPHIFY_OUT, which refreshes do not see" in init(box, "--engine", "graphify")
    monkeypatch.setenv("GRAPHIFY_OUT", "elsewhere")
    assert "refreshes do not see" not in init(box)
