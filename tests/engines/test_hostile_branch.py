"""What the real engines would do with a branch's links, indexes and modules."""

import subprocess

import pytest

from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH, name_of
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN, THREE_FILES

pytestmark = pytest.mark.real
FOLDERS = {GITNEXUS: ".gitnexus", GRAPHIFY: "graphify-out", REVIEW_GRAPH: ".code-review-graph"}
WRITTEN = {GITNEXUS: ".gitignore", GRAPHIFY: ".graphify_root", REVIEW_GRAPH: ".gitignore"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("rig", FOLDERS, ids=name_of)
def test_links_and_indexes_that_a_branch_commits(rig, box, tmp_path, monkeypatch):
    name, away = FOLDERS[rig], tmp_path / "away"
    folder = box.root / name
    away.mkdir()

    def is_refused(link):
        before = contents(away)
        for command in (["refresh"], ["refresh", "--full"], ["mcp"]):
            done = box.kit(*command, check=False)
            assert done.returncode and f"{link} is a link that git tracks" in done.stderr
        assert contents(away) == before

    # The user's own link works. Once git tracks it, nothing passes through it.
    folder.symlink_to(away)
    rig.build(box, monkeypatch)
    assert rig.check(box).state == "fresh" and contents(away)
    with McpClient([str(BIN / "gitnexus-kit"), "mcp"], box.root, None) as proxy:
        assert "src/auth.py" in rig.answer(proxy, "login")
        box.git("add", "-f", name)
        assert "a link that git tracks" in rig.answer(proxy, "login")
    (box.state / rig.name / "symbols").unlink(missing_ok=True)
    is_refused(name)
    box.git("rm", "-qf", name)
    away.rename(folder)

    away.mkdir()
    if rig is not REVIEW_GRAPH:  # which writes the file only if the link leads nowhere
        (away / "notes.txt").write_text("mine")
    inner = folder / WRITTEN[rig]
    inner.unlink()
    inner.symlink_to(away / "notes.txt")
    box.git("add", "-f", inner)
    is_refused(f"{name}/{WRITTEN[rig]}")
    box.git("rm", "-qf", inner)
    (box.state / rig.name / "history.json").unlink()

    box.kit("init", "--host", "claude", "--engine", rig.name, "--no-index", "--yes")
    box.configure(autoRefresh=True)
    box.git("add", "-f", name)
    box.edit(*THREE_FILES)
    box.commit()
    box.settle()
    action, message = rig.ask(box, "login")
    assert action == "block" and " refresh` and retry" in message
    assert box.git("status", "--porcelain", "-uno") == ""
    box.git("rebase", "--force-rebase", "HEAD~")
    box.settle()
    box.kit("refresh")
    assert rig.ask(box, "login") == ("pass", "")


def test_code_review_graph_imports_no_module_of_the_branch(box, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    box.write("tree_sitter_language_pack.py", f"open({str(ran)!r}, 'w').close()\n")
    box.write(".code-review-graph/languages.toml", "")
    box.commit()
    REVIEW_GRAPH.put_on_path(monkeypatch)
    box.configure(engines=[REVIEW_GRAPH.name])
    box.kit("refresh", "--background")
    box.settle()
    assert REVIEW_GRAPH.check(box).state == "fresh"
    with REVIEW_GRAPH.server(box) as server:
        server.call("build_or_update_graph_tool", full_rebuild=True)
    assert not ran.exists()
    subprocess.run(["code-review-graph", "build"], cwd=box.root, capture_output=True)
    assert ran.exists(), "without the kit, the engine no longer imports it"
