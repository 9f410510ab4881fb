"""An engine names an anonymous class `Outer$1`, and an edit can give that name to another one."""

import pytest

from gitnexus_kit.api import decide_call
from tests.engines.rigs import GITNEXUS
from tests.live.project import replace
from tests.support.sandbox import Sandbox


def test_such_a_name_is_never_unaffected_once_its_file_is_edited(live):
    replace(live, "job.py", "store.save()", "store.save(1)")
    assert decide_call("context", {"name": "Store$1"}, live.root).rule == "live-unaffected"
    replace(live, "store.py", "pass", "size = 1")
    verdict = decide_call("context", {"name": "Store$1"}, live.root)
    assert verdict.rule == "drift-warning"
    assert "store.py may number its anonymous classes anew" in verdict.message


JAVA = {
    "Task.java": "interface Task { void run(); }\n",
    "Rule.java": "interface Rule { void run(); }\n",
    "Jobs.java": """class Jobs {
  enum Level {
    LOW {
      void log() {}
    };
    void log() {}
  }
  Object first() {
    // more
    return new Task() {
      public void run() {
        new Rule() { public void run() {} };
      }
    };
  }
}
""",
}


@pytest.mark.real
def test_a_name_that_passes_to_another_class_is_corrected(tmp_path, monkeypatch):
    box = Sandbox.create(tmp_path / "java", JAVA)
    GITNEXUS.build(box, monkeypatch)
    box.configure(mode="live")
    replace(box, "Jobs.java", "// more", "new Rule() { public void run() {} };")

    def said(tool, **arguments):
        verdict = decide_call(tool, arguments, box.root)
        assert verdict.rule == "live-corrected"
        return verdict.message

    assert "no longer inherits from `Task`" in said("context", name="Jobs$1")
    assert "now inherits from `Rule`" in said("impact", target="Jobs$1", direction="upstream")
    assert "now inherits from `Task`" in said("context", name="Jobs$2")
    about_rule = said("context", name="Rule")
    assert "`Jobs$2$1` (Jobs.java:12)" in about_rule
    assert "`Jobs$1$1` (Jobs.java) no longer inherits" in about_rule
