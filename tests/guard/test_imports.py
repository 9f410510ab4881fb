"""What a warm hook imports is what it costs."""

import importlib.util
import sys
import time

import pytest

from gitnexus_kit.state import stats

NEVER = {
    "click",
    "yaml",
    "git",
    "rich",
    "pathspec",
    "filelock",
    "platformdirs",
    "tomlkit",
    "psutil",
}
TOO_SLOW = {"dataclasses", "subprocess", "hashlib", "sqlite3"}
NOT_WITHOUT_DRIFT = {
    f"gitnexus_kit.{name}"
    for name in (
        "analysis",
        "engines.graphify",
        "engines.tracked",
        "executables",
        "freshness.indexed_text",
        "freshness.tree_scan",
        "guard.act",
        "guard.assessing",
        "guard.probe",
        "hosts.cursor",
        "policy.corrections",
        "policy.messages",
        "settings.languages",
        "shell",
        "state.history",
        "state.migration",
        "symbols",
    )
}


def test_a_warm_graph_call(indexed):
    payload = indexed.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    assert "yaml" in indexed.guard_imports(payload)[0]
    time.sleep(2 * stats.TICK_NS / 1e9)  # younger stat data is not trusted
    indexed.guard_imports(payload)
    added = indexed.guard_imports(payload)[0]
    assert "gitnexus_kit.guard.judge" in added
    assert not added & (NEVER | TOO_SLOW | NOT_WITHOUT_DRIFT)
    assert all(map(importlib.util.find_spec, NOT_WITHOUT_DRIFT))


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("Bash", {"command": "ls -l"}),
        ("Bash", {"command": "git status && grep -rn login src | head"}),
        ("mcp__tracker__create_issue", {"title": "gitnexus is stale"}),
    ],
)
def test_a_call_that_is_no_graph_call_imports_only_the_triage(indexed, tool, arguments):
    added, reply = indexed.guard_imports(indexed.claude_payload(tool, arguments))
    own = {"", ".guard", ".guard.entry", ".guard.triage", ".resources"}
    script = "import sys, __future__, gc, json; print(*sys.modules)"
    with_json = set(indexed.run(sys.executable, "-Ic", script).stdout.split())
    assert added - with_json == {f"gitnexus_kit{name}" for name in own}
    assert reply == ""


def test_a_guard_that_meets_an_edit_uses_the_standard_library_only(indexed):
    indexed.ask()
    indexed.ask()
    indexed.edit("src/db.py")
    indexed.ask()  # the first call with drift asks the engine for its symbols
    indexed.edit("src/auth.py")
    payload = indexed.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    added = indexed.guard_imports(payload)[0]
    assert "hashlib" in added
    assert added & NEVER == set()


def test_git_is_asked_once_whether_the_same_drift_is_committed(indexed):
    payload = indexed.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    indexed.git("commit", "--allow-empty", "-m", "HEAD moves on")
    indexed.edit("src/db.py")
    time.sleep(2 * stats.TICK_NS / 1e9)
    for _ in range(3):
        added, _ = indexed.guard_imports(payload)
    assert "subprocess" not in added
    assert indexed.status()["state"] == "drifting"
    indexed.git("commit", "-am", "the same content, committed")
    assert indexed.status()["state"] == "behind"
