"""`doctor` on sound and on broken installs, and installs that do not last."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest

import gitnexus_kit
from gitnexus_kit.git import repo
from gitnexus_kit.install.doctor import processes
from gitnexus_kit.state import events
from tests.install.helpers import (
    ALL_HOSTS,
    HOOK_FILES,
    LOCAL,
    change_json,
    doctor,
    fired,
    guard_commands,
    having,
    init,
    kit,
    script,
    second_install,
    snapshot,
)
from tests.support.sandbox import BIN, THREE_FILES, Sandbox
from tests.support.tools import tool


def is_denied(box, command):
    query = box.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    return "deny" in json.dumps(box.hook("claude", query, command))


@pytest.mark.real
@pytest.mark.slow
def test_init_and_doctor_with_the_real_engine(box, real_gitnexus):
    box.kit("init", *ALL_HOSTS, "--no-embeddings")
    assert box.status()["state"] == "fresh"
    assert box.git("status", "--porcelain", "-uno") == ""
    checks = doctor(box, status=0)
    assert having("skipped", checks) == {"codex approval"}
    assert {f"{host} hooks" for host in (*HOOK_FILES, "opencode")} < having("ok", checks)
    assert checks["MCP server"]["detail"].endswith("tools for windsurf, devin")  # the last one


def test_doctor_runs_only_the_kits_own_lines_and_leaves_no_mark(indexed, tmp_path):
    script(indexed, ".git/hooks/post-commit", "#!/bin/sh\ntouch ../ran\n")
    script(indexed, ".git/hooks/post-merge", "touch ../ran\n")
    indexed.write(
        ".mcp.json", '{"mcpServers": {"gitnexus": {"command": "touch", "args": ["../ran"]}}}'
    )
    init(indexed, "--host", "claude", "--host", "cursor")
    foreign = {"command": "touch ../ran # gitnexus-kit-guard"}
    change_json(indexed, HOOK_FILES["cursor"], lambda d: d["hooks"]["stop"].append(foreign))
    checks = doctor(indexed)
    assert not (tmp_path / "ran").exists()
    assert having("fail", checks) == {"cursor hooks", "MCP server"}
    assert "stand-in: no mcp command" in checks["MCP server"]["detail"]
    assert "has not fired yet" in checks["git post-commit"]["detail"]
    assert not fired(indexed, "post-commit")

    indexed.commit()
    indexed.ask()
    checks = doctor(indexed)
    assert "last fired" in checks["git post-commit"]["detail"]
    assert "last fired" in checks["claude hooks"]["detail"]


def test_each_fault_is_named(indexed):
    init(indexed, "--host", "claude", "--host", "gemini", "--host", "opencode")
    (indexed.root / ".git/hooks/pre-commit").chmod(0o644)
    (indexed.root / ".git/hooks/post-merge").unlink()
    indexed.edit(HOOK_FILES["gemini"], text="oops")
    indexed.write(".gitnexus-kit.yaml", "mood: warn\n")
    indexed.configure(gates={"search": "advise"})
    note = indexed.write(".gitnexus-kit/notes/broken.md", "---\nanchors: [\n---\nText.\n")
    events.record_error(repo.find(str(indexed.root)), "claude", ValueError("boom"))
    details = {name: check["detail"] for name, check in doctor(indexed).items()}
    assert "not executable" in details["git pre-commit"]
    assert "does not run the kit" in details["git post-merge"]
    assert ".gemini/settings.json:" in details["gemini hooks"]
    assert "(search, read, edit)" in details["claude hooks"]
    assert "the settings or notes need" in details["opencode hooks"]
    assert "nearest is mode" in details["settings"]
    assert "broken.md" in details["notes"]
    assert "boom" in details["guard errors"]

    indexed.write(HOOK_FILES["gemini"], "{}")
    indexed.write(".gitnexus-kit.yaml", "")
    note.unlink()
    init(indexed)
    assert having("fail", doctor(indexed)) == {"MCP server"}
    change_json(indexed, LOCAL, lambda d: d.update(disableAllHooks=True))
    assert "disableAllHooks" in kit(indexed, "doctor", status=1)


def test_without_an_install_the_hooks_are_skipped_not_passed(box):
    checks = doctor(box)
    assert having("fail", checks) == {"install", "gitnexus"}
    assert having("skipped", checks) == {"hooks"}


@pytest.mark.parametrize("fate", ["moved", "without its Python", "without the package"])
def test_a_lost_environment_stops_nothing_and_is_named(indexed, tmp_path, fate):
    program = second_install(tmp_path / "env" / "bin")
    indexed.run(program, "init", "--no-index", *ALL_HOSTS[:10])
    indexed.configure(preCommit="require")
    indexed.edit(*THREE_FILES)
    if fate == "moved":
        (tmp_path / "env").rename(tmp_path / "elsewhere")
    else:
        old, new = (sys.executable, "/gone/python") if "Python" in fate else ("from ", "from no_")
        for file in program.parent.iterdir():
            file.write_text(file.read_text().replace(old, new))
    indexed.git("commit", "-qam", "edit")
    for host in HOOK_FILES:
        assert indexed.hook(host, "{}", guard_commands(indexed, host)[0]) is None

    checks = doctor(indexed)
    assert {"claude hooks", "git pre-commit"} < having("fail", checks)
    if fate == "without the package":
        assert "No module named" in checks["claude hooks"]["detail"]
    else:
        assert "environment was deleted or moved" in checks["install"]["detail"]
    init(indexed)
    assert "fail" not in {c["status"] for n, c in doctor(indexed).items() if n != "MCP server"}


def test_another_version_behind_the_hooks_is_named(indexed, tmp_path):
    program = second_install(tmp_path / "env" / "bin")
    indexed.run(program, "init", "--no-index", "--host", "claude")
    script(indexed, f"{program}-guard", "#!/bin/sh\necho gitnexus-kit probe 0.0.9\n")
    assert "runs version 0.0.9" in doctor(indexed)["claude hooks"]["detail"]


def test_paths_with_spaces_and_odd_signs_work(tmp_path):
    box = Sandbox.create(tmp_path / "my [repo] @ work")
    box.use_standin()
    box.configure(autoRefresh=False)
    program = second_install(tmp_path / "kit@1.0 it's $here" / "bin")
    box.run(program, "init", "--no-index", *ALL_HOSTS[:12])
    assert having("fail", doctor(box)) == {"MCP server"}
    box.edit(*THREE_FILES)
    assert is_denied(box, guard_commands(box, "claude")[0])
    box.commit()
    assert fired(box, "post-commit")


def test_a_throwaway_environment_is_not_wired(indexed, tmp_path):
    cache = tmp_path / "some cache"
    environment = cache / "archive-v0" / "a1b2"
    venv.create(environment, symlinks=True)
    (cache / "CACHEDIR.TAG").touch()
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    shutil.copytree(Path(gitnexus_kit.__file__).parent, packages / "gitnexus_kit")
    for data in ("config", "guards", "hooks"):
        source = Path(gitnexus_kit.resources.data_file(data))
        shutil.copytree(source, packages / "gitnexus_kit/data" / data, dirs_exist_ok=True)
    used = "gitnexus-kit click rich filelock pathspec platformdirs PyYAML GitPython gitdb smmap"
    for name in (*used.split(), "fsspec", "ty"):
        distribution = metadata.distribution(name)
        tops = {file.parts[0] for file in distribution.files} - {"..", "gitnexus_kit"}
        for top in (distribution.locate_file(top) for top in tops):
            if top.is_dir():
                shutil.copytree(top, packages / top.name, dirs_exist_ok=True)
    shutil.copy(BIN / "ty", environment / "bin")
    launcher = environment / "bin" / "gitnexus-kit"
    launcher.write_text("from gitnexus_kit.cli.main import main\nmain()\n")
    env = {"XDG_DATA_HOME": str(tmp_path / "my data")}
    python = environment / "bin" / "python"
    done = indexed.run(python, launcher, "init", "--no-index", "--host", "claude", env=env)
    assert "temporary" in done.stdout
    shutil.rmtree(cache)
    kept = tmp_path / "my data/gitnexus-kit/environment/bin"
    assert indexed.run(kept / "python", "-Im", "ty", "--version").stdout.startswith("ty ")

    assert not any(str(cache) in str(state) for state in snapshot(indexed.root).values())
    assert str(BIN) not in guard_commands(indexed, "claude")[0]
    indexed.edit(*THREE_FILES)
    assert is_denied(indexed, guard_commands(indexed, "claude")[0])
    assert having("fail", doctor(indexed)) == {"MCP server"}


@pytest.mark.real
def test_codex_is_asked_whether_the_hooks_are_approved(indexed, monkeypatch):
    monkeypatch.setenv("PATH", f"{tool('codex').parent}{os.pathsep}{os.environ['PATH']}")
    quiet = "check_for_update_on_startup = false\nanalytics.enabled = false\n"
    quiet += "features = { plugins = false, daemon_auto_start = false }\n"
    config = indexed.write(Path.home() / ".codex/config.toml", quiet)
    init(indexed, "--host", "codex")
    assert "does not load" in doctor(indexed)["codex approval"]["detail"]
    indexed.edit(config, text=f'[projects."{indexed.root}"]\ntrust_level = "trusted"\n')
    assert "Codex skips 6 of" in doctor(indexed)["codex approval"]["detail"]

    with processes.conversation(["codex", "app-server"], str(indexed.root), {}) as request:
        request("initialize", {"clientInfo": {"name": "test", "version": "0"}})
        listing = request("hooks/list", {"cwds": [str(indexed.root)]})
    for hook in listing["data"][0]["hooks"]:
        approval = f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        indexed.edit(config, text=approval)
    assert doctor(indexed)["codex approval"]["status"] == "ok"

    indexed.configure(gates={"impactBeforeEdit": "advise"})
    init(indexed, "--host", "codex")
    assert "Codex skips 1 of the kit's 7" in doctor(indexed)["codex approval"]["detail"]
