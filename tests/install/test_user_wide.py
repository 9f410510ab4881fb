"""`init --user`, `uninstall --user` and the plugin's files."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

from gitnexus_kit.install import plugin, user_wide
from tests.install.helpers import (
    doctor,
    document,
    guard_commands,
    init,
    kit,
    script,
    snapshot,
    write_before_the_plan_is_applied,
)
from tests.support.sandbox import THREE_FILES

ROOT = Path(__file__).parents[2]
THEIRS = {
    ".claude.json": '{\r\n\t"numStartups": 3,\r\n\t"projects": {}\r\n}',
    ".claude/settings.json": '{"model": "opus"}',
    ".codex/config.toml": '# mine\nmodel = "x"\n',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark"\n}\n',
}


@pytest.fixture(autouse=True)
def an_engine(box, monkeypatch, clean_environment):
    program = script(box, box.root.parent / "engine", "#!/bin/sh\n")
    monkeypatch.setenv("GITNEXUS_KIT_ENGINE_COMMAND", str(program))


def init_user(box, *hosts):
    return kit(box, "init", "--user", "--yes", *(f"--host={host}" for host in hosts or ["claude"]))


def user_command(box):
    return guard_commands(box, "claude", Path.home() / ".claude/settings.json")[0]


def question(box, **fields):
    return box.claude_payload("mcp__gitnexus__impact", {"target": "helper"}, **fields)


def hosts_files():
    return {p: v for p, v in snapshot(Path.home()).items() if ".local" not in p.parts}


def test_every_host_is_wired_once_and_gets_its_bytes_back(box):
    for name, text in THEIRS.items():
        box.write(Path.home() / name, text)
    before, checkout = hosts_files(), snapshot(box.root)
    init_user(box, *user_wide.HOSTS)
    assert all(b"gitnexus" in (Path.home() / name).read_bytes() for name in THEIRS)
    assert "Nothing is to change" in init_user(box)
    kit(box, "uninstall", "--user", "--yes")
    assert hosts_files() == before
    assert snapshot(box.root) == checkout


def test_what_a_running_host_writes_meanwhile_or_later_is_kept(box, monkeypatch):
    file = box.write(Path.home() / ".claude.json", '{"numStartups": 3}')
    write_before_the_plan_is_applied(monkeypatch, file, '{"numStartups": 44}')
    init_user(box)
    written = json.loads(file.read_text())
    assert (written["numStartups"], list(written["mcpServers"])) == (44, ["gitnexus"])
    file.write_text(json.dumps({**written, "numStartups": 45}))
    kit(box, "uninstall", "--user", "--yes")
    assert json.loads(file.read_text()) == {"numStartups": 45}


@pytest.mark.parametrize("event", ["SessionStart", "PreToolUse", "PostToolUse", "Stop"])
def test_without_a_graph_nothing_is_said_or_written(box, event):
    init_user(box)
    before = snapshot(Path.home(), box.root)
    assert box.hook("claude", question(box, event=event), user_command(box)) is None
    assert snapshot(Path.home(), box.root) == before
    assert not box.state.exists()


def test_beside_a_repositorys_own_wiring_a_call_is_told_and_counted_once(indexed):
    init_user(indexed)
    init(indexed)
    indexed.edit(*THREE_FILES)
    commands = [user_command(indexed), guard_commands(indexed, "claude")[0]]
    for call, order in enumerate([commands, commands[::-1]], 1):
        payload = question(indexed, tool_use_id=f"call-{call}")
        replies = [indexed.hook("claude", payload, command) for command in order]
        assert [bool(reply) for reply in replies] == [True, False]
        assert indexed.count("driftRefreshBlocks") == call


def test_doctor_starts_the_user_hooks(indexed):
    init_user(indexed)
    checks = {name: c for name, c in doctor(indexed).items() if name.startswith("claude user")}
    assert {check["status"] for check in checks.values()} == {"ok"}
    indexed.write(Path.home() / ".claude/settings.json", "{}")
    assert "init --user" in doctor(indexed)["claude user hooks"]["fix"]


def test_the_plugins_files_are_made_from_the_fragments():
    made = plugin.generated()
    assert {name: (ROOT / name).read_text() for name in made} == made


def test_another_profile_and_a_barer_path_unwire_nothing(box, tmp_path, monkeypatch):
    init_user(box, "claude", "gemini")
    before = hosts_files()
    monkeypatch.delenv("GITNEXUS_KIT_ENGINE_COMMAND")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    kit(box, "init", "--user", "--yes", "--no-index")
    assert hosts_files() == before
    assert "gitnexus" in (tmp_path / "work/.claude.json").read_text()


def test_the_chosen_engine_is_the_one_for_a_repository_without_an_index(box, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GITNEXUS_KIT_ENGINES", "graphify")
        init_user(box)
    assert box.status()["engine"] == "graphify"
    kit(box, "uninstall", "--user", "--yes")
    assert box.status()["engine"] == "gitnexus"


@pytest.mark.posix
@pytest.mark.parametrize("edited", [False, True], ids=["copied", "copied and edited"])
@pytest.mark.parametrize("name", THEIRS)
def test_uninstall_follows_a_link_that_was_pointed_at_a_copy(box, name, edited):
    link, old = Path.home() / name, box.write(Path.home() / "dotfiles/old", THEIRS[name])
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(old)
    init_user(box, "claude", "codex", "gemini")
    new = Path(shutil.copy(old, old.with_name("new")))
    new.write_bytes(new.read_bytes() + b"\n" * edited)
    link.unlink()
    link.symlink_to(new)
    kit(box, "uninstall", "--user", "--yes")
    assert old.read_bytes() == THEIRS[name].encode()
    assert new.read_bytes().strip() == THEIRS[name].encode().strip()
    assert link.is_symlink()


def test_no_embeddings_holds_for_every_repository(box, monkeypatch):
    monkeypatch.delenv("GITNEXUS_KIT_EMBEDDINGS", raising=False)
    kit(box, "init", "--user", "--yes", "--host=claude", "--no-embeddings", "--mode=wait")
    monkeypatch.delenv("GITNEXUS_KIT_ENGINE_COMMAND")
    box.use_standin()
    box.kit("refresh")
    assert (box.status()["embeddings"]["state"], box.status()["mode"]) == ("off", "wait")


@pytest.mark.parametrize("beside", [False, True], ids=["alone", "beside opencode.json"])
def test_a_server_in_opencode_jsonc_is_not_doubled(box, beside):
    folder = Path.home() / ".config/opencode"
    theirs = '// mine\n{"mcp": {"graph": {"command": ["gitnexus", "mcp"]}}}'
    box.write(folder / "opencode.jsonc", theirs)
    if beside:
        box.write(folder / "opencode.json", "{}")
    init_user(box, "opencode")
    written = [file.read_text() for file in sorted(folder.glob("opencode.json*"))]
    assert written == ["{}"] * beside + [theirs]


def test_a_long_history_in_claude_codes_file_is_not_parsed_value_by_value(box, monkeypatch):
    history = [{"display": "a question", "pastedContents": {}}] * 100
    projects = {f"/code/{number}": {"history": history} for number in range(1300)}
    file = box.write(Path.home() / ".claude.json", json.dumps({"projects": projects}, indent=2))
    before, loads, calls = file.read_bytes(), json.loads, itertools.count()
    assert len(before) > 11_000_000

    def counted(*arguments, **options):
        assert next(calls) < 100_000
        return loads(*arguments, **options)

    monkeypatch.setattr(json, "loads", counted)
    init_user(box)
    assert list(document(box, file)["mcpServers"]) == ["gitnexus"]
    diff = kit(box, "uninstall", "--user", "--dry-run")
    assert f"@@ -{len(before.splitlines()) - 4}," in diff
    kit(box, "uninstall", "--user", "--yes")
    assert file.read_bytes() == before


def test_a_dry_run_works_in_an_empty_home(box):
    before = snapshot(Path.home())
    assert "+++ ~/.claude/settings.json" in kit(box, "init", "--user", "--host=claude", "--dry-run")
    assert snapshot(Path.home()) == before
