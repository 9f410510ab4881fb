"""What `init` writes, and what it leaves alone."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from gitnexus_kit import engines, install, settings
from gitnexus_kit.cli import dialog
from gitnexus_kit.engines import pins
from gitnexus_kit.git import repo
from gitnexus_kit.install import draft
from tests.install.helpers import (
    ALL_HOSTS,
    HOOK_FILES,
    LOCAL,
    change_json,
    claude_servers,
    document,
    guard_commands,
    init,
    kit,
    script,
    snapshot,
    uninstall,
    visible,
)
from tests.support.sandbox import BIN, STANDIN, THREE_FILES, Sandbox


def problems(box):
    found = repo.find(str(box.root))
    return install.wiring_problems(found, settings.load(found))


def test_a_per_clone_install_is_named_repeatable_and_reversible(indexed):
    before = snapshot(indexed.root, Path.home())
    output = init(indexed, *ALL_HOSTS)
    assert "noncommercial" in output.lower()
    assert f"an edit of yours: {', '.join(visible(indexed))}." in output
    assert problems(indexed) == []
    wired = snapshot(indexed.root, Path.home())
    record = (indexed.state / "install.json").read_bytes()

    assert "up to date" in kit(indexed, "init", "--no-index")
    assert snapshot(indexed.root, Path.home()) == wired
    assert (indexed.state / "install.json").read_bytes() == record

    uninstall(indexed)
    assert snapshot(indexed.root, Path.home()) == before
    assert "not installed" in uninstall(indexed)


def test_init_builds_the_index_and_the_wired_hook_blocks_a_stale_query(box):
    box.configure(engineCommand=[sys.executable, "-IS", str(STANDIN)], autoRefresh=False)
    box.kit("init", "--host", "claude", "--no-embeddings", cwd=box.root / "src")
    assert box.status()["state"] == "fresh"
    query = box.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    command = guard_commands(box, "claude")[0]
    assert box.hook("claude", query, command) is None
    box.edit(*THREE_FILES)
    assert box.hook("claude", query, command)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_failed_first_index_is_reported_and_the_wiring_stays(box):
    box.configure(engineCommand=[sys.executable, "-IS", str(STANDIN)])
    box.instruct_standin(fail="no luck")
    done = box.kit("init", "--host", "claude", "--no-embeddings", check=False)
    assert done.returncode == 1
    assert "hooks are wired" in done.stderr
    assert guard_commands(box, "claude")


def test_hosts_with_hooks_get_the_engine_and_the_others_the_proxy(indexed):
    init(indexed, *ALL_HOSTS)
    server = [sys.executable, "-IS", str(STANDIN), "mcp"]
    direct = {"command": server[0], "args": server[1:]}
    for name in (".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"):
        assert document(indexed, name)["mcpServers"] == {"gitnexus": direct}
    assert document(indexed, "opencode.json")["mcp"]["gitnexus"]["command"] == server
    proxy = {"command": str(BIN / "gitnexus-kit"), "args": ["mcp"]}
    assert document(indexed, ".zed/settings.json")["context_servers"] == {"gitnexus": proxy}
    windsurf = document(indexed, Path.home() / ".codeium/windsurf/mcp_config.json")
    assert windsurf["mcpServers"]["gitnexus"]["args"] == ["mcp", "--repo", str(indexed.root)]
    assert pins.pinned(repo.find(str(indexed.root)), "gitnexus") == server[:-1]


def test_a_repository_without_commits_or_engine_is_wired_to_the_proxy(tmp_path):
    box = Sandbox.create(tmp_path / "empty", files={})
    init(box)
    assert claude_servers(box)["gitnexus"]["args"] == ["mcp"]
    assert not (Path.home() / ".cache").exists()


def test_a_dry_run_prints_the_diff_and_changes_nothing(indexed):
    indexed.write(LOCAL, '{\n  "model": "x"\n}\n')
    before = snapshot(indexed.root)
    output = kit(indexed, "init", "--dry-run")
    assert '-  "model": "x"\n+  "model": "x",\n+  "hooks": {' in output
    assert snapshot(indexed.root) == before
    assert not (indexed.state / "install.json").exists()


def test_hosts_are_detected_from_the_project_and_the_user(indexed):
    indexed.write("GEMINI.md", "")
    (Path.home() / ".codex").mkdir()
    assert "Agents: Codex, Gemini CLI\n" in kit(indexed, "init", "--no-index")
    assert "Agents: Codex, Gemini CLI, Zed\n" in init(indexed, "--host", "zed")


def test_a_tracked_file_changes_only_with_consent(indexed, monkeypatch):
    indexed.write(".cursor/hooks.json", '{"version": 1}\n')
    indexed.commit()
    assert "Left .cursor/hooks.json alone" in init(indexed, "--host", "cursor")
    assert visible(indexed) == [".cursor/mcp.json"]
    assert "Cursor is not guarded" in problems(indexed)[0]

    monkeypatch.setattr(dialog, "can_ask", lambda: True)
    assert "Git tracks .cursor/hooks.json" in init(indexed, "--host", "cursor", input="n\n")
    init(indexed, "--host", "cursor", input="y\nn\n", status=1)
    assert visible(indexed) == [".cursor/mcp.json"]
    init(indexed, "--host", "cursor", input="y\ny\n")
    assert guard_commands(indexed, "cursor")
    assert str(BIN) not in indexed.git("diff")
    uninstall(indexed)
    assert indexed.git("status", "--porcelain") == ""


def test_shared_files_hold_no_machine_path_and_block_no_teammate(indexed, tmp_path):
    assert f"an edit of yours: {LOCAL}." in init(indexed, *ALL_HOSTS, "--shared")
    indexed.git("add", "--", ".", f":!{LOCAL}")
    assert indexed.run("git", "commit", "-qm", "share").stderr == ""
    indexed.git("clone", "-q", ".", tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    names = clone.git("ls-files").splitlines()
    assert {".claude/settings.json", ".mcp.json", ".gitnexus-kit.yaml"} < set(names)
    for name in names:
        text = (clone.root / name).read_text()
        assert not any(str(path) in text for path in (tmp_path, BIN.parent, STANDIN)), name
    assert settings.load(repo.find(str(clone.root))).problems == ()

    (tmp_path / "git").symlink_to(shutil.which("git"))  # all that a teammate without the kit has
    for host, name in {**HOOK_FILES, "claude": ".claude/settings.json"}.items():
        for command in set(guard_commands(clone, host, name)):
            done = clone.run("/bin/sh", "-c", command, env={"PATH": str(tmp_path)}, input="{}")
            assert (done.stdout, done.stderr) == ("", "")

    init(clone, *ALL_HOSTS[:-2])
    assert guard_commands(clone, "claude") == guard_commands(
        clone, "claude", ".claude/settings.json"
    )
    assert visible(clone) == [LOCAL]
    uninstall(clone)
    assert clone.git("status", "--porcelain", "--ignored") == ""


def test_going_from_per_clone_to_shared_renews_the_entries(indexed):
    init(indexed, "--host", "cursor")
    count = len(guard_commands(indexed, "cursor"))
    init(indexed, "--host", "cursor", "--shared")
    assert len(guard_commands(indexed, "cursor")) == count
    assert ".cursor/" in indexed.git("status", "--porcelain")
    assert "/" not in json.dumps(document(indexed, ".cursor/mcp.json"))
    uninstall(indexed)
    assert indexed.git("status", "--porcelain") == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_keep_their_comments_encoding_line_ends_and_mode(indexed, encoding):
    text = '// mine\r\n{\r\n\t"z": "é", /* first */\r\n\t"a": [1, 2,],\r\n}\r\n'
    file = indexed.write(".gemini/settings.json", text.encode(encoding))
    file.chmod(0o640)
    before = snapshot(indexed.root)
    assert "stay visible to git" in init(indexed, "--host", "gemini")
    assert file.read_bytes().startswith((text[:-3] + '\t"hooks": {\r\n\t\t"').encode(encoding))
    assert file.stat().st_mode & 0o777 == 0o640
    uninstall(indexed)
    assert snapshot(indexed.root) == before


def test_symlinked_settings_stay_links(indexed):
    target = indexed.write(Path.home() / "dotfiles/claude.json", "{}")
    (indexed.root / ".claude").mkdir()
    (indexed.root / ".cursor").mkdir()
    (indexed.root / LOCAL).symlink_to(target)
    (indexed.root / ".cursor/mcp.json").symlink_to("../.mcp.json")
    codex = indexed.write(Path.home() / "dotfiles/codex", "")
    (indexed.root / ".codex").mkdir()
    (indexed.root / ".codex/config.toml").symlink_to(codex)
    before = snapshot(indexed.root, Path.home())
    init(indexed, "--host", "claude", "--host", "cursor", "--host", "codex")
    assert codex.read_text().startswith("[mcp_servers.gitnexus]")
    assert (indexed.root / LOCAL).is_symlink()
    assert "gitnexus-kit-guard" in target.read_text()
    assert list(document(indexed, ".cursor/mcp.json")["mcpServers"]) == ["gitnexus"]
    uninstall(indexed)
    assert snapshot(indexed.root, Path.home()) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [('{\n  "a": oops\n}', "settings.json:2: "), (" " * (draft.MOST_BYTES + 1), "the limit")],
    ids=["broken", "too large"],
)
def test_nothing_is_written_when_one_file_cannot_be_read(indexed, content, message):
    indexed.write(".zed/settings.json", content)
    before = snapshot(indexed.root, Path.home())
    assert message in init(indexed, *ALL_HOSTS, status=1)
    assert snapshot(indexed.root, Path.home()) == before


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_midway_is_undone(indexed, monkeypatch, fault):
    indexed.write(LOCAL, "{}")
    before = snapshot(indexed.root, Path.home())
    replace = os.replace

    def fail_late(source, target):
        if target.endswith("post-merge"):
            assert guard_commands(indexed, "claude")
            raise fault
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_late)
    output = init(indexed, *ALL_HOSTS, status=1)
    assert "No space left on device. Nothing was changed" in output or "Aborted" in output
    assert snapshot(indexed.root, Path.home()) == before
    assert not (indexed.state / "install.json").exists()


def test_the_users_own_server_entry_keeps_its_name_env_and_options(indexed):
    own = {"command": "npx", "args": ["-y", "gitnexus@latest", "mcp", "-v"], "env": {"K": "v"}}
    remote = {"mcpServers": {"gitnexus": {"url": "http://127.0.0.1:1/mcp"}}}
    indexed.write(".mcp.json", json.dumps({"mcpServers": {"graph": own}}))
    indexed.write(".cursor/mcp.json", json.dumps(remote))
    init(indexed, "--host", "claude", "--host", "cursor")
    launch = {"command": sys.executable, "args": ["-IS", str(STANDIN), "mcp", "-v"]}
    assert document(indexed, ".mcp.json")["mcpServers"] == {"graph": {**own, **launch}}
    assert document(indexed, ".cursor/mcp.json") == remote

    change_json(indexed, ".mcp.json", lambda d: d["mcpServers"]["graph"]["env"].update(L="w"))
    uninstall(indexed)
    assert document(indexed, ".mcp.json")["mcpServers"] == {
        "graph": {**own, "env": {"K": "v", "L": "w"}}
    }


def test_the_options_of_a_server_without_a_subcommand_are_kept(box, tmp_path):
    own = {"command": "python3", "args": ["-m", "graphify.serve", "my/graph.json"]}
    box.write(".mcp.json", json.dumps({"mcpServers": {"graphify": own}}))
    for name in ("graphify", "graphify-mcp"):
        script(box, tmp_path / "bin" / name, "#!/bin/sh\n")
    box.configure(engineCommand={"graphify": [str(tmp_path / "bin/graphify")]})
    init(box, "--engine", "graphify")
    entry = document(box, ".mcp.json")["mcpServers"]["graphify"]
    assert (Path(entry["command"]).name, entry["args"]) == ("graphify-mcp", ["my/graph.json"])


def test_two_repositories_share_windsurfs_file(indexed, tmp_path):
    other, file = Sandbox.create(tmp_path / "other"), ".codeium/windsurf/mcp_config.json"
    for box in (indexed, other, indexed, other):
        init(box, "--host", "windsurf")

    def served():
        entries = json.loads((Path.home() / file).read_text())["mcpServers"].values()
        return [entry["args"][-1] for entry in entries]

    assert served() == [str(indexed.root), str(other.root)]
    uninstall(indexed)
    assert served() == [str(other.root)]


def test_npm_scripts_are_added_beside_the_users(indexed):
    assert "needs a package.json" in init(indexed, "--npm-scripts", status=1)
    indexed.write("package.json", '{\n  "scripts": {\n    "gitnexus:pdg": "mine"\n  }\n}\n')
    indexed.commit()
    assert "Kept your own gitnexus:pdg" in init(indexed, "--npm-scripts")
    scripts = document(indexed, "package.json")["scripts"]
    assert (len(scripts), scripts["gitnexus:pdg"]) == (5, "mine")
    uninstall(indexed)
    assert indexed.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("status", None),
        ("refresh", ["--force"]),
        ("full", ["--force"]),
        ("pdg", ["--force", "--pdg"]),
        ("full-pdg", ["--force", "--pdg"]),
    ],
)
def test_each_npm_script_reaches_the_engine_with_its_arguments(indexed, name, flags):
    indexed.write("package.json", "{}\n")
    init(indexed, "--npm-scripts")
    indexed.index()
    indexed.edit("src/db.py")
    output = indexed.run("npm", "run", "-s", f"gitnexus:{name}").stdout
    runs = [run["argv"] for run in indexed.standin_runs()]
    if flags is None:
        assert "src/db.py" in output
        assert runs == []
    else:
        assert runs == [["analyze", "--index-only", *flags]]
        assert indexed.status()["state"] == "fresh"


@pytest.mark.parametrize("name", [".gnkit/gitnexus-hooks.json", ".bearing/hooks.json"])
def test_an_earlier_kits_settings_are_taken_over_on_request(box, name):
    box.write(name, '{"mode": "Guide ", "driftRefreshThreshold": 7, "sourceExts": [".py", "TS"]}')
    assert "not taken over" in init(box)
    uninstall(box)
    init(box, "--yes")
    taken = settings.load(repo.find(str(box.root)))
    assert (taken.mode, taken.drift_refresh_threshold) == ("warn", 7)
    assert taken.source_exts == ["py", "ts"]


def test_only_a_person_takes_over_settings_that_came_with_the_branch(box, monkeypatch):
    box.write(".bearing/hooks.json", '{"mode": "guide", "sourceExts": ["md"]}')
    box.commit()
    assert "copy them into .gitnexus-kit.yaml" in init(box, "--yes")
    assert box.status()["mode"] == "block"
    uninstall(box)
    monkeypatch.setattr(dialog, "can_ask", lambda: True)
    assert "came with the branch" in init(box, input="y\ny\n")
    assert box.status()["mode"] == "warn"


def test_an_existing_settings_file_is_never_overwritten(box):
    box.write(".bearing/hooks.json", '{"mode": "guide"}')
    file = box.write(".gitnexus-kit.yml", "mode: wait\n")
    init(box, "--yes", "--shared")
    assert file.read_text() == "mode: wait\n"
    assert not (box.root / ".gitnexus-kit.yaml").exists()


def test_without_npm_the_engine_that_needs_no_node_is_offered(box, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(box.run("sh", "-c", "command -v git").stdout.strip())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "init --engine graphify" in kit(box, "init", status=1)
    assert f"Engine: {engines.get('graphify').title}" in kit(box, "init", "--dry-run")


def test_optional_hooks_are_appended_when_needed_and_earlier_ones_keep_their_place(indexed):
    init(indexed, "--host", "codex", "--host", "gemini")
    change_json(indexed, HOOK_FILES["codex"], lambda d: d["hooks"]["PreToolUse"].append({"a": 1}))
    approved = document(indexed, HOOK_FILES["codex"])["hooks"]["PreToolUse"]
    servers = document(indexed, HOOK_FILES["gemini"])["mcpServers"]
    indexed.write(".gitnexus-kit/notes/why.md", "a note")
    assert "Codex lacks (edit)" in problems(indexed)[0]

    found = repo.find(str(indexed.root))
    assert "Updated the hooks in .codex/hooks.json." in install.rewire(found, settings.load(found))
    assert problems(indexed) == install.rewire(found, settings.load(found)) == []
    *kept, added = document(indexed, HOOK_FILES["codex"])["hooks"]["PreToolUse"]
    assert (kept, added["matcher"]) == (approved, "apply_patch")
    gemini = document(indexed, HOOK_FILES["gemini"])
    assert len(gemini["hooks"]["BeforeTool"]) == len(gemini["hooks"]["AfterTool"]) == 3
    assert gemini["mcpServers"] == servers

    (indexed.root / ".gitnexus-kit/notes/why.md").unlink()
    assert "no longer need" in problems(indexed)[0]
    init(indexed, "--host", "codex")
    assert document(indexed, HOOK_FILES["codex"])["hooks"]["PreToolUse"] == approved


def test_a_file_of_the_users_in_the_place_of_the_kits_own_is_kept(box):
    file = box.write(".claude/commands/gitnexus/status.md", "Run gitnexus-kit status my way.\n")
    assert "Kept your version" in init(box)
    uninstall(box)
    uninstall(box)
    assert file.read_text() == "Run gitnexus-kit status my way.\n"


def test_a_named_engine_is_installed_once_the_plan_holds(box, monkeypatch):
    standin, installs = [sys.executable, "-IS", str(STANDIN)], []
    indexer = type(engines.indexer_of("gitnexus"))
    monkeypatch.setattr(indexer, "install", lambda self, report: installs.append(1) or standin)
    arguments = ("init", "--engine", "gitnexus", "--host", "claude", "--no-embeddings")
    box.write(".mcp.json", "oops")
    kit(box, *arguments, status=1)
    (box.root / ".mcp.json").unlink()
    assert "to be installed" in kit(box, *arguments, "--dry-run")
    assert installs == []
    kit(box, *arguments)
    assert "--unless-hooked" in claude_servers(box)["gitnexus"]["args"]
    assert (installs, box.status()["state"]) == ([1], "fresh")


def test_nothing_is_rewired_or_reported_before_init(box):
    found = repo.find(str(box.root))
    assert install.rewire(found, settings.load(found)) == problems(box) == []


@pytest.mark.parametrize(
    ("host", "content", "reason"),
    [
        ("claude", b"{\n// mine\n}", "a comment, as in .claude/settings.local.json:2"),
        ("codex", b"\xef\xbb\xbf{}", "a byte order mark, as in .codex/hooks.json:1"),
        ("gemini", b'{"a": [1,]}', "a trailing comma, as in .gemini/settings.json:1"),
    ],
)
def test_a_file_that_its_host_would_not_load_is_named(box, host, content, reason):
    box.write(HOOK_FILES[host], content)
    assert reason in init(box, "--host", host)
    assert reason in problems(box)[0]
