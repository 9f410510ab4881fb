"""The events that only newer versions of Cursor, and its cloud agents, send."""

from tests.hosts.routes import load
from tests.support.sandbox import THREE_FILES


def test_a_cloud_agent_is_blocked_and_the_editors_two_events_count_once(indexed):
    indexed.edit(*THREE_FILES)
    for name in ("preToolUse-MCP-impact", "beforeMCPExecution-impact"):
        assert indexed.hook("cursor", load(f"cursor/{name}", indexed.root))["permission"] == "deny"
        assert indexed.count("driftRefreshBlocks") == 1


def test_a_subagent_gets_the_brief(indexed):
    payload = load("cursor/sessionStart", indexed.root) | {"hook_event_name": "subagentStart"}
    assert "[gitnexus-kit: brief]" in indexed.hook("cursor", payload)["additional_context"]


def test_a_failed_call_gets_its_warning(indexed):
    indexed.edit("src/db.py")
    assert indexed.hook("cursor", load("cursor/beforeMCPExecution-impact", indexed.root)) is None
    after = load("cursor/postToolUse-MCP-impact", indexed.root)
    reply = indexed.hook("cursor", after | {"hook_event_name": "postToolUseFailure"})
    assert "behind 1 file" in reply["additional_context"]
