"""After an engine's rename, the agent is told each use that still has the old name."""

import json
import os
import re

import pytest

from tests.engines.rigs import GITNEXUS, REVIEW_GRAPH
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN

RENAME = {"symbol_name": "login", "new_name": "sign_in", "dry_run": False}
PATCHER = 'from unittest import mock\n\nfake = mock.patch("src.auth.login")\n'


def around_a_rename(box, *paths):
    """Both hooks, with the edit that an engine makes to these files in between."""
    assert box.claude("mcp__gitnexus__rename", RENAME)[0] == "pass"
    for path in paths:
        box.write(path, (box.root / path).read_text().replace("login", "sign_in"))
    after = {"event": "PostToolUse", "tool_response": "cut off"}
    return [box.claude("mcp__gitnexus__rename", RENAME, **after)[1] for _ in range(2)]


def test_hooks_name_each_use_once_also_in_code_that_is_not_committed(indexed):
    indexed.configure(reportBrokenUses=False)  # it is about turns and commits
    indexed.write("src/new.py", "from src import auth\n\nauth.login(1)\nauth.login(2)\n")
    indexed.write("src/own.py", "def login():\n    pass\n\n\nlogin()\n")
    indexed.index()
    first, second = around_a_rename(indexed, "src/auth.py", "src/app.py")
    assert re.findall(r"- (\S+): ", first) == ["src/new.py:3", "src/new.py:4"]
    assert second == ""


def test_a_whole_rename_is_silent(indexed):
    assert around_a_rename(indexed, "src/auth.py", "src/app.py") == ["", ""]


def test_a_call_on_an_unknown_object_is_named_as_possible(indexed):
    indexed.write("src/auth.py", "class Door:\n    def login(self):\n        return 1\n")
    indexed.write("src/app.py", "def main(door):\n    return door.login()\n")
    indexed.index()
    told, _ = around_a_rename(indexed, "src/auth.py")
    assert "Possibly broken: src/app.py:2" in told
    assert "may not be complete" in told


def proxy(box):
    return McpClient([BIN / "gitnexus-kit", "mcp"], box.root, dict(os.environ))


def places_with_old_name(box):
    found = box.git("grep", "-nw", "login", "--", "*.py", "*.pyi").splitlines()
    return sorted(":".join(line.split(":")[:2]) for line in found)


@pytest.mark.real
@pytest.mark.slow
@pytest.mark.parametrize("rig", [GITNEXUS, REVIEW_GRAPH], ids=lambda rig: rig.name)
def test_the_proxy_names_what_the_real_engine_left(box, monkeypatch, rig):
    box.write("src/patcher.pyi", "from src.auth import login as login\n")
    box.write("src/patcher_test.py", PATCHER)
    box.commit()
    rig.build(box, monkeypatch)
    with proxy(box) as server:
        if rig is GITNEXUS:
            answer = server.call("rename", repo=str(box.root), **RENAME)
        else:
            preview = server.call("refactor_tool", old_name="login", new_name="sign_in")
            refactor_id = json.JSONDecoder().raw_decode(preview)[0]["refactor_id"]
            answer = server.call("apply_refactor_tool", refactor_id=refactor_id)
    assert "def sign_in" in (box.root / "src/auth.py").read_text()
    left = places_with_old_name(box)
    assert left
    assert sorted(re.findall(r"^- (\S+): ", answer, re.MULTILINE)) == left
