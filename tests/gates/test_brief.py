import re
import shutil

from tests.support.sandbox import THREE_FILES, wait_until

SEARCH = ("Bash", {"command": "rg 'def login'"})


def brief(box, event="SessionStart", **fields):
    payload = {"hook_event_name": event, "cwd": str(box.root), "session_id": "session", **fields}
    text = box.hook("claude", payload)["hookSpecificOutput"]["additionalContext"]
    assert len(text.splitlines()) <= 10
    return text


def test_the_brief_follows_the_true_state(indexed):
    text = brief(indexed)
    assert "matches the working tree" in text and "`impact`" in text and "asked first" not in text
    indexed.edit(*THREE_FILES)
    text = brief(indexed)
    assert "behind 3 files: src/app.py" in text and "No refresh is running" in text
    indexed.kit("fallback", "line one\n" * 20)
    assert "a fallback was granted" in brief(indexed)
    shutil.rmtree(indexed.root / ".gitnexus")
    text = brief(indexed)
    assert "is missing" in text and "`impact`" not in text


def test_the_brief_tells_of_the_refresh_that_the_start_began(indexed, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    indexed.instruct_standin(hold=str(hold))
    indexed.configure(autoRefresh=True)
    indexed.edit(*THREE_FILES)
    assert re.search("A refresh is (queued|running|still running)", brief(indexed))
    wait_until(indexed.standin_runs)
    assert "running, for" in brief(indexed, "SubagentStart", agent_id="sub")


def test_a_start_names_the_gates_and_resets_no_one(gated):
    assert gated.claude(*SEARCH)[0] == "block"
    assert "a search for a symbol" in brief(gated, session_id="second")
    assert "a search for a symbol" in brief(gated, "SubagentStart", agent_id="sub")
    assert gated.claude(*SEARCH)[0] == "pass"


def test_a_brief_and_a_gate_do_without_a_check_that_takes_too_long(gated, monkeypatch):
    monkeypatch.setenv("GITNEXUS_KIT_ASIDE_TIMEOUT_SECONDS", "0")
    assert "takes longer than a call may wait" in brief(gated)
    assert gated.claude(*SEARCH)[0] == "pass"
    assert gated.ask() == ("pass", "")
    monkeypatch.setenv("GITNEXUS_KIT_ASIDE_TIMEOUT_SECONDS", "60")
    assert gated.claude(*SEARCH)[0] == "block"
