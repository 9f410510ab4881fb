"""Indexes that the real engines built in runs which the kit did not start."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH
from tests.engines.test_gitnexus_traps import EDIT_AFTER_FIRST_READ
from tests.engines.test_same_as_from_scratch import CHANGES
from tests.support.edges import FULL_BUILD, INCREMENTAL, apply, edges
from tests.support.sandbox import SOURCES, Sandbox
from tests.support.tools import tool

pytestmark = pytest.mark.real

# Graphify puts the graph in place, and takes the files' digests after that.
EDIT_BEFORE_THE_MANIFEST = """
import sys

def save_a_file(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("graph.json"):
        with open("src/db.py", "a") as file:
            file.write("def saved_late():\\n    return 3\\n")

sys.addaudithook(save_a_file)
from graphify.__main__ import main
main()
"""


def checkout(rig, tmp_path, monkeypatch, files):
    box = Sandbox.create(tmp_path / "repo", files)
    rig.put_on_path(monkeypatch)
    box.configure(engines=[rig.name], autoRefresh=False, embeddings=False)
    return box


def calls(box, rig):
    return " ".join(sorted(edge[2] for edge in edges(box, rig.name) if edge[0] == "CALLS"))


def test_init_rebuilds_an_index_with_an_unknown_history(tmp_path, monkeypatch):
    box = checkout(GITNEXUS, tmp_path, monkeypatch, CHANGES["javabase"]["before"])
    box.run(*INCREMENTAL["gitnexus"])
    apply(box, CHANGES["javabase"]["change"])
    box.run(*INCREMENTAL["gitnexus"])
    before = box.kit("status").stdout

    box.kit("init", "--host", "claude", "--yes")
    targets = calls(box, GITNEXUS)
    assert "New.act" in targets
    assert "Old.act" not in targets
    assert "the next refresh is a full one" in before
    assert box.status()["historyKnown"]


def test_a_file_saved_during_analyze_is_unverified(tmp_path, monkeypatch):
    # None of these may be taken for edited, although GitNexus records each in its own way.
    odd_files = {f"empty/e{number}.py": "" for number in range(150)}
    odd_files["latin.py"] = b"# caf\xe9\ndef brew():\n    pass\n"
    odd_files["marked.py"] = b"\xef\xbb\xbfdef mark():\r\n    pass\r\n"
    box = checkout(GITNEXUS, tmp_path, monkeypatch, {**SOURCES, **odd_files})
    editor = box.write(tmp_path / "edit.cjs", EDIT_AFTER_FIRST_READ)
    box.run(*INCREMENTAL["gitnexus"], "--pdg", env={"NODE_OPTIONS": f"--require {editor}"})

    status = box.status()
    assert status["state"] == "drifting"
    assert status["driftingFiles"] < 6
    parsed_together = [path for path in status["drift"]["changed"] if "empty/" not in path]
    assert parsed_together == ["src/app.py", "src/db.py"]
    assert "changed while it was being indexed" in box.ask()[1]
    box.kit("refresh")
    assert "Function:src/db.py:late" in box.run("gitnexus", "context", "late").stdout


def test_a_file_saved_during_graphifys_update_is_drift(tmp_path, monkeypatch):
    box = checkout(GRAPHIFY, tmp_path, monkeypatch, SOURCES)
    python = tool("graphify").with_name("python.exe" if sys.platform == "win32" else "python")
    box.run(python, "-c", EDIT_BEFORE_THE_MANIFEST, "update", ".")
    graph = box.root / "graphify-out/graph.json"
    assert "saved_late" not in graph.read_text()

    assert box.status()["drift"]["changed"] == ["src/db.py"]
    box.kit("refresh")
    assert "saved_late" in graph.read_text()


def test_another_main_in_a_workspace_is_drift(tmp_path, monkeypatch):
    def manifest(main, version="1.0.0"):
        return json.dumps({"name": "lib", "version": version, "main": main})

    files = {
        "package.json": json.dumps({"name": "top", "workspaces": ["libs/*"]}),
        "libs/lib/package.json": manifest("old.js"),
        "libs/lib/old.js": "export function f() { return 1; }\n",
        "libs/lib/new.js": "export function f() { return 2; }\n",
        "app.js": "import { f } from 'lib';\nexport function main() { return f(); }\n",
    }
    box = checkout(GITNEXUS, tmp_path, monkeypatch, files)
    box.run(*INCREMENTAL["gitnexus"])
    box.write("libs/lib/package.json", manifest("new.js"))
    assert box.status()["drift"]["changed"] == ["libs/lib/package.json"]
    box.write("libs/lib/package.json", manifest("old.js", version="2.0.0"))
    assert box.status()["state"] == "fresh"

    box.write("libs/lib/package.json", manifest("new.js"))
    box.kit("refresh")
    assert calls(box, GITNEXUS) == "Function:libs/lib/new.js:f"


def test_path_aliases_count_as_they_were_at_the_last_build(tmp_path, monkeypatch):
    box = checkout(REVIEW_GRAPH, tmp_path, monkeypatch, {**SOURCES, "tsconfig.json": "{}"})
    box.run(*FULL_BUILD[REVIEW_GRAPH.name])
    box.write("tsconfig.json", '{"compilerOptions": {"baseUrl": "src"}}')
    assert box.status()["drift"]["changed"] == ["tsconfig.json"]
    box.kit("refresh")

    box.write("src/jsconfig.json", "{}")
    (box.root / "tsconfig.json").unlink()
    drift = box.status()["drift"]
    assert (drift["changed"], drift["deleted"]) == (["src/jsconfig.json"], ["tsconfig.json"])
    box.run(*FULL_BUILD[REVIEW_GRAPH.name])
    assert box.status()["state"] == "fresh"


def steps_of_flows(box):
    query = """SELECT nodes.name FROM flow_memberships LEFT JOIN nodes ON nodes.id = node_id
               ORDER BY flow_id, position"""
    with closing(sqlite3.connect(box.root / ".code-review-graph/graph.db")) as database:
        return [name for (name,) in database.execute(query)]


def test_flows_that_the_edit_hook_left_behind_are_said_and_mended(tmp_path, monkeypatch):
    box = checkout(REVIEW_GRAPH, tmp_path, monkeypatch, SOURCES)
    box.kit("refresh")
    box.edit("src/app.py", "src/auth.py")
    box.run("code-review-graph", "update", "--skip-flows")
    assert steps_of_flows(box) == [None, None]
    assert "flows and communities are older" in box.kit("status").stdout
    assert REVIEW_GRAPH.ask(box, "login") == ("pass", "")
    for _ in range(2):
        action, message = box.claude("mcp__code-review-graph__get_flow_tool", {"flow_name": "main"})
        assert (action, "may lack steps" in message) == ("warn", True)

    box.kit("refresh")
    assert steps_of_flows(box) == ["main", "login"]
    assert not box.status()["flowsLag"]

    box.edit("src/auth.py")
    box.run("code-review-graph", "update", "--skip-flows")
    box.configure(autoRefresh=True)
    box.claude("", {}, event="Stop")
    box.settle()
    assert steps_of_flows(box) == ["main", "login"]


def test_an_incremental_refresh_keeps_flows_whole(tmp_path, monkeypatch):
    box = checkout(REVIEW_GRAPH, tmp_path, monkeypatch, SOURCES)
    box.kit("refresh")
    box.edit("src/auth.py")
    assert "in full" not in box.kit("refresh").stdout
    assert steps_of_flows(box) == ["main", "login"]


def test_a_new_file_in_an_indexed_submodule_is_drift(tmp_path, monkeypatch):
    box = checkout(REVIEW_GRAPH, tmp_path, monkeypatch, SOURCES)
    module = Sandbox.create(tmp_path / "module", {"old.py": "def old():\n    first()\n"})
    box.git("-c", "protocol.file.allow=always", "submodule", "add", module.root, "module")
    box.commit()
    box.run(*FULL_BUILD[REVIEW_GRAPH.name], env={"CRG_RECURSE_SUBMODULES": "1"})
    box.write("module/new.py", "def new():\n    second()\n")
    assert box.status()["unseen"] == ["module/new.py"]
    box.git("-C", "module", "add", "new.py")
    assert box.status()["drift"]["added"] == ["module/new.py"]

    box.kit("refresh")
    assert {"first", "second"} <= set(calls(box, REVIEW_GRAPH).split())


def test_what_a_model_took_from_an_earlier_version_is_named(tmp_path, monkeypatch):
    box = checkout(GRAPHIFY, tmp_path, monkeypatch, SOURCES)
    box.run(*FULL_BUILD["graphify"])
    graph_file, manifest_file = (box.root / f"graphify-out/{n}.json" for n in ("graph", "manifest"))
    graph, rows = json.loads(graph_file.read_text()), json.loads(manifest_file.read_text())
    concept = {"id": "redis", "label": "Redis", "file_type": "concept", "_origin": "semantic"}
    graph["nodes"].append({**concept, "source_file": "README.md"})
    for row in rows.values():
        row["semantic_hash"] = row["ast_hash"]
    graph_file.write_text(json.dumps(graph))
    manifest_file.write_text(json.dumps(rows))
    assert GRAPHIFY.ask(box, "Redis") == ("pass", "")

    box.write("README.md", "# Sample\n\nThe store is Postgres.\n")
    box.kit("refresh")
    assert "Redis" in graph_file.read_text()
    assert "extracted from README.md is from an earlier version" in GRAPHIFY.ask(box, "Redis")[1]
