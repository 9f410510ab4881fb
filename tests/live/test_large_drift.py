"""`mode: live` after a pull that changes many files."""

import pytest

from gitnexus_kit.api import decide_call
from gitnexus_kit.freshness import graph_drift
from gitnexus_kit.freshness.drift_comparison import FEW_IN_A_SMALL_PROJECT, DriftComparison
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh import reading_ahead
from tests.live.project import NEW_CALLER, judged, replace

QUESTIONS = [
    ("impact", {"target": "peek"}),
    ("impact", {"target": "encode", "file_path": "lib/other.py"}),
    ("impact", {"target": "upload", "direction": "downstream"}),
    ("context", {"name": "save", "file_path": "bases.py"}),
    ("context", {"name": "alone"}),
    ("context", {"name": "nowhere_defined"}),
    ("detect_changes", {}),
]


@pytest.fixture
def pulled(live):
    for number in range(FEW_IN_A_SMALL_PROJECT):
        live.write(f"more/file{number}.py", f"def unused{number}(): ...\n")
    live.write("feature.py", NEW_CALLER)
    live.write("lib/__init__.py", "from lib.other import encode\n")  # api.py is not edited
    replace(live, "store.py", "Store(Disk)", "Store(Cloud)")  # nor is job.py
    live.commit()
    return live


def test_a_question_is_corrected_without_comparing_the_whole_change(pulled, monkeypatch):
    monkeypatch.delattr(DriftComparison, "whole")
    rule, message = judged(pulled, "impact", target="peek")
    assert rule == "live-corrected"
    assert "+ `size` (feature.py:5) now calls `peek`" in message
    assert "- `upload` (api.py) no longer calls `encode` (lib/content.py)" in message
    assert judged(pulled, "context", name="alone") == ("live-unaffected", "")


def test_the_background_gives_the_same_corrections_and_spares_later_calls(pulled, monkeypatch):
    def verdicts():
        return [decide_call(tool, arguments, pulled.root) for tool, arguments in QUESTIONS]

    near = verdicts()
    assert all(verdict.rule.startswith("live-") for verdict in near)
    reading_ahead.compare_drift(git_repo.find(str(pulled.root)))
    monkeypatch.delattr(DriftComparison, "__init__")
    assert verdicts() == near


def test_past_the_limit_of_files_the_block_names_it(pulled, monkeypatch):
    monkeypatch.setattr(graph_drift, "MOST_FILES", 10)
    verdict = decide_call("impact", {"target": "peek"}, pulled.root)
    assert verdict.action == "block"
    assert "More than the limit of 10 files differ from the index." in verdict.message
