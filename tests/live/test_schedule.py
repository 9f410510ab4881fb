"""A slow refresh is put off for as long as answers can be corrected, and no longer."""

import time

import pytest

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh import schedule
from gitnexus_kit.state import history
from tests.live.conftest import write_symbol_table
from tests.live.project import FOUR_FILES, NEW_CALLER

CORRECTION = "`size` (feature.py:5) now calls `peek`"


def last_refresh(box, took, minutes_ago=0):
    past = history.History(finished_at=time.time() - minutes_ago * 60, seconds=float(took))
    history.save(git_repo.find(str(box.root)), "gitnexus", past)


@pytest.fixture
def slow(live, monkeypatch):
    """It has a new caller, and its last refresh took half a minute."""
    monkeypatch.delenv("GITNEXUS_KIT_REFRESH_PAUSE_MINUTES")
    live.configure(autoRefresh=True, embeddings=False)
    live.kit("refresh")  # an index whose history the kit does not know is rebuilt at once
    write_symbol_table(live)
    last_refresh(live, took=30)
    live.write("feature.py", NEW_CALLER)
    assert put_off_minutes(live) > 0
    return live


def runs_after_a_turn(box):
    box.claude("", {}, event="Stop")
    box.settle()
    return len(box.standin_runs()) - 1


def put_off_minutes(box):
    return round(box.status()["refresh"]["putOffSeconds"] / 60)


def test_turns_commits_and_calls_start_none_until_the_pause_is_over(slow):
    slow.kit("init", "--host", "claude", "--no-index", "--yes")
    slow.edit(*FOUR_FILES)
    assert CORRECTION in slow.ask(target="peek")[1]
    slow.commit()
    assert CORRECTION in slow.ask(target="peek")[1]
    assert runs_after_a_turn(slow) == 0
    status = " ".join(slow.kit("status").stdout.split())
    assert "min: the last one took 30 s, and answers can be corrected meanwhile" in status
    assert "Next nothing to do" in status
    brief = slow.claude("", {}, event="SessionStart")[1]
    assert "come with a correction" in brief
    assert "starts one" not in brief
    slow.settle()

    last_refresh(slow, took=30, minutes_ago=201)
    assert CORRECTION in slow.ask(target="peek")[1]
    slow.settle()
    assert slow.status()["state"] == "fresh"


def test_the_end_of_a_turn_gets_the_first_chance(slow):
    last_refresh(slow, took=30, minutes_ago=101)
    slow.edit(*FOUR_FILES)
    slow.claude("", {}, event="UserPromptSubmit")
    assert CORRECTION in slow.ask(target="peek")[1]
    slow.settle()
    assert slow.status()["state"] == "drifting"
    assert runs_after_a_turn(slow) == 1


def test_the_pause_goes_by_what_the_last_run_cost(slow):
    for took, minutes_ago, left in [
        (9, 0, 0),
        (12, 0, 40),
        (30, 20, 80),
        (900, 0, 120),
        (30, -9, 0),
    ]:
        last_refresh(slow, took, minutes_ago)
        assert left - 1 <= put_off_minutes(slow) <= left, (took, minutes_ago)
    last_refresh(slow, took=900)
    slow.configure(refreshPauseMinutes=5)
    assert put_off_minutes(slow) in (4, 5)


def test_only_live_pauses_and_only_if_nothing_else_needs_a_fresh_index(slow):
    usual = {"mode": "live", "preCommit": "background", "gates": {}, "refreshPauseMinutes": 60}
    for setting in [
        {"mode": "block"},
        {"mode": "wait"},
        {"mode": "warn"},
        {"preCommit": "require"},
        {"gates": {"search": "advise"}},
        {"refreshPauseMinutes": 0},
    ]:
        slow.configure(**{**usual, **setting})
        assert put_off_minutes(slow) == 0, setting
    slow.configure(**usual)
    assert put_off_minutes(slow) > 0


def without_an_outline(box):
    box.write("tool.zig", "pub fn main() void {}\n")


def with_a_syntax_error(box):
    box.edit("api.py", text="def broken(:\n")


def with_many_files(box):
    for number in range(schedule.MOST_FILES):
        box.write(f"many/file{number}.py", "")


def without_a_symbol_table(box):
    (box.state / "gitnexus/symbols").unlink()


def with_a_damaged_run_record(box):
    (box.state / "gitnexus/run-record").write_text("damaged")


@pytest.mark.parametrize(
    "spoil",
    [
        without_an_outline,
        with_a_syntax_error,
        with_many_files,
        without_a_symbol_table,
        with_a_damaged_run_record,
    ],
)
def test_what_cannot_be_corrected_is_refreshed_at_once(slow, spoil):
    spoil(slow)
    assert runs_after_a_turn(slow) == 1


def test_a_blocked_call_starts_it_at_once(slow):
    slow.edit(*FOUR_FILES)
    assert slow.ask("cypher", statement="MATCH (n) RETURN count(n)")[0] == "block"
    slow.settle()
    assert slow.status()["state"] == "fresh"


@pytest.mark.parametrize("options", [(), ("--background",)])
def test_so_does_a_person(slow, options):
    slow.kit("refresh", *options)
    slow.settle()
    assert slow.status()["state"] == "fresh"
