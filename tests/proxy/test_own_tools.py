from tests.proxy.wire import server_lines, texts
from tests.support.sandbox import THREE_FILES

NOTE = {"kind": "gotcha", "title": "Connections are pooled", "anchors": ["src/db.py::connect"]}


def call(proxy, name, **arguments):
    return proxy.ask("tools/call", name=name, arguments=arguments)


def test_they_are_listed_once_on_the_last_page(proxy):
    pages = [proxy.ask("tools/list"), proxy.ask("tools/list", cursor="2")]
    names = [[tool["name"] for tool in page["result"]["tools"]] for page in pages]
    assert names == [["impact"], ["trace", "note_list", "note_add", "branch_impact"]]


def test_a_note_is_added_on_a_stale_index_and_the_hooks_follow(indexed, proxy):
    indexed.kit("init", "--host", "claude", "--no-index", "--yes")
    hooks = indexed.root / ".claude" / "settings.local.json"
    before = hooks.read_text()
    indexed.edit(*THREE_FILES)
    assert texts(call(proxy, "note_add", **NOTE))[0].startswith("Added ")
    assert hooks.read_text() != before
    assert NOTE["title"] in texts(call(proxy, "note_list", paths=["src/db.py"]))[0]

    refused = call(proxy, "note_add", **{**NOTE, "title": 7})
    assert refused["result"]["isError"]
    assert "`title` must be text" in texts(refused)[0]
    assert server_lines() == []


def test_the_impact_report_comes_on_a_stale_index_without_the_server(indexed, proxy):
    indexed.edit(*THREE_FILES)
    indexed.write("src/auth.py", "def sign_in(user):\n    return user\n")
    assert "- `src/app.py`:5: " in texts(call(proxy, "branch_impact"))[0]
    refused = call(proxy, "branch_impact", base="--output=x")
    assert refused["result"]["isError"]
    assert "names no commit" in texts(refused)[0]
    assert server_lines() == []
