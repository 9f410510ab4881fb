"""What the model hears when a call that went through ends in an error."""

import json
import re

import pytest

from tests.hosts.routes import ROUTES, message_in


@pytest.mark.parametrize("host", ["opencode", "gemini", "cursor"])
def test_a_warning_lost_with_a_failed_call_comes_with_the_next_shell_query(indexed, host):
    route = ROUTES[host]
    indexed.edit("src/db.py")
    assert route.send(indexed, route.query[0]) is None  # no hook follows a failed call
    replies = [
        route.send(indexed, name, {"command": "gitnexus impact helper"}) for name in route.shell
    ]
    assert "behind 1 file" in message_in(replies[1])


def test_copilot_marks_an_answer_that_came_as_an_error(indexed):
    indexed.kit("init", "--yes", "--no-index", "--host", "copilot")
    hooks = json.loads((indexed.root / ".github/hooks/gitnexus-kit.json").read_text())["hooks"]
    (hook,) = hooks["postToolUseFailure"]
    indexed.write("src/new.py", "def brand_new(): ...\n")
    payload = {
        "cwd": str(indexed.root),
        "toolName": "gitnexus-impact",
        "toolArgs": {"target": "brand_new"},
        "error": "MCP server 'gitnexus': Target 'brand_new' not found",
    }
    assert re.match(hook["matcher"], payload["toolName"])
    assert "src/new.py" in indexed.hook("copilot", payload, hook["bash"])["additionalContext"]
