"""What a warm hook imports is what it costs."""

import json
import sys

import pytest

NEVER = {"click", "yaml", "git", "rich", "pathspec", "filelock", "platformdirs", "tomlkit"}
TOO_SLOW = {"json", "re", "typing", "dataclasses", "subprocess", "hashlib", "pathlib", "enum"}
GUARD = "from gitnexus_kit.guard.entry import main; main()"


def imported(box, code, payload=None):
    argv = [sys.executable, "-I", "-X", "importtime", "-c", code, "claude"]
    done = box.run(*argv, input=json.dumps(payload))
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("tool", ["mcp__gitnexus__impact", "Bash"])
def test_a_warm_guard(indexed, tool):
    payload = indexed.claude_payload(tool, {"target": "login", "command": "ls -l"})
    assert "yaml" in imported(indexed, GUARD, payload)
    imported(indexed, GUARD, payload)  # by now no stat data is too young to trust
    added = imported(indexed, GUARD, payload) - imported(indexed, "pass")
    assert "gitnexus_kit.guard.dispatch" in added
    assert not added & (NEVER | TOO_SLOW)


def test_a_guard_that_meets_an_edit_uses_the_standard_library_only(indexed):
    indexed.ask()
    indexed.ask()
    indexed.edit("src/auth.py")
    payload = indexed.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    added = imported(indexed, GUARD, payload)
    assert "hashlib" in added
    assert not added & NEVER
