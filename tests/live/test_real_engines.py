"""Live answers on the real engines, through the hook, a shell query and the proxy."""

import json
import os
import re

import pytest

from gitnexus_kit.api import decide_call
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from tests.analysis import harness
from tests.engines.rigs import GITNEXUS, GRAPHIFY, REVIEW_GRAPH, name_of
from tests.live.project import FILES, FOUR_FILES, NEW_CALLER, SYMBOLS, replace
from tests.support.mcp_client import McpClient
from tests.support.sandbox import BIN, Sandbox

pytestmark = pytest.mark.real
CALLERS = {
    GITNEXUS: ("impact", "target", {"direction": "upstream"}, "gitnexus impact {}"),
    GRAPHIFY: ("get_neighbors", "label", {}, "graphify affected {}"),
    REVIEW_GRAPH: ("query_graph_tool", "target", {"pattern": "callers_of"},
                   "code-review-graph query callers_of {}"),
}  # fmt: skip


@pytest.mark.parametrize("rig", CALLERS, ids=name_of)
def test_a_new_and_a_lost_caller_by_every_route(box, monkeypatch, rig):
    rig.build(box, monkeypatch)
    box.configure(mode="live")
    # As if the index had been built without the kit.
    os.unlink(table.table_path(git_repo.find(str(box.root)), rig.name))
    box.write("feature.py", NEW_CALLER)
    replace(box, "lib/content.py", "return peek(data)", "return data")
    box.edit(*FOUR_FILES)
    tool, argument, more, command = CALLERS[rig]

    def assert_corrected(said):
        assert "`size` (feature.py:5) now calls `peek`" in said
        assert "`encode` (lib/content.py) no longer calls `peek`" in said

    for ask in (
        lambda name: box.whole_call(f"mcp__{rig.name}__{tool}", {argument: name, **more})[1],
        lambda name: box.whole_call("Bash", {"command": command.format(name)}, host="codex")[1],
    ):
        assert_corrected(ask("peek"))
        assert ask("main") == ""
    with McpClient([BIN / "gitnexus-kit", "mcp"], box.root, dict(os.environ)) as proxy:
        said = proxy.call(tool, **{argument: "peek", **more})
        assert "gitnexus-kit" not in proxy.call(tool, **{argument: "main", **more})
    if rig is GITNEXUS:
        answer, _ = json.JSONDecoder().raw_decode(said)
        assert [caller["name"] for caller in answer["byDepth"]["1"]] == ["size"]
    else:
        assert_corrected(said)


def test_the_written_table_is_what_gitnexus_gives(box, monkeypatch):
    GITNEXUS.build(box, monkeypatch)
    taken = table.open_latest(git_repo.find(str(box.root)), "gitnexus")
    definitions = {row._replace(id="") for path in FILES for row in taken.outline(path)}
    assert definitions == set(SYMBOLS.definitions)
    assert {link for path in FILES for link in taken.links_from(path)} >= set(SYMBOLS.links)


def test_each_hard_caller_is_named_on_gitnexus(tmp_path, monkeypatch):
    fixtures = harness.load("callers").values()
    before = {path: text for fixture in fixtures for path, text in fixture["before"].items()}
    box = Sandbox.create(tmp_path / "other", before)
    GITNEXUS.build(box, monkeypatch)
    box.configure(mode="live")
    for fixture in fixtures:
        for path, text in fixture["after"].items():
            box.write(path, text)
    for fixture in fixtures:
        action, message = box.whole_call("mcp__gitnexus__impact", {"target": fixture["ask"]})
        (caller,) = fixture["gained"]
        assert action == "warn", message
        assert re.search(rf"\+ .*`{caller}` \(\S+:\d+\)", message), message


def test_a_caller_that_gitnexus_could_not_read_is_told_once_it_is_utf_8(box, monkeypatch):
    box.write("feature.py", NEW_CALLER.encode("utf-16"))
    box.commit()
    GITNEXUS.build(box, monkeypatch)
    box.configure(mode="live")
    box.write("feature.py", NEW_CALLER)
    assert "`size` (feature.py:5) now calls `peek`" in box.ask(target="peek")[1]


def python(imports, body):
    return f"{imports}\n\n\ndef asked():\n    {body}\n"


def script(imports, body):
    return f"{imports}\nexport function asked() {{ return {body} }}\n"


