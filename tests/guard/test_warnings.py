import json

import pytest

from tests.support.sandbox import THREE_FILES

IMPACT = "mcp__gitnexus__impact"


def after(box, answer, **arguments):
    response = [{"type": "text", "text": json.dumps(answer)}]
    return box.claude(IMPACT, arguments, event="PostToolUse", tool_response=response)


def test_drift_that_has_no_bearing_is_told_once_per_agent_and_set_of_files(indexed):
    indexed.edit("src/db.py")
    assert indexed.ask()[0] == "warn"
    assert indexed.ask()[0] == "pass"
    assert indexed.claude(IMPACT, {}, agent_id="subagent")[0] == "warn"
    assert indexed.claude(IMPACT, {}, session_id="another")[0] == "warn"
    assert indexed.ask()[0] == "pass"
    indexed.edit("src/app.py")
    assert indexed.ask()[0] == "warn"
    assert indexed.count("staleAnswersWarned") == indexed.count("graphCalls") == 6


@pytest.mark.parametrize("trouble", ["none", "failed refresh", "warn mode"])
def test_each_affected_answer_is_marked_each_time(indexed, trouble):
    # `main` gains a callee, in lines that do not hold its name.
    indexed.edit("src/app.py", text="    from src.db import connect\n    connect()\n")
    asked = ["main"]
    if trouble == "failed refresh":
        indexed.instruct_standin(fail="out of memory")
        indexed.kit("refresh", check=False)
        asked.append("connect")
    elif trouble == "warn mode":
        indexed.configure(mode="warn")
        asked.append("connect")
    else:
        indexed.configure(blockWhenTargetChanged=False)
    assert indexed.ask("context", name="helper")[0] == "warn"
    for name in asked * 2:
        action, message = indexed.ask("context", name=name)
        assert (action, "src/app.py" in message) == ("warn", True), name


def test_an_answer_that_cannot_be_checked_says_so_each_time(indexed):
    for _ in range(2):
        assert "another branch" in indexed.ask(target="helper", branch="other")[1]
    indexed.edit("src/db.py")
    for _ in range(2):
        assert "another branch" in indexed.ask(target="helper", branch="other")[1]


def test_calls_that_overlap_are_each_marked_by_a_host_that_warns_afterwards(indexed):
    indexed.edit("src/db.py", text="def disconnect():\n    pass\n")

    def send(event, direction):
        payload = {
            "hook_event_name": event,
            "cwd": str(indexed.root),
            "tool_name": "mcp_gitnexus_overview",
            "tool_input": {"direction": direction},
            "tool_response": {"llmContent": "answer"},
        }
        return json.dumps(indexed.hook("gemini", payload))

    for direction in ("upstream", "downstream"):
        send("BeforeTool", direction)
    for direction in ("upstream", "downstream"):
        assert "src/db.py" in send("AfterTool", direction)


def test_files_in_the_answer_are_marked(indexed):
    answer = [{"filePath": "src/app.py"}, {"id": "Function:src/db.py:connect"}, "lib/src/auth.py"]
    assert after(indexed, answer) == ("pass", "")
    indexed.edit("src/app.py", "src/auth.py")
    (indexed.root / "src/db.py").unlink()
    message = after(indexed, answer)[1]
    assert "changed since indexing: src/app.py." in message
    assert "no longer there: src/db.py." in message
    assert after(indexed, {"filePath": "src/util.py"}) == ("pass", "")


def test_not_found_names_the_file_that_now_holds_the_symbol(indexed):
    indexed.write("src/new.py", "def brand_new(): pass\n")
    message = after(indexed, "No node matching brand_new", target="brand_new")[1]
    assert "brand_new is not in the graph yet; it now occurs in src/new.py" in message
    assert after(indexed, {"error": "Target 'other' not found"}, target="other") == ("pass", "")


def test_a_fallback_lifts_blocks_until_it_ends(indexed):
    indexed.edit(*THREE_FILES)
    indexed.kit("fallback", "the indexer is slow")
    action, message = indexed.ask()
    assert action == "warn"
    assert "the indexer is slow" in message
    assert indexed.status()["phase"] == "classical_fallback"
    indexed.kit("fallback", "--off")
    assert indexed.ask()[0] == "block"
    indexed.kit("fallback", "brief", "--minutes", "0.000001")
    assert indexed.ask()[0] == "block"
    assert indexed.count("classicalFallbackGranted") == 2


def test_the_way_out_works_when_the_kit_is_not_on_path(indexed):
    indexed.edit(*THREE_FILES)
    bare = {"PATH": "/usr/bin:/bin"}
    indexed.kit("init", "--host", "claude", "--no-index")
    indexed.write("gitnexus-kit", "a file of the project's, which must not be suggested")
    hooks = json.loads((indexed.root / ".claude/settings.local.json").read_text())["hooks"]
    installed = hooks["PreToolUse"][0]["hooks"][0]["command"]
    reply = indexed.hook("claude", indexed.claude_payload(IMPACT, {}), installed, env=bare)
    message = reply["hookSpecificOutput"]["permissionDecisionReason"]
    command = message.partition("without the graph: ")[2].partition(" [")[0]
    indexed.run("sh", "-c", command, env=bare)
    assert indexed.ask()[0] == "warn"


def test_the_warning_comes_again_when_the_same_file_drifts_from_a_new_index(indexed):
    for _ in range(2):
        indexed.index()
        indexed.edit("src/db.py")
        assert indexed.ask()[0] == "warn"


def test_a_query_that_follows_a_refresh_on_one_line_is_not_blocked(indexed):
    indexed.edit(*THREE_FILES)
    for first, action in (("refresh", "pass"), ("refresh --background", "block")):
        line = f"gitnexus-kit {first} && gitnexus impact login"
        assert indexed.claude("Bash", {"command": line})[0] == action
