"""What the real GitNexus answers through the proxy, with the real type checkers."""

import json
import os

import pytest

from gitnexus_kit.api import decide_call
from tests.live.project import replace
from tests.support.clients import Mcp, run_client

pytestmark = pytest.mark.real


def parsed(text):
    return json.JSONDecoder().raw_decode(text)[0]


def impact(server, target, **options):
    return parsed(server.call("impact", target=target, **{"direction": "upstream", **options}))


def names(answer):
    return {depth: sorted(i["name"] for i in items) for depth, items in answer["byDepth"].items()}


def assert_counts_agree(answer):
    listed = {depth: len(items) for depth, items in answer["byDepth"].items()}
    assert answer["byDepthCounts"] == listed
    assert answer["impactedCount"] == sum(listed.values())
    assert answer["summary"]["direct"] == listed.get("1", 0)


def test_a_caller_that_only_a_checker_finds_is_added_with_its_own_callers(shop):
    assert impact(shop.bare, "ring")["impactedCount"] == 0
    text = shop.proxy.call("impact", target="ring", direction="upstream")
    answer = parsed(text)
    assert next(iter(answer.items())) == (
        "gitnexusKit",
        {
            "complete": True,
            "added": [{"name": "trade", "filePath": "shop/day.py", "line": 5, "foundBy": "ty"}],
        },
    )
    assert names(answer) == {"1": ["trade"], "2": ["monday"]}
    assert_counts_agree(answer)
    assert (answer["risk"], answer["epistemic"]) == ("LOW", "exact")
    assert answer.keys().isdisjoint({"riskNote", "boundaries", "causes"})
    (caller,) = answer["byDepth"]["1"]
    assert caller["relationType"] == "CALLS"
    assert parsed(shop.bare.call("context", uid=caller["id"]))["symbol"]["name"] == "trade"
    assert "**Next:**" in text and "[gitnexus-kit:" not in text


def test_typescript_is_settled_too(shop):
    assert impact(shop.bare, "chime")["impactedCount"] == 0
    answer = impact(shop.proxy, "chime")
    assert (names(answer), answer["gitnexusKit"]["complete"]) == ({"1": ["noon"]}, True)


def test_a_right_answer_grows_by_one_line(shop):
    for tool, arguments in (
        ("impact", {"target": "price", "direction": "upstream"}),
        ("context", {"name": "price"}),
    ):
        bare, repaired = (server.call(tool, **arguments) for server in (shop.bare, shop.proxy))
        assert repaired == bare.replace("{", '{\n  "gitnexusKit": {"complete": true},', 1)
    downstream = {"target": "quote", "direction": "downstream"}
    assert shop.proxy.call("impact", **downstream) == shop.bare.call("impact", **downstream)


def test_a_site_that_nothing_settles_is_possible_and_no_caller(shop):
    answer = impact(shop.proxy, "lock")
    assert answer["gitnexusKit"] == {
        "complete": False,
        "possibleCallers": [{"filePath": "shop/day.py", "line": 9}],
    }
    assert (answer["impactedCount"], answer["epistemic"]) == (0, "lower-bound")


def test_the_options_of_the_call_are_honoured(shop):
    assert names(impact(shop.proxy, "ring", includeTests=True))["1"] == ["test_ring", "trade"]
    assert names(impact(shop.proxy, "ring", maxDepth=1)) == {"1": ["trade"]}
    summary = impact(shop.proxy, "ring", summaryOnly=True)
    assert (summary["byDepthCounts"], "byDepth" in summary) == ({"1": 1, "2": 1}, False)
    assert "gitnexusKit" not in impact(shop.proxy, "ring", relationTypes=["IMPORTS"])


