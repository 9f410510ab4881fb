"""What every engine must do, with its real indexer and its real MCP server."""

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table as symbol_table
from tests.engines.rigs import COLD_MODULES, GITNEXUS, PYTHON_ENGINES, name_of
from tests.support.sandbox import SOURCES

RIGS = [GITNEXUS, *PYTHON_ENGINES]


def test_every_engine_is_under_the_contract():
    assert [rig.name for rig in RIGS] == list(engines.MODULES)


@pytest.mark.real
@pytest.mark.parametrize("rig", RIGS, ids=name_of)
def test_answers_follow_the_working_tree(rig, box, monkeypatch):
    rig.build(box, monkeypatch)
    assert box.git("status", "--porcelain") == ""
    assert_symbol_table(rig, box)

    with rig.server(box) as server:

        def guarded(symbol):
            assert rig.ask(box, symbol) == ("pass", "")
            return rig.answer(server, symbol)

        def blocked(symbol, path):
            action, message = rig.ask(box, symbol)
            assert action == "block"
            assert path in message

        assert_catalog_matches(rig, box, server)
        assert "src/auth.py" in guarded("login")
        rig.wait_until_warm(box)
        rig.answer(server, "login")
        assert not rig.imports_of_a_call(box) & COLD_MODULES

        # The block itself starts the refresh, and the retry waits for it.
        box.edit("src/util.py", text="\n\ndef brand_new():\n    return 3\n")
        assert "src/util.py" not in rig.answer(server, "brand_new")
        box.configure(autoRefresh=True)
        blocked("brand_new", "src/util.py")
        box.settle()
        box.configure(autoRefresh=False)
        assert "src/util.py" in guarded("brand_new")

        box.git("checkout", "src/util.py")
        blocked("brand_new", "src/util.py")
        (box.root / "src/db.py").unlink()
        blocked("connect", "src/db.py")
        box.kit("refresh")
        assert "src/util.py" not in guarded("brand_new")
        assert "src/db.py" not in guarded("connect")

        box.git("checkout", "src/db.py")
        blocked("connect", "src/db.py")
        box.kit("refresh")
        assert "src/db.py" in guarded("connect")

    assert box.git("status", "--porcelain") == ""
    assert all((box.root / path).read_text() == text for path, text in SOURCES.items())


def assert_symbol_table(rig, box):
    table = symbol_table.open_latest(git_repo.find(str(box.root)), rig.name)
    [login] = table.defined("login")
    assert (login.kind, login.path, login.start_line) == ("function", "src/auth.py", 1)
    assert [found.name for found in table.outline("src/app.py")] == ["main"]
    links = [
        (k.kind, k.source_path, k.source_name, k.target_name) for k in table.links_to(login.path)
    ]
    assert ("calls", "src/app.py", "main", "login") in links
    assert ("imports", "src/app.py") in [link[:2] for link in links]


def assert_catalog_matches(rig, box, server):
    """Each tool is classed, and each suggestion is a call that the server would take."""
    catalog = settings.load(git_repo.find(str(box.root))).catalog[rig.name]
    tools = server.request("tools/list")["tools"]
    offered = {tool["name"]: tool["inputSchema"].get("properties", {}) for tool in tools}
    assert offered.keys() <= catalog["tools"].keys()
    assert rig.checkout_argument in offered[rig.lookup]
    for call in catalog["suggest"].values():
        tool, _, arguments = call.partition("(")
        assert {pair.partition("=")[0] for pair in arguments.split(", ")} <= offered[tool].keys()
