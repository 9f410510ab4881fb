import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitnexus_kit import engines
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.proxy import guarding
from tests.support.sandbox import wait_until

PARAMS = {"name": "impact", "arguments": {"target": "helper"}}


def guard_of(box):
    return guarding.Guard(git_repo.find(str(box.root)), engines.get("gitnexus"))


def admit(guard):
    return guard.admit(guarding.TOOL_CALL, PARAMS, time.monotonic())


def remarks(guard, caveat):
    return guard.remarks(caveat, "answer", failed=False, is_plain=True).message


def test_a_fresh_search_costs_one_check_and_a_burst_is_paced(indexed, monkeypatch):
    checks, go_on, inspect = [], threading.Event(), GuardedIndex.inspect

    def held_inspect(*arguments, **options):
        checks.append(arguments)
        go_on.wait()
        return inspect(*arguments, **options)

    monkeypatch.setattr(GuardedIndex, "inspect", held_inspect)
    guard = guard_of(indexed)
    with ThreadPoolExecutor(30) as pool:
        try:
            calls = [pool.submit(admit, guard) for _ in range(30)]
            wait_until(lambda: len(checks) >= 5 and all(call.running() for call in calls))
            time.sleep(0.3)  # room for more checks to start, were nothing stopping them
            assert len(checks) == 5
        finally:
            go_on.set()
    assert [remarks(guard, call.result()) for call in calls] == [""] * 30
    checks.clear()
    search = guard.admit(guarding.TOOL_CALL, {"name": "query", "arguments": {}}, time.monotonic())
    assert remarks(guard, search) == ""
    assert len(checks) == 1


def test_a_failure_of_the_guard_lets_the_call_through_with_a_warning(indexed, monkeypatch):
    monkeypatch.setattr(guarding.settings_module, "load", lambda repo: 1 / 0)
    guard = guard_of(indexed)
    assert "could not be checked" in remarks(guard, admit(guard))
    assert indexed.count("guardErrors") == 1


def test_a_failure_of_the_guard_lets_no_rename_through(indexed, monkeypatch):
    monkeypatch.setattr(guarding.settings_module, "load", lambda repo: 1 / 0)
    rename = {"name": "rename", "arguments": {"symbol_name": "login", "dry_run": False}}
    with pytest.raises(guarding.Blocked, match="stale-write"):
        guard_of(indexed).admit(guarding.TOOL_CALL, rename, time.monotonic())