def test_each_added_caller_is_on_exactly_one_page(shop):
    pages = [impact(shop.proxy, "weigh", limit=12, offset=offset) for offset in (0, 12, 24)]
    listed = [name for page in pages for name in names(page)["1"]]
    assert sorted(listed) == [f"porter{number:02}" for number in range(32)]
    for page in pages:
        assert (page["impactedCount"], page["risk"]) == (32, "CRITICAL")
        assert (len(page["gitnexusKit"]["added"]), page["gitnexusKit"]["moreAdded"]) == (20, 12)
    assert pages[0]["pagination"] == {"limit": 12, "offset": 0, "truncated": True}


def test_context_gets_the_callers_that_the_engine_lacks_or_cut_off(shop):
    ring = parsed(shop.proxy.call("context", name="ring"))
    assert sorted(caller["name"] for caller in ring["incoming"]["calls"]) == ["test_ring", "trade"]
    assert len(parsed(shop.bare.call("context", name="popular"))["incoming"]["calls"]) <= 30
    popular = parsed(shop.proxy.call("context", name="popular"))
    assert len({caller["uid"] for caller in popular["incoming"]["calls"]}) == 40


def test_drift_is_repaired_in_the_answer_and_not_said_beside_it(shop):
    replace(shop, "shop/day.py", "return price()", "return 0")
    shop.write("shop/sale.py", "from shop.till import price\n\n\ndef sell():\n    price()\n")
    text = shop.proxy.call("impact", target="price", direction="upstream")
    answer = parsed(text)
    assert answer["gitnexusKit"] == {
        "complete": True,
        "added": [{"name": "sell", "filePath": "shop/sale.py", "line": 5, "foundBy": "resolver"}],
        "removed": [{"name": "quote", "filePath": "shop/day.py"}],
    }
    assert names(answer) == {"1": ["sell"]} and "[gitnexus-kit:" not in text
    assert_counts_agree(answer)
    assert parsed(shop.proxy.call("context", name="quote"))["outgoing"] == {}


def test_a_symbol_that_the_index_lacks_is_found(shop):
    shop.edit("shop/till.py", text="\n\ndef refund():\n    return price()\n")
    replace(shop, "shop/day.py", "import price,", "import price, refund,")
    replace(shop, "shop/day.py", "return price()", "return refund()")
    assert "not found" in impact(shop.bare, "refund")["error"]
    answer = impact(shop.proxy, "refund")
    assert names(answer) == {"1": ["quote"], "2": ["advertise"]} and "error" not in answer
    assert_counts_agree(answer)
    context = parsed(shop.proxy.call("context", name="refund"))
    assert (context["status"], context["symbol"]["startLine"]) == ("found", 24)
    assert [callee["name"] for callee in context["outgoing"]["calls"]] == ["price"]


def test_an_answer_that_is_cut_off_is_passed_on_with_the_message(shop):
    arguments = {"target": "ring", "direction": "upstream", "maxTokens": 40}
    bare, guarded = (server.call("impact", **arguments) for server in (shop.bare, shop.proxy))
    assert guarded.startswith(bare)
    assert "it is also used by `trade` (shop/day.py:5)" in guarded
    assert "through those by `monday` (shop/week.py)" in guarded


def test_a_host_that_cannot_replace_and_the_api_get_the_message(shop):
    arguments = {"target": "ring", "direction": "upstream"}
    answer = shop.bare.call("impact", **arguments)
    added_before = sum(event.get("added", 0) for event in shop.events())
    said = shop.whole_call("mcp__gitnexus__impact", arguments, answer, host="codex")
    verdict = decide_call("impact", arguments, shop.root)
    assert said == (verdict.action, verdict.message) and verdict.rule == "unlinked-callers"
    assert "`trade` (shop/day.py:5)" in verdict.message
    assert sum(event.get("added", 0) for event in shop.events()) == added_before + 1


