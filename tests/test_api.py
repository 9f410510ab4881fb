import pytest

from gitnexus_kit import api
from tests.support.sandbox import THREE_FILES


def test_checking_and_deciding_count_and_start_nothing(indexed):
    indexed.configure(autoRefresh=True)
    assert api.decide_call("impact", {"target": "login"}, indexed.root).action == "pass"
    indexed.edit(*THREE_FILES)
    freshness = api.check_freshness(indexed.root / "src", engine="gitnexus")
    assert (freshness.state, freshness.drifting) == ("drifting", tuple(THREE_FILES))
    verdict = api.decide_call("impact", {"target": "login"}, indexed.root)
    assert (verdict.action, verdict.rule) == ("block", "drift-threshold")
    assert indexed.events() == []
    assert not indexed.status()["refresh"]["running"]


def test_bad_arguments_raise_kit_error(box, tmp_path):
    with pytest.raises(api.KitError, match="not inside a git repository"):
        api.check_freshness(tmp_path)
    with pytest.raises(api.KitError, match="unknown engine"):
        api.check_freshness(box.root, engine="other")
