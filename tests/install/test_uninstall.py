"""Taking the kit out of files that have changed since, and the install record."""

import json
import shutil
from pathlib import Path

from tests.install.helpers import (
    LOCAL,
    change_json,
    document,
    guard_commands,
    init,
    kit,
    snapshot,
    uninstall,
    visible,
)
from tests.support.sandbox import Sandbox

SAMPLE = Path(__file__).with_name("install-record-1.json")
MINE = {"type": "command", "command": "mine"}


def test_only_the_kits_entries_leave_an_edited_file(indexed):
    init(indexed, "--host", "claude", "--host", "cursor", "--host", "codex", "--host", "copilot")
    change_json(indexed, LOCAL, lambda d: d["hooks"]["Stop"][0]["hooks"].append(MINE))
    change_json(indexed, ".cursor/hooks.json", lambda d: d["hooks"]["stop"].append(MINE))
    change_json(indexed, ".mcp.json", lambda d: d["mcpServers"].update(other=MINE))
    change_json(indexed, ".cursor/mcp.json", lambda d: None)
    indexed.edit(".codex/config.toml", text="\n# mine\n[tui]\na = 1\n")
    indexed.edit(".git/hooks/post-commit", text="echo mine\n")
    indexed.edit(".git/info/exclude", text="mine\n")
    init(indexed)
    uninstall(indexed)
    assert document(indexed, LOCAL) == {"hooks": {"Stop": [{"hooks": [MINE]}]}}
    assert document(indexed, ".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [MINE]}}
    assert document(indexed, ".mcp.json") == {"mcpServers": {"other": MINE}}
    assert not (indexed.root / ".cursor/mcp.json").exists()
    assert (indexed.root / ".codex/config.toml").read_text().strip() == "# mine\n[tui]\na = 1"
    assert (indexed.root / ".git/hooks/post-commit").read_text() == "#!/bin/sh\necho mine\n"
    exclude = (indexed.root / ".git/info/exclude").read_text()
    assert exclude.endswith("mine\n") and "gitnexus-kit" not in exclude
    assert (indexed.root / ".gitnexus/gitnexus.json").exists()


def test_edits_inside_the_kits_own_entries_are_kept_and_named(indexed):
    init(indexed, "--host", "claude", "--host", "copilot")
    change_json(indexed, ".mcp.json", lambda d: d["mcpServers"]["gitnexus"].update(env={"K": "v"}))
    indexed.edit(".claude/commands/gitnexus/status.md")
    output = uninstall(indexed)
    assert "Kept mcpServers.gitnexus in .mcp.json" in output
    assert "Kept .claude/commands/gitnexus/status.md" in output
    assert document(indexed, ".mcp.json")["mcpServers"]["gitnexus"]["env"] == {"K": "v"}


def test_a_file_broken_since_stops_the_uninstall_before_any_change(indexed):
    init(indexed, "--host", "copilot")
    indexed.edit(".mcp.json", text="oops")
    before = snapshot(indexed.root)
    assert ".mcp.json:" in uninstall(indexed, status=1)
    assert snapshot(indexed.root) == before


def test_uninstalling_in_a_copy_leaves_the_first_repository_alone(indexed, tmp_path):
    init(indexed)
    before = snapshot(indexed.root)
    copy = Sandbox(shutil.copytree(indexed.root, tmp_path / "copy"))
    uninstall(copy)
    assert snapshot(indexed.root) == before
    assert not (copy.root / ".claude").exists()


def test_a_damaged_record_stops_neither_init_nor_uninstall(indexed):
    init(indexed)
    count = len(guard_commands(indexed, "claude"))
    (indexed.state / "install.json").write_text("{")
    assert "damaged" in init(indexed)
    assert len(guard_commands(indexed, "claude")) == count
    (indexed.state / "install.json").write_text("[]")
    assert "damaged" in uninstall(indexed)
    assert not (indexed.root / LOCAL).exists()
    assert not (indexed.root / ".git/hooks/post-commit").exists()


def test_a_record_of_format_1_opens(box):
    box.write(
        ".mcp.json", '{"mcpServers": {"gitnexus": {"command": "gitnexus-kit", "args": ["mcp"]}}}'
    )
    box.write(".git/gitnexus-kit/install.json", SAMPLE.read_bytes())
    uninstall(box)
    assert (box.root / ".mcp.json").read_text() == '{"mcpServers":{ }}\n'
    assert not box.state.exists()


def test_a_newer_record_is_refused_by_name_and_left_untouched(box):
    newer = json.dumps({**json.loads(SAMPLE.read_text()), "version": 2})
    record = box.write(".git/gitnexus-kit/install.json", newer)
    before = snapshot(box.root)
    for command in (("init", "--no-index"), ("uninstall",), ("doctor",)):
        assert "install record of format 2" in kit(box, *command, status=1)
    assert (record.read_text(), snapshot(box.root)) == (newer, before)


def test_old_shims_are_renewed_after_an_upgrade(indexed):
    init(indexed)
    wired = snapshot(indexed.root)
    for name in (".git/hooks/post-commit", LOCAL):
        file = indexed.root / name
        file.write_text(file.read_text().replace(" || ", " --old || "))
    change_json(indexed, ".git/gitnexus-kit/install.json", lambda d: d.update(kitVersion="0.0.1"))
    assert "wired by version 0.0.1" in kit(indexed, "status")
    init(indexed)
    assert snapshot(indexed.root) == wired
    assert "wired by version" not in kit(indexed, "status")


def test_each_worktree_is_wired_by_itself_and_the_last_one_takes_the_git_hooks(box, tmp_path):
    box.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    before = snapshot(box.root, linked.root)
    init(linked)
    assert guard_commands(linked, "claude")
    assert not (box.root / ".claude").exists()
    init(box, "--host", "cursor")
    assert "another worktree" in uninstall(linked)
    assert (visible(box), visible(linked)) == ([".cursor/hooks.json", ".cursor/mcp.json"], [])
    assert (box.root / ".git/hooks/post-commit").exists()
    uninstall(box)
    assert snapshot(box.root, linked.root) == before
