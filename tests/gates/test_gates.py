"""The gates through the installed guard. Each pass stands beside a block of a like call."""

import itertools
import json
import sys

import pytest

from tests.support.sandbox import THREE_FILES

SEARCH = ("Bash", {"command": "rg 'def login'"})
READ = ("Read", {"file_path": "src/long.py"})
EDIT = ("Edit", {"file_path": "src/auth.py", "old_string": "user", "new_string": "name"})
COMMIT = ("Bash", {"command": "git commit -am 'Change it'"})
CALLS = {
    "search": (SEARCH, "gate-search", "grepRedirects"),
    "read": (READ, "gate-read", "readRedirects"),
    "impactBeforeEdit": (EDIT, "gate-impact", "impactGate"),
    "detectChangesBeforeCommit": (COMMIT, "gate-commit", "commitGate"),
}
ANSWER = '{"target": {"name": "login"}, "impactedCount": 1}'
_SESSIONS = itertools.count()


def anew(box, tool, arguments):
    """The action for an agent that has done nothing yet."""
    return box.claude(tool, arguments, session_id=f"new-{next(_SESSIONS)}")[0]


def shell(box, line):
    return anew(box, "Bash", {"command": line})


def all_four(box):
    return [anew(box, *call) for call, _, _ in CALLS.values()]


def edit_of(path, new="b"):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": new}


def answer(box, tool, arguments, text=ANSWER, event="PostToolUse", **fields):
    response = [{"type": "text", "text": text}]
    box.claude(f"mcp__gitnexus__{tool}", arguments, event=event, tool_response=response, **fields)


def logged(box):
    gates = [event for event in box.events() if event.get("rule", "").startswith("gate-")]
    return [(event["action"], event["rule"], event["counters"]) for event in gates]


def test_cursor_sends_no_range_so_only_its_shell_reads_are_gated(gated):
    def send(tool, arguments):
        fields = {"cursor_version": "2.0", "workspace_roots": [str(gated.root)]}
        return gated.hook("cursor", gated.claude_payload(tool, arguments, "preToolUse", **fields))

    assert send(*READ) is None
    assert "gate-read" in send("Shell", {"command": "cat src/long.py"})["agent_message"]


@pytest.mark.parametrize("gate", CALLS)
def test_block_then_repeat_then_advise_then_off(gated, gate):
    call, rule, counter = CALLS[gate]
    gated.edit("src/util.py")
    action, message = gated.claude(*call)
    assert action == "block" and message.endswith(f"repeat the same call. [gitnexus-kit: {rule}]")
    assert "No part of" not in message
    assert gated.claude(call[0], {**call[1], "description": "again"}) == ("pass", "")
    assert gated.claude(*call) == ("pass", "")
    assert logged(gated) == [("block", rule, [counter]), ("pass", rule, ["overrides"])]
    assert gated.claude(*call, agent_id="subagent")[0] == "block"

    gated.configure(gates={gate: "advise"})
    assert [gated.claude(*call, session_id="advised")[0] for _ in range(2)] == ["warn", "pass"]
    assert logged(gated)[3:] == [("warn", rule, [counter])]
    gated.configure(gates={gate: "off"})
    assert anew(gated, *call) == "pass"
    assert not any(word in json.dumps(gated.events()) for word in ("login", "src/", "Change it"))


def test_gates_stand_aside_whenever_the_graph_could_not_answer(gated):
    gated.edit("src/util.py")
    assert all_four(gated) == ["block"] * 4
    gated.kit("fallback", "trying it")
    assert all_four(gated) == ["pass"] * 4
    gated.kit("fallback", "--off")
    gated.edit("src/db.py", "src/app.py")
    assert all_four(gated) == ["pass", "pass", "pass", "block"]  # detect_changes only warns
    gated.git("commit", "-qm", "behind", "src/db.py")
    assert all_four(gated) == ["pass"] * 4
    gated.index()  # fresh, but the table is of the index before
    assert all_four(gated) == ["pass", "pass", "pass", "block"]


@pytest.mark.parametrize("settings", [{}, {"driftRefreshThreshold": 0, "mode": "warn"}])
def test_drift_that_touches_the_question_opens_the_gate(gated, settings):
    gated.configure(**settings)
    gated.edit("src/util.py")
    assert all_four(gated)[:3] == ["block"] * 3
    gated.edit("src/util.py", text="login(1)\n")
    gated.edit("src/long.py")
    assert all_four(gated)[:3] == ["pass"] * 3


def test_a_gate_does_not_block_when_it_cannot_remember(gated):
    (gated.state / "conversations").write_text("in the way")
    gated.edit("src/util.py")
    assert all_four(gated) == ["pass"] * 4
    (gated.state / "conversations").unlink()
    assert all_four(gated) == ["block"] * 4


