"""A call is judged by the graph that will answer it, however its server was started."""

import json
import shutil
from pathlib import Path

import pytest

from tests.engines.rigs import COLD_MODULES, GITNEXUS, GRAPHIFY, REVIEW_GRAPH, name_of
from tests.hosts.routes import message_in
from tests.support.sandbox import THREE_FILES, Sandbox, wait_until

OTHER_GRAPH = "../other/graphify-out/graph.json"
UNCHECKED = "could not be checked"


def entry(line, **fields):
    command, *arguments = line.split() if isinstance(line, str) else line
    return {"command": command, "args": arguments, **fields}


def serve(box, rig, server):
    box.write(".mcp.json", json.dumps({"mcpServers": {rig.name: server}}))


def pretend(rig, box):
    rig.pretend(box)
    box.write(".git/info/exclude", ".mcp.json\n")


@pytest.fixture
def other(tmp_path):
    return Sandbox.create(tmp_path / "other")


SERVING_THE_OTHER = {
    GRAPHIFY: [
        entry(f"graphify-mcp {OTHER_GRAPH}"),
        entry(f"uv run --with graphifyy -m graphify.serve --stateless --graph={OTHER_GRAPH}"),
        entry("graphify-mcp ${HOME}/" + OTHER_GRAPH),
        entry("graphify-mcp ${UNSET:-../other}/graphify-out/graph.json"),
        entry("graphify-mcp", cwd="../other"),
        entry("graphify-mcp", env={"GRAPHIFY_OUT": "${HOME}/../other/graphify-out"}),
        entry("uv run --directory ../other graphify-mcp"),
        entry(["sh", "-c", "cd ../other && exec graphify-mcp"]),
        entry("gitnexus-kit mcp --engine graphify --repo ../other/src"),
    ],
    REVIEW_GRAPH: [
        entry("uvx code-review-graph serve --auto-watch --repo ../other"),
        entry("./wrapper.sh", env={"CRG_REPO_ROOT": "../other"}),
        entry("env CRG_REPO_ROOT=../other code-review-graph serve"),
    ],
    GITNEXUS: [
        entry("gitnexus mcp", env={"GITNEXUS_MCP_DEFAULT_REPO": "other"}),
        entry("gitnexus mcp", env={"GITNEXUS_MCP_ALLOWED_REPOS": "other"}),
    ],
}


@pytest.mark.parametrize("rig", SERVING_THE_OTHER, ids=name_of)
def test_a_server_of_another_checkout_is_judged_there(rig, box, other):
    pretend(rig, box)
    pretend(rig, other)
    other.edit(*THREE_FILES)
    for server in SERVING_THE_OTHER[rig]:
        serve(box, rig, server)
        action, message = rig.ask(box, "login")
        assert action == "block", server
        assert f"It is the graph of {other.root}." in message
        assert "refresh` in that folder" in message
    assert rig.ask(box, "login", **{rig.checkout_argument: str(box.root)})[0] == "pass"
    pretend(rig, other)
    box.edit(*THREE_FILES)
    assert rig.ask(box, "login")[0] == "pass"


