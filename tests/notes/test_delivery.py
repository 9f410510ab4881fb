import json
import os
import re

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.notes.note import FOLDER
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Defined, Linked, Symbols
from tests.notes.helpers import add, approve, repo_of, told, write
from tests.support.sandbox import wait_until


def titles(message):
    return re.findall(r"(?m)^- \w+: (.*)", message)


def test_reads_edits_and_shell_reads_get_the_notes_of_the_file_and_its_folders(box):
    add(box, "login", "src/auth.py::login", body="It is retried.")
    add(box, "folder", "src")
    add(box, "other", "README.md")
    for tool, target in (("Read", "src/auth.py"), ("Bash", "cd src && head -5 auth.py")):
        assert titles(told(box, target, tool)) == ["login", "folder"]
    assert "| It is retried." in told(box, "src/auth.py", "Edit")
    assert titles(told(box, "src/new.py", "Write")) == ["folder"]
    assert told(box, "ls src/auth.py", "Bash") == told(box, "srcs/auth.py") == ""


def test_an_anchor_may_name_a_link_within_the_repository(box):
    (box.root / "lib").symlink_to("src")
    write(box, "by link", "lib/db.py")
    write(box, "by file", "src/db.py")
    assert sorted(titles(told(box, "lib/db.py"))) == ["by file", "by link"]


def test_a_host_that_shows_context_only_after_a_call_gets_the_notes_then(box):
    add(box, "login", "src/auth.py")
    call = {"session_id": "s", "cwd": str(box.root), "tool_name": "read_file"}
    call["tool_input"] = {"file_path": "src/auth.py"}
    assert box.hook("gemini", {**call, "hook_event_name": "BeforeTool"}) is None
    assert "gotcha: login" in json.dumps(
        box.hook("gemini", {**call, "hook_event_name": "AfterTool"})
    )


def test_once_per_agent_until_the_flag_changes_or_the_context_is_lost(box):
    box.configure(autoRefresh=False)
    add(box, "login", "src/auth.py::login", "src/db.py")
    assert titles(told(box, "src/auth.py", session="s")) == ["login"]
    assert told(box, "src/auth.py", session="s") == told(box, "src/db.py", session="s") == ""
    assert titles(told(box, "src/auth.py", session="s", agent_id="sub")) == ["login"]
    box.write("src/auth.py", "def login(user):\n    return None\n")
    assert "src/auth.py::login [changed" in told(box, "src/auth.py", session="s")
    assert told(box, "src/auth.py", session="s") == ""
    box.claude("", {}, event="SessionStart", session_id="s", source="compact")
    assert titles(told(box, "src/auth.py", session="s")) == ["login"]


def test_a_blocked_call_does_not_use_up_its_notes(indexed):
    indexed.edit("src/app.py", "src/db.py", "src/util.py")
    add(indexed, "login", "src/auth.py")
    command = {"command": "cat src/auth.py && gitnexus impact login"}
    assert indexed.claude("Bash", command, session_id="s")[0] == "block"
    assert titles(told(indexed, "src/auth.py", session="s")) == ["login"]


def test_order_and_budget(box):
    for name, kind in {"a": "decision", "b": "invariant", "c": "gotcha"}.items():
        write(box, name, "src/db.py", kind, body="long " * 2000)
        approve(box, name)
    for name, kind in {"d": "decision", "e": "gotcha", "f": "gotcha", "g": "gotcha"}.items():
        write(box, name, "src/db.py", kind, body="long " * 2000)
    message = told(box, "src/db.py", session="s")
    assert titles(message) == ["c", "b", "a", "e", "f"] and len(message) <= 2000
    assert titles(message.partition("<unapproved-notes>")[2]) == ["e", "f"]
    assert "2 more notes" in message and f"the rest is in {FOLDER}/c.md" in message
    assert titles(told(box, "src/db.py", session="s")) == ["g", "d"]


def imports_of_read(box, path, session):
    payload = box.claude_payload("Read", {"file_path": str(box.root / path)}, session_id=session)
    return box.guard_imports(payload)


def warm_up(box, path):
    """Stat data as young as the cache is distrusted, so the first reads may compile again."""
    slow = {"gitnexus_kit.notes.compiler", "gitnexus_kit.notes.measure"}
    wait_until(lambda: not slow & imports_of_read(box, path, os.urandom(4).hex())[0], seconds=60)


def test_a_repository_without_notes_loads_nothing_of_them(box):
    assert not [name for name in imports_of_read(box, "src/db.py", "s")[0] if "note" in name]


def test_a_warm_read_imports_nothing_slow(box):
    box.write("web/a.ts", "export function go() {}\n")
    add(box, "Retried by the café", "src/auth.py::login", "web/a.ts::go", "web/")
    for path, has_notes in (("src/auth.py", True), ("src/db.py", False)):
        warm_up(box, path)
        modules, reply = imports_of_read(box, path, "s")
        assert not modules & {"yaml", "hashlib", "subprocess", "dataclasses"}
        assert ("Retried" in str(json.loads(reply or "0"))) == has_notes


