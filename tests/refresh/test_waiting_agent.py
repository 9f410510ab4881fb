"""The agent that waits comes first, and is told only what is true."""

import json
import os
import re
import subprocess
import threading

from tests.cache.test_history import WITH_AN_ID
from tests.support.sandbox import THREE_FILES, Sandbox, wait_until


def test_a_generator_that_rewrites_the_same_bytes_settles(indexed, gate):
    file, done = indexed.root / "src/db.py", threading.Event()
    content = file.read_bytes()

    def generate():
        while not done.wait(0.05):
            os.replace(indexed.write("../draft", content), file)

    generator = threading.Thread(target=generate)
    generator.start()
    try:
        indexed.instruct_standin(pause=0.3)
        indexed.kit("refresh")
        assert indexed.ask() == ("pass", "")
        indexed.edit("src/app.py")
        earlier_runs = len(indexed.standin_runs())
        indexed.kit("refresh")
        assert len(indexed.standin_runs()) == earlier_runs + 1
    finally:
        done.set()
        generator.join()


def test_an_edit_during_a_run_blocks_only_the_names_of_that_file(indexed, gate):
    indexed.instruct_standin(hold=str(gate), rehash=True)
    indexed.kit("refresh", "--background")
    indexed.wait_for_runs(1)
    indexed.write("src/auth.py", "def login(user):\n    return None\n")
    gate.unlink()
    indexed.settle()
    assert indexed.ask(target="helper")[0] == "warn"
    action, message = indexed.ask(target="login")
    assert action == "block"
    assert "src/auth.py may have changed while it was being indexed" in message
    assert "bear on this question" not in message


def test_a_query_takes_its_refresh_out_of_the_queue(auto, gate, tmp_path):
    other = Sandbox.create(tmp_path / "other")
    other.use_standin()
    other.edit("src/db.py")
    auto.edit(*THREE_FILES)
    auto.instruct_standin(hold=str(gate))
    other.claude("", {}, event="Stop")
    assert auto.wait_for_runs(1)["nice"] >= 10
    auto.instruct_standin()
    auto.claude("", {}, event="Stop")
    assert auto.status()["refresh"]["stage"] == "queued"
    assert "A refresh is queued" in auto.claude("", {}, event="SessionStart")[1]
    assert auto.ask() == ("pass", "")
    assert auto.wait_for_runs(2)["nice"] == os.nice(0)
    assert re.search(r"running for \d+ s", other.kit("status").stdout)


def test_a_refresh_that_waits_for_git_says_so_and_starts_for_a_query(hooked, gate):
    hooked.edit(*THREE_FILES)
    hooked.git("-c", f"core.hooksPath={os.devnull}", "commit", "-qam", "change")
    hold = f"while [ -e '{gate}' ]; do sleep 0.05; done"
    with subprocess.Popen(["git", "rebase", "-qf", "-x", hold, "HEAD~"], cwd=hooked.root):
        try:
            wait_until(lambda: hooked.status()["refresh"]["stage"] == "git", "a request")
            wait_until(lambda: hooked.status()["driftingFiles"] == 3, "the commit to be replayed")
            assert "waiting for git" in hooked.kit("status").stdout
            assert hooked.ask() == ("pass", "")
        finally:
            gate.unlink()


def test_a_normal_write_is_not_called_unfinished(auto, gate):
    auto.configure(refreshWaitSeconds=0)
    auto.instruct_standin(hold=str(gate))
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    metadata = auto.root / ".gitnexus/gitnexus.json"
    metadata.write_text(
        json.dumps({**json.loads(metadata.read_text()), "incrementalInProgress": 1})
    )
    message = auto.ask()[1]
    assert "is being written" in message and re.search(r"running, for \d+ s", message)
    assert "not finished" not in message + auto.kit("status").stdout


def test_an_agents_own_analyze_is_pointed_to_refresh(indexed):
    action, message = indexed.claude("Bash", {"command": "npx gitnexus analyze --index-only"})
    assert (action, "`gitnexus-kit refresh`" in message) == ("warn", True)
    assert indexed.claude("Bash", {"command": "echo gitnexus analyze"}) == ("pass", "")


def test_the_engines_own_commit_hook_is_explained_once(indexed):
    def after_commit():
        return indexed.claude("Bash", {"command": "git commit -m x"}, event="PostToolUse")[1]

    indexed.commit()
    assert after_commit() == ""
    indexed.write("../home/.claude/settings.json", '{"hooks": "node gitnexus-hook.cjs"}')
    assert "counts commits" in after_commit()
    assert after_commit() == ""


def test_a_first_call_is_told_of_an_unknown_history_and_starts_the_rebuild(auto, gate):
    auto.write(".gitnexus/lbug", WITH_AN_ID)
    auto.instruct_standin(hold=str(gate))
    for _ in range(2):
        action, message = auto.ask()
        assert action == "warn" and "unknown-history" in message
    assert "--force" in auto.wait_for_runs(1)["argv"]
    gate.unlink()
    auto.settle()
    assert auto.ask() == ("pass", "")
    assert auto.status()["historyKnown"] and len(auto.standin_runs()) == 1
