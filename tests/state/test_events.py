import json
import subprocess
import sys
from pathlib import Path

import pytest

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.state import events

WRITER = """
import sys
from gitnexus_kit.git import repo
from gitnexus_kit.state import events
events.SEGMENT_BYTES = 4000
for number in range(200):
    events.record(repo.find("."), "verdict", writer=sys.argv[1], number=number)
"""


@pytest.fixture
def repo(box):
    return git_repo.find(str(box.root))


def logged(repo):
    content = "".join(Path(path).read_text() for path in events.segments(repo))
    return [json.loads(line) for line in content.splitlines() if line]


def test_writers_at_once_lose_nothing_across_rotations(box, repo):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, n], cwd=box.root) for n in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(events.segments(repo)) > 1
    found = sorted((event["writer"], event["number"]) for event in logged(repo))
    assert found == [(writer, number) for writer in "abcd" for number in range(200)]


def test_the_log_is_bounded_and_the_oldest_events_go(repo, monkeypatch):
    monkeypatch.setattr(events, "SEGMENT_BYTES", 1000)
    monkeypatch.setattr(events, "TOTAL_BYTES", 4000)
    for number in range(500):
        events.record(repo, "verdict", number=number)
        assert sum(Path(path).stat().st_size for path in events.segments(repo)) <= 5000
    numbers = [event["number"] for event in logged(repo)]
    assert len(numbers) > 40
    assert numbers == list(range(500 - len(numbers), 500))


def test_a_torn_line_does_not_swallow_the_next(box, repo):
    assert events.latest(repo) == []
    events.record(repo, "first")
    with open(box.state / "events.jsonl", "a") as log:
        log.write('{"v":2,"event":"newer"}\n{"v":1,"at":17')
    events.record(repo, "fallback", reason='two\nlines, "é" \udcff')
    newest, oldest = events.latest(repo)
    assert (newest["reason"], oldest["event"]) == ('two\nlines, "é" \udcff', "first")


def test_a_log_that_cannot_be_written_stops_no_one(box, repo):
    box.state.write_text("a file where the folder should be")
    events.record(repo, "verdict")
    assert events.segments(repo) == []