def test_the_cache_follows_every_change_to_the_notes(box):
    def after_warming(change):
        warm_up(box, "src/db.py")
        change()
        return titles(told(box, "src/db.py"))

    def edit_keeping_size_and_time():
        status = file.stat()
        file.write_text(file.read_text().replace("one", "uno"))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def damage():
        for cache in (box.state / "notes").rglob("*"):
            if cache.is_file():
                cache.write_bytes(cache.read_bytes()[:-9])

    file = write(box, "one", "src/db.py")
    assert after_warming(edit_keeping_size_and_time) == ["uno"]
    assert after_warming(lambda: write(box, "sub/two", "src/db.py")) == ["uno", "sub/two"]
    assert after_warming(file.unlink) == ["sub/two"]
    assert after_warming(damage) == ["sub/two"]


def write_table(box, definitions, links):
    repo = repo_of(box)
    stamp = GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo)).stat_cache().info.stamp
    symbol_table.write_table(repo, "gitnexus", stamp, Symbols(definitions, links))


@pytest.fixture
def linked(indexed):
    """main calls login, which calls connect; logout is called by no one."""
    indexed.edit("src/auth.py", text="\n\ndef logout():\n    pass\n")
    indexed.commit()
    indexed.index()
    indexed.configure(asideTimeoutSeconds=20)
    for name in ("src/auth.py::login", "src/auth.py::logout", "src/db.py", "src/app.py::main"):
        add(indexed, name, name)
    links = [
        Linked("src/app.py", "src/auth.py", "imports"),
        Linked("src/app.py", "src/auth.py", "calls", "login", "main", 1, 4),
        Linked("src/auth.py", "src/db.py", "calls", "connect", "login", 1, 1),
    ]
    definitions = [
        Defined("login", "function", "src/auth.py", 1, 2),
        Defined("logout", "function", "src/auth.py", 5, 6),
        Defined("main", "function", "src/app.py", 4, 5),
        Defined("connect", "function", "src/db.py", 1, 2),
        Defined("helper", "function", "src/util.py", 1, 2),
    ]
    write_table(indexed, definitions, links)
    return indexed


def test_an_edit_gets_the_notes_one_link_away_with_reasons(linked):
    message = told(linked, "src/app.py", "Edit")
    assert titles(message) == ["src/app.py::main", "src/auth.py::login"]
    assert "because main in src/app.py calls login in src/auth.py" in message
    assert "skipped" not in message
    assert titles(told(linked, "src/db.py", "Edit")) == ["src/db.py", "src/auth.py::login"]
    assert titles(told(linked, "src/app.py")) == ["src/app.py::main"]
    assert told(linked, "README.md", "Edit") == ""


def test_the_radius_needs_no_resolver_while_nothing_drifts(linked):
    payload = linked.claude_payload("Edit", {"file_path": str(linked.root / "src/app.py")})
    modules, reply = linked.guard_imports(payload)
    assert "calls login" in reply
    assert "gitnexus_kit.analysis.resolver" not in modules


def test_a_comment_leaves_the_radius_whole(linked):
    linked.edit("src/db.py", "src/auth.py")
    message = told(linked, "src/auth.py", "Edit")
    assert {"src/app.py::main", "src/db.py"} <= set(titles(message))
    assert "skipped" not in message


def test_a_neighbour_gained_since_indexing_brings_its_notes(linked):
    linked.write(
        "src/util.py", "from src.auth import logout as bye\n\n\ndef helper():\n    bye()\n"
    )
    message = told(linked, "src/util.py", "Edit")
    assert titles(message) == ["src/auth.py::logout"]
    assert "because helper in src/util.py calls logout in src/auth.py" in message
    add(linked, "helper", "src/util.py::helper")
    assert "helper" in titles(told(linked, "src/auth.py", "Edit"))


def test_a_neighbour_lost_since_indexing_brings_none(linked):
    linked.write("src/app.py", "def main():\n    return 'login'\n")
    message = told(linked, "src/app.py", "Edit")
    assert titles(message) == ["src/app.py::main"] and "skipped" not in message
    assert "src/app.py::main" not in titles(told(linked, "src/auth.py", "Edit"))


def test_the_callers_of_a_moved_function_are_neighbours_of_its_new_file(linked):
    linked.write("src/auth.py", "from src.entry import login\n\n\ndef logout():\n    pass\n")
    linked.write("src/entry.py", "def login(user):\n    return user\n")
    assert "main in src/app.py calls login in src/entry.py" in told(linked, "src/entry.py", "Edit")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("# logout\nlogin = 'logout'\n", []),
        ("HANDLERS = [auth.logout]\n", ["src/auth.py::logout"]),
    ],
)
def test_across_an_import_only_a_use_of_the_symbol_counts(linked, code, expected):
    linked.write("src/util.py", f"from src import auth\n\n{code}")
    linked.index()
    write_table(linked, [], [Linked("src/util.py", "src/auth.py", "imports")])
    assert titles(told(linked, "src/util.py", "Edit")) == expected


def test_the_radius_is_skipped_aloud_where_a_file_cannot_be_compared(linked):
    linked.write("src/db.py", "def ((( ]]] class\n" * 20)
    message = told(linked, "src/auth.py", "Edit")
    assert "src/app.py::main" in titles(message) and "src/db.py" not in titles(message)
    assert message.endswith("skipped: the code graph is behind src/db.py.")

    message = told(linked, "src/db.py", "Edit", session="s")
    assert titles(message) == ["src/db.py"] and "radius were skipped" in message
    assert told(linked, "src/db.py", "Edit", session="s") == ""

    linked.index()
    assert "links are not read yet" in told(linked, "src/util.py", "Edit")
    (linked.root / ".gitnexus/gitnexus.json").unlink()
    assert "the code graph is missing" in told(linked, "src/util.py", "Edit")
