"""What the engines' own tracked files, and a refresh, may take from a graph."""

import json
import os
import subprocess

import pytest

from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH
from tests.support.terminal import at_terminal
from tests.support.tools import tool

ASYNCAPI = """asyncapi: 3.0.0
info: {title: Orders, version: "1"}
servers: {main: {host: broker.invalid, protocol: kafka}}
channels: {orders: {address: orders.created}}
operations: {publish: {action: send, channel: {$ref: "#/channels/orders"}}}
"""
LANGUAGES = """[languages.erlang]
extensions = [".erl"]
grammar = "erlang"
function_node_types = ["function_clause"]
"""


@pytest.mark.real
@pytest.mark.posix
def test_what_asyncapi_documents_added_stays_until_the_user_says_yes(box, real_gitnexus):
    def has_topic():
        answer = box.run("gitnexus", "cypher", "MATCH (d:Destination) RETURN d.name").stdout
        return "orders.created" in answer

    box.configure(embeddings=False, autoRefresh=False)
    spec = box.write("../specs/orders.yaml", ASYNCAPI)
    box.run("gitnexus", "analyze", "--index-only", "--asyncapi-spec", spec)
    box.kit("init", "--host", "claude", check=False)
    box.edit("src/db.py")
    refused = box.kit("refresh", check=False)
    assert has_topic()
    assert refused.returncode == 1 and "refresh --yes" in refused.stdout
    assert box.status()["refresh"]["lastError"] is None
    assert "Drop that part?" in at_terminal(box, "refresh", answers="y\n")
    assert not has_topic()


@pytest.mark.parametrize("command", [["refresh"], ["init", "--host", "claude"]], ids=str)
def test_yes_is_consent_to_drop_it(indexed, command):
    indexed.instruct_standin(metadata={"asyncApiSpec": {"enabled": True}})
    indexed.index()
    indexed.instruct_standin()
    assert "left as it is" in indexed.kit(*command).stdout and not indexed.standin_runs()
    indexed.kit(*command, "--yes")
    assert indexed.status()["needsPerson"] is None


@pytest.mark.parametrize(
    "rc", [{"dropEmbeddings": True}, {"springActuator": "src"}, {"springActuator": ".."}], ids=str
)
def test_what_no_flag_can_take_back_starts_no_run(indexed, rc):
    indexed.instruct_standin(metadata={"stats": {"nodes": 5, "embeddings": 5}})
    indexed.index()
    indexed.write(".gitnexusrc", json.dumps(rc))
    refused = indexed.kit("refresh", check=False)
    assert not indexed.standin_runs()
    assert f".gitnexusrc sets {min(rc)}" in refused.stderr and "kit trust" in refused.stderr
    assert "or else take that key out of the file" in refused.stderr
    indexed.write(".gitnexusrc", "{}")
    indexed.kit("refresh")
    indexed.kit("status", "--check")


def test_an_rc_file_that_gitnexus_cannot_read_is_named_with_the_cause(indexed):
    indexed.write(".gitnexusrc", '{"pdg": true}'.encode("utf-16"))
    assert "save it as UTF-8" in indexed.kit("refresh", check=False).stderr


@pytest.mark.parametrize("limit", ["900", 900.0])
def test_snapshots_in_the_checkout_and_a_higher_size_limit_need_no_approval(indexed, limit):
    indexed.write("actuator/beans.json", "{}")
    indexed.write(".gitnexusrc", json.dumps({"springActuator": "actuator", "maxFileSize": limit}))
    indexed.commit()
    assert "trust" not in indexed.kit("refresh").stdout
    assert indexed.status()["warnings"] == []


