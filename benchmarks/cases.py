"""Each case gives rows of: what, milliseconds or megabytes, what they are divided by, the limit."""

import os
import sys
import time
from typing import NamedTuple

from benchmarks import measure
from benchmarks.trees import GIT_STATUS
from tests.support import sandbox
from tests.support.mcp_client import McpClient
from tests.support.tools import tool

# Times `python -c pass`.
NO_CHECK_LIMIT = 2.0
GATE_OR_NOTE_LIMIT = 4.5  # these load most of what a graph call does

# Answers every request at once, so that what is left of a round trip is the proxy.
_ECHO_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = {"content": [{"type": "text", "text": "{}"}]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


class Row(NamedTuple):
    what: str
    value: float
    reference: float | None = None  # None: the value is megabytes, and is held against the limit
    against: str = ""
    limit: float | None = None


def against_baseline(what, tree, rounds, limit, action):
    ms = measure.medians(rounds, case=action, **tree.baselines())
    return Row(what, ms["case"], ms["python"] + ms["git"], "baseline", limit)


def against_python(what, tree, rounds, limit, action):
    ms = measure.medians(rounds, case=action, python=tree.baselines()["python"])
    return Row(what, ms["case"], ms["python"], "`python -c pass`", limit)


def fresh_query(tree, rounds, label, limit):
    row = against_baseline(
        f"Query, no drift, {label}", tree, rounds, limit, tree.call(tree.query_payload())
    )
    assert tree.events()[-1]["rule"] == "fresh"
    return row


def no_check(tree, rounds, label):
    for what, name, arguments in (
        ("Call that needs no check", "Bash", {"command": "ls -l"}),
        ("The same, a search with no gate on", "Bash", {"command": "grep -rn function_7 src"}),
        ("The same, another server's tool", "mcp__tracker__create_issue", {"title": "Slow"}),
    ):
        action = tree.call(tree.payload(name, arguments))
        yield against_python(f"{what}, {label}", tree, rounds, NO_CHECK_LIMIT, action)


def drifting_queries(tree, rounds):
    tree.edit(*tree.files[:: len(tree.files) // 5][:5])
    blocked = tree.call(tree.query_payload(), blocked=True)
    yield against_baseline("Query, five drifting files", tree, rounds, 3.0, blocked)
    tree.git("commit", "--allow-empty", "-m", "HEAD moves on")
    yield against_baseline("The same, with HEAD past the index", tree, rounds, 3.0, blocked)
    tree.configure(driftRefreshThreshold=10)
    related = tree.call(tree.query_payload("function_0"))
    yield against_baseline("The same, below the threshold", tree, rounds, 3.0, related)
    tree.configure(driftRefreshThreshold=3)
    tree.git("restore", ".")


def proxy(tree, rounds):
    server = [sys.executable, "-c", _ECHO_SERVER]
    tree.configure(engineCommand=server)
    with (
        McpClient(server, tree.root, dict(os.environ)) as direct,
        McpClient([sandbox.BIN / "gitnexus-kit", "mcp"], tree.root, dict(os.environ)) as proxied,
    ):
        ms = measure.medians(
            rounds,
            direct=lambda: direct.call("impact", target="function_7"),
            proxied=lambda: proxied.call("impact", target="function_7"),
            git=measure.process(GIT_STATUS, tree.root),
        )
    assert (tree.events()[-1]["host"], tree.events()[-1]["rule"]) == ("proxy", "fresh")
    return Row("Added by the proxy", ms["proxied"] - ms["direct"], ms["git"], "`git status`", 2.0)


def commit(tree, rounds):
    """With an indexer that does not finish for as long as the case runs."""
    gate = tree.write(".git/gate", "")
    tree.configure(autoRefresh=True, engineCommand=[sys.executable, "-IS", str(sandbox.STANDIN)])

    def committing(*options):
        def action():
            tree.edit(tree.files[0])
            tree.git(*options, "commit", "-qam", "change")

        return action

    actions = {"hooks": committing(), "bare": committing("-c", f"core.hooksPath={os.devnull}")}
    actions["python"] = tree.baselines()["python"]
    for what, hold, between in (
        ("Added to a commit that starts a refresh", "", tree.settle),
        ("Added to a commit while the indexer hangs", str(gate), lambda: time.sleep(0.05)),
    ):
        tree.instruct_standin(hold=hold)
        ms = measure.medians(rounds, between, **actions)
        yield Row(what, ms["hooks"] - ms["bare"], ms["python"], "`python -c pass`", 5.0)
    gate.unlink()
    tree.settle()
    assert tree.standin_runs()
    tree.configure(autoRefresh=False)


def gated(tree, rounds):
    gates = ("search", "read", "impactBeforeEdit", "detectChangesBeforeCommit")
    tree.configure(gates=dict.fromkeys(gates, "block"))
    read = {"file_path": str(tree.root / tree.files[0])}
    for what, name, arguments, limit in (
        ("a shell command", "Bash", {"command": "pytest -q tests"}, NO_CHECK_LIMIT),
        ("a text search", "Bash", {"command": "grep -rn 'TODO\\|FIXME' src"}, GATE_OR_NOTE_LIMIT),
        ("a short file's read", "Read", read, GATE_OR_NOTE_LIMIT),
    ):
        action = tree.call(tree.payload(name, arguments))
        yield against_python(f"All gates on: {what}", tree, rounds, limit, action)
    tree.configure(gates={})


def notes(tree, rounds):
    for number, path in enumerate(tree.files[:1000]):
        header = f"version: 1\nkind: gotcha\ntitle: Note {number}\nanchors: [{path}]\n"
        tree.write(f".gitnexus-kit/notes/note-{number}.md", f"---\n{header}---\nMind this.\n")
    read = {"file_path": str(tree.root / tree.files[0])}
    assert "Mind this" in tree.claude("Read", read, session_id="first")[1]
    action = tree.call(tree.payload("Read", read))
    return against_python(
        "Read of a noted file, 1,000 notes", tree, rounds, GATE_OR_NOTE_LIMIT, action
    )


def memory(tree):
    def peak():
        return measure.peak_megabytes(tree.hook_argv(), tree.root, tree.query_payload())

    yield Row("Peak memory of a query", peak(), limit=60)
    tree.configure(checkTimeoutSeconds=20)
    (tree.state / tree.engine / "stat-cache").unlink()
    yield Row("Peak memory while the stat cache is first built", peak(), limit=150)
    assert tree.events()[-1]["rule"] == "fresh"


def engine_status(tree, label):
    status = measure.process([tool("gitnexus"), "status"], tree.root)
    return against_baseline(f"For comparison: `gitnexus status`, {label}", tree, 3, None, status)