@pytest.mark.slow
def test_claude_code_is_given_the_callers_of_a_method_that_has_none_in_the_graph(shop):
    question = {
        "target": "__init__",
        "target_uid": "Method:src/itsdangerous/exc.py:BadPayload.__init__#2",
        "direction": "upstream",
        "maxDepth": 1,
    }
    assert parsed(shop.bare.call("impact", **question))["impactedCount"] == 0
    shop.kit("init", "--yes", "--host=claude", "--no-index")
    try:
        run = run_client("claude", [Mcp("impact", question)], root=shop.root, env=os.environ)
    finally:
        shop.kit("uninstall", "--yes")
    (seen,) = run.seen
    answer = parsed(seen[seen.index("{") :])
    raising = shop.git("grep", "-l", "raise BadPayload(", "src").split()
    assert [caller["filePath"] for caller in answer["byDepth"]["1"]] == raising
    assert answer["gitnexusKit"]["complete"]
    assert_counts_agree(answer)


def test_a_broken_use_is_in_the_answer_also_once_it_is_committed(shop):
    shop.git("switch", "-qc", "topic")
    try:
        replace(shop, "shop/till.py", "def price():", "def price(item):")
        for _ in ("edited", "committed"):
            (broken,) = impact(shop.proxy, "price")["gitnexusKit"]["brokenUses"]
            assert (broken["filePath"], broken["line"]) == ("shop/day.py", 13)
            assert "item" in broken["reason"]
            shop.commit()
    finally:
        shop.git("switch", "-q", "main")


def test_a_namesake_is_not_found_in_place_of_what_is_gone(shop):
    assert names(impact(shop.proxy, "Till.ring"))["1"] == ["trade"]
    assert "not found" in impact(shop.proxy, "Gone.ring")["error"]
    assert "not found" in impact(shop.proxy, "ring", file_path="shop/gone.py")["error"]
    assert "not found" in parsed(shop.proxy.call("context", uid="Function:gone.py:price"))["error"]


def test_nothing_is_made_up_about_what_a_symbol_without_a_node_calls(shop):
    assert "not found" in impact(shop.proxy, "secret_keys", direction="downstream")["error"]


def test_a_caller_that_also_mentions_a_class_is_told_by_its_call(shop):
    (caller,) = impact(shop.proxy, "Till", relationTypes=["CALLS"], maxDepth=1)["byDepth"]["1"]
    assert (caller["name"], caller["relationType"]) == ("tills", "CALLS")


def test_a_new_mention_of_a_class_is_no_call(shop):
    shop.edit("shop/till.py", text="\n\ndef is_till(thing):\n    return isinstance(thing, Till)\n")
    incoming = parsed(shop.proxy.call("context", name="Till"))["incoming"]
    assert [caller["name"] for caller in incoming["calls"]] == ["tills"]


def test_a_list_that_the_engine_cut_off_is_completed_by_message_too(shop):
    answer = shop.bare.call("context", name="popular")
    _, said = shop.whole_call("mcp__gitnexus__context", {"name": "popular"}, answer, host="codex")
    assert all((f"fan{n:02}" in answer) != (f"fan{n:02}" in said) for n in range(40))


def test_new_namesakes_are_each_told_with_their_own_callers(shop):
    for module in ("one", "two"):
        shop.write(f"shop/{module}.py", f"def twin(x): ...\ndef use_{module}(): twin(1)\n")
    text = shop.proxy.call("impact", target="twin", direction="upstream")
    assert "gitnexusKit" not in text and "`use_one`" in text and "`use_two`" in text


def test_a_correction_that_waited_for_the_answer_is_told_if_the_call_fails(shop):
    replace(shop, "shop/day.py", "return price()", "return 0")
    call = ("mcp__gitnexus__impact", {"target": "price", "direction": "upstream"})
    assert "no longer" not in shop.claude(*call)[1]
    _, said = shop.claude(*call, event="PostToolUseFailure", error="the server is gone")
    assert "`quote` (shop/day.py) no longer calls `price`" in said


def test_a_possibly_broken_use_is_not_also_listed_as_a_possible_caller(shop):
    replace(shop, "shop/till.py", "def lock(self):", "def lock(self, key):")
    findings = impact(shop.proxy, "lock")["gitnexusKit"]
    assert [use["line"] for use in findings["possiblyBrokenUses"]] == [9]
    assert (findings["complete"], "possibleCallers" in findings) == (False, False)