@pytest.mark.parametrize(
    ("rig", "name"),
    [
        (GITNEXUS, ".gitnexusignore"),
        (GITNEXUS, ".gitignore"),
        (GRAPHIFY, ".graphifyignore"),
        (REVIEW_GRAPH, ".code-review-graphignore"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_an_ignore_file_hides_no_indexed_file_from_the_check(box, rig, name):
    if rig is GITNEXUS:
        box.use_standin()
    else:
        rig.pretend(box)
    box.write(name, "src/\n")
    box.edit("src/db.py")
    assert "src/db.py" in rig.check(box).drifting


@pytest.mark.real
@pytest.mark.parametrize(
    ("rig", "name"),
    [
        (GITNEXUS, ".gitnexusignore"),
        (GRAPHIFY, ".graphifyignore"),
        (REVIEW_GRAPH, ".code-review-graphignore"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_an_answer_names_the_ignore_file_that_keeps_a_caller_out(box, monkeypatch, rig, name):
    box.write(name, "src/app.py\n")
    box.commit()
    rig.build(box, monkeypatch)
    tool_name, argument = rig.lookup, rig.argument
    if rig is REVIEW_GRAPH:
        tool_name, argument = "query_graph_tool", "target"
    for _ in range(2):
        action, message = box.claude(f"mcp__{rig.name}__{tool_name}", {argument: "login"})
        assert action == "warn" and f"{name} keeps src/app.py out of the graph" in message
    assert box.claude(f"mcp__{rig.name}__{tool_name}", {argument: "helper"}) == ("pass", "")


@pytest.mark.real
@pytest.mark.parametrize(
    ("rig", "name", "content", "path", "source"),
    [
        (GRAPHIFY, ".graphifyrc", "language.tpl=python\n", "src/a.tpl", "def {}():\n    pass\n"),
        (REVIEW_GRAPH, ".code-review-graph/languages.toml", LANGUAGES, "src/a.erl", "{}() -> 1.\n"),
    ],
    ids=["graphify", "code-review-graph"],
)
def test_a_language_that_a_project_adds_is_checked(
    box, monkeypatch, rig, name, content, path, source
):
    box.write(name, content)
    box.write(path, source.format("before"))
    box.commit()
    rig.build(box, monkeypatch)
    box.write(path, source.format("after"))
    assert rig.check(box).changed == (path,)
    box.write(name, content.replace("python", "ruby").replace("function_clause", "fun_decl"))
    assert rig.check(box).changed == (name, path)


@pytest.mark.real
def test_a_language_that_a_branch_swaps_leaves_with_it(box, monkeypatch):
    graph = box.root / "graphify-out/graph.json"
    box.write(".graphifyrc", "language.py=go\n")
    GRAPHIFY.build(box, monkeypatch)
    assert "login()" not in graph.read_text()
    assert "swapped-language" in GRAPHIFY.ask(box, "login")[1]
    (box.root / ".graphifyrc").unlink()
    assert GRAPHIFY.check(box).drifting == (".graphifyrc",)
    box.kit("refresh")
    assert "login()" in graph.read_text()
    box.write(".graphifyrc", "query_depth=3\n")
    assert GRAPHIFY.check(box).state == "fresh"


@pytest.mark.posix
@pytest.mark.parametrize("line", ["language.py=go", "\ufeff language. .PY = Go\r"], ids=range(2))
def test_each_answer_names_a_swapped_language_until_it_is_approved(box, line):
    box.write(".graphifyrc", f"{line}\nlanguage.inc=php\nlanguage.tpl=python\n# language.go=c\n")
    box.commit()
    GRAPHIFY.pretend(box)
    for _ in range(2):
        action, message = GRAPHIFY.ask(box, "login")
        assert action == "warn" and '.graphifyrc sets language.py to "go"' in message
        assert message.count(" sets ") == 1
    assert "language.py" in box.status()["warnings"][0]
    at_terminal(box, "trust", answers="y\n")
    assert GRAPHIFY.ask(box, "login") == ("pass", "")


@pytest.mark.real
def test_code_review_graphs_server_does_not_read_a_branchs_env_file(box, monkeypatch):
    REVIEW_GRAPH.build(box, monkeypatch)
    box.write(".env", "FASTMCP_PORT=none\n")  # it would not start with this
    with REVIEW_GRAPH.server(box) as server:
        assert "src/auth.py" in REVIEW_GRAPH.answer(server, "login")


@pytest.mark.real
@pytest.mark.posix
@pytest.mark.parametrize("in_environment", [True, False], ids=["venv", "pip --user"])
def test_code_review_graph_on_python_3_10_is_not_served(box, tmp_path, in_environment):
    python, home = tool("python3.10"), tmp_path / "old"
    if in_environment:
        subprocess.run([python, "-m", "venv", "--without-pip", home], check=True)
        python = home / "bin/python"
    _, _, body = tool("code-review-graph").read_text().partition("\n")
    script = box.write(home / "bin/code-review-graph", f"#!{python}\n{body}")
    script.chmod(0o755)
    env = {"PATH": f"{os.environ['PATH']}{os.pathsep}{script.parent}"}
    engine = ("--engine", "code-review-graph")

    plan = box.kit("init", "--host", "claude", *engine, "--dry-run", env=env).stdout
    assert str(script) not in plan and "to be installed" in plan

    pin = json.dumps({"command": [str(script)]})
    box.write(box.state / "code-review-graph/command.json", pin)
    assert "Python 3.10" in box.kit("mcp", *engine, env=env, check=False).stderr
    box.configure(engineCommand={"code-review-graph": [str(script)]})
    assert "Python 3.10" in box.kit("mcp", *engine, env=env, check=False).stderr
