"""VS Code runs the hooks wired for Claude Code and Copilot CLI. Payloads follow its docs."""

import pytest

from gitnexus_kit import hosts
from tests.hosts.routes import PAYLOADS, load, message_in, nested, nested_denial
from tests.support.sandbox import THREE_FILES

CALLS = {
    "mcp_gitnexus_impact": {"target": "helper"},
    "run_in_terminal": {"command": "npx gitnexus impact helper", "isBackground": False},
}
each_wiring = pytest.mark.parametrize("wiring", ["claude", "copilot preToolUse"])


def send(box, wiring, tool, arguments):
    fields = {"timestamp": "2026-02-09T10:30:00.000Z", "tool_use_id": "tool-123"}
    payload = box.claude_payload(tool, arguments, **fields)
    return box.hook("", payload, f"gitnexus-kit-guard {wiring}")


@each_wiring
@pytest.mark.parametrize("tool", CALLS)
def test_a_query_passes_then_warns_then_is_blocked(indexed, wiring, tool):
    assert send(indexed, wiring, tool, CALLS[tool]) is None
    indexed.edit(THREE_FILES[2])
    reply = send(indexed, wiring, tool, CALLS[tool])
    assert "behind 1 file" in message_in(reply)
    assert reply == nested("PreToolUse", additionalContext=message_in(reply))
    indexed.edit(*THREE_FILES)
    reply = send(indexed, wiring, tool, CALLS[tool])
    assert "behind 3 files" in message_in(reply)
    assert reply == nested_denial(message_in(reply))
    assert {event["host"] for event in indexed.events() if event.get("counters")} == {"vscode"}


@pytest.mark.posix
@each_wiring
def test_other_tools_pass(indexed, wiring):
    indexed.edit(*THREE_FILES)
    for tool in ("read_file", "mcp_tickets_impact", "run_in_terminal"):
        assert send(indexed, wiring, tool, {"command": "ls", "target": "helper"}) is None


def test_a_server_name_that_was_cut_is_known():
    payload = {"hook_event_name": "PreToolUse", "tool_name": "mcp_code-review-g_query_graph_tool"}
    assert hosts.sender("claude", payload).parse(payload).tool == (
        "code-review-graph_query_graph_tool"
    )


@pytest.mark.posix
def test_claude_code_is_still_judged_if_it_comes_to_send_a_time(indexed):
    indexed.edit(*THREE_FILES)
    assert message_in(send(indexed, "claude", "Bash", CALLS["run_in_terminal"]))


@pytest.mark.parametrize("host", ["claude", "copilot"])
def test_no_recorded_payload_is_taken_for_vs_codes(host, monkeypatch):
    if host == "copilot":
        monkeypatch.setenv("COPILOT_CLI", "1")
    names = [file.stem for file in (PAYLOADS / host).iterdir()]
    senders = {
        hosts.sender("claude" if "via-claude" in name else host, load(f"{host}/{name}")).name
        for name in names
    }
    assert senders == {host}
