"""What the released kit stored still means the same. Only public commands and the API look."""

import json

import pytest

from gitnexus_kit.api import check_freshness, decide_call
from tests.hosts.routes import ROUTES, message_in
from tests.released import kept, project
from tests.support.sandbox import THREE_FILES


def note_states(box):
    notes = json.loads(box.kit("note", "list", "--json").stdout)["notes"]
    return {note["title"]: note["state"] for note in notes}


def test_the_suspect_drifts_and_the_declined_file_does_not(released, release):
    released.edit("src/db.py", project.SUSPECT)
    released.instruct_standin(skip=[project.DECLINED])
    released.index()
    kept.restore("doubts", released, release)
    assert check_freshness(released.root).drifting == (project.SUSPECT,)
    assert decide_call("impact", {"target": "login"}, released.root).action == "block"
    released.kit("refresh")
    assert ["--force" in run["argv"] for run in released.standin_runs()] == [True]
    assert check_freshness(released.root).state == "fresh"
    released.edit(project.DECLINED)
    assert check_freshness(released.root).added == (project.DECLINED,)


@pytest.mark.parametrize(("layer", "threshold"), [("committed", 7), ("clone", 5)])
def test_the_last_good_settings_apply_beside_a_broken_file(released, release, layer, threshold):
    kept.restore(f"last-good-{layer}", released, release)
    released.write(project.SETTINGS_FILES[layer], "mode: [\n")
    status = released.status()
    assert status["driftRefreshThreshold"] == threshold
    assert project.SETTINGS_FILES[layer] in status["warnings"][0]
    assert len(status["engines"]) == (2 if layer == "clone" else 1)


def test_caches_that_nothing_reads_are_removed(released):
    names = ("outlines/0123456789abcdef", "gitnexus/ledger", "tracked")
    old_caches = [released.write(released.state / name, "old") for name in names]
    released.configure(driftRefreshThreshold=4)  # as after an upgrade, settings are compiled again
    assert released.status()["state"] == "fresh"
    assert not any(file.exists() for file in old_caches)


def test_the_history_is_shown(released, release):
    kept.restore("history", released, release)
    refresh = released.status()["refresh"]
    assert refresh["lastError"] == "the indexer exited 1: out of memory"
    assert refresh["lastDurationSeconds"] > 0


def test_a_fallback_still_lifts_blocks(released):
    released.edit(*THREE_FILES)
    kept.restore("fallback", released)
    assert decide_call("impact", {}, released.root).rule == "classical-fallback"
    assert released.status()["fallback"]["reason"] == "the indexer is slow"


def test_the_pinned_command_indexes_although_it_is_not_on_path(released):
    released.write(project.SETTINGS_FILES["clone"], "")
    kept.restore("pinned", released)
    released.edit("src/db.py")
    released.kit("refresh")
    assert len(released.standin_runs()) == 1


def test_a_pending_request_is_served_by_the_next_worker(released, release):
    kept.restore("request", released, release)
    released.kit("refresh", "--background")
    assert "--pdg" in released.wait_for_runs(1)["argv"]


def test_a_conversation_goes_on(released):
    project.write_symbols(released)
    kept.restore("notes", released)
    released.index()
    kept.restore("conversations", released)
    read = {"file_path": str(released.root / "lib/a.go")}
    assert released.claude("Read", read) == ("pass", "")
    assert "a.go" in released.claude("Read", read, session_id="another")[1]
    gemini = ROUTES["gemini"]
    assert "behind 1 file: src/db.py" in message_in(gemini.send(released, gemini.query[1]))


def test_a_note_is_flagged_only_when_its_code_has_changed(released):
    kept.restore("notes", released)
    symbols, wholes = project.SYMBOLS, ("file", "folder")
    project.write_symbols(released)
    assert note_states(released) == dict.fromkeys([*symbols, *wholes], "current")
    project.write_symbols(released, "222", "2222")
    elsewhere = dict.fromkeys(symbols, "current") | dict.fromkeys(wholes, "changed")
    assert note_states(released) == elsewhere
    project.write_symbols(released, "111", "11111")
    assert note_states(released) == dict.fromkeys([*symbols, *wholes], "changed")


def test_the_scorecard_counts_the_old_events_with_new_ones(released, release):
    kept.restore("events", released, release)
    released.ask()
    counts = kept.load("counts", release)
    counts["graphCalls"] += 1
    card = json.loads(released.kit("scorecard", "--json").stdout)
    assert card["counts"].items() >= counts.items()
    assert card["fallbacks"][0]["reason"] == "the indexer is slow"


def test_a_background_refresh_embeds_where_the_user_last_did(released):
    kept.restore("endpoint", released, kept.SECOND)
    released.edit("src/db.py")
    released.configure(autoRefresh=True)
    released.claude("", {}, event="Stop")
    assert released.wait_for_runs(1)["env"].items() >= project.ENDPOINT.items()
    released.settle()


def test_ignored_files_stay_indexed_as_the_user_chose(released):
    kept.restore("options", released, kept.SECOND)
    released.write(".gitignore", "src/db.py\n")
    released.kit("refresh", "--full")
    assert released.standin_runs()[0]["env"]["GITNEXUS_NO_GITIGNORE"] == "1"


def test_a_doubt_about_a_run_by_hand_is_kept(released):
    released.write(project.SUSPECT, project.REEXPORT)
    kept.restore("baseline", released, kept.SECOND)
    assert check_freshness(released.root).drifting == (project.SUSPECT,)
