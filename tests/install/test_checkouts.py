"""Wiring and hand edits, on a trip to a branch that tracks the same file."""

import base64
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.engines.rigs import REVIEW_GRAPH
from tests.install.helpers import (
    ALL_HOSTS,
    CLAUDE_FILES,
    LOCAL,
    change_json,
    claude_servers,
    document,
    init,
    kit,
    snapshot,
    uninstall,
    visible,
    write_before_the_plan_is_applied,
)
from tests.support.sandbox import Sandbox

WIRED_FILES = [
    *CLAUDE_FILES,
    ".github/hooks/gitnexus-kit.json",
    ".opencode/plugins/gitnexus-kit.js",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".devin/mcp_config.json",
    ".gemini/settings.json",
    ".githooks/post-commit",
    ".mcp.json",
    ".zed/settings.json",
    "opencode.json",
]


def branch_that_tracks(box, *names):
    box.git("checkout", "-qb", "team")
    for name in names:
        box.write(name, "{}\n")
    box.git("add", "-f", *names)
    box.commit()
    box.git("checkout", "-q", "main")


def checkout(box, *arguments):
    """What it prints."""
    return box.run("git", "checkout", "-q", *arguments, check=False).stderr


@pytest.mark.parametrize("name", WIRED_FILES)
def test_a_hand_edit_survives_a_branch_that_tracks_the_file(box, name):
    branch_that_tracks(box, name)
    box.git("config", "core.hooksPath", ".githooks")
    output = init(box, *ALL_HOSTS)
    edited = (box.root / name).read_text() + "\n\n"
    box.write(name, edited)
    checkout(box, "team")
    checkout(box, "main")
    assert (box.root / name).exists()
    assert (box.root / name).read_text() == edited
    assert name in visible(box)
    (note,) = [line for line in output.splitlines() if "stay visible to git" in line]
    assert name in note


def test_hooks_that_a_checkout_takes_away_are_said_to_be_gone(box):
    box.write(".git/info/exclude", f"{LOCAL}\n")  # as Claude Code has git ignore it
    branch_that_tracks(box, LOCAL)
    assert f"an edit of yours: {CLAUDE_FILES[0]}. " in init(box)
    assert checkout(box, "-b", "topic") == ""
    for branch in ("team", "main"):
        said = checkout(box, branch)
        assert f"Claude Code is not guarded: {LOCAL} has none of the kit's hooks" in said
        assert "run `gitnexus-kit init`" in said
    init(box)
    change_json(box, LOCAL, lambda content: content.update(model="opus"))
    assert checkout(box, "topic") == ""


def test_a_server_entry_that_a_checkout_takes_away_is_said_to_be_gone(box):
    branch_that_tracks(box, ".zed/settings.json")
    init(box, "--host", "zed")
    assert "Zed has no server entry for gitnexus" in checkout(box, "--force", "team")


def test_a_commit_that_sweeps_up_this_machines_wiring_says_so(box):
    init(box)
    box.git("add", "-A")
    said = box.run("git", "commit", "-qm", "all").stderr
    assert f"This commit adds {', '.join(CLAUDE_FILES)}" in said


def test_claude_codes_server_is_outside_the_work_tree_and_no_secret_is_copied(indexed):
    theirs = {"primaryApiKey": "dummy-secret", "projects": {"/other": {"mcpServers": {"a": {}}}}}
    file = indexed.write(Path.home() / ".claude.json", json.dumps(theirs, indent=2))
    before = file.read_bytes()
    init(indexed)
    assert list(claude_servers(indexed)) == ["gitnexus"]
    assert visible(indexed) == CLAUDE_FILES
    record = json.loads((indexed.state / "install.json").read_text())["files"][str(file)]
    assert base64.b64decode(record["original"]) == b'{"projects": {}}'
    uninstall(indexed)
    assert file.read_bytes() == before


@pytest.mark.posix
def test_a_new_user_file_is_private_and_what_claude_code_writes_meanwhile_is_kept(box, monkeypatch):
    file = Path.home() / ".claude.json"
    init(box)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    uninstall(box)

    write_before_the_plan_is_applied(monkeypatch, file, '{"numStartups": 44}')
    init(box)
    assert (document(box, file)["numStartups"], list(claude_servers(box))) == (44, ["gitnexus"])


def test_each_profile_of_claude_code_keeps_its_server(box, tmp_path, monkeypatch):
    init(box)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    assert "Claude Code has no server entry" in kit(box, "status")
    init(box)
    assert claude_servers(box) and (tmp_path / "work/.claude.json").exists()
    uninstall(box)
    assert not claude_servers(box) and not (tmp_path / "work/.claude.json").exists()


def test_a_moved_clone_is_told_to_take_its_server_along(box, tmp_path):
    init(box)
    moved = Sandbox(Path(shutil.move(box.root, tmp_path / "moved")))
    assert "Claude Code has no server entry" in kit(moved, "status")
    init(moved)
    assert list(document(moved, Path.home() / ".claude.json")["projects"]) == [str(moved.root)]


def test_a_new_worktree_needs_no_visible_file_for_claude_code(box, tmp_path):
    before = snapshot(box.root, Path.home())
    init(box)
    box.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    assert visible(linked) == []
    assert "Claude Code" not in kit(linked, "status")
    assert f"In {linked.root}: Claude Code is not guarded" in uninstall(box)
    init(linked)
    assert (visible(linked), list(claude_servers(box))) == (CLAUDE_FILES, ["gitnexus"])
    linked.settle()  # git cannot remove a folder in which the worker is writing
    uninstall(linked)
    box.git("worktree", "remove", linked.root)
    assert snapshot(box.root, Path.home()) == before


def test_a_new_worktree_names_its_visible_files(box, tmp_path):
    init(box, "--host", "cursor")
    said = box.run("git", "worktree", "add", "-q", tmp_path / "linked").stderr
    assert "stay visible to git" in said and ".cursor/hooks.json, .cursor/mcp.json" in said


def test_the_server_in_a_hosts_second_file_is_not_doubled(indexed):
    indexed.write("opencode.json", "{}")
    indexed.write("opencode.jsonc", '{"mcp": {"graph": {"command": ["gitnexus", "mcp"]}}}')
    init(indexed, "--host", "opencode")
    assert document(indexed, "opencode.json") == {}
    assert list(document(indexed, "opencode.jsonc")["mcp"]) == ["graph"]


@pytest.mark.posix
def test_git_failing_to_say_what_it_ignores_is_no_answer(box, tmp_path):
    failing = 'case "$*" in *check-ignore*) echo "fatal: no luck" >&2; exit 128;; esac'
    script = f'#!/bin/sh\n{failing}\nexec {shutil.which("git")} "$@"\n'
    box.write(tmp_path / "bin/git", script).chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = box.kit("init", "--shared", "--no-index", "--host", "claude", env=env, check=False)
    assert done.returncode == 1 and "git check-ignore failed: fatal: no luck" in done.stderr
    assert visible(box) == []


def test_the_kits_own_plugin_is_no_source_that_a_graph_lacks(box):
    REVIEW_GRAPH.pretend(box)
    init(box, "--host", "opencode")
    assert (box.status()["state"], box.status()["unseen"]) == ("fresh", [])
    report = json.loads(box.kit("impact", "--json").stdout)
    assert (report["files"], report["unchecked"]) == (0, [])
