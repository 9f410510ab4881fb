"""The triage repeats names from the rest of the guard. These tests hold the two together."""

import json
import os
from pathlib import Path

import pytest

from gitnexus_kit import engines, hosts, resources, settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import recognise, triage
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import ToolCall
from gitnexus_kit.settings.gates import GATES
from gitnexus_kit.shell import reads
from gitnexus_kit.state.conversation import Conversation

PAYLOADS = sorted((Path(__file__).parents[1] / "hosts" / "payloads").glob("*/*.json"))
GATED = "gates:\n  search: block\n"


@pytest.fixture(autouse=True)
def away_from_any_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rules_out(box, tool, arguments=None, **fields):
    return triage.rules_out(
        json.dumps(box.claude_payload(tool, arguments or {}, **fields)).encode()
    )


def rules_out_line(box, line, **fields):
    return rules_out(box, "Bash", {"command": line}, **fields)


@pytest.mark.parametrize("has_notes", [False, True])
def test_of_the_hosts_own_payloads_only_idle_ones_are_ruled_out(box, has_notes):
    if has_notes:
        box.write(".gitnexus-kit/notes/note.md", "")
    repo = git_repo.find(str(box.root))
    hosts_spared = set()
    for path in PAYLOADS:
        payload = {**json.loads(path.read_text()), "cwd": repo.root}
        if not triage.rules_out(json.dumps(payload).encode()):
            continue
        hosts_spared.add(path.parent.name)
        call = hosts.sender(path.parent.name, payload).parse(payload)
        assert call.event in ("before_tool", "after_tool"), path
        assert not recognise.graph_calls(HookContext(call, repo, settings.load(repo), "", 0)), path
        assert not (has_notes and (call.paths or reads.files_read(call.command, call.cwd))), path
    assert has_notes or hosts_spared == {path.parent.name for path in PAYLOADS}


def test_no_tool_of_the_catalog_is_ruled_out_whatever_its_server_is_called(box):
    catalog = settings.load(None).catalog
    assert rules_out(box, "mcp__maps__directions")
    for engine in engines.MODULES:
        for tool in catalog[engine]["tools"]:
            assert not rules_out(box, f"mcp__maps__{tool}")
            assert not rules_out(box, f"maps-{tool}")


@pytest.mark.parametrize("engine", engines.MODULES)
def test_no_call_that_names_an_engine_is_ruled_out(box, engine):
    assert not rules_out(box, f"mcp__{engine.upper()}__new")
    assert not rules_out(box, f"mcp_{engine[:13]}_new")
    assert not rules_out(box, "ReadMcpResourceTool", {"uri": f"{engine}://repos"})
    assert not rules_out(box, "MCP:new", command=f"npx {engine} mcp")
    assert not rules_out(box, "mcp__maps__new", mcp_server={"name": engine})
    assert not rules_out(box, "mcp_maps_new", mcp_context={"command": "uvx", "args": [engine]})
    assert not rules_out(box, "maps_new", servers={"maps": ["uvx", engine]})
    assert rules_out(box, "tracker_new", servers={"maps": ["uvx", engine]})
    assert not rules_out_line(box, f"python -m {engine.replace('-', '_')} query x")
    escaped = json.dumps({"command": engine}).replace("g", "\\u0067")
    assert not rules_out(box, "bash", escaped)


def test_git_is_ruled_out_only_where_it_looks(box):
    assert rules_out_line(box, "git status && git diff")
    assert not rules_out_line(box, "git status && git checkout main")
    assert not rules_out_line(box, "git\tcommit")


def test_no_line_that_a_gate_or_a_note_is_about_is_ruled_out(box):
    box.write(".gitnexus-kit/notes/note.md", "")
    marks = [mark for gate in GATES.values() for mark in gate.shell_marks]
    for program in (*marks, *reads._READERS):
        assert not rules_out_line(box, f"{program} x")
    assert rules_out_line(box, "pytest -q")


@pytest.mark.parametrize(
    "place, content",
    [
        (".gitnexus-kit.yaml", GATED.encode()),
        (".GitNexus-Kit.YML", GATED.encode("utf-16")),
        (".gitnexus-kit.yaml", GATED.replace("ga", '"g\\x61').replace("s:", 's":').encode()),
        (".git/gitnexus-kit/config.yaml", GATED.encode()),
        ("user", GATED.encode()),
    ],
)
def test_a_gate_counts_from_the_first_call_after_it_is_set(box, place, content):
    assert rules_out_line(box, "rg login")
    path = Path(resources.user_settings_file()) if place == "user" else box.root / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    assert not rules_out_line(box, "rg login", cwd=str(box.root / "src"))
    assert settings.load(git_repo.find(str(box.root))).gates["search"] == "block"
    path.write_text("[broken")  # the last good settings apply
    assert not rules_out_line(box, "rg login")


def test_a_gate_counts_from_a_variable(box, monkeypatch):
    monkeypatch.setenv("GITNEXUS_KIT_GATES_SEARCH", "block")
    assert settings.load(None).gates["search"] == "block"
    assert not rules_out_line(box, "rg login")


def test_the_comments_of_the_starter_file_switch_on_no_gate(box):
    box.write(".gitnexus-kit.yaml", Path(resources.data_file("config", "starter.yaml")).read_text())
    settings.load(git_repo.find(str(box.root)))
    assert rules_out_line(box, "rg login")


def test_the_checkout_is_found_from_wherever_the_guard_would_find_it(box, tmp_path, monkeypatch):
    box.write(".git/gitnexus-kit/config.yaml", GATED)
    box.git("worktree", "add", str(tmp_path / "linked"))
    assert not rules_out_line(box, "rg login", cwd=str(tmp_path / "linked"))
    outside = {"cwd": os.path.abspath(os.sep)}
    assert rules_out_line(box, "rg login", **outside)
    assert not rules_out(box, "Bash", {"command": "rg x", "workdir": str(box.root)}, **outside)
    assert not rules_out_line(box, "rg login", workspace_roots=[str(box.root)], **outside)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(box.root))
    assert not rules_out_line(box, "rg login", **outside)


def test_no_call_is_ruled_out_while_a_message_waits_for_one(box):
    call = ToolCall(host="gemini", cwd=str(box.root), arguments={})
    conversation = Conversation(git_repo.find(call.cwd), call)
    conversation.defer("shell", "Mind this.")
    assert not rules_out_line(box, "ls")
    conversation.take_deferred("shell")
    assert rules_out_line(box, "ls")


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"{", b'{"tool_name": "Bash"} x', b"\xff", b"[" * 9999]
)
def test_a_payload_that_cannot_be_read_goes_to_the_guard(data):
    assert not triage.rules_out(data)
