"""Restored indexes of the real engines answer as a build from scratch would."""

import json
import os
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest
import s3fs

from gitnexus_kit import engines
from gitnexus_kit.engines.code_review_graph import snapshot as review_snapshot
from gitnexus_kit.model import KitError
from tests.cache.helpers import branch, cache_folder, entries, second_clone
from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH, name_of
from tests.support.edges import edges, from_scratch
from tests.support.embedding_endpoint import EmbeddingEndpoint
from tests.support.sandbox import THREE_FILES, Sandbox, wait_until
from tests.support.tools import tool

pytestmark = pytest.mark.real
every_engine = pytest.mark.parametrize("rig", [GITNEXUS, GRAPHIFY, REVIEW_GRAPH], ids=name_of)
FEATURE = {
    "src/extra.py": "from src.db import connect\n\n\ndef only_here():\n    return connect()\n"
}


def has_indexed(box, rig):
    return (box.state / rig.name / "refresh.log").exists() and rig.runs(box)


@every_engine
def test_a_branch_is_restored_under_a_running_server(box, monkeypatch, rig):
    rig.build(box, monkeypatch)
    branch(box, "feature", FEATURE)
    box.kit("refresh")
    runs = len(rig.runs(box))
    with rig.server(box) as server:
        assert "extra.py" in rig.answer(server, "only_here")
        box.git("checkout", "-q", "main")
        box.kit("refresh")
        wait_until(lambda: "extra.py" not in rig.answer(server, "only_here"), "the old graph", 30)
    assert len(rig.runs(box)) == runs
    assert edges(box, rig.name) == from_scratch(box, rig.name)


@every_engine
def test_another_clone_pulls_answers_and_goes_on_from_there(box, monkeypatch, tmp_path, rig):
    monkeypatch.setenv("GITNEXUS_KIT_CACHE_REMOTE", str(tmp_path / "store"))
    (tmp_path / "store").mkdir()
    rig.build(box, monkeypatch)
    box.kit("cache", "push")
    clone = second_clone(box, tmp_path, monkeypatch)
    assert "It is fresh" in clone.kit("cache", "pull").stdout
    with rig.server(clone) as server:
        answer = rig.answer(server, "login")
    assert "src/auth.py" in answer and str(box.root) not in answer
    assert not has_indexed(clone, rig) and clone.git("status", "--porcelain") == ""
    assert edges(clone, rig.name) == edges(box, rig.name, env={"HOME": str(tmp_path / "home")})
    clone.write("src/auth.py", "def login(user):\n    return None\n")
    clone.kit("refresh")
    assert edges(clone, rig.name) == from_scratch(clone, rig.name)


def test_a_worktree_gets_the_vectors_and_leaves_no_registry_entry(box, real_gitnexus, tmp_path):
    with EmbeddingEndpoint() as endpoint:
        box.kit("init", "--host", "claude", "--yes", env=endpoint.env)
        endpoint.requests.clear()
        box.git("worktree", "add", "-q", tmp_path / "linked")
        linked = Sandbox(tmp_path / "linked")
        linked.settle()
        assert linked.status()["embeddings"] == box.status()["embeddings"]
        assert linked.ask(target="login", repo=str(linked.root)) == ("pass", "")
        assert "Function:" in linked.run("gitnexus", "context", "login", "-r", linked.root).stdout
    assert not endpoint.requests and not has_indexed(linked, GITNEXUS)
    box.git("worktree", "remove", linked.root)
    box.status()
    assert str(linked.root) not in (tmp_path / "home/.gitnexus/registry.json").read_text()
    box.kit("status", "--check")


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    address, quiet = f"127.0.0.1:{port}", {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    keys = {"MINIO_ROOT_USER": "dummy-key", "MINIO_ROOT_PASSWORD": "dummy-secret"}
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://{address}",
        "AWS_ACCESS_KEY_ID": "dummy-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
        "GITNEXUS_KIT_CACHE_REMOTE": "s3://team/indexes",
    }.items():
        monkeypatch.setenv(name, value)
    argv = [tool("minio"), "server", "--quiet", "--address", address, tmp_path / "minio"]
    with subprocess.Popen(argv, env={**os.environ, **quiet, **keys}) as server:

        def made():
            try:
                return s3fs.S3FileSystem(skip_instance_cache=True).mkdir("team") or True
            except Exception:
                return False

        try:
            wait_until(made, "the S3 server")
            yield
        finally:
            server.kill()


