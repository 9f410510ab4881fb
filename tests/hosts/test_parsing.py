"""From each host's payloads to the host-neutral call."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitnexus_kit import hosts
from gitnexus_kit.model import Verdict
from tests.hosts.routes import PAYLOADS, load, with_arguments

CALC = ("/repo/src/calc.py",)
STATUS = "git status --short"
EXPECTED = {
    "claude/PreToolUse-mcp__code_graph__impact": {"server": "code graph", "tool": "impact"},
    "claude/PreToolUse-mcp__gitnexus__context-in-subagent": {"agent": "abfcc9a36feb0b2eb"},
    "claude/PreToolUse-ReadMcpResourceTool": {"kind": "resource", "server": "gitnexus"},
    "claude/PreToolUse-ListMcpResourcesTool": {"kind": "other"},
    "claude/PreToolUse-Bash": {"kind": "shell", "command": STATUS},
    "claude/PreToolUse-Read": {"kind": "read", "paths": CALC, "ranged": False},
    "claude/PreToolUse-Edit": {"kind": "edit", "paths": CALC},
    "claude/PreToolUse-Write": {"kind": "edit", "paths": ("/repo/src/new.py",)},
    "claude/PreToolUse-Grep": {"kind": "search", "pattern": "add", "paths": ("/repo/src",)},
    "claude/PostToolUseFailure-mcp__gitnexus__impact": {"event": "after_tool", "failed": True},
    "claude/SessionStart": {"event": "agent_start", "agent": ""},
    "claude/SubagentStart": {"event": "agent_start", "agent": "abfcc9a36feb0b2eb"},
    "claude/UserPromptSubmit": {"event": "turn_start"},
    "claude/Stop": {"event": "turn_end"},
    "codex/PreToolUse-Bash": {"kind": "shell", "command": STATUS, "cwd": "/repo/src"},
    "codex/PreToolUse-apply_patch": {"kind": "edit", "paths": (*CALC, "/repo/src/new.py")},
    "codex/PreToolUse-mcp__gitnexus__context-in-subagent": {
        "server": "gitnexus",
        "tool": "context",
    },
    "codex/SessionStart": {"event": "agent_start", "agent": ""},
    "codex/SubagentStart": {
        "event": "agent_start",
        "agent": "01a2acbb-3ee2-7440-93e2-56850d7f8d3a",
    },
    "codex/UserPromptSubmit": {"event": "turn_start"},
    "codex/Stop": {"event": "turn_end"},
    "gemini/BeforeTool-mcp_gitnexus_impact": {"tool": "impact", "server_command": "gitnexus mcp"},
    "gemini/BeforeTool-run_shell_command": {"kind": "shell", "command": STATUS, "cwd": "/repo/src"},
    "gemini/BeforeTool-read_file": {"kind": "read", "paths": CALC},
    "gemini/BeforeTool-replace": {"kind": "edit", "paths": CALC},
    "gemini/BeforeTool-write_file": {"kind": "edit", "paths": ("/repo/src/new.py",)},
    "gemini/BeforeTool-grep_search": {"kind": "search", "pattern": "add", "paths": ()},
    "gemini/SessionStart": {"event": "agent_start"},
    "gemini/BeforeAgent": {"event": "turn_start"},
    "gemini/AfterAgent": {"event": "turn_end"},
    "copilot/preToolUse-edit": {"event": "before_tool", "kind": "edit", "paths": CALC},
    "copilot/postToolUse-bash": {
        "event": "after_tool",
        "command": "git status -s",
        "failed": False,
    },
    "copilot/PreToolUse-Bash-via-claude-settings": {"kind": "shell", "tool": "bash"},
    "copilot/sessionStart": {"event": "agent_start"},
    "copilot/agentStop": {"event": "turn_end"},
    "opencode/tool.execute.before-edit": {"event": "before_tool", "kind": "edit", "paths": CALC},
    "opencode/tool.execute.after-bash": {"event": "after_tool", "kind": "shell", "failed": False},
    "cursor/beforeMCPExecution-impact": {"arguments": {"target": "add", "direction": "upstream"}},
    "cursor/beforeShellExecution": {"kind": "shell", "command": STATUS, "cwd": "/repo/src"},
    "cursor/sessionStart": {"event": "agent_start", "cwd": "/repo"},
    "cursor/beforeSubmitPrompt": {"event": "turn_start"},
    "cursor/stop": {"event": "turn_end"},
}
RECORDED = {
    (name := f"{file.parent.name}/{file.stem}"): load(name) for file in PAYLOADS.glob("*/*.json")
}


def parse(name, payload=None):
    return hosts.get(name.partition("/")[0]).parse(payload or load(name))


@pytest.mark.parametrize(("name", "fields"), EXPECTED.items(), ids=EXPECTED)
def test_payload_becomes_a_call(name, fields):
    call = parse(name)
    assert {field: getattr(call, field) for field in fields} == fields
    assert call.session


def test_an_event_without_a_use_is_ignored():
    assert parse("claude/SubagentStop") is None


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("claude/PostToolUse-mcp__gitnexus__impact", '{\n  "target"'),
        ("codex/PostToolUse-mcp__gitnexus__impact", '{\n  "target"'),
        ("gemini/AfterTool-mcp_gitnexus_impact", '{\n  "target"'),
        ("cursor/postToolUse-MCP-impact", '{"target"'),
        ("copilot/postToolUse-gitnexus-impact", "STUB_RESULT"),
        ("copilot/PostToolUse-gitnexus-impact-via-claude-settings", "STUB_RESULT"),
        ("opencode/tool.execute.after-gitnexus_impact", "STUB_RESULT"),
    ],
)
def test_a_result_is_the_servers_own_text(name, start):
    call = parse(name)
    assert (call.event, call.failed) == ("after_tool", False)
    assert call.result.startswith(start)


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        ("codex/PostToolUse-mcp__gitnexus__impact", {"tool_response": {"isError": True}}),
        ("cursor/postToolUse-MCP-impact", {"tool_output": '{"isError": true}'}),
        ("copilot/postToolUse-gitnexus-impact", {"toolResult": {"resultType": "failure"}}),
        ("copilot/preToolUse-gitnexus-impact", {"error": "no"}),
        ("opencode/tool.execute.after-gitnexus_impact", {"output": {"isError": True}}),
        ("opencode/tool.execute.after-bash", {"output": {"metadata": {"exit": 1}}}),
    ],
)
def test_a_failed_call_is_marked(name, failure):
    call = parse(name, load(name) | failure)
    assert (call.event, call.failed) == ("after_tool", True)


def test_a_patch_names_every_file_and_no_quoted_header():
    patch = (
        "*** Begin Patch\r\n*** Update File: a: b.py\r\n*** Move to: lib/b.py\n"
        "+*** Add File: quoted.py\n*** Delete File: /elsewhere/c.py\n*** End Patch\n"
    )
    paths = ("/repo/a: b.py", "/repo/lib/b.py", "/elsewhere/c.py")
    codex = "codex/PreToolUse-apply_patch"
    assert parse(codex, with_arguments(load(codex), {"command": patch})).paths == paths
    assert (
        parse("copilot", {"cwd": "/repo", "toolName": "apply_patch", "toolArgs": patch}).paths
        == paths
    )
    opencode = {"input": {"tool": "apply_patch"}, "output": {"args": {"patchText": patch}}}
    assert parse("opencode", {"cwd": "/repo", **opencode}).paths == paths


@pytest.mark.parametrize(
    ("tool", "arguments", "fields"),
    [
        ("view", {"path": "src/calc.py", "view_range": [1, 9]}, {"paths": CALC, "ranged": True}),
        ("Read", {"path": "src/calc.py"}, {"kind": "read", "tool": "view", "ranged": False}),
        ("grep", {"paths": ["a", "b"]}, {"kind": "search", "paths": ("/repo/a", "/repo/b")}),
        ("grep", {"glob": "*.rst", "type": "py"}, {"globs": ("*.rst", "*.py")}),
        ("bash", '{"command": "ls"}', {"command": "ls"}),
    ],
)
def test_copilots_tool_arguments(tool, arguments, fields):
    call = parse("copilot", {"cwd": "/repo", "toolName": tool, "toolArgs": arguments})
    assert {field: getattr(call, field) for field in fields} == fields


def test_opencode_takes_the_longest_server_name():
    servers = {"code": ["other"], "code graph": ["npx", "gitnexus", "mcp"]}
    call = parse("opencode", {"servers": servers, "input": {"tool": "code_graph_api_impact"}})
    assert (call.server, call.tool) == ("code graph", "api_impact")
    assert call.server_command == "npx gitnexus mcp"


def test_a_subagent_stays_in_its_parents_conversation():
    subagent = {"agentId": "child", "parentAgentId": "parent"}
    for host, payload in (
        ("copilot", {"sessionId": "parent", "agentName": "general-purpose", **subagent}),
        ("copilot", {"sessionId": "child", "toolName": "bash", **subagent}),
        ("opencode", {"parent": "parent", "input": {"tool": "bash", "sessionID": "child"}}),
    ):
        call = parse(host, payload)
        assert (call.session, call.agent) == ("parent", "child")


def test_claude_code_started_from_copilots_shell_is_still_claude_code(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert hosts.sender("claude", load("claude/PreToolUse-Bash")).name == "claude"
    stop = load("claude/Stop") | {"timestamp": "2026-01-01T00:00:00Z"}
    assert hosts.sender("claude", stop).name == "copilot"


@pytest.mark.parametrize("name", ["cursor/beforeMCPExecution-impact", "cursor/beforeSubmitPrompt"])
def test_cursor_gets_no_context_where_it_would_be_off_schema(name):
    warning = Verdict(action="warn", rule="any", message="text")
    assert hosts.get("cursor").reply(load(name), parse(name), warning) is None


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "x", "{", "{}", "\0", "mcp__"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "args"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def fields_of(document):
    for key, value in document.items():
        yield document, key
        if isinstance(value, dict):
            yield from fields_of(value)


@settings(max_examples=25)
@given(junk=JSON)
def test_a_field_of_the_wrong_type_never_breaks_a_host(junk):
    for name, payload in RECORDED.items():
        for holder, key in list(fields_of(payload)):
            kept, holder[key] = holder[key], junk
            try:
                call = parse(name, payload)
            finally:
                holder[key] = kept
            assert call is None or (call.cwd and isinstance(call.arguments, dict))
