"""Installed by each tool, from each source, with the checkout gone. Graphify is the engine here,
since it is real and takes two seconds.

`TEST_PYTHONS=/a/python3.10:/b/python3.14 pytest -m "" tests/scenarios/test_installers.py` runs
every combination on each of those interpreters.
"""

import json
import os
import shutil
import sys

import pytest

from gitnexus_kit import __version__
from tests.install.helpers import claude_servers
from tests.support import sandbox, wheel
from tests.support.environment import OUTER_ENVIRONMENT
from tests.support.mcp_client import McpClient
from tests.support.tools import tool

pytestmark = [pytest.mark.real, pytest.mark.slow]
PYTHONS = OUTER_ENVIRONMENT.get("TEST_PYTHONS", sys.executable).split(os.pathsep)
ALWAYS = [("pip", "git"), ("pipx", "wheel"), ("uv", "git")]
ON_REQUEST = [("pip", "wheel"), ("pipx", "git"), ("uv", "wheel")]


def install(installer, package, python, folder):
    if installer == "pip":
        return wheel.install_with_pip(package, folder / "venv", python)
    places = {"PIPX_HOME": "pipx", "PIPX_MAN_DIR": "man", "UV_TOOL_DIR": "uv"}
    places.update(PIPX_BIN_DIR="bin", UV_TOOL_BIN_DIR="bin")
    env = {name: str(folder / place) for name, place in places.items()}
    command = ["pipx", "install"] if installer == "pipx" else ["uv", "tool", "install"]
    wheel.run(sys.executable, "-m", *command, "--python", python, package, env=env)
    return folder / "bin"


@pytest.mark.parametrize("python", PYTHONS, ids=range(len(PYTHONS)))
@pytest.mark.parametrize(
    ("installer", "source"),
    [*ALWAYS, *(pytest.param(*pair, marks=pytest.mark.optin) for pair in ON_REQUEST)],
)
def test_the_main_job(box, tmp_path, monkeypatch, installer, source, python):
    origin = tmp_path / "origin"
    if source == "wheel":
        package = wheel.build(origin)
    else:
        checkout = sandbox.Sandbox(wheel.copy_checkout(origin))
        checkout.git("init")
        checkout.commit()
        package = f"git+{origin.as_uri()}"
    monkeypatch.setattr(sandbox, "BIN", install(installer, package, python, tmp_path / "tools"))
    shutil.rmtree(origin)
    monkeypatch.setenv("PATH", f"/usr/bin:/bin:{tool('graphify').parent}")

    assert box.kit("--version").stdout == f"gitnexus-kit {__version__}\n"
    box.configure(refreshWaitSeconds=90)
    box.kit("init", "--host", "claude", "--engine", "graphify", "--yes")
    hooks = json.loads((box.root / ".claude/settings.local.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    assert str(tmp_path / "tools") in command
    payload = box.claude_payload("mcp__graphify__get_node", {"label": "logout"})
    box.edit(*sandbox.THREE_FILES[1:], text="\n\ndef logout():\n    return 0\n")
    assert "deny" in json.dumps(box.hook("claude", payload, command))
    assert box.hook("claude", payload, command) is None
    entry = claude_servers(box)["graphify"]
    with McpClient([entry["command"], *entry["args"]], box.root, dict(os.environ)) as server:
        assert "src/" in server.call("get_node", label="logout")
    box.settle()