@pytest.mark.optin
def test_a_real_s3_server(box, bucket, monkeypatch, tmp_path):
    GITNEXUS.build(box, monkeypatch)
    box.kit("cache", "push")
    clone = second_clone(box, tmp_path, monkeypatch)
    clone.commit()
    for wrong in ({"AWS_SECRET_ACCESS_KEY": "wrong"}, {"GITNEXUS_KIT_CACHE_REMOTE": "s3://other"}):
        assert "could not be used" in clone.kit("cache", "pull", env=wrong, check=False).stderr
    assert "It is fresh" in clone.kit("cache", "pull").stdout
    assert "Function:" in clone.run("gitnexus", "context", "login").stdout
    assert not has_indexed(clone, GITNEXUS)


@pytest.mark.parametrize("rig", [GRAPHIFY, REVIEW_GRAPH], ids=name_of)
def test_what_a_person_added_to_the_graph_is_not_restored_over(box, monkeypatch, rig):
    rig.build(box, monkeypatch)
    branch(box, "feature", FEATURE)
    box.kit("refresh")
    if rig is GRAPHIFY:
        box.write("graphify-out/.graphify_labels.json", '{"0": "Billing"}')
    else:
        with closing(sqlite3.connect(box.root / ".code-review-graph/graph.db")) as database:
            database.executescript("CREATE TABLE embeddings AS SELECT 'a' AS qualified_name")
    box.git("checkout", "-q", "main")
    assert "Restored" not in box.kit("refresh").stdout


def graph_of(box):
    return json.loads((box.root / "graphify-out/graph.json").read_text())


@pytest.mark.parametrize("manifest_is_torn", [False, True])
def test_a_node_that_a_model_extracted_is_not_restored_over(box, monkeypatch, manifest_is_torn):
    GRAPHIFY.build(box, monkeypatch)
    branch(box, "feature", FEATURE)
    box.kit("refresh")
    graph = graph_of(box)
    node = {"id": "billing", "label": "Billing", "file_type": "concept", "source_file": "README.md"}
    graph["nodes"].append({**node, "_origin": "semantic"})
    box.write("graphify-out/graph.json", json.dumps(graph))
    if manifest_is_torn:
        box.write("graphify-out/manifest.json", '{"src/')
    box.git("checkout", "-q", "main")
    box.kit("refresh")
    labels = [node["label"] for node in graph_of(box)["nodes"]]
    assert "Billing" in labels and "only_here()" not in labels


def test_graphify_entries_hold_only_the_present_parse_results(box, monkeypatch):
    box.write("src/outside.py", "import json\nfrom nowhere import Base\n\nclass A(Base): pass\n")
    GRAPHIFY.build(box, monkeypatch)
    for number in range(3):
        box.write("src/db.py", f"def connect():\n    return {number}0\n")
        box.kit("refresh")
    folders = [cache_folder(box) / entry["name"] for entry in entries(box)]
    parse_results = [len(list(folder.glob("index/cache/ast/*/*"))) for folder in folders]
    assert parse_results == [6] * 4
    box.git("checkout", "src/db.py")
    assert "Restored" in box.kit("refresh").stdout  # an imported package is no model's node


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("graph.json", '{"nodes": [{"id": "a", "_origin": "semantic"}, '),
        ("graph.json", '{"nodes": [{"id": "a"}]}'),
        ("graph.json", '{"nodes": [], "links": [{"source": "a", "_origin": "semantic"}]}'),
        ("graph.json", '{"nodes": [], "hyperedges": [{"nodes": ["a"]}]}'),
        (".graphify_labels.json", '{"0": "Bill'),
    ],
)
def test_what_graphifys_parser_may_not_have_made_is_not_pulled_over(box, tmp_path, name, content):
    GRAPHIFY.pretend(box)
    box.configure(engines=["graphify"], cache={"remote": str(tmp_path)})
    box.write(f"graphify-out/{name}", content)
    assert "is not replaced" in box.kit("cache", "pull", check=False).stderr


