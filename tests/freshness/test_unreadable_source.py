"""A file that cannot be read is not an empty file."""

import errno

from gitnexus_kit import text
from gitnexus_kit.api import decide_call


def test_a_drifting_file_that_cannot_be_read_may_hold_any_name(indexed, monkeypatch):
    indexed.write("src/new.py", "x = 1\n")
    assert decide_call("impact", {"target": "login"}, indexed.root).rule == "drift-warning"

    def fail_after_hashing(path, limit, read=text.read_bytes):
        if limit == text.MOST_SEARCHED_BYTES:
            raise OSError(errno.EIO, "Input/output error")
        return read(path, limit)

    monkeypatch.setattr(text, "read_bytes", fail_after_hashing)
    indexed.write("src/new.py", "x = 22\n")  # what the first version changes is remembered
    assert decide_call("impact", {"target": "login"}, indexed.root).rule == "drift-target"
