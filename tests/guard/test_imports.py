"""What a warm hook imports is what it costs."""

import time

import pytest

from gitnexus_kit.state import stats

NEVER = {"click", "yaml", "git", "rich", "pathspec", "filelock", "platformdirs", "tomlkit"}
TOO_SLOW = {"json", "re", "typing", "dataclasses", "subprocess", "hashlib", "pathlib", "enum"}


@pytest.mark.parametrize("tool", ["mcp__gitnexus__impact", "Bash"])
def test_a_warm_guard(indexed, tool):
    payload = indexed.claude_payload(tool, {"target": "login", "command": "ls -l"})
    assert "yaml" in indexed.guard_imports(payload)[0]
    time.sleep(2 * stats.TICK_NS / 1e9)  # younger stat data is not trusted
    indexed.guard_imports(payload)
    added = indexed.guard_imports(payload)[0]
    assert "gitnexus_kit.guard.dispatch" in added
    assert not added & (NEVER | TOO_SLOW)


def test_a_guard_that_meets_an_edit_uses_the_standard_library_only(indexed):
    indexed.ask()
    indexed.ask()
    indexed.edit("src/auth.py")
    payload = indexed.claude_payload("mcp__gitnexus__impact", {"target": "login"})
    added = indexed.guard_imports(payload)[0]
    assert "hashlib" in added
    assert not added & NEVER
