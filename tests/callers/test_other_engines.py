"""On a fresh index of the real Graphify and code-review-graph, the findings come as a message."""

import os

import pytest

from tests.engines.rigs import GRAPHIFY, REVIEW_GRAPH
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN, Sandbox

pytestmark = pytest.mark.real
FILES = {
    "shop/__init__.py": "",
    "shop/till.py": (
        "class Till:\n    def ringUp(self):\n        return 1\n\n\n"
        "def tills() -> list[Till]:\n    return [Till()]\n\n\n"
        "def price():\n    return 4\n\n\n"
        "def get():\n    return 5\n"
    ),
    "shop/bell.py": (
        "class Bell:\n    def ringUp(self):\n        return 2\n\n\n"
        "def bells() -> list[Bell]:\n    return [Bell()]\n"
    ),
    "shop/day.py": (
        "from shop.bell import bells\nfrom shop.till import get, price, tills\n\n\n"
        "def trade():\n    return [each.ringUp() for each in tills()]\n\n\n"
        "def noon():\n    return [each.ringUp() for each in bells()]\n\n\n"
        "def quote():\n    return price() + get()\n\n\n"
        "def later():\n    return sorted([], key=tills()[0].ringUp)\n"
    ),
}


def proxy_for(rig, tmp_path, monkeypatch):
    box = Sandbox.create(tmp_path / "repo", FILES)
    box.configure(checkTimeoutSeconds=20)  # for a busy machine
    rig.build(box, monkeypatch)
    return McpClient([BIN / "gitnexus-kit", "mcp"], box.root, dict(os.environ))


def test_get_neighbors_of_graphify(tmp_path, monkeypatch):
    with proxy_for(GRAPHIFY, tmp_path, monkeypatch) as proxy:
        assert "gitnexus-kit" not in proxy.call("get_neighbors", label="price")
        ambiguous = proxy.call("get_neighbors", label="ringUp")
        assert "`ringUp` (shop/bell.py:2) is also used by `noon` (shop/day.py:10)" in ambiguous
        assert "shop_till_till_ringup" in ambiguous
        for question in (
            {"label": "shop/till.py::ringUp"},
            {"node_id": "shop_till_till_ringup"},
            {"id": "shop_till_till_ringup", "relation_filter": "call"},
        ):
            said = proxy.call("get_neighbors", **question)
            assert "it is also used by `trade` (shop/day.py:6), `later`" in said, said
            assert "noon" not in said
        members = proxy.call(
            "get_neighbors", label="shop/till.py::ringUp", relation_filter="method"
        )
        assert "gitnexus-kit" not in members


def test_callers_of_of_code_review_graph(tmp_path, monkeypatch):
    with proxy_for(REVIEW_GRAPH, tmp_path, monkeypatch) as proxy:

        def ask(target, pattern="callers_of"):
            return proxy.call("query_graph_tool", pattern=pattern, target=target)

        assert "gitnexus-kit" not in ask("shop/till.py::price")
        assert "gitnexus-kit" not in ask("shop/till.py::Till.ringUp", "callees_of")
        said = ask("shop/till.py::Till.ringUp")
        assert "`later` (shop/day.py:18)" in said and "`noon`" not in said, said
        skipped = ask("get")
        assert "skipped" in skipped and "also used by `quote` (shop/day.py:14)" in skipped
