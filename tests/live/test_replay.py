"""The replay benchmark on a short history of our own."""

import pytest

from benchmarks.replay import run
from tests.live.project import NEW_CALLER, replace


@pytest.mark.real
@pytest.mark.slow
def test_every_changed_answer_is_corrected_and_no_right_one_is_blocked(box, tmp_path):
    box.write("feature.py", NEW_CALLER)
    replace(box, "cli.py", "upload(1)", "1")
    box.write("web/a.ts", "export function a() { return 1; }\nexport function z() { return 2; }\n")
    box.write("web/b.ts", "import { a, z } from './a';\nexport const b = () => a();\n")
    box.commit()
    replace(box, "lib/__init__.py", "lib.content", "lib.other")
    replace(box, "store.py", "Store(Disk)", "Store(Cloud)")
    replace(box, "web/b.ts", "=> a()", "=> z()")
    box.commit()
    (tmp_path / "kept").mkdir()
    counts = run.replay(box.root, "HEAD~2..HEAD", tmp_path / "kept", show=print)
    assert counts["caught"] == counts["changed"] > 15
    assert counts["named"] == counts["callers"] > 4
    assert counts["edited blocked"] == 0 < counts["edited"]
    assert counts["elsewhere blocked"] == 0 < counts["elsewhere"]
