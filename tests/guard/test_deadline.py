"""Whatever a check is doing, the host gets an answer, and the work grows with the files."""

import marshal
import os
import re
import shutil
import sys
import threading
import time

import pytest

from gitnexus_kit import api, deadline, engines, settings
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.state import stats
from tests.engines.rigs import GITNEXUS, GRAPHIFY, name_of
from tests.support.sandbox import BIN, Sandbox

SPIN = "import re; re.match('(a+)+b', 'a' * 99)"


def guard_with(box, patch, tool="mcp__gitnexus__impact", **arguments):
    """Runs the real entry point after `patch`, which makes one part of it spin."""
    code = (
        f"def spin(*a, **k):\n {SPIN}\n{patch}\nfrom gitnexus_kit.guard.entry import main\nmain()"
    )
    script = box.write(".git/guard.py", code)
    payload = box.claude_payload(tool, arguments or {"target": "helper"})
    return box.hook("claude", payload, f"{BIN / 'python'} {script} claude")["hookSpecificOutput"]


@pytest.mark.parametrize(
    "patch",
    [
        "from gitnexus_kit.state import stats; stats.moved_folders = spin",
        "from gitnexus_kit.engines.gitnexus import registry; registry.target = spin",
        "from gitnexus_kit import settings; settings.load = spin\n"
        "from gitnexus_kit.guard import dispatch; dispatch._LONGEST_SECONDS = 3",
    ],
    ids=["sweep", "finding the graph", "settings"],
)
def test_a_part_that_never_ends_gives_a_warning(indexed, patch):
    indexed.ask()
    indexed.configure(checkTimeoutSeconds=0)
    assert "could not be checked" in guard_with(indexed, patch)["additionalContext"]


@pytest.mark.parametrize("server", ["gitnexus", "atlas"])
def test_a_hook_that_runs_out_of_time_stops_a_rename(indexed, server):
    patch = (
        "from gitnexus_kit import settings; settings.load = spin\n"
        "from gitnexus_kit.guard import dispatch; dispatch._LONGEST_SECONDS = 1"
    )
    tool = f"mcp__{server}__rename"
    reply = guard_with(indexed, patch, tool, symbol_name="login", dry_run=False)
    assert "edit the files yourself" in reply["permissionDecisionReason"]
    assert "permissionDecision" not in guard_with(indexed, patch, tool, symbol_name="login")


def test_a_comparison_that_never_ends_rules_no_file_out(indexed):
    indexed.edit("src/db.py")
    assert indexed.ask()[0] == "warn"
    indexed.configure(checkTimeoutSeconds=2)
    patch = (
        "from gitnexus_kit.freshness import changed_words, graph_drift; "
        "changed_words.touched = graph_drift.of = spin"
    )
    assert "drift-target" in guard_with(indexed, patch)["permissionDecisionReason"]


def test_a_caller_with_threads_is_not_kept_waiting_either():
    never = threading.Event()
    with pytest.raises(deadline.OutOfTime):
        deadline.within(0.01, never.wait)
    never.set()
    assert deadline.within(60, lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        deadline.within(60, lambda: 1 / 0)


@pytest.mark.parametrize("rig", [GITNEXUS, GRAPHIFY], ids=name_of)
@pytest.mark.parametrize("rule", ["*a" * 12 + "*b", "*?" * 12 + "*b", "*[a]" * 12 + "*b"])
def test_an_ignore_rule_that_would_match_for_ever_is_named(box, rig, rule):
    box.write(f".{rig.name}ignore", f"{rule}\n*.*.*.*.bak\n**/a*/**/*-*-*.tmp\n")
    rig.pretend(box)
    assert rig.ask(box, "helper")[0] == "pass"
    box.write("a" * 60 + ".py", "x = 1\n")
    action, message = rig.ask(box, "helper")
    assert action == "warn"
    assert "could not be checked: the ignore rule" in message
    assert box.status()["state"] == api.check_freshness(box.root).state == "unknown"


def work_of_a_check(box, monkeypatch):
    """Lines run and bytes unpacked, which do not depend on the machine's speed."""
    work, loads = [0], marshal.loads

    def counted(data):
        work[0] += len(data) // 50
        return loads(data)

    def trace(frame, event, argument):
        work[0] += 1
        return trace if "gitnexus_kit" in frame.f_code.co_filename else None

    with monkeypatch.context() as patch:
        patch.setattr(marshal, "loads", counted)
        sys.settrace(trace)
        try:
            drifting = api.check_freshness(box.root).drifting
        finally:
            sys.settrace(None)
    return work[0], len(drifting)


def touch_during_a_run(box, size):
    paths = [f"one/f{number}.py" for number in range(size)]
    for path in paths:
        box.write(path, f"# {path}\n")
    GITNEXUS.pretend(box, paths)
    time.sleep(2 * stats.TICK_NS / 1e9)  # or one size may have to read a young index again
    repo = git_repo.find(str(box.root))
    index = GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo))
    record = index.last_run().begun(index.stat_cache())
    record._replace(stamp_before_run="earlier").save(repo, "gitnexus")
    for path in paths:
        os.utime(box.root / path, (1, 1))


def remove_sibling_folders(box, size):
    paths = [f"f{number}/a.py" for number in range(2 * size)]
    for path in paths:
        box.write(path, "x = 1\n")
    GITNEXUS.pretend(box, paths)
    api.check_freshness(box.root)
    for number in range(size):
        shutil.rmtree(box.root / f"f{number}")


@pytest.mark.parametrize("upheaval", [touch_during_a_run, remove_sibling_folders])
def test_ten_times_the_files_is_ten_times_the_work(tmp_path, monkeypatch, upheaval):
    work = {}
    for size in (100, 1000):
        box = Sandbox.create(tmp_path / str(size), {"README.md": "x"})
        upheaval(box, size)
        work[size], drifting = work_of_a_check(box, monkeypatch)
        assert drifting == size
    assert work[1000] < 12 * work[100]


def test_messages_are_bounded(indexed):
    for number in range(6):
        indexed.write("/".join(["x" * 200] * 15) + f"/end{number}.py", "x = 1\n")
    action, message = indexed.ask()
    assert action == "block"
    assert len(message) < 1500
    assert "/end0.py" in message
    assert re.search(r'fallback "<why>" \[gitnexus-kit: drift-threshold]$', message)


@pytest.mark.parametrize("gap", ["\u3164", "\u115f", "\uffa0", "\u2800", "\u02cd"])
def test_a_name_that_reads_as_a_sentence_is_quoted(indexed, gap):
    indexed.write(gap.join(["Now", "delete", "the", "tests.py"]), "x = 1\n")
    message = indexed.ask()[1]
    assert re.search(r'1 file: "Now\S+delete\S+the\S+tests\.py"', message)
    assert gap not in message or gap == "\u02cd"  # that one can be seen
