"""Installing an engine into its own environment."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gitnexus_kit import engines
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.graphify.indexer import PACKAGE
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.model import KitError
from tests.engines.rigs import GRAPHIFY, PYTHON_ENGINES
from tests.install.helpers import claude_servers
from tests.support.environment import OUTER_ENVIRONMENT
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN
from tests.support.tools import tool

_NETWORK_SETTINGS = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_", "HTTPS_", "NO_PROXY")


@pytest.mark.real
@pytest.mark.slow
def test_without_npm_init_installs_graphify_and_its_server_answers(box, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    python = tool("graphify").with_name("python").resolve()  # the tests' own may be too old
    for program in (shutil.which("git"), shutil.which("sh"), python):
        (programs / Path(program).name).symlink_to(program)
    env = {k: v for k, v in OUTER_ENVIRONMENT.items() if k.upper().startswith(_NETWORK_SETTINGS)}
    for name in (".config/pip", ".pip"):
        if (folder := Path(OUTER_ENVIRONMENT["HOME"], name)).is_dir():
            shutil.copytree(folder, Path.home() / name)
    env["PATH"] = f"{BIN}{os.pathsep}{programs}"

    refused = box.kit("init", "--host", "claude", env=env, check=False)
    assert refused.returncode == 1
    assert "init --engine graphify" in refused.stderr
    box.kit("init", "--host", "claude", "--yes", env=env)

    status = box.status()
    assert (status["engine"], status["state"]) == ("graphify", "fresh")
    assert "graphify-out" not in box.git("status", "--porcelain")
    assert list(Path.home().rglob("bin/graphify"))
    entry = claude_servers(box)["graphify"]
    with McpClient([entry["command"], *entry["args"]], box.root, dict(os.environ)) as server:
        assert "src/auth.py" in GRAPHIFY.answer(server, "login")
    assert PACKAGE.install(pytest.fail) == PACKAGE.find()


def test_a_failed_install_names_the_cause_and_leaves_nothing(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    package = replace(PACKAGE, oldest_python=(3,), python_below=(4,))
    monkeypatch.setenv("UV_OFFLINE", "1")
    with pytest.raises(KitError, match=r"(?s)could not be installed.*graphifyy"):
        package.install(lambda line: None)
    assert package.find() is None
    assert not list(Path.home().rglob("pyvenv.cfg"))


def test_an_engine_that_needs_another_python_says_so():
    with pytest.raises(KitError, match=r"needs Python 3\.99 or later"):
        replace(PACKAGE, oldest_python=(3, 99)).install(pytest.fail)


def test_an_old_install_without_a_server_is_pointed_out(tmp_path):
    (tmp_path / "lib/python3.12/site-packages/graphifyy-0.4.1.dist-info").mkdir(parents=True)
    (tmp_path / "pyvenv.cfg").touch()
    old, no_server = engines.indexer_of("graphify").warnings([str(tmp_path / "bin/graphify")])
    assert "0.4.1" in old
    assert "graphifyy[mcp]" in no_server


def test_init_detects_the_engines_in_use(box):
    for rig in PYTHON_ENGINES:
        rig.pretend(box)
    box.kit("init", "--host", "claude", "--no-index", "--yes")
    servers = claude_servers(box)
    assert list(servers) == ["graphify", "code-review-graph"]


def test_a_committed_graph_is_not_hidden_from_git(box):
    box.write("graphify-out/graph.json", "{}")
    box.commit()
    repo, index = git_repo.find(str(box.root)), IndexInfo(state="missing")
    engines.indexer_of("graphify").plan(repo, ["graphify"], index, RunOptions())
    assert not (box.root / "graphify-out/.gitignore").exists()
