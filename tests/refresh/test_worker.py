import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh import log
from tests.support.sandbox import THREE_FILES, Sandbox, wait_until


def test_a_block_starts_a_refresh_and_the_retry_waits_for_it(auto, gate):
    auto.edit(*THREE_FILES)
    auto.instruct_standin(hold=str(gate))
    action, message = auto.ask()
    assert action == "block"
    assert "A refresh has started" in message
    assert auto.wait_for_runs(1)["nice"] == os.nice(0)
    (auto.state / "fired/claude").unlink()
    with ThreadPoolExecutor() as pool:
        retry = pool.submit(auto.ask)
        wait_until((auto.state / "fired/claude").exists, "the retry")
        gate.unlink()
        assert retry.result() == ("pass", "")
    assert len(auto.standin_runs()) == 1


@pytest.mark.parametrize("mode", ["block", "wait"])
def test_a_wait_that_runs_out_blocks(auto, gate, mode):
    auto.configure(refreshWaitSeconds=0.5, mode=mode)
    auto.edit(*THREE_FILES)
    auto.instruct_standin(hold=str(gate))
    assert auto.ask()[0] == "block"
    action, message = auto.ask()
    assert action == "block"
    assert "still running" in message


def test_mode_wait_refreshes_and_passes(auto):
    auto.configure(mode="wait", refreshWaitSeconds=90)
    auto.edit(*THREE_FILES)
    assert auto.ask() == ("pass", "")
    assert auto.count("driftRefreshBlocks") == 0


def test_a_waiting_call_is_let_through_with_a_warning_when_the_refresh_fails(auto):
    auto.configure(mode="wait", refreshWaitSeconds=90)
    auto.edit(*THREE_FILES)
    auto.instruct_standin(fail="Error: broken")
    assert auto.ask()[0] == "warn"


def test_requests_during_a_run_merge_into_one_more(auto, gate):
    auto.edit("src/db.py")
    auto.instruct_standin(hold=str(gate))
    auto.claude("", {}, event="Stop")
    auto.wait_for_runs(1)
    for _ in range(4):
        auto.edit("src/app.py")
        auto.claude("", {}, event="UserPromptSubmit")
    gate.unlink()
    auto.settle()
    assert (len(auto.standin_runs()), auto.status()["state"]) == (2, "fresh")


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_quiet_points_refresh_only_with_drift_and_edits_never_do(auto, event):
    auto.claude("", {}, event=event)
    auto.edit("src/db.py")
    auto.claude("Edit", {"file_path": "src/db.py"}, event="PostToolUse")
    assert not auto.status()["refresh"]["running"]
    assert auto.standin_runs() == []
    auto.claude("", {}, event=event)
    auto.settle()
    assert auto.status()["state"] == "fresh"


def test_a_foreground_refresh_joins_a_running_one(auto, gate):
    auto.edit("src/db.py")
    auto.instruct_standin(hold=str(gate))
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    refresh = auto.start_kit("refresh", "--no-embeddings")
    assert any("already running" in line for line in refresh.stdout)
    gate.unlink()
    assert "is fresh" in refresh.communicate()[0]
    assert len(auto.standin_runs()) == 1


def test_one_background_run_at_a_time_per_user(auto, gate, tmp_path):
    boxes = [auto, *(Sandbox.create(tmp_path / f"other{number}") for number in range(4))]
    for box in boxes:
        box.use_standin()
        box.edit("src/db.py")
    auto.instruct_standin(hold=str(gate))
    for box in boxes:
        box.claude("", {}, event="Stop")
    wait_until(lambda: not any(any((b.state / "gitnexus/requests").iterdir()) for b in boxes))
    auto.wait_for_runs(1)
    assert all(box.status()["refresh"]["running"] for box in boxes)
    assert len(auto.standin_runs()) == 1
    gate.unlink()
    for box in boxes:
        box.settle()
        assert box.status()["state"] == "fresh"


def test_failures_back_off_and_are_tried_again_later(auto):
    auto.edit(*THREE_FILES)
    auto.instruct_standin(fail="Error: broken")
    auto.ask()
    auto.settle()
    record = auto.state / "gitnexus/history.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "failures": 5}))
    auto.instruct_standin()
    assert auto.ask()[0] == "warn"
    auto.settle()
    assert len(auto.standin_runs()) == 1
    with open(auto.status()["refresh"]["log"]) as file:
        assert "broken" in file.read()
    record.write_text(json.dumps({**json.loads(record.read_text()), "finished_at": 1.0}))
    auto.ask()
    auto.settle()
    assert auto.status()["state"] == "fresh"


def test_the_log_is_bounded_and_keeps_its_end(indexed):
    repo = git_repo.find(str(indexed.root))
    written = log.RefreshLog(GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo)))
    for number in range(2000):
        written.write(f"{'x' * 1000} {number}")
    assert os.path.getsize(written.path) <= log.MOST_BYTES
    assert written.last_line().endswith(" 1999")
