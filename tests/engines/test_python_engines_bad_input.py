"""An index that cannot be trusted is never fresh, says why, and is left as it is."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from tests.engines.rigs import GRAPHIFY, REVIEW_GRAPH, name_of

GRAPH, MANIFEST = "graphify-out/graph.json", "graphify-out/manifest.json"
DATABASE = ".code-review-graph/graph.db"


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def holding(content):
    return lambda file: file.write_text(
        content if isinstance(content, str) else json.dumps(content)
    )


def sql(statement):
    def run(file):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(statement)

    return run


def setting(key, value):
    return sql(f"UPDATE metadata SET value = '{value}' WHERE key = '{key}'")


def make_fifo(file):
    file.unlink()
    os.mkfifo(file)


def spoil_last_page(file):
    file.write_bytes(file.read_bytes()[:-4096] + b"\xff" * 4096)


def replace_later(file):
    file.write_text('{"nodes": [], "links": []}')
    os.utime(file, (2**32, 2**32))


FAULTS = [
    (GRAPHIFY, MANIFEST, cut, "incomplete", "not valid JSON"),
    (GRAPHIFY, MANIFEST, holding(""), "incomplete", "not valid JSON"),
    (GRAPHIFY, MANIFEST, holding("[" * 100_000), "incomplete", "not valid JSON"),
    (GRAPHIFY, MANIFEST, holding([]), "incomplete", "in a known form"),
    (GRAPHIFY, MANIFEST, holding({"version": 2, "files": {}}), "incomplete", "in a known form"),
    (GRAPHIFY, MANIFEST, os.unlink, "incomplete", "no manifest.json"),
    (GRAPHIFY, MANIFEST, make_fifo, "incomplete", "not a regular file"),
    (GRAPHIFY, GRAPH, cut, "incomplete", "cut off"),
    (GRAPHIFY, GRAPH, holding('{"nodes": [{"id": "a"}'), "incomplete", "cut off"),
    (GRAPHIFY, GRAPH, make_fifo, "incomplete", "not a regular file"),
    (GRAPHIFY, GRAPH, replace_later, "incomplete", "replaced after its manifest"),
    (GRAPHIFY, GRAPH, holding({"graph": {"schema_version": 2}}), "unknown", "schema version 2"),
    (GRAPHIFY, GRAPH, os.unlink, "missing", "no index"),
    (GRAPHIFY, "graphify-out/.graphify_root", holding("src"), "unknown", "covers only src"),
    (REVIEW_GRAPH, DATABASE, cut, "incomplete", "damaged"),
    (REVIEW_GRAPH, DATABASE, spoil_last_page, "incomplete", "damaged"),
    (REVIEW_GRAPH, DATABASE, holding("words " * 999), "incomplete", "not a database"),
    (REVIEW_GRAPH, DATABASE, holding(""), "missing", "empty"),
    (REVIEW_GRAPH, DATABASE, make_fifo, "unknown", "not a regular file"),
    (REVIEW_GRAPH, DATABASE, sql("DROP TABLE nodes"), "unknown", "no such table"),
    (REVIEW_GRAPH, DATABASE, setting("schema_version", 99), "unknown", "schema version 99"),
    (REVIEW_GRAPH, DATABASE, setting("build_state", "in-progress"), "incomplete", "not finished"),
    (REVIEW_GRAPH, DATABASE, setting("last_updated", ""), "missing", "no index"),
    (REVIEW_GRAPH, DATABASE, sql("UPDATE nodes SET file_path = '/x'"), "incomplete", "another"),
]


def contents(folder):
    return {file.name: file.is_file() and file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(("rig", "path", "fault", "state", "cause"), FAULTS, ids=name_of)
def test_a_fault_is_named(rig, path, fault, state, cause, box):
    rig.pretend(box)
    assert rig.check(box).state == "fresh"
    fault(box.root / path)
    before = contents((box.root / path).parent)
    found = rig.check(box)
    assert found.state == state
    assert cause in found.cause
    assert contents((box.root / path).parent) == before


@pytest.fixture
def connection(box):
    """Runs statements in another process, since a process does not see its own locks."""
    REVIEW_GRAPH.pretend(box)
    script = (
        "import sqlite3, sys; c = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
        "for line in sys.stdin: print(c.execute(line).fetchall(), flush=True)"
    )
    argv = [sys.executable, "-c", script, box.root / DATABASE]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:

        def execute(statement):
            print(statement, file=other.stdin, flush=True)
            assert other.stdout.readline()

        execute.close = other.communicate
        yield execute


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_a_lock_is_seen_even_by_a_warm_check(mode, box, connection):
    REVIEW_GRAPH.wait_until_warm(box)
    connection(f"PRAGMA locking_mode={mode}")
    connection("BEGIN EXCLUSIVE")
    found = REVIEW_GRAPH.check(box)
    assert found.state == "incomplete"
    assert "locked" in found.cause
    connection.close()
    assert REVIEW_GRAPH.check(box).state == "fresh"


def test_writes_that_are_only_in_the_log_are_seen(box, connection):
    indexer, repo = engines.indexer_of(REVIEW_GRAPH.name), git_repo.find(str(box.root))
    REVIEW_GRAPH.wait_until_warm(box)
    connection("UPDATE metadata SET value = 'in-progress' WHERE key = 'build_state'")
    assert indexer.is_busy(repo)
    assert REVIEW_GRAPH.check(box).state == "incomplete"
    os.utime(box.root / f"{DATABASE}-wal", (1, 1))
    assert not indexer.is_busy(repo)

    connection("UPDATE metadata SET value = 'complete' WHERE key = 'build_state'")
    assert not indexer.is_busy(repo)
    REVIEW_GRAPH.wait_until_warm(box)
    connection("UPDATE nodes SET file_hash = 'other' WHERE file_path LIKE '%/db.py'")
    assert REVIEW_GRAPH.check(box).changed == ("src/db.py",)
