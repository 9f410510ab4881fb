"""The hooks and the install record that the released kit wrote, with today's kit behind them."""

import json
import re
from pathlib import Path

import pytest

from tests.hosts.routes import ROUTES
from tests.hosts.test_opencode_plugin import use
from tests.released import kept, project
from tests.support.sandbox import THREE_FILES

# The file, and the event and key of the command that runs before a graph tool.
COMMANDS = {
    "claude": (".claude/settings.local.json", "PreToolUse", "command"),
    "codex": (".codex/hooks.json", "PreToolUse", "command"),
    "cursor": (".cursor/hooks.json", "beforeMCPExecution", "command"),
    "gemini": (".gemini/settings.json", "BeforeTool", "command"),
    "copilot": (".github/hooks/gitnexus-kit.json", "preToolUse", "bash"),
}


@pytest.fixture
def wired(released, release):
    kept.restore("wiring", released, release)
    return released


def users_files(box):
    found = [*box.root.glob("*"), *Path.home().glob(".codeium")]
    found = [path for path in found if path.name not in (".git", ".gitnexus")]
    found += [*box.root.glob(".git/hooks*"), box.root / ".git/info"]
    paths = [*found, *(path for folder in found for path in folder.rglob("*"))]
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in paths}


def ask(box, host):
    file, event, key = COMMANDS[host]
    entry = json.loads((box.root / file).read_text())["hooks"][event][0]  # gates add later ones
    (hook,) = entry.get("hooks", [entry])
    route = ROUTES[host]
    return box.hook(host, route.payload(box, route.query[0]), command=hook[key])


@pytest.mark.parametrize("host", COMMANDS)
def test_a_hook_command_blocks_a_stale_call_only(wired, host):
    assert ask(wired, host) is None
    wired.edit(*THREE_FILES)
    assert "drift-threshold" in ROUTES[host].blocked(ask(wired, host))


def test_the_opencode_plugin_blocks_a_stale_call_only(wired):
    query = ("gitnexus_impact", {"target": "helper"}, {"output": "the answer"})
    assert use(wired, *query) == {"output": "the answer"}
    wired.edit(*THREE_FILES)
    assert "drift-threshold" in use(wired, *query)["thrown"]


def test_the_git_hooks_refresh_after_a_commit_and_run_the_users_own(wired):
    wired.configure(autoRefresh=True)
    wired.edit(*THREE_FILES)
    wired.git("commit", "-qam", "edit")
    wired.wait_for_runs(1)
    wired.settle()
    assert wired.status()["state"] == "fresh"
    assert (wired.root / ".git/mine.log").read_text() == "mine\n"


def test_the_pre_commit_hook_stops_a_commit_that_requires_a_fresh_index(wired):
    wired.configure(preCommit="require")
    wired.instruct_standin(fail="out of memory")
    wired.edit(*THREE_FILES)
    refused = wired.run("git", "commit", "-qam", "edit", check=False)
    assert refused.returncode == 1
    assert "gitnexus-kit" in refused.stderr


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstall_gives_the_bytes_back(released, release, upgraded):
    before = users_files(released)
    kept.restore("wiring", released, release)
    if upgraded:
        released.configure(gates={"read": "advise"})
        released.kit("init", "--yes", "--no-index")
        hooks = json.loads((released.root / COMMANDS["claude"][0]).read_text())["hooks"]
        assert any(re.fullmatch(entry["matcher"], "Read") for entry in hooks["PreToolUse"])
        released.edit(*THREE_FILES)
        assert all(ROUTES[host].blocked(ask(released, host)) for host in COMMANDS)
        released.git("checkout", "--", "src")
    assert users_files(released) != before
    released.kit("uninstall", "--yes")
    assert users_files(released) == before


def test_user_wide_wiring_guards_with_the_users_settings_and_comes_out_again(released):
    kept.restore("user-wide", released, kept.SECOND)
    file = Path.home() / ".claude/settings.json"
    (hook,) = json.loads(file.read_text())["hooks"]["PreToolUse"][0]["hooks"]
    released.edit(*THREE_FILES)
    payload = released.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    reply = released.hook("claude", payload, command=hook["command"])["hookSpecificOutput"]
    assert "src/auth.py" in reply["additionalContext"]  # the user's mode is `warn`
    released.kit("uninstall", "--user", "--yes")
    assert file.read_text() == project.USERS_CLAUDE_SETTINGS
