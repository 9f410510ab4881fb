"""The real agent clients and the real GitNexus server, wired by `init`, and a scripted model.

Every assertion is on what the model received.
"""

import json
import os
from pathlib import Path

import pytest

from tests.support.clients import Edit, Mcp, Read, Resource, Shell, run_client
from tests.support.model_apis import Call
from tests.support.sandbox import THREE_FILES, Sandbox

pytestmark = [pytest.mark.real, pytest.mark.slow, pytest.mark.usefixtures("real_gitnexus")]

HOSTS = [
    "claude",
    "codex",
    "gemini",
    pytest.param("copilot", marks=pytest.mark.optin),
    pytest.param("opencode", marks=pytest.mark.optin),
]
OLD_SYMBOL = Mcp("context", {"name": "helper"})
NEW_SYMBOL = Mcp("impact", {"target": "logout", "direction": "upstream"})
OLD_ANSWER = "Function:src/util.py:helper"
NEW_ANSWER = "Function:src/auth.py:logout"
BLOCK = "The code graph is behind 3 files: src/app.py, src/auth.py, src/db.py."
WARNING = "The code graph is behind 1 file: src/auth.py."


def install(box, *hosts, options=(), **settings):
    box.configure(embeddings=False, **settings)
    box.kit("init", "--yes", *(f"--host={host}" for host in hosts), *options)


def drive(box, host, steps, **options):
    """What the model received, by the name of the step. Functions run between the steps."""
    run = run_client(host, list(steps.values()), root=box.root, env=os.environ, **options)
    names = [name for name, step in steps.items() if not callable(step)]
    return {"opening": run.opening, **dict(zip(names, run.seen, strict=True))}


@pytest.mark.parametrize("host", HOSTS)
def test_a_stale_call_is_blocked_and_its_retry_finds_the_new_symbol(box, host):
    install(
        box, host, autoRefresh=False, refreshWaitSeconds=90, gates={"impactBeforeEdit": "advise"}
    )

    def add_a_symbol():
        box.edit("src/auth.py", text="\n\ndef logout(user):\n    return None\n")
        box.edit("src/app.py", "src/db.py")

    steps = {
        "fresh": OLD_SYMBOL,
        "read": Read("src/auth.py"),
        "edit": Edit("src/auth.py", "    return user", "    return [user]"),
        "little drift": OLD_SYMBOL,
        "two more files": add_a_symbol,
        "shell": Shell("gitnexus impact logout"),
        "ordinary shell": Shell("cat src/auth.py"),
        "resource": Resource("gitnexus://repo/repo/clusters"),
        # Until here no refresh could start, so each step above met the same stale index.
        "allow refreshing": lambda: box.configure(autoRefresh=True),
        "stale": NEW_SYMBOL,
        "retry": NEW_SYMBOL,
        "a busy machine may need longer": box.settle,
        "second retry": NEW_SYMBOL,
    }
    if host == "copilot":
        del steps["resource"]
    seen = drive(box, host, steps)

    assert seen["opening"].count("[gitnexus-kit: brief]") == 1
    assert OLD_ANSWER in seen["fresh"]
    assert "[gitnexus-kit: gate-impact]" in seen["edit"]
    assert "gitnexus-kit" not in seen["fresh"] + seen["ordinary shell"] + seen["second retry"]
    assert OLD_ANSWER in seen["little drift"]
    assert WARNING in seen["little drift"]
    assert "def logout" in seen["ordinary shell"]
    blocked = [name for name in ("shell", "resource", "stale") if name in seen]
    for name in blocked:
        assert BLOCK in seen[name], name
    assert "A refresh has started" in seen["stale"]
    assert "not found" not in seen["stale"] + seen["shell"]
    assert NEW_ANSWER in seen["second retry"]
    # The retry waits for the refresh. Only when that wait runs out may it be blocked again.
    ran_out = any(event.get("waited", 0) > 60 for event in box.events())
    assert NEW_ANSWER in seen["retry"] or (ran_out and "still running" in seen["retry"])

    assert box.count("driftRefreshBlocks") == len(blocked) + (NEW_ANSWER not in seen["retry"])
    assert box.count("staleAnswersWarned") == 1
    assert box.count("guardErrors") == 0


@pytest.fixture
def stale(box):
    """Wires hosts to the real server over a stale index. A blocked call needs no real graph."""

    def wire(*hosts, shared=False):
        box.index()
        install(box, *hosts, options=["--no-index"] + ["--shared"] * shared, autoRefresh=False)
        box.edit(*THREE_FILES)
        return box

    return wire


def test_claude_code_started_in_a_subdirectory_is_guarded_under_any_server_name(stale):
    box = stale("claude")
    servers = Path.home() / ".claude.json"
    servers.write_text(servers.read_text().replace('"gitnexus":', '"atlas":'))
    query = Mcp("impact", NEW_SYMBOL.arguments, server="atlas")
    assert BLOCK in drive(box, "claude", {"query": query}, cwd=box.root / "src")["query"]


