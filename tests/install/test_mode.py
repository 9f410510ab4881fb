"""`init --mode`, and the question that a terminal gets."""

import pytest

from tests.notes.helpers import in_terminal

INIT = ("init", "--no-index", "--host", "claude")
CLONE = ".git/gitnexus-kit/config.yaml"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# ours\nMode: warn  # for now\n", "# ours\nMode: live  # for now\n"),
        ("# ours\r\nembeddings: no\r\n", "# ours\r\nmode: live\r\nembeddings: no\r\n"),
        ('{"embeddings": false}', '{"mode": "live", "embeddings": false}'),
        ("mode:\n", "mode: live\n"),
        ("# nothing", "# nothing\nmode: live\n"),
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_only_the_mode_changes_in_a_file(box, before, after, codec):
    file = box.write(CLONE, before.encode(codec))
    box.kit(*INIT, "--mode", "LIVE")
    assert file.read_bytes() == after.encode(codec)
    assert box.status()["mode"] == "live"


def test_it_is_the_clones_unless_it_is_shared_and_the_default_stays(box):
    box.kit(*INIT, "--yes")
    assert box.status()["mode"] == "block"
    box.kit(*INIT, "--mode", "wait")
    assert (box.status()["mode"], box.git("status", "--porcelain")) == ("wait", "?? .claude/")
    box.kit(*INIT, "--mode", "live", "--shared")
    assert "\nmode: live\n" in (box.root / ".gitnexus-kit.yaml").read_text()
    assert box.status()["mode"] == "live"


@pytest.mark.posix
def test_a_terminal_is_asked_once_and_live_is_recommended(box):
    code, _ = in_terminal(box, *INIT, answers="\n\n", prompt=b"recommended")
    assert (code, box.status()["mode"]) == (0, "live")
    assert "recommended" not in in_terminal(box, *INIT, answers="\n", prompt=b"?")[1]