def test_one_repeat_passes_a_compound_line_that_meets_three_gates(gated):
    gated.edit("src/util.py")
    call = {"command": "rg first_half; cat src/long.py && git commit -am x"}
    action, message = gated.claude("Bash", call)
    assert action == "block" and message.count("No part of this command line ran") == 1
    assert all(rule in message for rule in ("gate-search", "gate-read", "gate-commit"))
    assert gated.claude("Bash", call) == ("pass", "")
    assert gated.count("overrides") == 3


@pytest.mark.parametrize("first_call_reaches", [("cursor", "claude"), ("claude",)])
def test_a_second_set_of_hooks_is_no_repeat(gated, first_call_reaches):
    payload = {
        "cursor_version": "3",
        "conversation_id": "one",
        "workspace_roots": [str(gated.root)],
        "hook_event_name": "preToolUse",
        "tool_name": "Grep",
        "tool_input": {"pattern": "first_half"},
    }
    assert all(gated.hook(route, payload)["permission"] == "deny" for route in first_call_reaches)
    assert (gated.count("grepRedirects"), gated.count("overrides")) == (1, 0)
    assert [gated.hook(route, payload) for route in ("claude", "cursor")] == [None, None]
    assert (gated.count("grepRedirects"), gated.count("overrides")) == (1, 1)


def test_a_search_passes_once_the_graph_was_asked_about_that_symbol(gated):
    answer(gated, "context", {"name": "login"})
    assert gated.claude(*SEARCH)[0] == "pass"
    assert gated.claude("Grep", {"pattern": "login\\(|first_half"})[0] == "block"


def test_only_a_long_source_file_read_whole_gets_its_outline(gated):
    message = gated.claude(*READ)[1]
    assert "400 lines" in message and "first_half 1-200, second_half 201-400" in message
    assert shell(gated, "cd src && cat -n long.py") == "block"
    assert anew(gated, "Read", {**READ[1], "offset": 1, "limit": 50}) == "pass"
    for line in ("sed -n 1,80p src/long.py", "cat src/long.py | wc", "cat long.txt src/db.py x.py"):
        assert shell(gated, line) == "pass"
    gated.configure(longFileLines=401)
    assert anew(gated, *READ) == "pass"


def test_only_files_that_other_source_uses_are_gated_for_edits(gated):
    message = gated.claude(*EDIT)[1]
    assert 'impact(target="login", file_path="src/auth.py", direction="upstream")' in message
    for path in ("src/db.py", "src/new.py", "tests/helpers.py", "README.md", "../auth.py"):
        assert anew(gated, *edit_of(path)) == "pass"


def test_only_a_completed_impact_call_on_the_file_opens_it(gated):
    login, edits = {"target": "login"}, (edit_of("src/auth.py", str(n)) for n in itertools.count())
    for attempt in (
        lambda: gated.ask("impact", **login),  # begun, and never ended
        lambda: answer(gated, "impact", login, event="PostToolUseFailure"),
        lambda: answer(gated, "impact", login, '{\n  "error": "The database is locked"}'),
        lambda: answer(gated, "impact", login, '{"status":"ambiguous"}'),
        lambda: answer(gated, "impact", {"target": "first_half"}),
        lambda: answer(gated, "context", {"name": "login"}),
        lambda: answer(gated, "impact", login, agent_id="subagent"),
    ):
        attempt()
        assert gated.claude(*next(edits))[0] == "block"
    answer(gated, "impact", login)
    assert gated.claude(*next(edits))[0] == "pass"
    assert gated.count("overrides") == 0


def test_a_call_by_node_id_opens_the_file_that_the_id_starts_with(gated):
    answer(gated, "impact", {"target_uid": "src_long_first_half"})
    assert gated.claude(*EDIT)[0] == "block"
    assert gated.claude(*edit_of("src/long.py"))[0] == "pass"


def test_a_patch_names_all_its_gated_files_in_one_block(gated):
    patch = "*** Begin Patch\n*** Update File: src/auth.py\n*** Update File: src/long.py\n"
    payload = gated.claude_payload("apply_patch", {"command": patch})
    reason = gated.hook("codex", payload)["hookSpecificOutput"]["permissionDecisionReason"]
    assert "src/auth.py is used" in reason and "src/long.py is used" in reason
    assert gated.hook("codex", payload) is None
    assert (gated.count("impactGate"), gated.count("overrides")) == (1, 1)