def test_claude_code_in_a_new_worktree_is_guarded_with_no_file_of_its_own(stale, tmp_path):
    stale("claude").git("worktree", "add", "-q", tmp_path / "topic")
    topic = Sandbox(tmp_path / "topic")
    assert topic.git("status", "--porcelain") == ""
    seen = drive(topic, "claude", {"housekeeping": Mcp("list_repos"), "query": NEW_SYMBOL})
    assert "repositories" in seen["housekeeping"]
    assert "[gitnexus-kit: brief]" in seen["opening"]
    assert "[gitnexus-kit: " in seen["query"]


def test_claude_codes_server_guards_itself_once_git_clean_has_taken_the_hooks(stale):
    box = stale("claude")
    box.git("clean", "-fdq")
    seen = drive(box, "claude", {"query": NEW_SYMBOL})
    assert "[gitnexus-kit: brief]" not in seen["opening"]
    assert BLOCK in seen["query"]
    box.kit("uninstall", "--yes")
    assert "--unless-hooked" not in (Path.home() / ".claude.json").read_text()


def test_shared_wiring_meets_a_call_in_two_hook_files_and_the_proxy_and_counts_it_once(stale):
    box = stale("claude", shared=True)
    steps = {
        "housekeeping": Mcp("list_repos", server="gitnexus-kit"),
        "query": Mcp("impact", NEW_SYMBOL.arguments, server="gitnexus-kit"),
    }
    seen = drive(box, "claude", steps)
    assert "repositories" in seen["housekeeping"]
    assert BLOCK in seen["query"]
    assert (box.count("graphCalls"), box.count("driftRefreshBlocks")) == (1, 1)


def test_a_teammate_without_the_kit_keeps_their_own_server(stale):
    box = stale("claude", shared=True)
    own = {"mcpServers": {"gitnexus": {"command": "gitnexus", "args": ["mcp"]}}}
    box.write(Path.home() / ".claude.json", json.dumps(own))
    folders = [f for f in os.get_exec_path() if not Path(f, "gitnexus-kit").exists()]
    env = {**os.environ, "PATH": os.pathsep.join(folders)}
    run = run_client("claude", [Mcp("list_repos")], root=box.root, env=env)
    assert "repositories" in run.seen[0]


def test_codex_in_code_mode_shows_the_reason_although_the_script_swallows_the_error(stale):
    box = stale("codex")
    script = (
        'try { await tools.mcp__gitnexus__impact({target: "logout"}) } catch { text("caught") }'
    )
    steps = {"script": Call("exec", script)}
    seen = drive(box, "codex-code-mode", steps, cwd=box.root / "src", servers=["gitnexus"])
    assert "caught" in seen["script"]
    assert BLOCK in seen["script"]


def test_codex_is_guarded_before_its_hooks_are_approved(stale):
    seen = drive(stale("codex"), "codex-unapproved", {"query": NEW_SYMBOL})
    assert "[gitnexus-kit: brief]" not in seen["opening"]
    assert BLOCK in seen["query"]


def test_the_way_out_works_inside_codexs_sandbox(stale):
    box = stale("codex")
    way_out = Shell('gitnexus-kit fallback "in the sandbox"')
    seen = drive(box, "codex", {"query": NEW_SYMBOL, "way out": way_out, "retry": NEW_SYMBOL})
    assert BLOCK in seen["query"]
    assert "Blocks are lifted" in seen["way out"]
    assert "Queries are not blocked" in seen["retry"]
    assert box.count("classicalFallbackGranted") == 1


@pytest.mark.optin
@pytest.mark.parametrize("hosts", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_copilot_is_guarded_by_claude_codes_hooks_and_counted_once(stale, hosts):
    box = stale(*hosts)
    server = {"gitnexus": {"command": "gitnexus", "args": ["mcp"]}}
    if "copilot" not in hosts:
        box.write(".mcp.json", json.dumps({"mcpServers": server}))
    seen = drive(box, "copilot", {"housekeeping": Mcp("list_repos"), "query": NEW_SYMBOL})
    assert seen["opening"].count("[gitnexus-kit: brief]") == 1
    assert BLOCK in seen["query"]
    assert (box.count("graphCalls"), box.count("driftRefreshBlocks")) == (1, 1)
    assert {event["host"] for event in box.events() if event.get("counters")} == {"copilot"}


def test_in_live_mode_a_new_caller_among_five_edited_files_comes_with_the_answer(box):
    box.write("src/extra.py", "def extra():\n    return 3\n")
    box.commit()
    install(box, "claude", options=["--mode", "live"])
    caller = "from src.util import helper\n\n\ndef connect():\n    return helper()"
    steps = {
        "read": Read("src/db.py"),
        "edit": Edit("src/db.py", "def connect():\n    return 1", caller),
        "four more": lambda: box.edit("src/app.py", "src/auth.py", "src/util.py", "src/extra.py"),
        "impact": Mcp("impact", {"target": "helper", "direction": "upstream"}),
        "again": Mcp("impact", {"target": "helper", "direction": "upstream"}),
        "refreshed": box.settle,
    }
    seen = drive(box, "claude", steps)
    assert OLD_ANSWER in seen["impact"]
    assert '{"name": "connect", "filePath": "src/db.py", "line": 5,' in seen["impact"]
    assert "connect" in seen["again"]
    first = next(event for event in box.events() if event.get("tool") == "impact")
    assert (first["rule"], first["waited"]) == ("live-corrected", 0)
    assert (box.count("driftRefreshBlocks"), box.status()["state"]) == (0, "fresh")
