from tests.engines.rigs import REVIEW_GRAPH

APPLY = ("mcp__code-review-graph__apply_refactor_tool", {"refactor_id": "1"})


def test_a_rewrite_is_stopped_for_a_file_that_the_engine_does_not_see(box):
    REVIEW_GRAPH.pretend(box)
    assert box.claude(*APPLY) == ("pass", "")
    box.write("src/new.py", "from src.auth import login\n")
    action, message = box.claude(*APPLY)
    assert action == "block"
    assert all(words in message for words in ("src/new.py", "git add -N", "stale-write"))
