"""A call is judged by the engine that serves it, and by the checkout that it names."""

import json

import pytest

from tests.engines.rigs import GITNEXUS, GRAPHIFY, PYTHON_ENGINES, REVIEW_GRAPH, name_of
from tests.support.sandbox import SOURCES, THREE_FILES, Sandbox

SHELL_QUERIES = [
    (GRAPHIFY, "graphify query 'who calls brand_new' --budget 500", "block"),
    (GRAPHIFY, "graphify query flow --dfs --seed brand_new", "block"),
    (GRAPHIFY, "graphify affected --depth 2 brand_new", "block"),
    (GRAPHIFY, "uvx --from graphifyy graphify path main brand_new", "block"),
    (GRAPHIFY, "python3 -m graphify explain --all brand_new", "block"),
    (GRAPHIFY, "graphify god-nodes --top 3", "warn"),
    (GRAPHIFY, "graphify update .", "pass"),
    (GRAPHIFY, "graphify query --help", "pass"),
    (GRAPHIFY, "grep brand_new graphify-out/graph.json", "pass"),
    (REVIEW_GRAPH, "code-review-graph query callers_of brand_new", "block"),
    (REVIEW_GRAPH, "code-review-graph impact --files src/db.py src/util.py --depth 1", "block"),
    (REVIEW_GRAPH, "uvx code-review-graph refactor rename --old-name=brand_new", "block"),
    (REVIEW_GRAPH, "python -m code_review_graph search --limit 5 brand_new", "block"),
    (REVIEW_GRAPH, "code-review-graph detect-changes --brief", "warn"),
    (REVIEW_GRAPH, "code-review-graph update --skip-flows", "pass"),
]


@pytest.mark.real
def test_each_is_judged_refreshed_and_shown_by_itself(box, monkeypatch):
    box.use_standin()
    for rig in PYTHON_ENGINES:
        rig.put_on_path(monkeypatch)
    box.configure(autoRefresh=False, engines=["gitnexus", "graphify", "code-review-graph"])
    box.kit("refresh")
    box.edit(*THREE_FILES)
    box.run("code-review-graph", "update", "--skip-flows")  # as its own hook does

    status = box.status()
    assert (status["engine"], status["state"]) == ("gitnexus", "drifting")
    assert [engine["state"] for engine in status["engines"]] == ["drifting", "drifting", "fresh"]
    assert box.kit("status").stdout.count(" index: ") == 3
    verdicts = [rig.ask(box, "login")[0] for rig in (GITNEXUS, GRAPHIFY, REVIEW_GRAPH)]
    assert verdicts == ["block", "block", "pass"]

    box.configure(autoRefresh=True, mode="wait", refreshWaitSeconds=90)
    assert GRAPHIFY.ask(box, "login") == ("pass", "")
    assert [engine["state"] for engine in box.status()["engines"]] == ["drifting", "fresh", "fresh"]
    assert len(REVIEW_GRAPH.runs(box)) == 1


@pytest.mark.parametrize(("rig", "line", "expected"), SHELL_QUERIES, ids=name_of)
def test_shell_queries(rig, line, expected, box):
    rig.pretend(box)
    box.edit("src/util.py", text="def brand_new(): ...\n")
    assert box.claude("Bash", {"command": line})[0] == expected


@pytest.mark.parametrize("rig", PYTHON_ENGINES, ids=name_of)
def test_a_call_about_another_checkout_is_judged_there(rig, box, tmp_path):
    other = Sandbox.create(tmp_path / "other", SOURCES)
    rig.pretend(box)
    rig.pretend(other)
    other.edit(*THREE_FILES)
    assert rig.ask(box, "login")[0] == "pass"
    for path in (str(other.root), "../other"):
        assert rig.ask(box, "login", **{rig.checkout_argument: path})[0] == "block"
    assert rig.ask(other, "login", **{rig.checkout_argument: str(box.root)})[0] == "pass"
    assert rig.ask(other, "login", **{rig.checkout_argument: ["odd"]})[0] == "block"
    line = {
        GRAPHIFY: "graphify explain login --graph ../other/graphify-out/graph.json",
        REVIEW_GRAPH: "code-review-graph search login --repo ../other",
    }[rig]
    assert box.claude("Bash", {"command": line})[0] == "block"


def test_tools_resources_and_servers_under_other_names(box):
    for rig in PYTHON_ENGINES:
        rig.pretend(box)
    box.edit(*THREE_FILES)
    servers = {
        "kg": {"command": "python", "args": ["-m", "graphify.serve", "graphify-out/graph.json"]},
        "review": {"command": "uvx", "args": ["code-review-graph", "serve"]},
        "module": {"command": "python", "args": ["-m", "code_review_graph", "serve"]},
        "memory": {"command": "another-graph-server"},
    }
    box.write(".mcp.json", json.dumps({"mcpServers": servers}))
    expected = {
        "kg__query_graph": "block",
        "review__query_graph_tool": "block",
        "module__apply_refactor_tool": "block",
        "memory__query_graph": "pass",
        "graphify__a_future_tool": "block",
        "graphify__graph_stats": "pass",
        "code-review-graph__detect_changes_tool": "warn",
        "code-review-graph__build_or_update_graph_tool": "pass",
    }
    assert {tool: box.claude(f"mcp__{tool}", {})[0] for tool in expected} == expected
    read = {"server": "graphify", "uri": "graphify://god-nodes"}
    assert box.claude("ReadMcpResourceTool", read)[0] == "block"
