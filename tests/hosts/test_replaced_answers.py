"""A verdict's `answer` reaches the model in place of the result, and else its message does."""

import json
import shlex

import pytest

from gitnexus_kit import hosts
from tests.hosts.routes import QUESTION, ROUTES, load, nested, with_arguments
from tests.support.sandbox import BIN

# The guard, with a repair that only shows what it was given.
GUARD = """
from gitnexus_kit.guard import answers, entry, judge
from gitnexus_kit.model import Verdict

def mark(context, call):
    answer = "repaired: " + context.call.result
    return [Verdict("warn", "a", "the finding", answer=answer), Verdict("warn", "b", "another")]

def judge_all(context, calls):
    return [Verdict("block", "c", f"replaceable: {context.call.is_replaceable}")]

answers.mark, judge.judge_all = mark, judge_all
entry.main()
"""
TEXT = '{\n  "target": "grüße"\n}\n\n---\n**Next:** go on'
REPAIRED = f"repaired: {TEXT}"
BLOCKS = [{"type": "text", "text": REPAIRED}]
COPILOT = {
    "additionalContext": "another",
    "modifiedResult": {"resultType": "success", "textResultForLlm": REPAIRED},
}
CURSOR = {"additional_context": "another", "updated_mcp_tool_output": {"content": BLOCKS}}
BOTH = "the finding\nanother"
REPLIES = {
    "claude": nested("PostToolUse", additionalContext="another", updatedMCPToolOutput=BLOCKS),
    "cursor": CURSOR,
    "cursor-through-claude": CURSOR,
    "copilot": COPILOT,
    "copilot-through-claude": COPILOT,
    "opencode": {"context": "another", "answer": REPAIRED},
    "codex": nested("PostToolUse", additionalContext=BOTH),
    "gemini": nested("AfterTool", additionalContext=BOTH),
}


def send(box, wired_for, payload, *options):
    command = shlex.join([str(BIN / "python"), "-c", GUARD, wired_for, *options])
    return box.hook(wired_for, payload, command)


def answered(box, route, text=TEXT):
    payload = route.payload(box, route.query[1])
    blocks = [{"type": "text", "text": text, "annotations": {"audience": ["assistant"]}}]
    if "tool_result" in payload:
        return payload | {"tool_result": {"result_type": "success", "text_result_for_llm": text}}
    results = {
        "claude": {"tool_response": blocks},
        "codex": {"tool_response": {"content": blocks}},
        "gemini": {"tool_response": {"llmContent": text}},
        "cursor": {"tool_output": json.dumps({"content": blocks, "isError": False})},
        "copilot": {"toolResult": {"resultType": "success", "textResultForLlm": text}},
        "opencode": {"output": {"content": blocks, "isError": False}, "takesAnswer": True},
    }
    return payload | results[route.host]


@pytest.mark.parametrize("name", ROUTES)
def test_the_model_gets_the_answer_or_its_message_and_the_guard_knows_which_before(indexed, name):
    route = ROUTES[name]
    assert send(indexed, route.wired_for, answered(indexed, route)) == REPLIES[name]

    before = route.payload(indexed, route.query[0]) | {"takesAnswer": True}
    expected = f"replaceable: {name not in ('codex', 'gemini')}"
    assert send(indexed, route.wired_for, before) == route.denial(expected)


def test_an_answer_that_the_host_would_cut_is_left_and_the_message_is_shown(indexed):
    payload = answered(indexed, ROUTES["claude"], "x" * 50_000)
    assert send(indexed, "claude", payload) == nested("PostToolUse", additionalContext=BOTH)


def test_a_failed_call_keeps_its_error(indexed):
    payload = load("claude/PostToolUseFailure-mcp__gitnexus__impact", indexed.root)
    assert send(indexed, "claude", payload) == nested("PostToolUseFailure", additionalContext=BOTH)


def test_of_two_scopes_that_get_one_payload_the_first_replaces_the_answer(indexed):
    payload = answered(indexed, ROUTES["claude"])
    assert send(indexed, "claude", payload, "--user") == REPLIES["claude"]
    assert send(indexed, "claude", payload) is None


def test_cursor_promises_no_repair_of_a_call_that_its_later_hook_will_not_recognise(indexed):
    (indexed.root / ".cursor/mcp.json").unlink()
    route = ROUTES["cursor"]
    reply = send(indexed, "cursor", route.payload(indexed, route.query[0]))
    assert reply == route.denial("replaceable: False")
    assert send(indexed, "cursor", answered(indexed, route)) is None


def test_claude_code_gets_a_shell_querys_answer_as_its_output(indexed):
    payload = load("claude/PostToolUse-Bash", indexed.root)
    payload["tool_input"] = {"command": "gitnexus impact helper"}
    banner = '  GitNexus Impact\n{"level":40}\n'
    payload["tool_response"] |= {"stdout": banner + TEXT, "stderr": "a warning"}
    streams = payload["tool_response"] | {"stdout": banner + REPAIRED}
    expected = nested("PostToolUse", additionalContext="another", updatedToolOutput=streams)
    assert send(indexed, "claude", payload) == expected


@pytest.mark.parametrize(
    ("arguments", "is_replaceable"),
    [
        ({"command": "cd src && npx gitnexus impact helper 2>&1"}, True),
        ({"command": "gitnexus impact helper | head"}, False),
        ({"command": "gitnexus impact helper > answer.json"}, False),
        ({"command": "gitnexus impact helper; gitnexus impact login"}, False),
        ({"command": "echo start && gitnexus impact helper"}, False),
        ({"command": "gitnexus impact helper &"}, False),
        ({"command": "gitnexus impact $NAME"}, False),
        ({"command": "xargs -n1 gitnexus impact < names"}, False),
        ({"command": "gitnexus impact 'helper"}, False),
        ({"command": "gitnexus impact helper", "run_in_background": True}, False),
    ],
)
def test_only_a_line_that_prints_one_answer_is_replaceable(arguments, is_replaceable):
    for name in ROUTES["claude"].shell:
        payload = with_arguments(load(f"claude/{name}"), arguments)
        assert hosts.get("claude").parse(payload).is_replaceable is is_replaceable


def test_vs_code_and_a_plugin_from_an_earlier_init_replace_nothing():
    vscode = with_arguments(load("claude/PostToolUse-mcp__gitnexus__impact"), QUESTION)
    assert not hosts.get("vscode").parse(vscode).is_replaceable
    opencode = load("opencode/tool.execute.after-gitnexus_impact")
    assert not hosts.get("opencode").parse(opencode).is_replaceable
