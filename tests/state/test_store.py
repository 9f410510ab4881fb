"""Whatever happens to the clone's cache, it gives the saved value or none."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.state import store
from gitnexus_kit.state.clone_cache import CloneCache
from gitnexus_kit.state.store import Schema, Store

WRITER = """
import sys
from gitnexus_kit.git import repo
from gitnexus_kit.state.clone_cache import CloneCache
for number in range(100):
    cache, slot = CloneCache(repo.find(".")), f"slot {number % 7}"
    cache.save(slot, number, [slot, number])
    assert cache.load(slot, number) in (None, [slot, number])
"""


@pytest.fixture
def repo(box):
    return git_repo.find(str(box.root))


def assert_caches_again(repo):
    CloneCache(repo).save("slot", "key", "again")  # this one may only discard the file
    CloneCache(repo).save("slot", "key", "again")
    assert CloneCache(repo).load("slot", "key") == "again"


def test_a_value_is_given_for_its_own_key_only(repo):
    CloneCache(repo).save("sl\udcfft", {"a": (1, 2)}, {"näme"})
    assert CloneCache(repo).load("sl\udcfft", {"a": (1, 2)}) == {"näme"}
    assert CloneCache(repo).load("sl\udcfft", {"a": (1, 3)}) is None
    assert CloneCache(repo).load("other", {"a": (1, 2)}) is None


def test_damage_gives_the_right_value_or_none(box, repo):
    values = {f"slot {number}": str(number) * 50 for number in range(30)}
    for slot, value in values.items():
        CloneCache(repo).save(slot, "key", value)
    file, dice = box.state / "cache.db", random.Random(1)
    whole = file.read_bytes()
    used = [at for at, byte in enumerate(whole) if byte]
    for at in [*range(100), *dice.sample(used, 200)]:
        flipped = whole[:at] + bytes([whole[at] ^ dice.randrange(1, 256)]) + whole[at + 1 :]
        for damaged in (whole[:at], flipped):
            file.write_bytes(damaged)
            cache = CloneCache(repo)
            for slot, value in values.items():
                assert cache.load(slot, "key") in (None, value)
            assert_caches_again(repo)


@pytest.mark.parametrize("statement", ["PRAGMA user_version = 99", "DROP TABLE slots"])
def test_a_foreign_or_half_built_file_is_replaced(box, repo, statement):
    CloneCache(repo).save("slot", "key", "value")
    with closing(sqlite3.connect(box.state / "cache.db", isolation_level=None)) as database:
        database.execute(statement)
    assert CloneCache(repo).load("slot", "key") is None
    assert_caches_again(repo)


def test_a_locked_file_is_no_cache_and_is_kept(indexed):
    repo = git_repo.find(str(indexed.root))
    CloneCache(repo).save("slot", "key", "value")
    with closing(sqlite3.connect(indexed.state / "cache.db", isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert CloneCache(repo).load("slot", "key") is None
        assert indexed.ask() == ("pass", "")
    assert CloneCache(repo).load("slot", "key") == "value"


def test_a_file_that_outgrows_its_limit_starts_over(box, repo, monkeypatch):
    monkeypatch.setattr(store, "MOST_SHARED_BYTES", 100_000)
    for number in range(50):
        CloneCache(repo).save(f"slot {number}", "key", os.urandom(10_000))
        assert sum(file.stat().st_size for file in box.state.glob("cache.db*")) <= 100_000
    assert_caches_again(repo)


def test_hooks_that_run_at_once_share_it(box, repo):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER], cwd=box.root) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert CloneCache(repo).load("slot 1", 99) == ["slot 1", 99]


@pytest.mark.posix
def test_a_sealed_store_is_read_at_any_path_and_only_in_its_version(tmp_path):
    path = str(tmp_path / "a %41 ?b #c \udcff" / "store")
    schema = Schema(version=1, tables="CREATE TABLE words (word)")
    Store.write_sealed(path, schema, {"words": [("a\\n\0b",)]})
    assert Store.open_sealed(path, schema).run("SELECT * FROM words") == [("a\\n\0b",)]
    assert not Store.open_sealed(path, schema._replace(version=2)).is_usable
    with pytest.raises(OSError, match="could not be written"):
        Store.write_sealed(path, schema, {"absent": [("row",)]})
    assert os.listdir(os.path.dirname(path)) == ["store"]
    assert Store.open_sealed(path, schema).is_usable
