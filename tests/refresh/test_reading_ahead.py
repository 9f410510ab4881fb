"""The word table spares a search most files, and never hides one that holds the word."""

import os
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from gitnexus_kit.refresh import reading_ahead
from gitnexus_kit.state import files, layout
from gitnexus_kit.symbols import outlines, word_table
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Outline
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.text import has_word
from tests.support.sandbox import Sandbox, wait_until

MODULES = {f"lib/m{number}.py": f"def f{number}(): ...\n" for number in range(210)}


@pytest.fixture
def large(tmp_path):
    return Sandbox.create(tmp_path / "repo", {**MODULES, "app.py": "from lib.m7 import f7\n"})


def searched(box, word, tree=None):
    """The files that hold it, and how many were read for that."""
    repo, read = git_repo.find(str(box.root)), []
    tree = tree or WorkingTree(repo.root)

    def counting(paths):
        read.extend(paths)
        return tree.read(read)

    project = Project(tree.paths, Files(counting, None, word_table.Sieve(repo, lambda: tree)))
    return sorted(search.holders_of(project, "python", {word}).by_word.get(word, [])), len(read)


def test_a_search_reads_only_what_the_table_does_not_know(large, tmp_path):
    holders = ["app.py", "lib/m7.py"]
    assert searched(large, "f7") == (holders, 211)
    repo = git_repo.find(str(large.root))
    reading_ahead.read(repo)
    assert searched(large, "f7") == (holders, 0)
    with Outliner(repo, time.monotonic()) as without_time:
        assert isinstance(without_time.outline("lib/m7.py", b"def f7(): ...\n"), Outline)

    large.git("worktree", "add", "-q", tmp_path / "other")
    assert searched(Sandbox(tmp_path / "other"), "f7") == (holders, 0)

    large.git("update-index", "--assume-unchanged", "lib/m2.py")
    large.edit("lib/m1.py", "lib/m2.py", "new.py", text="f7()\n")
    assert searched(large, "f7") == (["app.py", "lib/m1.py", "lib/m2.py", "lib/m7.py", "new.py"], 3)
    assert searched(large, "f7", CommitTree(repo.root, "HEAD")) == (holders, 0)

    with open(layout.WORDS.of(repo), "r+b") as table:
        table.seek(-2000, os.SEEK_END)
        table.write(b"\0" * 100)
    assert searched(large, "f7")[1] == 212
    reading_ahead.read(repo)
    assert searched(large, "f7")[1] == 3


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ab_$-é #\r\n", max_size=12), st.text("ab_$-é#", min_size=1, max_size=3))
def test_no_holder_is_ruled_out_and_no_other_content_is_taken_for_a_blob(box, source, word):
    repo = git_repo.find(str(box.root))
    box.write("sample", source)
    object_id = box.git("hash-object", "sample")
    others = word_table.Entry("other", "0" * 40, b"x", None)
    word_table.write(repo, [others, word_table.Entry("sample", object_id, source.encode(), None)])
    table = word_table.WordTable(repo)
    assert table.keys == [object_id]
    for how in As:
        assert not has_word(source, word) or table.holders(word, how) in (None, {object_id})


def test_a_table_from_another_parser_is_not_used_and_is_made_again(large, monkeypatch):
    repo = git_repo.find(str(large.root))
    reading_ahead.read(repo)
    monkeypatch.setattr(outlines, "version_of", lambda language: "another")
    assert searched(large, "f7")[1] == 211
    reading_ahead.read(repo)
    assert searched(large, "f7")[1] == 0


def test_the_table_tells_a_use_from_a_comment_and_a_member_from_a_name(tmp_path):
    holders = {"a.py": "# run\n", "b.py": "run()\n", "c.py": "job.run()\n", "d.py": "import run\n"}
    repo = git_repo.find(str(Sandbox.create(tmp_path / "repo", MODULES | holders).root))
    reading_ahead.read(repo)
    sieve = word_table.Sieve(repo, lambda: WorkingTree(repo.root))
    assert {how: sieve.look_up(set(holders), ["run"], how).by_word["run"] for how in As} == {
        As.TEXT: ["a.py", "b.py", "c.py", "d.py"],
        As.NAME: ["b.py", "c.py", "d.py"],
        As.MEMBER: ["c.py"],
        As.IMPORT: ["d.py"],
    }


def test_the_start_of_a_session_reads_a_large_checkout_ahead(tmp_path):
    long_names = {f"{'folder/' * 60}{path}": code for path, code in MODULES.items()}
    box = Sandbox.create(tmp_path / "repo", long_names)
    repo = git_repo.find(str(box.root))
    box.hook("claude", {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(box.root)})
    wait_until(lambda: len(word_table.WordTable(repo).keys) == 210, "the word table")
    wait_until(lambda: not files.is_locked(layout.READING_LOCK.of(repo)), "its end")
