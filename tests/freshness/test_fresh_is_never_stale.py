import os

import pytest

from tests.support.sandbox import SOURCES, THREE_FILES, Sandbox, wait_until
from tests.support.synthetic_indexes import write_graphify


def assert_passes(box):
    assert box.ask() == ("pass", "")
    box.kit("status", "--check")


def test_indexed_edits_may_be_touched_stashed_and_committed(indexed):
    indexed.edit(*THREE_FILES)
    assert indexed.kit("status", "--check", check=False).returncode == 1
    indexed.kit("refresh")
    assert_passes(indexed)
    for path in THREE_FILES:
        os.utime(indexed.root / path)
    assert_passes(indexed)
    indexed.git("stash")
    indexed.git("stash", "pop")
    assert_passes(indexed)
    indexed.commit()
    assert_passes(indexed)


def test_a_reworded_commit_and_a_docs_commit(indexed):
    indexed.git("commit", "--amend", "-m", "reworded")
    assert_passes(indexed)
    indexed.edit("README.md")
    indexed.write("AGENTS.md", "rules\n")
    indexed.commit()
    assert_passes(indexed)


@pytest.mark.parametrize("folder", ["vendor", "Ignored", ".hidden", "src/node_modules"])
def test_files_that_no_refresh_could_index(indexed, folder):
    indexed.write(".gitnexusignore", "ignored/\n")
    for name in "abc":
        indexed.write(f"{folder}/{name}.py", "x = 1\n")
    assert_passes(indexed)


@pytest.mark.posix
def test_things_that_are_not_readable_source(indexed):
    os.mkfifo(indexed.root / "src/pipe.py")
    (indexed.root / "src/loop.py").symlink_to("loop.py")
    (indexed.root / "src/broken.py").symlink_to("nowhere")
    (indexed.root / "src/up").symlink_to("..")
    indexed.write(os.fsdecode(b"src/caf\xe9.py"), "x = 1\n")
    indexed.write("src/huge.py", "#" * 524_289)
    assert_passes(indexed)
    indexed.write("src/huge.py", "#" * 524_288)
    indexed.write("src/nowhere", "x = 1\n")
    assert indexed.status()["drift"]["added"] == ["src/broken.py", "src/huge.py"]


def test_missing_embeddings_are_reported_and_never_block(indexed):
    assert_passes(indexed)
    status = indexed.status()
    assert (status["embeddings"]["state"], status["next"]) == ("missing", None)


def test_a_failed_refresh_lifts_blocks_until_any_good_index_appears(indexed):
    indexed.edit(*THREE_FILES)
    indexed.instruct_standin(fail="Error: out of memory")
    failed = indexed.kit("refresh", check=False)
    assert failed.returncode == 1
    assert "out of memory" in failed.stderr
    action, message = indexed.ask()
    assert action == "warn"
    assert "out of memory" in message
    indexed.instruct_standin()
    indexed.index()
    indexed.edit(*THREE_FILES)
    assert indexed.ask()[0] == "block"


def test_a_repository_without_commits(tmp_path):
    box = Sandbox.create(tmp_path / "new", files={})
    assert (box.status()["state"], box.status()["headCommit"]) == ("missing", None)
    box.write("a.py", "x = 1\n")
    box.use_standin()
    assert_passes(box)
    box.edit("a.py")
    assert box.status()["state"] == "drifting"


def test_source_exts_is_the_one_list_of_what_counts(indexed):
    indexed.edit("README.md", "src/db.py")
    assert indexed.status()["drift"]["changed"] == ["src/db.py"]
    indexed.configure(sourceExts=[".MD"])
    assert indexed.status()["drift"]["changed"] == ["README.md"]


def test_a_first_check_that_runs_out_of_time_finishes_in_the_background(indexed):
    indexed.configure(checkTimeoutSeconds=0)
    action, message = indexed.ask()
    assert action == "warn"
    assert "background" in message
    stat_cache = indexed.state / "gitnexus/stat-cache"
    wait_until(stat_cache.exists, "the stat cache")
    indexed.settle()
    assert indexed.ask() == ("pass", "")
    assert indexed.standin_runs() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignore_files_as_people_save_them(indexed, encoding):
    indexed.write(".gitnexusignore", "SKIPPED/\r\n*.gen.py\r\n".encode(encoding))
    indexed.write("skipped/a.py", "x = 1\n")
    indexed.write("a.gen.py", "x = 1\n")
    status = indexed.status()
    if encoding == "utf-16":  # GitNexus cannot read it, and would index both files
        assert status["driftingFiles"] == 2
        assert "saved as UTF-16" in status["warnings"][0]
    else:
        assert (status["driftingFiles"], status["warnings"]) == (0, [])


def test_an_uncommitted_edit_in_a_submodule_is_not_behind(indexed, tmp_path):
    library = Sandbox.create(tmp_path / "library", {"lib.py": "x = 1\n"})
    indexed.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "deps/lib")
    indexed.index()
    indexed.commit()
    indexed.edit("deps/lib/lib.py")
    assert indexed.status()["state"] == "drifting"
    Sandbox(indexed.root / "deps/lib").commit()
    assert indexed.status()["state"] == "behind"


def test_notes_are_no_drift_for_an_engine_that_indexes_markdown(box):
    box.write(".gitnexus-kit/notes/old.md", "text\n")
    write_graphify(box.root, [*SOURCES, ".gitnexus-kit/notes/old.md"])
    box.edit(".gitnexus-kit/notes/old.md", "README.md")
    box.write(".gitnexus-kit/notes/new.md", "text\n")
    assert box.status()["drift"] == {"changed": ["README.md"], "added": [], "deleted": []}
