"""Every host's payloads through the real guard command, and the exact reply for each."""

import json

import pytest

from tests.hosts.routes import ROUTES, load, message_in, nested
from tests.support.sandbox import THREE_FILES

HOSTS = sorted({route.host for route in ROUTES.values()})
IN_A_SHELL = {"command": "cd . && npx gitnexus impact helper"}
RESOURCE = {"server": "gitnexus", "uri": "gitnexus://repo/repo/clusters"}
each_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


@each_route
def test_every_way_to_the_graph_passes_when_fresh_and_is_blocked_when_stale(indexed, route):
    ways = {route.query[0]: {"target": "helper"}, route.shell[0]: IN_A_SHELL}
    if route.resource:
        ways[route.resource] = RESOURCE
    for name, arguments in ways.items():
        assert route.send(indexed, name, arguments) is None

    indexed.edit(*THREE_FILES)
    for name, arguments in ways.items():
        message = route.blocked(route.send(indexed, name, arguments))
        assert "behind 3 files: src/app.py, src/auth.py, src/db.py" in message
    assert route.send(indexed, route.shell[0], {"command": "echo gitnexus impact"}) is None

    assert indexed.count("graphCalls") == indexed.count("driftRefreshBlocks") == len(ways)
    assert {event["host"] for event in indexed.events() if event.get("counters")} == {route.host}


@each_route
@pytest.mark.parametrize("way", ["query", "shell"])
def test_a_warning_takes_the_channel_that_the_model_sees(indexed, route, way):
    indexed.edit("src/db.py")
    arguments = IN_A_SHELL if way == "shell" else {"target": "helper"}
    before, after = (route.send(indexed, name, arguments) for name in getattr(route, way))

    warning, other = (before, after) if route.warns_before else (after, before)
    assert "behind 1 file: src/db.py" in message_in(warning)
    assert warning == route.warning(message_in(warning))
    assert other is None or (route.warns_before and "behind 1 file" not in message_in(other))
    assert indexed.count("staleAnswersWarned") == 1


@pytest.mark.parametrize("host", ["cursor", "copilot"])
def test_a_call_that_fires_two_hooks_is_counted_once(indexed, host):
    routes = [ROUTES[host], ROUTES[f"{host}-through-claude"]]
    for _ in range(2):
        for route in routes:
            assert route.send(indexed, route.query[0]) is None
    assert indexed.count("graphCalls") == 2

    indexed.edit(*THREE_FILES)
    for route in routes:
        route.blocked(route.send(indexed, route.shell[0], IN_A_SHELL))
    assert indexed.count("driftRefreshBlocks") == 1


def test_a_warning_is_not_spent_on_a_failed_call_that_would_drop_it(indexed):
    host, failure = "gemini", {"tool_response": {"llmContent": "no", "error": {"message": "no"}}}
    indexed.edit("src/db.py")
    route = ROUTES[host]
    before, after = route.query
    route.send(indexed, before)
    assert indexed.hook(host, route.payload(indexed, after) | failure) is None
    route.send(indexed, before)
    assert "behind 1 file" in message_in(route.send(indexed, after))


def test_copilot_is_answered_alike_when_the_wiring_names_the_event(indexed):
    indexed.edit(*THREE_FILES)
    route = ROUTES["copilot"]
    payload = route.payload(indexed, route.query[0])
    route.blocked(indexed.hook("copilot", payload, "gitnexus-kit-guard copilot preToolUse"))


def test_codex_code_mode_also_gets_the_reason_where_a_script_cannot_hide_it(indexed):
    indexed.edit(*THREE_FILES)
    reply = ROUTES["codex"].send(indexed, "PreToolUse-mcp__gitnexus__impact-code-mode")
    text = message_in(reply)
    assert "behind 3 files" in text
    assert reply == nested(
        "PreToolUse",
        permissionDecision="deny",
        permissionDecisionReason=text,
        additionalContext=text,
    )


def test_drift_never_keeps_an_agent_going_at_the_end_of_a_turn(indexed):
    indexed.edit(*THREE_FILES)
    for name in (
        "claude/Stop",
        "codex/Stop",
        "gemini/AfterAgent",
        "copilot/agentStop",
        "cursor/stop",
    ):
        assert indexed.hook(name.partition("/")[0], load(name, indexed.root)) is None


@pytest.mark.parametrize("host", HOSTS)
def test_a_malformed_payload_is_logged_and_blocks_nothing(indexed, host):
    indexed.edit(*THREE_FILES)
    route = ROUTES[host]
    whole = json.dumps(route.payload(indexed, route.query[0]))
    for broken in ("", "[]"):
        assert indexed.hook(host, broken) is None
    reply = indexed.hook(host, whole[:-9])
    if host == "cursor":  # it takes no context before a call
        assert reply is None
    else:
        assert "could not be checked" in str(reply)
        assert not any(word in str(reply) for word in ("'deny'", "'block'"))
    assert indexed.count("guardErrors") == 3
    assert indexed.hook(host, "{}") is None
    route.blocked(indexed.hook(host, f"\ufeff{whole}\r\n"))
