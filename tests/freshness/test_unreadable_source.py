"""A file that cannot be read is not an empty file."""

import errno

from gitnexus_kit.api import decide_call
from gitnexus_kit.freshness import relevance


def test_a_drifting_file_that_cannot_be_read_may_hold_any_name(indexed, monkeypatch):
    indexed.write("src/new.py", "x = 1\n")
    assert decide_call("impact", {"target": "login"}, indexed.root).rule == "drift-warning"

    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(relevance, "read_bytes", fail)
    assert decide_call("impact", {"target": "login"}, indexed.root).rule == "drift-target"
