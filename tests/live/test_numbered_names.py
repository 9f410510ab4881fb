"""An engine names an anonymous class `Outer$1`, and an edit can give that name to another one."""

from gitnexus_kit.api import decide_call
from tests.live.project import replace


def test_such_a_name_is_never_unaffected_once_its_file_is_edited(live):
    replace(live, "job.py", "store.save()", "store.save(1)")
    assert decide_call("context", {"name": "Store$1"}, live.root).rule == "live-unaffected"
    replace(live, "store.py", "pass", "size = 1")
    verdict = decide_call("context", {"name": "Store$1"}, live.root)
    assert verdict.rule == "drift-warning"
    assert "store.py may number its anonymous classes anew" in verdict.message
