"""One project, indexed once by the real GitNexus: itsdangerous, and a shop with hard callers."""

import pytest

from tests.support import real_project
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN
from tests.support.tools import tool

SHOP = {
    "shop/__init__.py": "",
    "shop/till.py": (
        "class Till:\n"
        "    def ring(self):\n        return 1\n\n"
        "    def lock(self):\n        return 2\n\n"
        "    def weigh(self):\n        return 3\n\n\n"
        "def tills() -> list[Till]:\n    return [Till()]\n\n\n"
        "def price():\n    return 4\n\n\n"
        "def popular():\n    return 5\n"
    ),
    "shop/day.py": (
        "from shop.till import price, tills\n\n\n"
        "def trade():\n    return [each.ring() for each in tills()]\n\n\n"
        "def shut(anything):\n    return anything[0].lock()\n\n\n"
        "def quote():\n    return price()\n"
    ),
    "shop/week.py": (
        "from shop.day import quote, trade\n\n\n"
        "def monday():\n    return trade()\n\n\n"
        "def advertise():\n    return quote()\n"
    ),
    "shop/crowd.py": "from shop.till import popular, tills\n"
    + "".join(f"\n\ndef fan{n:02}():\n    return popular()\n" for n in range(40))
    + "".join(f"\n\ndef porter{n:02}():\n    return tills()[0].weigh()\n" for n in range(32)),
    "tests/test_till.py": (
        "from shop.till import tills\n\n\ndef test_ring():\n    assert tills()[0].ring()\n"
    ),
    "web/bell.ts": (
        "export class Bell {\n  chime() { return 1 }\n}\n"
        "export class Tower<T> {\n  constructor(private held: T) {}\n"
        "  top(): T { return this.held }\n}\n"
    ),
    "web/noon.ts": (
        "import { Bell, Tower } from './bell'\n"
        "export function noon() {\n  return new Tower(new Bell()).top().chime()\n}\n"
    ),
}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    base = tmp_path_factory.mktemp("callers").resolve()

    def index(box):
        box.configure(autoRefresh=False, embeddings=False, mode="live")
        box.configure(typeCheckSeconds=20, checkTimeoutSeconds=20)  # for a busy machine
        box.kit("refresh")

    with (
        real_project.prepared(base, SHOP, index) as (box, variables),
        McpClient([BIN / "gitnexus-kit", "mcp"], box.root, variables) as proxy,
        McpClient([tool("gitnexus"), "mcp"], box.root, variables) as bare,
    ):
        box.proxy, box.bare = proxy, bare
        yield box, variables


@pytest.fixture
def shop(built, clean_environment, monkeypatch):
    """Its `proxy` and its `bare` server keep running. A test's edits are undone."""
    box = real_project.entered(built, monkeypatch)
    yield box
    box.git("checkout", "-q", ".")
    box.git("clean", "-qf", "shop", "web")
    assert [event for event in box.events() if event["event"] == "error"] == []
