"""A call that has waited for a refresh is corrected, unless the graph may be half written."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh import requests
from gitnexus_kit.state import files, layout
from tests.live.project import FOUR_FILES, NEW_CALLER
from tests.live.test_refreshing import CORRECTION, begin_writing
from tests.support.sandbox import wait_until

ABOUT_PEEK = "MATCH (a)-[*]->(b {name: 'peek'}) RETURN a"
LATE_CALLER = NEW_CALLER.replace("size", "late")


@pytest.fixture
def gate(live, tmp_path):
    """A file that holds each run of the stand-in for as long as it exists."""
    file = live.write(tmp_path / "gate", "")
    live.configure(autoRefresh=True)
    live.instruct_standin(hold=str(file))
    yield file
    file.unlink(missing_ok=True)
    live.settle()


def last_verdict(box):
    return [event for event in box.events() if event["event"] == "verdict"][-1]


def ask_across_the_end_of_the_run(box, gate, tool="impact", **arguments):
    """The run ends only once the call has looked at the index that it replaces."""
    log = box.root.parent / "why.log"
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(
            box.whole_call, f"mcp__gitnexus__{tool}", arguments, env={"GITNEXUS_WHY": str(log)}
        )
        wait_until(lambda: log.exists() and "words" in log.read_text(), "the call's first look")
        gate.unlink()
        return answer.result()


@pytest.mark.parametrize("mode", ["block", "wait"])
def test_blocked_then_an_edit_then_a_wait_ends_in_a_correction(live, gate, mode):
    live.configure(mode="block")
    live.write("feature.py", NEW_CALLER)
    assert live.ask(target="peek")[0] == "block"
    live.wait_for_runs(1)
    live.configure(mode=mode)
    live.write("late.py", LATE_CALLER)
    action, message = ask_across_the_end_of_the_run(live, gate, target="peek")
    assert (action, last_verdict(live)["rule"]) == ("warn", "live-corrected")
    assert "`late` (late.py:5) now calls `peek`" in message
    assert "`size`" not in message  # the new graph has it
    assert len(live.standin_runs()) == 1


def test_the_correction_comes_once_the_server_has_let_go_of_the_old_graph(live, gate):
    live.configure(mode="block")
    live.write("feature.py", NEW_CALLER)
    assert live.ask(target="peek")[0] == "block"
    live.wait_for_runs(1)
    live.write("late.py", LATE_CALLER)
    last_query = layout.LAST_QUERY.of(git_repo.find(str(live.root)), "gitnexus")
    files.touch(last_query)  # another agent's call, just before the run ends
    assert "`late`" in ask_across_the_end_of_the_run(live, gate, target="peek")[1]
    written_at = (live.root / ".gitnexus/gitnexus.json").stat().st_mtime
    assert last_verdict(live)["at"] >= written_at + 4.9


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_wait_that_ends_while_the_engine_writes_in_place_is_blocked(live, gate, is_marked):
    live.configure(mode="block", refreshWaitSeconds=3)
    live.write("feature.py", NEW_CALLER)
    assert live.ask(target="peek")[0] == "block"
    assert "GITNEXUS_ATOMIC_INCREMENTAL" not in live.wait_for_runs(1)["env"]
    if is_marked:
        begin_writing(live)
    action, message = live.ask(target="peek")
    assert (action, "Retry the call" in message) == ("block", True)
    assert last_verdict(live)["waited"]


def test_a_wait_for_a_refresh_that_never_begins_ends_in_a_correction(live):
    live.configure(mode="block", refreshWaitSeconds=3)
    live.write("feature.py", NEW_CALLER)
    repo = git_repo.find(str(live.root))
    queued = layout.REQUESTS.of(repo, "gitnexus", "queued")
    files.write_json(queued, requests.Request(reason="a worker that is slow to start")._asdict())
    action, message = live.ask(target="peek")
    assert (action, CORRECTION in message) == ("warn", True)
    assert last_verdict(live)["waited"]


def test_in_live_cypher_passes_if_untouched_and_is_warned_after_a_wait(live, gate):
    live.write("feature.py", NEW_CALLER)
    live.edit(*FOUR_FILES)
    assert live.ask("cypher", statement=ABOUT_PEEK.replace("peek", "alone")) == ("pass", "")
    live.wait_for_runs(1)
    live.write("late.py", LATE_CALLER)
    action, message = ask_across_the_end_of_the_run(live, gate, "cypher", statement=ABOUT_PEEK)
    assert (action, "late.py" in message) == ("warn", True)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__gitnexus__cypher", {"statement": ABOUT_PEEK}),
        ("Bash", {"command": 'gitnexus impact "$NAME"'}),
    ],
    ids=["cypher", "unknown question"],
)
def test_in_live_a_wait_that_times_out_ends_in_a_warning(live, gate, tool, arguments):
    live.configure(refreshWaitSeconds=3)
    live.write("feature.py", NEW_CALLER)
    assert live.claude(tool, arguments)[0] == "block"
    assert live.wait_for_runs(1)["env"]["GITNEXUS_ATOMIC_INCREMENTAL"] == "1"
    begin_writing(live)
    action, message = live.claude(tool, arguments)
    assert (action, "feature.py" in message) == ("warn", True)
    assert last_verdict(live)["waited"]
