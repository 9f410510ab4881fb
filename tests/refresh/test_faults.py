"""After each fault: no lock is stuck, no process is left, and nothing stale is called fresh."""

import json
import os
import shlex
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitnexus_kit.engines import capture
from gitnexus_kit.refresh import processes, worker
from gitnexus_kit.refresh.processes import is_alive
from tests.install.helpers import kit
from tests.support.environment import workers_under
from tests.support.sandbox import THREE_FILES, wait_until


def assert_recovers(box):
    wait_until(lambda: not workers_under(box.root.parent), "the worker to end")
    wait_until(lambda: not any(is_alive(run["pid"]) for run in box.standin_runs()), "the indexer")
    assert box.status()["state"] != "fresh"
    box.instruct_standin()
    box.kit("refresh")
    assert box.ask() == ("pass", "")


def start_held_run(box, gate):
    box.edit(*THREE_FILES)
    box.instruct_standin(hold=str(gate))
    box.kit("refresh", "--background")


def kill_worker(box):
    (pid,) = workers_under(box.root.parent)
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid), "the worker to end")


def test_a_killed_worker_takes_its_indexer_along(auto, gate):
    start_held_run(auto, gate)
    auto.wait_for_runs(1)
    kill_worker(auto)
    assert_recovers(auto)


@pytest.mark.parametrize("kills", [1, 2])
def test_the_next_worker_takes_over_a_killed_workers_request_once(hooked, gate, kills):
    hooked.instruct_standin(hold=str(gate))
    hooked.kit("refresh", "--background", "--full", "--pdg")
    for number in range(kills):
        hooked.wait_for_runs(number + 1)
        kill_worker(hooked)
        hooked.settle()
        hooked.commit()
    gate.unlink()
    hooked.settle()
    assert len(hooked.standin_runs()) == 2
    assert {"--force", "--pdg"} <= set(hooked.standin_runs()[-1]["argv"])
    hooked.commit()
    hooked.settle()
    assert len(hooked.standin_runs()) == 2


def test_a_run_that_no_worker_checked_is_still_checked(auto, gate):
    start_held_run(auto, gate)
    auto.wait_for_runs(1)
    kill_worker(auto)
    auto.edit("src/util.py")
    auto.instruct_standin()
    auto.index()  # as if the indexer had written just before the kill
    assert auto.status()["drift"]["changed"] == ["src/util.py"]
    assert_recovers(auto)


@pytest.mark.posix
def test_a_killed_indexer(auto, gate):
    start_held_run(auto, gate)
    os.kill(auto.wait_for_runs(1)["pid"], signal.SIGKILL)
    auto.settle()
    assert "signal 9" in auto.status()["refresh"]["lastError"]
    assert_recovers(auto)


def test_a_hung_indexer_is_ended_with_its_children(auto, tmp_path, monkeypatch):
    standin = json.loads((auto.state / "config.yaml").read_text())["engineCommand"]
    script = f"sleep 600 & echo $! > {tmp_path}/child; wait"
    auto.configure(engineCommand=["sh", "-c", script], refreshTimeoutSeconds=2)
    auto.edit(*THREE_FILES)
    auto.write("src/new.py", "")  # so the run is a full one, and no other command comes before it
    child, start = tmp_path / "child", capture.start
    child.touch()

    def start_and_await_the_child(*arguments):
        process = start(*arguments)
        wait_until(child.read_text, "the child")
        return process

    # The worker runs here, so that its time limit starts only once there is a child to end.
    monkeypatch.setattr(capture, "start", start_and_await_the_child)
    monkeypatch.setattr(processes, "start_detached", lambda argv, lock: worker.main(*argv[-2:]))
    kit(auto, "refresh", "--background")
    assert "refreshTimeoutSeconds" in auto.status()["refresh"]["lastError"]
    wait_until(lambda: not is_alive(int(child.read_text())), "the child to end")
    auto.configure(engineCommand=standin)
    assert_recovers(auto)


@pytest.mark.parametrize("trouble", ["cat /dev/zero > $S/filler", "mount -o remount,bind,ro $S"])
def test_a_full_or_read_only_state_folder_warns_and_never_blocks(hooked, trouble, tmp_path):
    hooked.ask()
    hooked.edit(*THREE_FILES)
    shutil.copytree(hooked.state, tmp_path / "state")
    payload = shlex.quote(json.dumps(hooked.claude_payload("mcp__gitnexus__impact", {})))
    script = f"""
        S={hooked.state}
        mount -t tmpfs -o size=1m none $S && cp -a {tmp_path}/state/. $S || exit 9
        {trouble}
        echo {payload} | gitnexus-kit-guard claude > {tmp_path}/reply
        gitnexus-kit status --json > {tmp_path}/status
        git commit -qam change || exit 8
        ! gitnexus-kit refresh
    """
    done = hooked.run("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    assert "Traceback" not in done.stderr
    assert "refresh failed" in done.stderr
    reply = json.loads((tmp_path / "reply").read_text())["hookSpecificOutput"]
    assert "cannot write" in reply["additionalContext"]
    assert json.loads((tmp_path / "status").read_text())["driftingFiles"] == 3
    assert_recovers(hooked)


@pytest.mark.parametrize("junk", [b"", b"\xff\0{junk", b'{"until": [], "failures": "x"}'])
def test_damaged_state_files(auto, junk):
    auto.kit("refresh")
    auto.kit("fallback", "testing")
    auto.ask()
    auto.configure(autoRefresh=False)
    auto.edit(*THREE_FILES)
    for file in auto.state.rglob("*"):
        if file.is_file() and file.name != "config.yaml":
            file.write_bytes(junk)
    assert auto.ask()[0] == "block"
    assert_recovers(auto)


@pytest.mark.slow
def test_fifty_guards_and_twenty_commits_at_once(hooked):
    hooked.configure(refreshWaitSeconds=1)

    def commits():
        for number in range(20):
            hooked.write(f"src/new{number}.py", "x = 1\n")
            hooked.commit()

    with ThreadPoolExecutor(51) as pool:
        committing = pool.submit(commits)
        answers = [pool.submit(hooked.ask, target=f"name{number}") for number in range(50)]
        committing.result()
        actions = [answer.result()[0] for answer in answers]
    hooked.settle()
    wait_until(lambda: not workers_under(hooked.root.parent), "the workers to end")
    assert hooked.status()["state"] == "fresh"
    assert "src/new19.py" in hooked.standin_runs()[-1]["hashes"]
    assert hooked.count("graphCalls") == 50 - actions.count("block")
    assert hooked.count("driftRefreshBlocks") + hooked.count("mustRefreshBlocks") == actions.count(
        "block"
    )
    assert hooked.count("guardErrors") == hooked.count("refreshFailures") == 0
