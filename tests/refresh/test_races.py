"""Orders of events that only a busy machine brings about by itself."""

import os
import sys
import time

import pytest
from filelock import FileLock, Timeout

from gitnexus_kit import engines, hosts, settings
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import dispatch
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import processes, requests, session, worker
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.state import files, history, layout
from tests.support.sandbox import THREE_FILES, wait_until


@pytest.fixture
def repo(auto):
    return git_repo.find(str(auto.root))


def refresh(repo, say=lambda line: None):
    index = GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo))
    session.run(
        index, RefreshLog(index, say), RunOptions(embeddings=False), "test", even_if_fresh=True
    )


def outlast_one_try(monkeypatch, path):
    """Looks at a lock as a guard does, and gets no further until a try to take it has failed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    look, acquire = open(path, "wb"), FileLock.acquire  # noqa: SIM115
    fcntl = pytest.importorskip("fcntl")
    fcntl.flock(look, fcntl.LOCK_SH)

    def acquire_or_end_the_look(*arguments, **options):
        try:
            return acquire(*arguments, **options)
        except Timeout:
            look.close()
            raise

    monkeypatch.setattr(FileLock, "acquire", acquire_or_end_the_look)
    return look


def test_a_worker_that_is_slow_to_start_counts_as_running_until_it_is_gone(
    auto, repo, gate, monkeypatch
):
    python = auto.write("../python", f"#!/bin/sh\nwhile [ -e '{gate}' ]; do sleep 0.05; done\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    requests.submit(repo, "gitnexus", requests.Request(reason="test"))
    (request,) = requests.pending(repo, "gitnexus")
    os.utime(request, (1, 1))
    assert auto.status()["refresh"]["running"]
    gate.unlink()
    wait_until(lambda: not requests.is_running(repo, "gitnexus"), "the worker to end")


def test_a_slow_look_at_its_lock_does_not_send_the_worker_away(auto, repo, monkeypatch):
    monkeypatch.setattr(processes, "start_detached", lambda *arguments: None)
    auto.edit("src/db.py")
    requests.submit(repo, "gitnexus", requests.Request(reason="test"))
    look = outlast_one_try(monkeypatch, layout.WORKER_LOCK.of(repo, "gitnexus"))
    worker.main(repo.root, "gitnexus")
    assert look.closed
    assert auto.status()["state"] == "fresh"


def test_a_slow_look_at_its_lock_is_no_refresh_to_follow(auto, repo, monkeypatch):
    look, said = outlast_one_try(monkeypatch, layout.RUN_LOCK.of(repo, "gitnexus")), []
    refresh(repo, said.append)
    assert look.closed
    assert (said, len(auto.standin_runs())) == ([], 1)


def test_backing_off_begins_in_the_instant_of_the_failure(auto, repo, monkeypatch):
    auto.instruct_standin(fail="Error: broken")
    now = int(time.time()) + 0.9996
    monkeypatch.setattr(time, "time", lambda: now)
    with pytest.raises(KitError, match="broken"):
        refresh(repo)
    assert history.load(repo, "gitnexus").is_backing_off()


def ask_in_process(box):
    host = hosts.get("claude")
    call = host.parse(box.claude_payload("mcp__gitnexus__impact", {"target": "helper"}))
    return dispatch.handle(call, host, "claude", time.monotonic())


def test_a_refresh_that_ends_right_after_the_check_lets_the_call_pass(auto, gate, monkeypatch):
    auto.edit(*THREE_FILES)
    auto.instruct_standin(hold=str(gate))
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    auto.configure(refreshWaitSeconds=90)
    inspect = GuardedIndex.inspect

    def inspect_and_let_it_end(*arguments, **options):
        inspection = inspect(*arguments, **options)
        gate.unlink(missing_ok=True)
        auto.settle()
        return inspection

    monkeypatch.setattr(GuardedIndex, "inspect", inspect_and_let_it_end)
    assert ask_in_process(auto) is None


def test_an_index_counts_as_written_when_its_metadata_is_put_in_place(auto, repo):
    metadata = auto.root / ".gitnexus/gitnexus.json"
    draft = auto.write(".gitnexus/draft", metadata.read_bytes())
    os.utime(draft, (1, 1))
    before = auto.write(".gitnexus/clock", "").stat().st_mtime
    draft.replace(metadata)
    assert engines.get("gitnexus").read_index(repo)[0].written_at >= before


def test_a_first_mark_has_the_time_that_it_is_given(tmp_path):
    files.touch(str(tmp_path / "new/mark"), 1000)
    assert files.modified_at(str(tmp_path / "new/mark")) == 1000