def test_a_commit_is_gated_by_the_source_that_it_would_hold(gated, tmp_path):
    gated.edit("src/util.py", "README.md")
    gated.write("src/new.py", "x = 1\n")
    gated.git("add", "README.md")
    gated.git("init", "-q", tmp_path / "other")
    heredoc = "\"$(cat <<'EOF'\nIt's done (really)\nEOF\n)\""
    lines = {
        "git commit -m docs": "pass",
        "git commit -m -a": "pass",
        "git commit -am all": "block",
        "git commit -a --dry-run": "pass",
        "git commit -m one README.md": "pass",
        "git -C src commit -m one -- util.py": "block",
        "git add README.md && git commit -m docs": "pass",
        f"git add src/new.py && git commit -m {heredoc}": "block",
        "git add -A; git -c user.name=x commit -m all": "block",
        "git commit -m docs && git add .": "pass",
        "git -C ../other commit -am elsewhere": "pass",
        "echo git commit -a; git log --grep commit": "pass",
        "gitnexus detect-changes && git commit -am checked": "warn",  # only of the drift
    }
    assert {line: shell(gated, line) for line in lines} == lines
    gated.git("add", "src/util.py")
    assert shell(gated, "git commit -m staged") == "block"


def test_git_walks_only_as_much_of_the_tree_as_the_commit_takes(gated, tmp_path):
    def scans(line):
        trace = tmp_path / f"trace-{next(_SESSIONS)}"
        gated.claude("Bash", {"command": line}, env={"GIT_TRACE": str(trace)})
        lines = trace.read_text().splitlines()
        return [each.partition("--no-renames ")[2] for each in lines if "git status" in each]

    gated.edit("README.md")
    assert scans("git commit -m docs") == []
    assert scans("git add README.md && git commit -m docs") == [
        "-uall --ignore-submodules=none -- README.md"
    ]
    assert scans("git commit -am docs") == ["-uno --ignore-submodules=none --"]


def test_the_limit_on_files_is_of_the_commit_and_not_of_the_tree(gated):
    for number in range(501):
        gated.write(f"generated/m{number}.py", "")
    gated.edit("src/util.py")
    assert shell(gated, "git add . && git commit -m all") == "pass"
    assert anew(gated, *COMMIT) == "block"
    answer(gated, "detect_changes", {})
    assert gated.claude(*COMMIT)[0] == "pass"


def test_the_bare_name_of_a_field_may_be_a_key(gated):
    assert shell(gated, "rg 'self\\.max_users'") == "block"
    assert shell(gated, "rg max_users") == "pass"


def test_detect_changes_covers_the_content_that_it_saw(gated):
    gated.edit("src/util.py")
    answer(gated, "detect_changes", {}, '{"error": "git diff failed"}')
    assert gated.claude(*COMMIT)[0] == "block"
    gated.edit("src/util.py")
    answer(gated, "detect_changes", {})
    assert gated.claude(*COMMIT)[0] == "pass"
    gated.edit("src/util.py")
    assert gated.claude(*COMMIT)[0] == "block"


def test_cursor_opens_the_commit_gate_without_naming_the_server(gated):
    gated.edit("src/util.py")
    base = {"cursor_version": "3", "workspace_roots": [str(gated.root)], "conversation_id": "asked"}
    done = {"tool_name": "MCP:detect_changes", "tool_input": {}, "tool_output": ANSWER}
    gated.hook("cursor", {**base, **done, "hook_event_name": "postToolUse"})
    commit = {**base, "hook_event_name": "beforeShellExecution", "command": "git commit -am x"}
    assert gated.hook("cursor", commit) is None
    assert gated.hook("cursor", {**commit, "conversation_id": "not"})["permission"] == "deny"


def modules_loaded(box, tool, arguments):
    payload = json.dumps(box.claude_payload(tool, arguments))
    script = "import sys; from gitnexus_kit.guard.entry import main; sys.argv[1:] = ['claude']; "
    script += "import os; os._exit = lambda code: None; "
    script += "before = set(sys.modules); main(); print(*set(sys.modules) - before)"
    return set(box.run(sys.executable, "-c", script, input=payload).stdout.split("\n")[-2].split())


def test_a_call_that_is_no_symbol_search_sweeps_nothing_and_loads_little(gated):
    costly = {"gitnexus_kit.freshness.stat_cache", "subprocess", "dataclasses"}
    assert "gitnexus_kit.freshness.stat_cache" in modules_loaded(gated, *SEARCH)
    for call in (
        ("Bash", {"command": "rg -n 'TODO|FIXME' src | head; git log --grep commit"}),
        ("Bash", {"command": "rg first_half -g '*.rst'; rg login; cat src/db.py"}),
        ("Grep", {"pattern": "not_in_the_graph"}),
        ("Read", {"file_path": "src/db.py"}),
        edit_of("src/db.py"),
    ):
        assert not costly & modules_loaded(gated, *call)
    gated.configure(gates={})
    gated.ask()  # it compiles the new settings
    assert not [name for name in modules_loaded(gated, *SEARCH) if "gates" in name]


def test_edits_stop_paying_for_checks_once_the_file_has_changed(gated):
    gated.edit(*THREE_FILES)
    assert "gitnexus_kit.freshness.stat_cache" in modules_loaded(gated, *EDIT)
    assert "gitnexus_kit.freshness.stat_cache" not in modules_loaded(gated, *EDIT)
