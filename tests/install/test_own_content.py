"""The user's and the team's own content survives the kit."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gitnexus_kit import engines, install, settings
from gitnexus_kit.git import repo
from gitnexus_kit.install import servers
from gitnexus_kit.install.doctor import ownership
from tests.install.helpers import ALL_HOSTS, document, init, kit, snapshot, uninstall
from tests.support.sandbox import BIN, Sandbox

INIT = ["init", "--no-index", *ALL_HOSTS]
SIGNAL_MIDWAY = """
import os, signal, sys
from gitnexus_kit.cli.main import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # a test run in the background ignores these
signal.signal(signal.SIGINT, signal.default_int_handler)
number, replace = int(sys.argv.pop(1)), os.replace
def signal_first(source, target):
    if target.endswith("post-merge"):
        os.kill(os.getpid(), number)
    replace(source, target)
os.replace = signal_first
main()
"""


@pytest.mark.parametrize("engine", engines.MODULES)
def test_no_shared_entry_takes_the_name_of_a_teammates_server(box, engine):
    init(box, *ALL_HOSTS, "--shared", "--engine", engine)
    assert list(document(box, ".zed/settings.json")["context_servers"]) == [f"{engine}-kit"]
    assert list(document(box, "opencode.json")["mcp"]) == [f"{engine}-kit"]
    assert f"[mcp_servers.{engine}-kit]" in (box.root / ".codex/config.toml").read_text()
    for name in (".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"):
        assert list(document(box, name)["mcpServers"]) == [f"{engine}-kit"]


def test_init_renames_an_earlier_shared_entry(box, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(servers, "_team_name", lambda engine: engine.name)
        init(box, *ALL_HOSTS[:-2], "--shared")
    box.commit()
    box.git("clone", "-q", ".", tmp_path / "clone")
    for each in (box, Sandbox(tmp_path / "clone")):
        init(each, *ALL_HOSTS[:-2])
        init(each, "--yes")
        assert list(document(each, ".mcp.json")["mcpServers"]) == ["gitnexus-kit"]
        assert "[mcp_servers.gitnexus]" not in (each.root / ".codex/config.toml").read_text()
        assert "up to date" in init(each)


def test_shared_files_that_git_ignores_are_named(box):
    box.write(".gitignore", ".claude/\n")
    init(box)
    named = [line for line in init(box, "--shared").splitlines() if "cannot be committed" in line]
    files = [".claude/commands/gitnexus/status.md", ".claude/settings.json"]
    assert [line.split()[0] for line in named] == files
    assert ".gitignore:1" in named[0]


def test_runs_at_the_same_time_take_turns(box):
    before = snapshot(box.root, Path.home())
    for _ in range(2):
        words = [INIT, ["uninstall"], INIT, ["uninstall"]]
        runs = [subprocess.Popen([BIN / "gitnexus-kit", *each], cwd=box.root) for each in words]
        assert [run.wait() for run in runs] == [0] * 4
    uninstall(box)
    assert snapshot(box.root, Path.home()) == before


@pytest.mark.posix
@pytest.mark.parametrize("words", [INIT, ["uninstall"]], ids=["init", "uninstall"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing(box, words, name):
    box.write(".git/hooks/post-merge", "#!/bin/sh\n").chmod(0o755)
    pristine = snapshot(box.root, Path.home())
    if words is not INIT:
        kit(box, *INIT)
    before = snapshot(box.root, Path.home())
    number = int(getattr(signal, name))
    assert box.run(sys.executable, "-c", SIGNAL_MIDWAY, number, *words, check=False).returncode
    if name == "SIGKILL":
        assert list(box.root.rglob("*.tmp"))
        assert "cut off" in kit(box, "status")
    else:
        assert snapshot(box.root, Path.home()) == before
    uninstall(box)
    assert snapshot(box.root, Path.home()) == pristine


@pytest.mark.posix
def test_doctor_names_the_owner_of_state_that_the_user_cannot_write(indexed, monkeypatch):
    found = repo.find(str(indexed.root))
    loaded, other = settings.load(found), os.getuid() + 1
    assert ownership.state_and_indexes(found, loaded).status == "ok"
    monkeypatch.setattr(os, "geteuid", lambda: other)
    check = ownership.state_and_indexes(found, loaded)
    assert f"belongs to {indexed.state.owner()}" in check.detail
    assert f"chown -Rh {other} {indexed.state} {indexed.root / '.gitnexus'}" in check.fix


def test_nothing_is_written_through_a_tracked_link(box, tmp_path):
    other = Sandbox.create(tmp_path / "other")
    for each in (box, other):
        init(each, "--host", "copilot")
    (box.root / ".mcp.json").unlink()
    before = snapshot(other.root)
    (box.root / ".mcp.json").symlink_to(other.root / ".mcp.json")
    (box.root / ".gitnexus-kit").symlink_to("src")
    box.git("add", "-f", ".mcp.json", ".gitnexus-kit")
    assert ".mcp.json is a link that git tracks" in init(box, "--yes", status=1)
    note = ("note", "add", "--kind", "gotcha", "--title", "Why", "--anchor", "src/db.py")
    assert ".gitnexus-kit is a link that git tracks" in kit(box, *note, status=1)
    assert "git tracks the link .mcp.json" in uninstall(box)
    assert snapshot(other.root) == before


def test_unattended_rewiring_leaves_tracked_files_alone(box):
    init(box, "--shared")
    box.write(".gitnexus-kit/notes/why.md", "a note")
    box.commit()
    found = repo.find(str(box.root))
    lines = install.rewire(found, settings.load(found), unattended=True)
    assert any("Left .claude/settings.json alone" in line for line in lines)
    assert box.git("status", "--porcelain") == ""
