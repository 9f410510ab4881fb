"""What differs on Windows and macOS, with each condition imitated."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gitnexus_kit import resources
from gitnexus_kit.engines import commands
from gitnexus_kit.engines.gitnexus import install as node
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import assessing
from gitnexus_kit.guard.answering import checkout
from gitnexus_kit.refresh import at_commit, processes
from gitnexus_kit.settings import load
from gitnexus_kit.settings.keys import words_of
from gitnexus_kit.state import files
from tests.install.helpers import doctor, document, having, init, kit, script, second_install
from tests.support.sandbox import THREE_FILES
from tests.support.tools import tool


@pytest.mark.posix
def test_status_survives_a_guard_that_is_a_binary(indexed, tmp_path, monkeypatch):
    program = second_install(tmp_path / "other")
    indexed.run(program, "init", "--yes", "--no-index", "--host", "claude")
    program.with_name("gitnexus-kit-guard").write_bytes(b"MZ\x90\x00\xff\xfe")
    monkeypatch.setattr(os, "fsdecode", lambda n: n.decode() if isinstance(n, bytes) else str(n))
    assert "fresh" in kit(indexed, "status")


@pytest.mark.posix
def test_nodes_path_is_read_as_utf_8_and_outlasts_a_homebrew_upgrade(box, tmp_path):
    cellar = tmp_path / "Łukasz/Cellar/node/22.1.0"
    program = script(box, cellar / "bin/node", f"#!/bin/sh\necho 'v22.1.0 {cellar}/bin/node'\n")
    (tmp_path / "Łukasz/opt").mkdir()
    (tmp_path / "Łukasz/opt/node").symlink_to(cellar)
    code = (
        "import locale as l, sys; l.getpreferredencoding = l.getencoding = lambda *_: 'cp1252';"
        f"from {node.__name__} import _probe; print(_probe(sys.argv[1]).path)"
    )
    found = box.run(sys.executable, "-c", code, program).stdout.strip()
    assert found == str(tmp_path / "Łukasz/opt/node/bin/node")


@pytest.mark.posix
def test_status_names_a_server_program_that_has_gone(indexed, tmp_path):
    program = script(indexed, tmp_path / "node", "#!/bin/sh\n")
    indexed.configure(engineCommand=[str(program)])
    init(indexed)
    program.unlink()
    assert "The graph server cannot start" in indexed.kit("status").stderr


def test_a_process_is_described_without_proc(monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    expected = processes.calling_git()
    monkeypatch.setattr(processes, "_describe", processes._describe_with_psutil)
    found = processes.calling_git()
    assert (found.pid, found.started_at) == (
        expected.pid,
        pytest.approx(expected.started_at, abs=2),
    )


def test_a_partly_staged_commit_passes_where_no_process_can_be_seen(indexed, monkeypatch):
    monkeypatch.setattr(processes, "calling_git", lambda: None)
    monkeypatch.setenv("PRE_COMMIT", "1")
    patch = indexed.write(Path.home() / ".cache/pre-commit/patch1-2", "")
    os.utime(patch, (time.time() - 1,) * 2)
    indexed.edit(*THREE_FILES)  # as the framework does when it puts unstaged edits aside
    repo = git_repo.find(str(indexed.root))
    assert at_commit.require_fresh(repo, load(repo), print)
    patch.unlink()
    assert not at_commit.require_fresh(repo, load(repo), print)


@pytest.mark.real
@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_the_way_out_runs_from_a_folder_with_odd_characters(box, tmp_path, monkeypatch, shell):
    program = second_install(tmp_path / "Jo Ann's (tools)")
    with monkeypatch.context() as patch:
        patch.setattr(resources, "program", lambda: str(program))
        patch.setenv("PATH", "")
        line = f"{resources.program_for_shell()} --version"
    assert "gitnexus-kit" in box.run(tool(shell) if shell == "pwsh" else shell, "-c", line).stdout


@pytest.mark.parametrize("command", ["status", "impact", "scorecard"])
def test_a_pipe_in_another_encoding_takes_any_name(indexed, command):
    indexed.write("src/日本.py", "def 名前():\n    pass\n")
    assert indexed.kit(command, env={"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.posix
def test_doctor_finds_the_shell_beside_git(indexed, tmp_path, monkeypatch):
    init(indexed)
    before = having("fail", doctor(indexed))
    git = subprocess.check_output(["sh", "-c", "command -v git"], text=True).strip()
    script(indexed, tmp_path / "Git/cmd/git", f'#!/bin/sh\nexec {git} "$@"\n')
    (tmp_path / "Git/bin").symlink_to("/bin")
    monkeypatch.setenv("PATH", str(tmp_path / "Git/cmd"))
    checks = doctor(indexed)
    assert having("fail", checks) == before
    assert checks["git post-commit"]["status"] == "ok"


def test_a_save_outwaits_a_reader(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "in use")] * 2

    def while_open(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", while_open)
    files.write(str(tmp_path / "file"), b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


def test_two_names_for_one_entry_are_one_place(box):
    os.link(box.write("Shop", ""), box.root / "also")  # as where letter case is ignored
    assert checkout._same(str(box.root / "Shop"), str(box.root / "also"))
    assert not checkout._same(str(box.root / "Shop"), str(box.root / "README.md"))


def test_a_windows_command_loses_its_quotes_and_keeps_its_backslashes():
    line = r'"C:\Program Files\node.exe" C:\tools\cli.js'
    assert words_of(line, on_windows=True) == [r"C:\Program Files\node.exe", r"C:\tools\cli.js"]


def test_a_bare_program_is_started_by_its_full_name(box):
    """Windows would not find npx.cmd for `npx`."""
    assert os.path.isabs(commands.launch(Invocation(argv=["git"], env={}), str(box.root))[0][0])


def test_an_absolute_windows_path_names_a_file():
    assert assessing.relative(r"c:\code\shop\src\a.py", r"C:\code\shop") == "src/a.py"


@pytest.mark.posix
def test_with_reftable_git_is_asked_for_the_branch(box, monkeypatch):
    box.write(".git/HEAD", "ref: refs/heads/.invalid\n")
    answers = {"symbolic-ref": b"refs/heads/topic\n"}
    monkeypatch.setattr(git_repo.commands, "run", lambda root, name, *_, **__: answers[name])
    assert git_repo.branch_of(str(box.root)) == "topic"


def test_devin_desktop_gets_the_proxy_where_it_looks(indexed):
    indexed.write(".devin/rules.md", "")
    kit(indexed, "init", "--no-index")
    entry = document(indexed, ".devin/mcp_config.json")["mcpServers"]["gitnexus"]
    assert entry["args"] == ["mcp", "--repo", str(indexed.root)]


def test_the_teams_limit_shortens_a_fallback(indexed):
    indexed.configure(fallbackMaxMinutes=5)
    assert "lifted for 5 min" in indexed.kit("fallback", "--minutes", "60", "why").stdout
