"""One project, indexed once by the real GitNexus: itsdangerous, and a shop with hard callers."""

import os
from pathlib import Path

import itsdangerous
import pytest

from tests.support.environment import clean_variables, end_workers
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN, Sandbox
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
    variables = clean_variables(base / "home")
    variables["PATH"] = f"{tool('gitnexus').parent}{os.pathsep}{variables['PATH']}"
    package = Path(itsdangerous.__file__).parent
    sources = {f"src/itsdangerous/{file.name}": file.read_bytes() for file in package.glob("*.py")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", variables)
        box = Sandbox.create(base / "repo", {**sources, **SHOP})
        box.configure(autoRefresh=False, embeddings=False, mode="live")
        box.configure(typeCheckSeconds=20, checkTimeoutSeconds=20)  # for a busy machine
        box.kit("refresh")
    with (
        McpClient([BIN / "gitnexus-kit", "mcp"], box.root, variables) as proxy,
        McpClient([tool("gitnexus"), "mcp"], box.root, variables) as bare,
    ):
        box.proxy, box.bare = proxy, bare
        yield box, variables
    end_workers(base)


@pytest.fixture
def shop(built, clean_environment, monkeypatch):
    """Its `proxy` and its `bare` server keep running. A test's edits are undone."""
    box, variables = built
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield box
    box.git("checkout", "-q", ".")
    box.git("clean", "-qf", "shop", "web")
    assert [event for event in box.events() if event["event"] == "error"] == []