def test_a_worktree_whose_server_is_fixed_to_the_main_checkout_is_told_what_to_pass(box, tmp_path):
    box.git("worktree", "add", "-b", "side", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    pretend(REVIEW_GRAPH, box)
    REVIEW_GRAPH.pretend(linked)
    serve(linked, REVIEW_GRAPH, entry(f"code-review-graph serve --repo {box.root}"))
    assert f"pass repo_root={linked.root}" in REVIEW_GRAPH.ask(linked, "login")[1]
    assert REVIEW_GRAPH.ask(linked, "login", repo_root=str(linked.root))[0] == "pass"


@pytest.fixture
def copies(box, tmp_path):
    """Every engine's index, and a copy of each that no refresh renews."""
    for rig, folder in (
        (GRAPHIFY, "graphify-out"),
        (REVIEW_GRAPH, ".code-review-graph"),
        (GITNEXUS, ".gitnexus"),
    ):
        pretend(rig, box)
        shutil.copytree(box.root / folder, tmp_path / "copy", dirs_exist_ok=True)
    listed = [{"name": "repo", "path": str(box.root), "storagePath": str(tmp_path / "copy")}]
    (tmp_path / "copy/registry.json").write_text(json.dumps(listed))
    return box


def test_a_graph_that_the_kit_does_not_keep_is_warned_of_and_never_blocked(copies):
    box = copies
    servers = [
        (GRAPHIFY, entry("graphify-mcp ../copy/graph.json")),
        (GRAPHIFY, {"url": "https://graphs.invalid/mcp"}),
        (REVIEW_GRAPH, entry("code-review-graph serve", env={"CRG_DATA_DIR": "../copy"})),
        (GITNEXUS, entry("gitnexus mcp", env={"GITNEXUS_HOME": "../copy"})),
    ]
    lines = [
        "graphify query login --graph ../copy/graph.json",
        "graphify query login --graph graphify-out/manifest.json",
        "GRAPHIFY_OUT=../copy graphify explain login",
        "code-review-graph dead-code --data-dir ../copy",
        'export GITNEXUS_HOME="$PWD/../copy"; gitnexus impact login',
    ]
    for session in ("fresh", "stale"):
        for rig, server in servers:
            serve(box, rig, server)
            action, message = box.claude(f"mcp__{rig.name}__{rig.lookup}", {}, session_id=session)
            assert (action, UNCHECKED in message) == ("warn", True), server
        for line in lines:
            action, message = box.claude("Bash", {"command": line}, session_id=session + line)
            assert (action, UNCHECKED in message) == ("warn", True), line
        box.edit(*THREE_FILES)
    assert box.count("guardErrors") == 0


def test_an_answer_from_such_a_graph_is_not_marked_by_this_checkouts_drift(copies):
    copies.edit("src/db.py")
    answered = {"event": "PostToolUse", "tool_response": "connect is in src/db.py"}
    serve(copies, GRAPHIFY, entry("graphify-mcp ../copy/graph.json"))
    assert copies.claude("mcp__graphify__get_node", {}, **answered) == ("pass", "")
    serve(copies, GRAPHIFY, entry("graphify-mcp"))
    assert "src/db.py" in copies.claude("mcp__graphify__get_node", {}, **answered)[1]


def test_other_ways_to_the_checkouts_own_graph_change_nothing(copies, tmp_path):
    box = copies
    shutil.copytree(Path.home() / ".gitnexus", tmp_path / "second-home")
    servers = [
        (GRAPHIFY, entry("graphify-mcp ${workspaceFolder}/graphify-out/graph.json", cwd=".")),
        (GRAPHIFY, {"url": "http://127.0.0.1:8080/mcp"}),
        (REVIEW_GRAPH, entry("code-review-graph serve --repo .", env={"CRG_DATA_DIR": 7})),
        (GITNEXUS, entry("gitnexus mcp", env={"GITNEXUS_HOME": "../second-home"})),
        # Its server goes by the registry, whatever this variable says.
        (GITNEXUS, entry("gitnexus mcp", env={"GITNEXUS_STORAGE_PATH": str(tmp_path / "copy")})),
    ]
    lines = [
        'graphify query login --graph "$PWD/graphify-out/graph.json"',
        "code-review-graph search login --repo src",
    ]
    for expected in ("pass", "block"):
        for rig, server in servers:
            serve(box, rig, server)
            assert rig.ask(box, "login")[0] == expected, server
        for line in lines:
            assert box.claude("Bash", {"command": line})[0] == expected, line
        box.edit(*THREE_FILES)


def test_a_graph_that_cannot_be_told_is_not_called_fresh(copies):
    box = copies
    serve(box, GRAPHIFY, entry("docker run -i image graphify-mcp /in/a/container/graph.json"))
    assert UNCHECKED in GRAPHIFY.ask(box, "login")[1]
    for line in ("cd $SOMEWHERE && gitnexus impact login", "code-review-graph flows --repo $THAT"):
        assert UNCHECKED in box.claude("Bash", {"command": line})[1]
    box.edit(*THREE_FILES)
    assert GRAPHIFY.ask(box, "login")[0] == "block"


def test_copilots_server_answers_from_the_subfolder_in_which_it_was_started(copies, tmp_path):
    shutil.copytree(tmp_path / "copy", copies.root / "src/graphify-out")
    payload = {"cwd": str(copies.root / "src"), "toolName": "graphify-get_node", "toolArgs": {}}
    reply = copies.hook("copilot", payload, env={"COPILOT_PROJECT_DIR": str(copies.root)})
    assert "src/graphify-out/graph.json" in message_in(reply)


def test_codex_gives_a_server_only_the_variables_that_its_entry_names(copies, tmp_path):
    payload = copies.claude_payload("mcp__code_review_graph__list_flows_tool", {})
    text = '[mcp_servers.code-review-graph]\ncommand = "code-review-graph"\n'
    env = {"CRG_DATA_DIR": str(tmp_path / "copy")}
    copies.write(".codex/config.toml", text + 'env_vars = ["CRG_DATA_DIR"]')
    assert copies.hook("codex", payload, env=env) is None
    copies.write(".codex/config.toml", text)
    assert UNCHECKED in message_in(copies.hook("codex", payload, env=env))


def test_the_entry_that_the_host_uses_is_the_one_that_counts(copies):
    box, foreign = copies, entry("graphify-mcp ../copy/graph.json --api-key hush")
    user = {"mcpServers": {"graphify": foreign, "old": foreign}}
    box.write(Path.home() / ".claude.json", json.dumps(user))
    serve(box, GRAPHIFY, entry("graphify-mcp"))
    assert GRAPHIFY.ask(box, "login")[0] == "pass"
    read = {"server": "old", "uri": "graphify://god-nodes"}
    assert UNCHECKED in box.claude("ReadMcpResourceTool", read, session_id="reader")[1]
    box.write(Path.home() / ".claude.json", json.dumps({"projects": {str(box.root): user}}))
    assert UNCHECKED in GRAPHIFY.ask(box, "login")[1]
    assert not any(b"hush" in file.read_bytes() for file in (box.state / "servers").iterdir())


def test_entries_are_parsed_only_after_their_file_is_rewritten(box):
    pretend(GRAPHIFY, box)
    serve(box, GRAPHIFY, entry("graphify-mcp ${PWD}/graphify-out/graph.json"))
    avoided = {*COLD_MODULES, "gitnexus_kit.guard.answering.server_files"}
    wait_until(lambda: not GRAPHIFY.imports_of_a_call(box) & avoided, "a warm check", 30)
    large = {"projects": {f"/src/graphify-{number}": {"cost": 0.5} for number in range(5000)}}
    box.write(Path.home() / ".claude.json", json.dumps(large))
    assert "gitnexus_kit.guard.answering.server_files" in GRAPHIFY.imports_of_a_call(box)
    wait_until(lambda: not GRAPHIFY.imports_of_a_call(box) & avoided, "a warm check", 30)