FUNCTION = "def target():\n    pass\n"
STORES = "".join(f"class {n}:\n    def target(self):\n        pass\n" for n in ("Disk", "Cloud"))
DEFAULT = "export default function target() { return 1 }\n"
# The files; the edit, as a path with its old and new text; and what `asked` is told.
WAYS = {
    "dotted module": (
        {"pkg/auth.py": FUNCTION, "u.py": python("import pkg.auth", "pass")},
        ("u.py", "pass", "pkg.auth.target()"), "now calls `target`",
    ),
    "Rust path": (
        {"src/a.rs": "pub fn target() {}\n", "src/u.rs": "pub fn asked() { }\n",
         "src/lib.rs": "mod a;\nmod u;\n"},
        ("src/u.rs", "{ }", "{ crate::a::target(); }"), "now calls `target`",
    ),
    "Rust path without a crate": (
        {"src/a.rs": "pub fn target() {}\n", "src/u.rs": "pub fn asked() { }\n"},
        ("src/u.rs", "{ }", "{ crate::a::target(); }"), "may now call `target`",
    ),
    "alias": (
        {"libs/money.ts": "export function target() {}\n",
         "tsconfig.json": '{"compilerOptions": {"paths": {"@lib/*": ["./libs/*"]}}}',
         "u.ts": script("import { target } from '@lib/money'", "1")},
        ("u.ts", "1", "target()"), "now calls `target`",
    ),
    "default export": (
        {"a.ts": DEFAULT, "u.ts": script("import draw from './a'", "1")},
        ("u.ts", "1", "draw()"), "now calls `target`",
    ),
    "default export, dropped": (
        {"a.ts": DEFAULT, "u.ts": script("import draw from './a'", "draw()")},
        ("u.ts", "draw()", "1"), "no longer calls `target`",
    ),
    "another receiver": (
        {"s.py": STORES, "u.py": python("from s import Cloud, Disk", "s = Disk()\n    s.target()")},
        ("u.py", "Disk()", "Cloud()"), "now calls `Cloud` (s.py), `target`",
    ),
    "awaited file": (
        {"app/u.py": python("from pkg.later import target", "target()")},
        ("pkg/later.py", "", FUNCTION), "now calls `target`",
    ),
    "three barrels": (
        {"core.py": FUNCTION, "alt.py": FUNCTION, "l1/__init__.py": "from core import target\n",
         "l2/__init__.py": "from l1 import target\n", "l3/__init__.py": "from l2 import target\n",
         "use/u.py": python("from l3 import target", "target()")},
        ("l1/__init__.py", "core", "alt"), "now calls `target` (alt.py)",
    ),
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_less_direct_ways_to_a_function(tmp_path, monkeypatch, way):
    files, (path, old, new), said = WAYS[way]
    box = Sandbox.create(tmp_path / "other", files)
    GRAPHIFY.build(box, monkeypatch)
    box.configure(mode="live")
    replace(box, path, old, new) if old else box.write(path, new)
    assert said in box.claude("mcp__graphify__get_neighbors", {"label": "asked"})[1]


def test_changed_import_settings_are_corrected_for_and_block_no_other_question(
    tmp_path, monkeypatch
):
    paths = '{"compilerOptions": {"baseUrl": ".", "paths": {"@lib": ["./%s.ts"]}}}'
    files = {
        "tsconfig.json": paths % "old",
        "package.json": '{"name": "shop", "main": "old.ts"}',
        **dict.fromkeys(("old.ts", "new.ts"), "export function target() {}\n"),
        "u.ts": script("import { target } from '@lib'", "target()"),
        "alone.ts": "export function alone() {}\n",
    }
    box = Sandbox.create(tmp_path / "other", files)
    GITNEXUS.build(box, monkeypatch)
    box.configure(mode="live")
    box.write("tsconfig.json", paths % "new")
    box.write("package.json", '{"name": "shop", "main": "new.ts"}')
    assert decide_call("impact", {"target": "alone"}, box.root).rule == "live-unaffected"
    verdict = decide_call("impact", {"target": "target", "file_path": "new.ts"}, box.root)
    assert "`asked` (u.ts:2) now calls `target`" in verdict.message
    box.write(".gitnexusrc", '{"maxFileSize": 1024}')
    assert decide_call("impact", {"target": "alone"}, box.root).action == "block"
