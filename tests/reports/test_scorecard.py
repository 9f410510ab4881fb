import json
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from gitnexus_kit import settings as kit_settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.reports.scorecard import prometheus, terminal
from gitnexus_kit.reports.scorecard.card import document
from gitnexus_kit.reports.scorecard.tally import COUNTERS
from gitnexus_kit.state import events
from tests.support.sandbox import THREE_FILES

SAMPLES = Path(__file__).with_name("samples")
WARNED = ["graphCalls", "staleAnswersWarned"]


@pytest.fixture
def repo(box):
    return git_repo.find(str(box.root))


@pytest.fixture
def sample_log(box):
    box.state.mkdir()
    return Path(shutil.copy(SAMPLES / "events-1.jsonl", box.state / "events.jsonl"))


def card_of(box, *arguments, **options):
    return json.loads(box.kit("scorecard", "--json", *arguments, **options).stdout)


def verdicts(repo, times, action, rule, counters, **fields):
    for _ in range(times):
        fields = {"host": "claude", "conversation": "c", "ms": 30, **fields}
        events.record(repo, "verdict", action=action, rule=rule, counters=counters, **fields)


def holds(new, old):
    """Whether `new` has all that `old` has. Later versions may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_it_counts_what_the_installed_guard_did(indexed):
    assert card_of(indexed)["counts"] == dict.fromkeys(COUNTERS, 0)
    indexed.ask()
    indexed.edit(*THREE_FILES, text="def a_private_name(): ...\n")
    indexed.ask(target="a_private_name")
    indexed.kit("fallback", "indexer is slow")
    indexed.ask()
    indexed.kit("refresh")
    indexed.ask()  # warned for the fallback, but right
    card = card_of(indexed)
    assert {name: number for name, number in card["counts"].items() if number} == {
        "graphCalls": 3,
        "driftRefreshBlocks": 1,
        "staleAnswersWarned": 2,
        "classicalFallbackGranted": 1,
        "refreshes": 1,
    }
    assert (card["staleAnswersPrevented"], card["staleAnswersServed"]) == (1, 1)
    assert card["fallbacks"][0]["reason"] == "indexer is slow"
    assert "a_private_name" not in json.dumps(indexed.events())


def test_the_sample_log_still_gives_the_sample_document(box, sample_log):
    card = card_of(box, env={"TZ": "UTC"})
    sample = json.loads((SAMPLES / "scorecard-1.json").read_text())
    assert holds({**card, "repository": sample["repository"]}, sample)
    # Two blocks and a wait; the wait of the retry after a block is not a second case.
    assert (card["staleAnswersPrevented"], card["staleAnswersServed"]) == (3, 3)
    assert card["guardMilliseconds"] == {"samples": 15, "total": 584.5, "median": 31, "p95": 120}
    assert all(card["counts"][name] for name in sample["counts"])


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_text_leads_with_what_matters_and_fits_80_columns(box, repo, sample_log, encoding):
    events.record(repo, "fallback", reason="é\x1b[2J [bold] " + "long " * 50, minutes=1)
    verdicts(repo, 1200, "pass", "fresh", ["graphCalls"])
    shown = box.kit("scorecard", env={"PYTHONIOENCODING": encoding}).stdout
    lines = shown.splitlines()
    assert lines[2].split() == ["Stale", "answers", "prevented", "3"]
    assert lines[3].startswith("Stale answers served     3 of 1,208 answers")
    assert max(map(len, lines)) < 80
    assert "\\x1b[2J [bold]" in shown
    for title in ("By host", "By conversation", "By day"):
        assert title in shown
    assert ("█" if encoding == "utf-8" else "#") * 10 in shown


def test_a_retry_that_waits_in_vain_prevents_nothing_more(repo):
    blocked = ("block", "drift-threshold", ["driftRefreshBlocks"])
    verdicts(repo, 1, *blocked)
    verdicts(repo, 2, *blocked, waited=45)
    verdicts(repo, 1, "pass", "fresh", ["graphCalls"], waited=5)
    assert document(repo, None, None)["staleAnswersPrevented"] == 1
    verdicts(repo, 1, *blocked, waited=45)
    assert document(repo, None, None)["staleAnswersPrevented"] == 2


def test_a_blocked_right_answer_is_no_stale_one_prevented(box, repo):
    blocked = ("block", "drift-threshold", ["driftRefreshBlocks"])
    verdicts(repo, 1, *blocked, spared=True, right=True)
    verdicts(repo, 1, "pass", "fresh", ["graphCalls"], waited=5)
    verdicts(repo, 1, *blocked, spared=True)  # `live` would have corrected this one
    card = document(repo, None, None)
    assert (card["staleAnswersPrevented"], card["rightAnswersBlocked"]) == (1, 1)
    assert "Right answers blocked    1 of 2 blocks" in box.kit("scorecard").stdout


def test_callers_added_and_broken_uses_are_counted(box, repo):
    for added in (3, 4, 0):
        verdicts(repo, 1, "pass", "fresh", ["graphCalls"])
        verdicts(repo, 1, "warn", "unlinked-callers", ["callersAdded"], added=added)
    verdicts(repo, 2, "warn", "broken-uses", [])
    card = document(repo, None, None)
    assert {name: number for name, number in card["counts"].items() if number} == {
        "graphCalls": 3,
        "callersAdded": 7,
        "answersCompleted": 2,
        "brokenUseWarnings": 2,
    }
    assert card["staleAnswersServed"] == 0
    assert "Callers added            7 in 2 answers" in box.kit("scorecard").stdout
    assert 'host="claude"} 7' in prometheus.render(card)


def test_prometheus_reads_it(box, repo, sample_log):
    verdicts(repo, 2, "pass", "fresh", ["graphCalls"], host='a "b"\\')
    families = text_string_to_metric_families(box.kit("scorecard", "--format", "prometheus").stdout)
    found = {}
    for family in families:
        assert (family.type, bool(family.documentation)) == ("gauge", True)
        for sample in family.samples:
            assert sample.labels.pop("repository") == str(box.root)
            key = (family.name.removeprefix("gitnexus_kit_"), *sample.labels.values())
            assert found.setdefault(key, sample.value) is sample.value
    assert found["graph_calls", 'a "b"\\'] == 2
    assert found["stale_answers_prevented", "claude"] == 1
    assert found[("refresh_failures",)] == 1
    assert found["guard_seconds", "p95"] == 0.12
    assert found["gate_calls", "search", "overridden"] == 1


def test_since_takes_a_span_or_a_date(box, repo, sample_log):
    verdicts(repo, 1, "pass", "fresh", ["graphCalls"], at=time.time() - 3 * 24 * 3600)
    for since, calls in [("7d", 1), ("48H", 0), ("2025-06-16T00:00Z", 5), ("9" * 400 + "w", 9)]:
        assert card_of(box, "--since", since)["counts"]["graphCalls"] == calls
    for wrong, cause in [("--since=soon", "neither a span"), ("--format=prometheus", "either")]:
        done = box.kit("scorecard", "--json", wrong, check=False)
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_torn_and_newer_lines_are_named_and_left_alone(box, sample_log):
    torn = [b'{"v":1,"at":17', b"\0\xff", b"[" * 5000, b'{"v":1,"at":NaN,"event":"verdict"}']
    newer = b'{"v":2,"at":1750000000,"event":"verdict","counters":["graphCalls"]}'
    content = b"\n".join([*torn, newer, sample_log.read_bytes()])
    sample_log.write_bytes(content)
    (box.state / "events-0.jsonl").mkdir()
    card = card_of(box)
    assert (card["counts"]["graphCalls"], card["log"]["tornLines"]) == (8, 4)
    assert card["log"]["newerFormats"] == [{"version": 2, "lines": 1}]
    assert "not a regular file" in card["log"]["unreadableFiles"][0]
    shown = box.kit("scorecard").stdout
    assert "4 torn lines" in shown
    assert "1 line in format 2" in shown
    assert sample_log.read_bytes() == content


def test_outside_a_repository_it_shows_the_users_log(box, tmp_path):
    assert "No events were logged outside" in box.kit("scorecard", cwd=tmp_path).stdout
    box.hook("claude", "[]", cwd=tmp_path)
    assert "not a JSON object" in box.kit("scorecard", cwd=tmp_path).stdout
    assert card_of(box)["counts"]["guardErrors"] == 0


SAMPLE_EVENTS = [json.loads(line) for line in (SAMPLES / "events-1.jsonl").read_text().splitlines()]
ODD = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5)
CHANGES = st.dictionaries(
    st.sampled_from(sorted({key for event in SAMPLE_EVENTS for key in event})),
    ODD | st.lists(ODD, max_size=2),
    max_size=2,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(SAMPLE_EVENTS), CHANGES), max_size=5))
def test_every_line_is_used_or_counted_as_skipped(repo, sample_log, lines):
    sample_log.write_text("".join(json.dumps({**line, **change}) + "\n" for line, change in lines))
    card = document(repo, None, None)
    log = card["log"]
    newer = sum(entry["lines"] for entry in log["newerFormats"])
    assert log["events"] + log["tornLines"] + newer == len(lines)
    assert terminal.render(card, 80, False).plain.replace("\n", "").isprintable()
    assert list(text_string_to_metric_families(prometheus.render(card)))


BLOCK = ("block", "drift-threshold", ["driftRefreshBlocks"])
PASS = ("pass", "fresh", ["graphCalls"])
OVERRIDE = ("pass", "gate-search", ["overrides"])
GATE = ("block", "gate-search", ["grepRedirects"])


@pytest.mark.parametrize(
    ("configured", "before", "repeated", "fields", "setting"),
    [
        ({"gates": {"search": "block"}}, (4, *GATE), (3, *OVERRIDE), {}, "gates.search"),
        ({}, (9, *PASS), (10, *BLOCK), {}, "mode"),
        ({"autoRefresh": False}, (9, *PASS), (10, *BLOCK), {}, "autoRefresh"),
        ({}, (9, *PASS), (3, *BLOCK), {"waited": 45}, "refreshWaitSeconds"),
        ({}, (5, *PASS), (10, "warn", "drift-warning", WARNED), {}, "driftRefreshThreshold"),
        ({"mode": "warn"}, (5, *PASS), (10, "warn", "must-refresh", WARNED), {}, "mode"),
        ({}, (0, *PASS), (10, *PASS), {"ms": 4000}, "sourceExts"),
    ],
)
def test_advice_names_the_setting_once_there_is_a_pattern(
    box, repo, configured, before, repeated, fields, setting
):
    def advice():
        return document(repo, kit_settings.load(repo), None)["advice"]

    box.configure(**configured)
    verdicts(repo, *before)
    verdicts(repo, repeated[0] - 1, *repeated[1:], **fields)
    assert advice() == []
    verdicts(repo, 1, *repeated[1:], **fields)
    (given_advice,) = advice()
    assert given_advice["setting"] == setting
    assert f"`{setting}`" in given_advice["message"]


def test_advice_that_was_taken_is_not_repeated(box, repo):
    def advice():
        card = document(repo, kit_settings.load(repo), None)
        return [item["id"] for item in card["advice"]]

    box.configure(gates={"search": "block"})
    for kind in (GATE, OVERRIDE, BLOCK):
        verdicts(repo, 3, *kind)
    for _ in range(3):
        events.record(repo, "fallback", reason="no time", counters=["classicalFallbackGranted"])
        events.record(repo, "refresh", seconds=1, counters=["refreshes", "refreshFailures"])
    assert advice() == ["gate-overridden", "blocks-bypassed", "refreshes-failing"]
    box.configure(gates={"search": "advise"}, mode="wait")
    assert advice() == ["refreshes-failing"]