def test_what_a_model_took_from_an_uncommitted_file_is_not_pushed(box, monkeypatch, tmp_path):
    GRAPHIFY.build(box, monkeypatch)
    graph = graph_of(box)
    graph["nodes"].append({"id": "pay", "source_file": "salaries.pdf", "_origin": "semantic"})
    box.write("graphify-out/graph.json", json.dumps(graph))
    (box.root / "graphify-out/manifest.json").touch()
    store = {"GITNEXUS_KIT_CACHE_REMOTE": str(tmp_path)}
    assert "salaries.pdf" in box.kit("cache", "push", env=store, check=False).stderr


def test_a_restore_leaves_graphifys_build_options(box, monkeypatch):
    box.write("graphify-out/.graphify_build.json", "{}")
    box.write("graphify-out/.gitignore", "*\n")
    GRAPHIFY.build(box, monkeypatch)
    branch(box, "feature", FEATURE)
    box.kit("refresh")
    chosen = box.write("graphify-out/.graphify_build.json", '{"gitignore": false}')
    box.git("checkout", "-q", "main")
    assert "Restored" in box.kit("refresh").stdout
    assert chosen.read_text() == '{"gitignore": false}'


def test_a_project_with_alike_files_is_not_given_this_ones_graph(box, monkeypatch, tmp_path):
    box.write("src/__init__.py", "")
    box.commit()
    GRAPHIFY.build(box, monkeypatch)
    alike = dict.fromkeys(THREE_FILES, "def unrelated():\n    pass\n")
    other = Sandbox.create(tmp_path / "other", {**alike, "src/__init__.py": ""})
    other.configure(engines=["graphify"], autoRefresh=False)
    other.edit("src/db.py")
    other.kit("impact", "--base", "main", check=False)
    other.kit("refresh")
    written = [file for file in other.root.glob("graphify-out/**/*") if file.is_file()]
    assert written and not [file for file in written if b"login" in file.read_bytes()]


def test_only_the_start_of_a_path_is_relocated():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        copy.execute("CREATE TABLE nodes (name TEXT)")
        copy.execute("INSERT INTO nodes VALUES (?)", ['["/app/src/app/a.py::f", "/app/b.py"]'])
        review_snapshot._relocate(copy, "/app/", "/new/")
        moved = copy.execute("SELECT name FROM nodes").fetchone()[0]
    assert moved == '["/new/src/app/a.py::f", "/new/b.py"]'


@pytest.mark.parametrize("path", ["../outside.txt", "/etc/hosts"])
def test_a_graphify_entry_names_no_file_outside(box, path):
    box.write("graph.json", json.dumps({"nodes": [{"source_file": path}]}))
    box.write("manifest.json", '{"a.py": {}}')
    with pytest.raises(KitError, match="outside the checkout"):
        engines.snapshot_of("graphify").make_portable(str(box.root))


def test_a_wired_checkout_is_told_how_to_push_graphifys_index(box, tmp_path, monkeypatch):
    GRAPHIFY.put_on_path(monkeypatch)
    (tmp_path / "store").mkdir()
    box.configure(autoRefresh=False, cache={"remote": str(tmp_path / "store")})
    box.kit("init", "--engine", "graphify", "--host", "claude")
    assert json.loads(box.kit("impact", "--json").stdout)["files"] == 0
    refused = box.kit("cache", "push", check=False).stderr
    assert ".claude/settings.local.json" in refused and "in .graphifyignore" in refused
    box.git("add", box.write(".graphifyignore", ".claude/\n"))
    box.git("commit", "-qm", "ignore the wiring")
    box.kit("refresh")
    assert "Pushed" in box.kit("cache", "push").stdout
