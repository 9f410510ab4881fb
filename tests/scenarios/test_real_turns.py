"""What the real clients' models receive of a repaired answer, and at the end of a turn."""

import json
import os
import socket
import subprocess
import sys

import pytest

from tests.broken_uses.helpers import FORGOTTEN, move_login
from tests.scenarios.test_real_clients import HOSTS, drive, install
from tests.support.client_setups import SETUPS
from tests.support.clients import Edit, Mcp, Read, Shell, run_client
from tests.support.process_group import end_process_group
from tests.support.sandbox import wait_until
from tests.support.scripted_model import ScriptedModel
from tests.support.tools import tool

pytestmark = [pytest.mark.real, pytest.mark.slow, pytest.mark.usefixtures("real_gitnexus")]

STOP = None  # the model ends its turn
COPILOT_ROUTES = [
    pytest.param(
        "copilot", wired, marks=pytest.mark.optin, id=f"copilot-wired-for-{'-and-'.join(wired)}"
    )
    for wired in (["copilot"], ["claude"], ["claude", "copilot"])
]
SERVERS = '{"mcpServers": {"gitnexus": {"command": "gitnexus", "args": ["mcp"]}}}'
LONG_WINDED_SERVER = """
from mcp.server import MCPServer
server = MCPServer("long")
@server.tool(structured_output=False)
def impact(target: str):
    return "a line of the answer\\n" * 3300
server.run()
"""


@pytest.mark.parametrize(
    ("host", "wired"),
    [*(pytest.param(host, [host], id=host) for host in HOSTS[:3]), *COPILOT_ROUTES],
)
def test_a_forgotten_importer_is_told_when_the_agent_tries_to_stop(box, host, wired):
    box.index()
    install(box, *wired, options=["--no-index"], autoRefresh=False)
    script = [
        Read("src/app.py"),
        lambda: move_login(box),
        STOP,
        Edit("src/app.py", "from src.auth import login", "from src.session import login"),
    ]
    run = run_client(host, script, root=box.root, env=os.environ)
    _, at_stop, after_mending = run.seen
    assert FORGOTTEN in at_stop
    assert "broken-uses" not in after_mending
    assert run.afterwards == ""
    box.run("python", "-Bc", "import src.app; src.app.main()")
    assert box.count("guardErrors") == 0


@pytest.mark.optin
def test_an_opencode_that_stays_open_gets_another_prompt(box):
    """`opencode run` alone exits at the end of the turn, so it is attached to a server here."""
    box.index()
    install(box, "opencode", options=["--no-index"], autoRefresh=False)
    setup = SETUPS["opencode"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ScriptedModel(setup.api, [lambda: move_login(box)]) as model:
        offline = {"HTTPS_PROXY": model.origin, "NO_PROXY": "127.0.0.1,localhost"}
        env = os.environ | offline | setup.launch(model.origin, os.environ, box.root, [])[1]
        argv = [tool("opencode"), "serve", "--port", str(port)]
        with subprocess.Popen(
            argv, cwd=box.root, env=env, stdout=subprocess.PIPE, start_new_session=True
        ) as server:
            try:
                assert any(b"listening" in line for line in server.stdout)
                address = f"http://127.0.0.1:{port}"
                box.run(tool("opencode"), "run", "--attach", address, "go", env=env)
                wait_until(lambda: len(model.received) > 1, "the further prompt")
            finally:
                end_process_group(server)
    assert FORGOTTEN in model.received[1]


@pytest.mark.parametrize(
    ("host", "wired"),
    [
        pytest.param("claude", ["claude"], id="claude"),
        pytest.param("opencode", ["opencode"], marks=pytest.mark.optin, id="opencode"),
        *COPILOT_ROUTES,
    ],
)
def test_a_repaired_answer_takes_the_place_of_the_engines(box, host, wired):
    install(box, *wired, options=["--mode", "live"], autoRefresh=False)
    if host not in wired:
        box.write(".mcp.json", SERVERS)
    box.write("src/job.py", "from src.util import helper\n\n\ndef run():\n    return helper()\n")
    steps = {"mcp": Mcp("impact", {"target": "helper", "direction": "upstream"})}
    if host == "claude":
        steps["shell"] = Shell("gitnexus impact helper")
    seen = drive(box, host, steps)
    for name in steps:
        assert seen[name].count('"gitnexusKit"') == 1, seen[name]
        assert '"filePath": "src/job.py"' in seen[name]
        assert '"impactedCount": 0' not in seen[name]
        assert "[gitnexus-kit: " not in seen[name]


def test_gemini_cuts_the_end_off_a_long_answer_and_not_the_kits_message(box):
    box.index()
    install(box, "gemini", options=["--no-index"], autoRefresh=False)
    settings = json.loads((box.root / ".gemini/settings.json").read_text())
    server = {"command": sys.executable, "args": ["-c", LONG_WINDED_SERVER]}
    box.write(".gemini/settings.json", json.dumps(settings | {"mcpServers": {"gitnexus": server}}))
    box.edit("src/db.py")
    seen = drive(box, "gemini", {"query": Mcp("impact", {"target": "helper"})})
    assert seen["query"].index("behind 1 file") < seen["query"].index("a line of the answer")
