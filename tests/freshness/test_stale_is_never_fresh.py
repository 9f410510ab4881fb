import json
import os
import shutil

import pytest

from gitnexus_kit import api
from tests.support.sandbox import THREE_FILES


def assert_blocked(box, state, **drift):
    status = box.status()
    assert status["state"] == state
    assert status["drift"] == {"changed": [], "added": [], "deleted": [], **drift}
    action, message = box.ask()
    assert action == "block"
    return message


@pytest.mark.parametrize("undo", [("restore", "."), ("stash",)])
def test_indexed_work_that_was_undone(indexed, undo):
    indexed.edit(*THREE_FILES)
    indexed.index()
    indexed.git(*undo)
    assert indexed.git("status", "--porcelain") == ""
    assert_blocked(indexed, "drifting", changed=THREE_FILES)


def test_deleted_files(indexed):
    for path in THREE_FILES:
        (indexed.root / path).unlink()
    assert_blocked(indexed, "drifting", deleted=THREE_FILES)


def test_moved_files(indexed):
    indexed.ask()
    (indexed.root / "lib").mkdir()
    indexed.git("mv", *THREE_FILES, "lib")
    moved = [path.replace("src", "lib") for path in THREE_FILES]
    assert_blocked(indexed, "drifting", added=moved, deleted=THREE_FILES)


def test_a_new_folder(indexed):
    indexed.ask()
    added = [f"new/deep/{name}.py" for name in "abc"]
    for path in added:
        indexed.write(path, "x = 1\n")
    assert_blocked(indexed, "drifting", added=added)


def test_a_folder_replaced_by_a_link_to_its_copy(indexed, tmp_path):
    indexed.ask()
    shutil.move(indexed.root / "src", tmp_path / "elsewhere")
    (indexed.root / "src").symlink_to(tmp_path / "elsewhere")
    assert_blocked(indexed, "drifting", deleted=[*THREE_FILES, "src/util.py"])


@pytest.mark.parametrize("mtime", ["as before", "long ago"])
def test_edits_that_keep_the_size_and_hide_their_time(indexed, mtime):
    assert indexed.ask()[0] == "pass"
    for path in THREE_FILES:
        file = indexed.root / path
        moment = file.stat().st_mtime_ns if mtime == "as before" else 10**18
        file.write_text(file.read_text().replace("return", "yield "))
        os.utime(file, ns=(moment, moment))
    assert_blocked(indexed, "drifting", changed=THREE_FILES)


def test_odd_names_are_shown_as_they_are(indexed):
    names = sorted(["naïve.py", 'say "hi".py', "a -> b.py"])
    for name in names:
        indexed.write(name, "x = 1\n")
    indexed.commit()
    indexed.index()
    indexed.edit(*names)
    indexed.commit()
    message = assert_blocked(indexed, "behind", changed=names)
    assert all(name in message for name in names)


def test_new_commits_and_a_reset_to_an_older_one(indexed):
    for _ in range(2):
        indexed.edit("src/db.py")
        indexed.commit()
    assert_blocked(indexed, "behind", changed=["src/db.py"])
    assert indexed.status()["commitsBehind"] == 2
    indexed.index()
    indexed.git("pack-refs", "--all")
    assert indexed.status()["headCommit"] == indexed.git("rev-parse", "HEAD")
    indexed.git("reset", "--hard", "HEAD~2")
    assert_blocked(indexed, "behind", changed=["src/db.py"])
    assert (indexed.count("mustRefreshBlocks"), indexed.count("driftRefreshBlocks")) == (2, 0)


def test_an_indexed_file_that_grows_past_the_size_limit(indexed):
    indexed.edit("src/db.py", text="#" * 600_000)
    assert indexed.status()["drift"]["changed"] == ["src/db.py"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"incrementalInProgress": {"phase": "load-graph"}}, "has not finished"),
        ({"graphWriteCollapsed": {"expected": 500}}, "lost most"),
        ({"stats": {"nodes": 0}}, "empty"),
        ({"fileHashes": ["src/db.py"]}, "hashes"),
        ('{"lastCommit": "ab', "not valid JSON"),
        ("[]", "JSON object"),
        ("[" * 100_000, "not valid JSON"),
        (None, "database is missing"),
    ],
    ids=range(8),
)
def test_a_damaged_index_blocks_and_the_next_refresh_recovers(indexed, damage, cause):
    assert indexed.ask()[0] == "pass"
    metadata = indexed.root / ".gitnexus/gitnexus.json"
    shutil.copy(metadata, metadata.with_name("meta.json"))
    if damage is None:
        metadata.with_name("lbug").unlink()
    elif isinstance(damage, str):
        metadata.write_text(damage)
    else:
        metadata.write_text(json.dumps({**json.loads(metadata.read_text()), **damage}))
    assert cause in assert_blocked(indexed, "incomplete")
    indexed.kit("refresh")
    assert indexed.ask()[0] == "pass"


def test_an_emptied_database(indexed):
    indexed.instruct_standin(metadata={"capabilities": {"graph": {"status": "available"}}})
    indexed.index()
    indexed.write(".gitnexus/lbug", "")
    assert "database is empty" in assert_blocked(indexed, "incomplete")


def test_a_git_error_is_unknown(indexed):
    indexed.edit("src/db.py")
    indexed.commit()
    (indexed.root / ".git/index").write_bytes(b"damaged")
    status = indexed.status()
    assert (status["state"], status["phase"]) == ("unknown", "classical_fallback")
    action, message = indexed.ask()
    assert action == "warn"
    assert "could not be checked" in message


@pytest.mark.parametrize(("path", "state"), [("src/db.py", "unknown"), ("src/new.py", "fresh")])
def test_an_unreadable_file_is_unknown_if_the_index_holds_it(indexed, monkeypatch, path, state):
    indexed.write(path, "x = 2\n")
    real_open = os.open

    def refusing_open(name, *arguments, **options):  # root may read a file of any mode
        if str(name).endswith(path):
            raise PermissionError(13, "Permission denied", name)
        return real_open(name, *arguments, **options)

    monkeypatch.setattr(os, "open", refusing_open)
    assert api.check_freshness(indexed.root).state == state


def test_every_damaged_byte_of_the_stat_cache_is_noticed(indexed):
    indexed.edit("src/db.py")
    api.check_freshness(indexed.root)
    stat_cache = indexed.state / "gitnexus/stat-cache"
    whole = stat_cache.read_bytes()
    indexed.edit("src/app.py")
    for at in range(0, len(whole), len(whole) // 25):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            stat_cache.write_bytes(damaged)
            assert api.check_freshness(indexed.root).changed == ("src/app.py", "src/db.py")


def test_both_halves_of_a_large_sweep_are_looked_at(indexed):
    for number in range(3200):
        indexed.write(f"big/part{number % 8}/file{number}.py", "x = 1\n")
    indexed.index()
    for number in range(4):
        assert indexed.ask()[0] == "pass"  # until no stat data is too young to trust
        indexed.edit(f"big/part{number}/file{number}.py")
        assert f"file{number}.py" in indexed.ask()[1]
        indexed.write(f"big/part{number}/file{number}.py", "x = 1\n")
