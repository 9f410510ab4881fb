"""What the kit could not find out is said, in a repaired answer and in a message alike."""

import json

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.analysis.differences import Walk
from gitnexus_kit.analysis.indexed_graph import TooLarge
from gitnexus_kit.branch.breaks import Breaks
from gitnexus_kit.engines.answers import Entry, Named
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.guard import completing
from gitnexus_kit.guard.completing import survey
from gitnexus_kit.policy.questions import graph_call
from tests.callers.test_reading_answers import SHAPES
from tests.callers.test_repaired_answers import parsed

pytestmark = pytest.mark.real


def completed(shop, target):
    """Without an assessment of the drift."""
    arguments = {"target": target, "direction": "upstream"}
    repo = git_repo.find(str(shop.root))
    index = GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo))
    call = graph_call("gitnexus", "impact", arguments, index.settings)
    text = shop.bare.call("impact", **arguments)
    return completing.complete(call, index, index.inspect(), None, text, may_repair=True)[0]


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("search", "said"),
    [
        (lambda *_: Breaks(is_out_of_time=True), "The search for broken uses ran out of time."),
        (raising(GitError("no git")), "The search for broken uses failed: no git"),
    ],
)
def test_a_search_for_broken_uses_that_did_not_end(shop, monkeypatch, search, said):
    monkeypatch.setattr(survey, "outstanding_breaks", search)
    verdict = completed(shop, "price")
    assert parsed(verdict.answer)["gitnexusKit"] == {"complete": False, "notes": [said]}
    assert said in verdict.message


def test_drift_that_could_not_be_assessed_after_the_call(shop):
    shop.edit("shop/day.py")
    verdict = completed(shop, "price")
    assert "not corrected" in verdict.answer and "not corrected" in verdict.message


def test_a_graph_that_is_too_large_to_walk_leaves_the_message(shop, monkeypatch):
    monkeypatch.setattr(Walk, "steps", raising(TooLarge()))
    verdict = completed(shop, "ring")
    assert not verdict.answer and "`trade` (shop/day.py:5)" in verdict.message


@pytest.mark.parametrize(("arguments", "left_out"), [({}, 21), ({"limit": "5"}, 116)])
def test_context_says_how_many_callers_its_list_leaves_out(arguments, left_out):
    text = json.dumps(SHAPES["context"])
    answer = engines.calls_of("gitnexus").read_answer("context", arguments, text)
    for number in range(120):
        answer.add(Entry(Named("c.py", f"f{number}"), 1, "calls"), inward=True)
    (note,) = parsed(answer.text({"complete": True}))["gitnexusKit"]["notes"]
    assert f"leave out {left_out} more" in note
