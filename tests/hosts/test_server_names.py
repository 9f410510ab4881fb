"""The engine's server is known under every spelling and any name, and no other server is."""

import json
from pathlib import Path

import pytest

from tests.hosts.routes import ROUTES
from tests.support.sandbox import THREE_FILES

SPELLINGS = {
    "claude": [
        "mcp__GitNexus__impact",
        "mcp__Git_Nexus-2__impact",
        "mcp__plugin_gitnexus_gitnexus__impact",
        "mcp__gitnexus__api_impact",
        "mcp__gitnexus__not_yet_invented",
    ],
    "codex": ["mcp__Git_Nexus_2__impact", "mcp__gitnexus__pdg_query"],
    "gemini": ["mcp_gitnexus_impact", "mcp_git-nexus_api_impact"],
    "copilot": ["Git-Nexus-2-impact", "gitnexus-api_impact", "gitnexus-not_yet_invented"],
    "copilot-through-claude": ["gitnexus-pdg_query"],
    "opencode": ["git_nexus_impact", "gitnexus_api_impact", "gitnexus_not_yet_invented"],
    "cursor-through-claude": ["MCP:impact", "mcp__gitnexus__impact"],
}
NAME_FORMS = {
    "claude": "mcp__{}__{}",
    "codex": "mcp__{}__{}",
    "gemini": "mcp_{}_{}",
    "copilot": "{}-{}",
    "opencode": "{}_{}",
}
GRAPH = {"command": "npx", "args": ["-y", "gitnexus@latest", "mcp"]}
STRANGER = {"command": "npx", "args": ["-y", "tickets-mcp"]}
SERVERS = {"graph": GRAPH, "tickets": STRANGER}
AS_JSON = json.dumps({"mcpServers": SERVERS})
AS_TOML = "".join(
    f'[mcp_servers.{name}]\ncommand = "npx"\nargs = {json.dumps(server["args"])}\n'
    for name, server in SERVERS.items()
)
AS_OPENCODE = "// servers\n" + json.dumps(
    {"mcp": {name: {"command": ["npx", *server["args"]]} for name, server in SERVERS.items()}}
)


@pytest.fixture
def stale(indexed):
    indexed.edit(*THREE_FILES)
    return indexed


def call_named(box, route, name, **fields):
    """The reply to a query that says nothing about its server but this name and these fields."""
    payload = route.payload(box, route.query[0])
    for key in ("mcp_server", "mcp_context", "mcp_server_name", "command"):
        payload.pop(key, None)
    if "input" in payload:
        payload["input"]["tool"] = name
    else:
        payload["toolName" if "toolName" in payload else "tool_name"] = name
    return box.hook(route.wired_for, payload | fields)


def call_on(box, host, server, tool):
    if host == "cursor":
        return call_named(box, ROUTES[host], tool, mcp_server_name=server)
    return call_named(box, ROUTES[host], NAME_FORMS[host].format(server, tool))


def test_every_spelling_is_blocked(stale):
    for route, names in SPELLINGS.items():
        for name in names:
            reply = call_named(stale, ROUTES[route], name)
            assert reply, f"{route} let {name} through"
            ROUTES[route].blocked(reply)


@pytest.mark.parametrize("host", [*NAME_FORMS, "cursor"])
def test_housekeeping_and_other_servers_pass(stale, host):
    assert call_on(stale, host, "gitnexus", "list_repos") is None
    assert call_on(stale, host, "postgres", "query") is None
    ROUTES[host].blocked(call_on(stale, host, "gitnexus", "query"))


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [
        ("claude", ".mcp.json", AS_JSON),
        ("claude", "~/.claude.json", AS_JSON),
        ("claude", "~/.claude.json", '{"projects": {"ROOT": ' + AS_JSON + "}}"),
        ("cursor", ".cursor/mcp.json", AS_JSON),
        ("cursor", "~/.cursor/mcp.json", AS_JSON),
        ("codex", ".codex/config.toml", AS_TOML),
        ("codex", "~/.codex/config.toml", AS_TOML),
        ("gemini", "~/.gemini/settings.json", AS_JSON),
        ("copilot", ".mcp.json", AS_JSON),
        ("copilot", ".mcp.json", json.dumps(SERVERS)),
        ("copilot", "~/.copilot/mcp-config.json", AS_JSON),
        ("opencode", "opencode.jsonc", AS_OPENCODE),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_server_under_another_name_is_found_in_the_hosts_settings(stale, host, file, text):
    assert call_on(stale, host, "graph", "impact") is None
    stale.write(Path(file).expanduser(), text.replace("ROOT", str(stale.root)))
    ROUTES[host].blocked(call_on(stale, host, "graph", "impact"))
    assert call_on(stale, host, "tickets", "query") is None


def test_a_server_under_another_name_is_known_by_the_command_in_the_payload(stale):
    for server, is_graph in ((GRAPH, True), (STRANGER, False)):
        words = [server["command"], *server["args"]]
        context = {"server_name": "any", "tool_name": "query", **server}
        for host, name, fields in (
            ("gemini", "mcp_any_query", {"mcp_context": context}),
            ("cursor", "query", {"command": " ".join(words)}),
            ("opencode", "any_query", {"servers": {"any": words}}),
        ):
            assert bool(call_named(stale, ROUTES[host], name, **fields)) == is_graph, host


def test_names_that_the_host_has_cut_or_respelled(stale):
    long = "the graph of the payments team's services, libraries and tools"
    stale.write(".mcp.json", json.dumps({"mcpServers": {long: GRAPH, "the": GRAPH}}))
    cut = long.replace(" ", "-").replace("'", "-").replace(",", "-") + "-impact"
    for name in (cut[:64], cut[:62] + "-2"):
        ROUTES["copilot"].blocked(call_named(stale, ROUTES["copilot"], name))
    assert call_named(stale, ROUTES["copilot"], "the-tickets-".ljust(64, "x")) is None
    servers = {"gr\u00e1fico": ["gitnexus", "mcp"]}
    assert call_named(stale, ROUTES["opencode"], "gr_fico_impact", servers=servers)
