"""The Sidegraph samples were written by Sidegraph 0.18.0, before and after its compaction."""

import os
import shutil

import pytest

from gitnexus_kit.notes.note import FOLDER
from tests.notes.helpers import SAMPLES, listed


def summary(box):
    notes = listed(box)
    assert not any(n["approved"] or any(a["digest"] for a in n["anchors"]) for n in notes.values())
    return {
        title: (note["kind"], note["state"], *(anchor["anchor"] for anchor in note["anchors"]))
        for title, note in notes.items()
    }


@pytest.mark.posix
@pytest.mark.parametrize("layout", ["loose", "sharded"])
def test_sidegraph(box, layout):
    shutil.copytree(SAMPLES / f"sidegraph-{layout}", box.root / ".sidegraph")
    box.write(".sidegraph/decisions/torn.json", '{"id": ')
    os.mkfifo(box.root / ".sidegraph/decisions/fifo.json")
    done = box.kit("note", "import")
    assert "Imported 3 notes; 0 already here, 1 retired, 3 skipped." in done.stdout
    assert all(cause in done.stderr for cause in ("torn.json", "fifo.json", "anchored to no file"))
    assert summary(box) == {
        "Share one connection": ("decision", "unchecked", "src/db.py::connect"),
        "Login is retried": ("gotcha", "unchecked", "src/auth.py::login"),
        "The helper takes 2 ms": ("gotcha", "unchecked", "src/util.py"),
    }
    assert "Rejected: A pool" in listed(box)["Share one connection"]["body"]


def test_simplegraph_and_importing_twice(box):
    shutil.copytree(SAMPLES / "simplegraph", box.root / "core")
    box.kit("init", "--host=claude", "--yes", "--no-index")
    done = box.kit("note", "import")
    assert "Updated the hooks" in done.stdout and "REG_NOWHERE" in done.stderr
    assert summary(box) == {
        "Login ran twice": ("gotcha", "gone", "src/auth.py::login", "src/removed.py"),
        "One connection": ("invariant", "unchecked", "src/"),
    }
    assert "Times regressed: 2" in listed(box)["Login ran twice"]["body"]

    first, second = sorted((box.root / FOLDER).iterdir())
    first.rename(first.with_name("renamed.md"))
    second.write_text("broken by hand")
    assert "Imported 0 notes; 2 already here" in box.kit("note", "import", "core").stdout
    assert second.read_text() == "broken by hand" and len(os.listdir(box.root / FOLDER)) == 2


def test_no_store_or_a_newer_one_is_an_error(box):
    assert "holds no simplegraph or Sidegraph" in box.kit("note", "import", check=False).stderr
    shutil.copytree(SAMPLES / "sidegraph-loose", box.root / ".sidegraph")
    box.write(".sidegraph/format", "sidegraph-store 3.0.0\n")
    assert "format 3 is newer" in box.kit("note", "import", check=False).stderr
    assert not (box.root / FOLDER).exists()
