"""A graph tool must not rewrite files from a graph that is behind them."""

import pytest

from gitnexus_kit import api
from tests.engines.rigs import GITNEXUS, REVIEW_GRAPH
from tests.support.sandbox import THREE_FILES

CALLER = "from src.auth import login\n\n\ndef again():\n    return login('you')\n"
RENAME = {"symbol_name": "login", "new_name": "sign_in", "dry_run": False}


def rule_of(box, arguments, tool="rename"):
    verdict = api.decide_call(tool, arguments, box.root)
    return verdict.action, verdict.rule


@pytest.mark.parametrize(
    "settings", [{}, {"driftRefreshThreshold": 0}, {"blockWhenTargetChanged": False}]
)
def test_a_rename_that_drift_touches_is_blocked_whatever_the_threshold(indexed, settings):
    indexed.configure(**settings)
    indexed.write("src/new.py", CALLER)
    assert rule_of(indexed, RENAME) == ("block", "stale-write")
    by_id = {"symbol_uid": "Function:src/auth.py:login", "new_name": "x", "dry_run": 0}
    assert rule_of(indexed, by_id) == ("block", "stale-write")
    for dry_run in (True, None):
        assert rule_of(indexed, {**RENAME, "dry_run": dry_run}) == ("warn", "drift-warning")


def test_a_rename_that_drift_does_not_touch_passes_above_the_threshold(indexed):
    indexed.edit(*THREE_FILES)
    assert rule_of(indexed, {**RENAME, "file_path": "src/auth.py"}) == ("warn", "drift-warning")


@pytest.mark.parametrize("mode", ["block", "wait", "live", "warn"])
def test_no_mode_or_fallback_lets_a_stale_rename_through(indexed, mode):
    indexed.configure(mode=mode)
    indexed.write("src/new.py", CALLER)
    assert rule_of(indexed, RENAME) == ("block", "stale-write")
    indexed.commit()
    assert rule_of(indexed, RENAME) == ("block", "stale-write")
    indexed.kit("fallback", "needed")
    action, message = indexed.ask("rename", **RENAME)
    assert (action, "edit the files yourself" in message) == ("block", True)
    assert "gitnexus-kit fallback" not in message
    assert rule_of(indexed, {**RENAME, "dry_run": True})[0] == "warn"
    assert rule_of(indexed, {**RENAME, "symbol_name": "helper"})[0] == "warn"


def test_a_rename_is_blocked_when_the_graph_cannot_be_checked(indexed):
    assert rule_of(indexed, {**RENAME, "branch": "other"}) == ("block", "stale-write")
    indexed.kit("fallback", "needed")
    indexed.write(".gitnexus/gitnexus.json", "{")
    assert rule_of(indexed, RENAME) == ("block", "stale-write")


def test_any_drift_stops_a_refactoring_that_names_no_symbol(box):
    REVIEW_GRAPH.pretend(box)
    assert rule_of(box, {"refactor_id": "1"}, "apply_refactor_tool") == ("pass", "fresh")
    box.edit("src/db.py")
    assert rule_of(box, {"refactor_id": "1"}, "apply_refactor_tool") == ("block", "stale-write")
    assert rule_of(box, {"refactor_id": "1", "dry_run": True}, "apply_refactor_tool")[0] == "warn"


@pytest.mark.real
def test_a_failed_refresh_holds_the_real_rename_until_one_succeeds(box, monkeypatch):
    GITNEXUS.build(box, monkeypatch)
    box.write("src/new.py", CALLER)
    broken = box.write(".gitnexusrc", '{"skipAgentsMd": true,}')
    assert box.kit("refresh", check=False).returncode != 0
    action, message = box.ask("rename", **RENAME)
    assert (action, "stale-write" in message, "src/new.py" in message) == ("block", True, True)
    assert "the last refresh failed" in message
    broken.unlink()
    box.kit("refresh")
    assert box.ask("rename", **RENAME)[0] == "pass"
    with GITNEXUS.server(box) as server:
        server.call("rename", repo=str(box.root), **RENAME)
    box.run("python", "-Bc", "import src.new, src.app; src.new.again()")
    assert "sign_in" in (box.root / "src/new.py").read_text()
