"""What a refresh on the real engines keeps of an index, and what it lets go."""

import json
import os
import shutil

import pytest

from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH
from tests.support.edges import apply, edges, from_scratch
from tests.support.embedding_endpoint import EmbeddingEndpoint
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN, Sandbox
from tests.support.terminal import at_terminal

pytestmark = pytest.mark.real


def indexed_files(box):
    return json.loads((box.root / ".gitnexus/gitnexus.json").read_text())["fileHashes"]


def proxy_of(box):
    return McpClient([BIN / "gitnexus-kit", "mcp"], box.root, dict(os.environ))


def test_a_rebuild_embeds_only_what_changed(box, real_gitnexus):
    with EmbeddingEndpoint() as endpoint:
        box.kit("refresh", env=endpoint.env)
        vectors = box.status()["embeddings"]["count"]
        endpoint.requests.clear()
        box.write("src/more.py", "def added_later():\n    return 1\n")
        box.kit("refresh")
        assert "--force" in GITNEXUS.runs(box)[-1]
        (request,) = endpoint.requests
    assert len(request["input"]) == 1 and "added_later" in request["input"][0]
    assert box.status()["embeddings"] == {
        "state": "complete",
        "count": vectors + 1,
        "lastError": None,
        "download": None,
    }
    assert "Stage: " in (box.state / "gitnexus/refresh.log").read_text()


@pytest.mark.posix
def test_a_branchs_options_leave_with_it(box, monkeypatch):
    box.write("src/large.py", "def large():\n" + "    x = 1\n" * 300)
    box.commit()
    GITNEXUS.build(box, monkeypatch)
    box.git("checkout", "-qb", "small")
    box.write(".gitnexusrc", '{"maxFileSize": 1}')
    box.commit()
    assert ".gitnexusrc sets maxFileSize to 1" in box.kit("refresh", "--full").stdout
    assert "src/large.py" in indexed_files(box)
    at_terminal(box, "trust", answers="y\n")
    box.kit("refresh")
    assert "src/large.py" not in indexed_files(box)
    box.git("checkout", "-q", "main")
    assert box.status()["state"] != "fresh"
    box.kit("refresh")
    assert "src/large.py" in indexed_files(box)


def test_an_index_of_ignored_files_keeps_them(box, real_gitnexus):
    box.write(".gitignore", "made/\n")
    box.write("made/api.py", "def made():\n    pass\n")
    box.commit()
    box.run("gitnexus", "analyze", "--index-only", env={"GITNEXUS_NO_GITIGNORE": "1"})
    box.edit("src/db.py")
    box.kit("refresh", "--no-embeddings")
    assert "made/api.py" in indexed_files(box)


def test_a_folder_that_graphify_now_ignores_leaves_the_graph(box, monkeypatch):
    apply(box, {"old/a.py": "def ancient():\n    pass\n"})
    GRAPHIFY.build(box, monkeypatch)
    box.write(".graphifyignore", "old/\n")
    box.kit("refresh")
    assert "ancient" not in (box.root / "graphify-out/graph.json").read_text()
    assert "in full" not in box.kit("refresh").stdout


def test_committing_indexed_work_leaves_gitnexus_explained(box, monkeypatch):
    GITNEXUS.build(box, monkeypatch)
    box.commit()
    with proxy_of(box) as proxy:
        first, second = (proxy.call("context", name="login") for _ in range(2))
    assert "behind HEAD" in first and "counts commits" in first and "counts commits" not in second


def test_committing_indexed_work_leaves_code_review_graph_answering(box, monkeypatch):
    REVIEW_GRAPH.build(box, monkeypatch)
    box.configure(autoRefresh=True)
    box.commit()
    with proxy_of(box) as proxy:
        assert '"status":"ok"' in proxy.call("get_minimal_context_tool", task="login")


def test_the_next_step_works_in_a_copy_of_the_checkout(box, monkeypatch, tmp_path):
    GITNEXUS.build(box, monkeypatch)
    box.run("cp", "-a", box.root, tmp_path / "copy")
    copy = Sandbox(tmp_path / "copy")
    assert "refresh`, which registers it" in copy.ask()[1]
    copy.kit("refresh")
    assert copy.ask(target="helper", repo=str(copy.root)) == ("pass", "")
    assert "Function:" in copy.run("gitnexus", "context", "login", "--repo", copy.root).stdout


def test_a_database_copied_into_a_worktree_is_rebuilt(box, monkeypatch, tmp_path):
    REVIEW_GRAPH.build(box, monkeypatch)
    box.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    shutil.copytree(box.root / ".code-review-graph", linked.root / ".code-review-graph")
    linked.kit("refresh")
    assert edges(linked, "code-review-graph") == from_scratch(linked, "code-review-graph")
