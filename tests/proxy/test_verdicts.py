"""The hooks' policy, through the proxy."""

from gitnexus_kit.proxy.results import STRUCTURED_KEY
from tests.proxy.wire import cancel, request, server_ids, texts, tool_call
from tests.support.sandbox import THREE_FILES, wait_until

CLUSTERS = "gitnexus://repo/repo/clusters"


def test_stale_queries_are_blocked_until_the_settings_or_the_index_change(indexed, proxy):
    assert texts(proxy.call()) == ["answer"]
    indexed.edit(*THREE_FILES)
    for tool in ("impact", "a_tool_of_tomorrow"):
        blocked = proxy.call(tool)
        assert blocked["result"]["isError"]
        assert "behind 3 files" in texts(blocked)[0]
    assert "behind 3 files" in proxy.ask("resources/read", uri=CLUSTERS)["error"]["message"]
    assert len(server_ids()) == 1

    assert len(texts(proxy.ask("resources/read", uri="gitnexus://repos"))) == 1
    assert texts(proxy.call("list_repos")) == ["answer"]
    answer, warning = texts(proxy.call("detect_changes"))
    assert (answer, "may miss" in warning) == ("answer", True)

    indexed.configure(driftRefreshThreshold=0)
    assert texts(proxy.call())[0] == "answer"
    assert indexed.count("driftRefreshBlocks") == 3
    assert {event["host"] for event in indexed.events()} == {"proxy"}


def test_a_batch_is_judged_member_by_member(indexed, proxy):
    indexed.edit(*THREE_FILES)
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    proxy.send([tool_call(1), notification, request(2, "ping"), [tool_call(3)]])
    replies = {reply["id"]: reply for reply in proxy.receive()}
    assert replies.keys() == {1, 2, None}
    assert "behind 3 files" in texts(replies[1])[0]
    assert "result" in replies[2]
    assert server_ids() == [None, 2]


def test_a_waiting_call_holds_up_nothing_and_can_be_cancelled(indexed, proxy, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    indexed.instruct_standin(hold=str(hold))
    indexed.configure(mode="wait", autoRefresh=True, refreshWaitSeconds=600)
    indexed.edit(*THREE_FILES)
    proxy.send(tool_call(1), tool_call(2))
    wait_until(indexed.standin_runs, "the refresh to start")
    proxy.send(cancel(2))
    assert texts(proxy.exchange(tool_call(3, "list_repos"))) == ["answer"]
    proxy.process.stdin.close()
    hold.unlink()
    (reply,), code = proxy.finish()
    assert (reply["id"], texts(reply), code) == (1, ["answer"], 0)
    assert server_ids() == [3, 1]


def test_stale_parts_of_each_answer_are_marked_and_a_needless_warning_is_said_once(indexed, proxy):
    indexed.edit("src/db.py")
    indexed.write("src/new.py", "def newcomer():\n    pass\n")
    # An error carries no warning, so the next answer does.
    assert proxy.call(error={"code": -1, "message": "no"})["error"]["message"] == "no"
    _, first = texts(proxy.call(text="src/db.py and src/app.py"))
    assert "behind 2 files" in first
    assert "changed since indexing: src/db.py." in first
    assert texts(proxy.call(text="src/app.py")) == ["src/app.py"]

    _, second = texts(proxy.ask("resources/read", uri=CLUSTERS))
    assert "behind 2 files" in second  # the new function bears on the whole graph
    assert "In this answer, changed since indexing: src/db.py." in second
    indexed.configure(blockWhenTargetChanged=False)
    _, third = texts(proxy.call(target="newcomer", text="Symbol not found"))
    assert "it now occurs in src/new.py" in third
    remark, _ = texts(proxy.call(text="src/db.py ", repeat=5000))
    assert "[gitnexus-kit: stale-answer]" in remark

    structured = {"text": "src/db.py", "result": {"structuredContent": {}}}
    proxy.ask("tools/list", cursor="2")
    assert "src/db.py" in proxy.call(**structured)["result"]["structuredContent"][STRUCTURED_KEY]
    assert proxy.call("trace", **structured)["result"]["structuredContent"] == {}


def test_a_call_that_passed_a_hook_is_counted_and_warned_once(indexed, proxy):
    proxy.ask("initialize", clientInfo={"name": "claude-code"})
    assert indexed.ask()[0] == "pass"
    indexed.edit("src/db.py")  # while the user is asked for permission
    assert "behind 1 file" in texts(proxy.call())[1]
    assert indexed.count("graphCalls") == 1

    indexed.edit("src/app.py")
    assert indexed.ask()[0] == "warn"
    assert texts(proxy.call()) == ["answer"]
    assert (indexed.count("graphCalls"), indexed.count("staleAnswersWarned")) == (2, 1)


def test_each_affected_answer_is_marked_though_a_hook_warned_of_an_earlier_one(indexed, proxy):
    proxy.ask("initialize", clientInfo={"name": "claude-code"})
    indexed.configure(mode="warn")
    indexed.edit("src/db.py", text="from src.util import helper\nhelper()\n")
    assert indexed.ask()[0] == "warn"
    assert texts(proxy.call()) == ["answer"]
    for _ in range(2):
        assert "src/db.py" in texts(proxy.call())[-1]


def test_another_agents_hook_does_not_silence_the_warning(indexed, proxy):
    proxy.ask("initialize", clientInfo={"name": "Zed"})
    indexed.edit("src/db.py")
    assert indexed.ask()[0] == "warn"
    assert "behind 1 file" in texts(proxy.call())[1]


def test_bad_settings_are_told_and_the_last_good_ones_apply(indexed, proxy):
    assert texts(proxy.call()) == ["answer"]
    indexed.write(".gitnexus-kit.yaml", "mood: warn\n")
    assert "mood" in texts(proxy.call())[1]
    assert texts(proxy.call()) == ["answer"]


def test_the_revision_without_initialize_gets_a_free_error_code_and_is_known_by_name(
    indexed, proxy
):
    indexed.edit("src/db.py", "src/app.py", "src/auth.py")
    assert proxy.ask("resources/read", uri=CLUSTERS)["error"]["code"] == -32050
    indexed.git("checkout", "src/app.py", "src/auth.py")
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "claude-code"},
    }
    assert indexed.ask()[0] == "warn"
    asked = {"name": "impact", "arguments": {"target": "helper"}}
    assert texts(proxy.ask("tools/call", **asked, _meta=meta)) == ["answer"]  # told by the hook
    indexed.edit("src/app.py", "src/auth.py")
    assert proxy.ask("resources/read", uri=CLUSTERS, _meta=meta)["error"]["code"] == -31050
