"""The refresh runs behind, and no corrected call meets it."""

import json

from tests.live.project import FOUR_FILES, NEW_CALLER

CORRECTION = "`size` (feature.py:5) now calls `peek`"


def begin_writing(box):
    metadata = box.root / ".gitnexus/gitnexus.json"
    metadata.write_text(
        json.dumps({**json.loads(metadata.read_text()), "incrementalInProgress": 1})
    )


def test_it_starts_at_the_threshold_and_calls_are_corrected_while_it_writes(live, tmp_path):
    gate = live.write(tmp_path / "gate", "")
    live.configure(autoRefresh=True)
    live.instruct_standin(hold=str(gate))
    live.write("feature.py", NEW_CALLER)
    assert CORRECTION in live.ask(target="peek")[1]
    assert not live.status()["refresh"]["running"]
    live.edit(*FOUR_FILES)
    assert live.ask(target="alone") == ("pass", "")
    live.wait_for_runs(1)
    begin_writing(live)
    assert live.status()["state"] == "incomplete"
    action, message = live.ask(target="peek")
    assert (action, CORRECTION in message) == ("warn", True)
    assert live.ask(target="alone") == ("pass", "")
    # The run has read the caller, so the graph is about to hold what is gone again.
    (live.root / "feature.py").unlink()
    assert "`size` (feature.py) no longer calls `peek`" in live.ask(target="peek")[1]
    assert not any(event.get("waited") for event in live.events())
    gate.unlink()
    live.settle()


def test_a_write_that_no_run_of_ours_will_finish_is_blocked(live):
    live.edit(*FOUR_FILES)
    begin_writing(live)
    assert "must-refresh" in live.ask(target="alone")[1]
