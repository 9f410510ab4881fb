"""Ways in which the real code-review-graph leaves files out."""

import os

import pytest

from tests.engines.rigs import REVIEW_GRAPH

pytestmark = pytest.mark.real


def test_untracked_files_are_a_gap_until_git_add(box, monkeypatch):
    new = [f"src/new{number}.py" for number in range(4)]
    for number, path in enumerate(new):
        box.write(path, f"def novel{number}():\n    return 1\n")
    REVIEW_GRAPH.build(box, monkeypatch)
    os.utime(box.root / "src/db.py", (1, 1))  # `git diff` would now rewrite git's index
    git_index = (box.root / ".git/index").read_bytes()
    box.kit("refresh", "--full")
    box.kit("refresh")
    assert (box.root / ".git/index").read_bytes() == git_index
    status = box.status()
    assert (status["state"], status["unseen"]) == ("fresh", new)
    assert REVIEW_GRAPH.ask(box, "novel0")[0] != "block"

    # The full rebuild left the file out, which must not count as the engine declining it.
    box.git("add", "-N", new[0])
    assert REVIEW_GRAPH.ask(box, "novel0")[0] == "block"
    box.kit("refresh")
    status = box.status()
    assert (status["state"], status["unseen"]) == ("fresh", new[1:])
    assert [run[0] for run in REVIEW_GRAPH.runs(box)] == ["build", "build", "update", "build"]


def test_a_file_without_a_row_a_new_alias_and_a_damaged_database(box, monkeypatch):
    box.write("roles/web/defaults/main.yml", "")
    box.write("tsconfig.json", "{}")
    box.commit()
    REVIEW_GRAPH.build(box, monkeypatch)
    assert REVIEW_GRAPH.ask(box, "login") == ("pass", "")
    assert len(REVIEW_GRAPH.runs(box)) == 2  # the second confirms that the file is declined

    box.write("tsconfig.json", '{"compilerOptions": {"baseUrl": "src"}}')
    assert box.status()["drift"]["changed"] == ["tsconfig.json"]
    assert "module-resolution settings changed" in box.kit("refresh").stdout

    box.write(".code-review-graph/graph.db", b"not a database" * 1000)
    assert REVIEW_GRAPH.ask(box, "login")[0] == "block"
    box.kit("refresh")
    assert REVIEW_GRAPH.ask(box, "login") == ("pass", "")
