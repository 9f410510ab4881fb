"""Below the threshold, a query blocks only if the drift touches its question."""

import pytest

from gitnexus_kit import api
from tests.engines.rigs import GITNEXUS
from tests.support.sandbox import Sandbox

RENAMED = ("src/auth.py", "def sign_in(user):\n    return user\n")
BODY = ("src/auth.py", "def login(user):\n    return user.name\n")
CALLER = ("src/new.py", "def again():\n    return login('you')\n")
DELETED = ("src/auth.py", None)
PAYING = "# $Id$\nfrom src.util import helper\n\n\ndef charge():\n    return helper()\n"
COMMENT = ("src/db.py", "def connect():\n    return 1  # TODO: login\n")
ALIAS = ("src/new.py", "from src.auth import login as enter\n\n\ndef again():\n    enter(1)\n")
LONGER_NAME = ("src/new.py", "def login_twice():\n    return relogin\n")


def apply(box, path, content):
    if content is None:
        (box.root / path).unlink()
    else:
        box.write(path, content)


@pytest.mark.parametrize(
    ("change", "tool", "arguments", "action"),
    [
        (RENAMED, "impact", {"target": "login"}, "block"),
        (RENAMED, "impact", {"target": "sign_in"}, "block"),
        (RENAMED, "impact", {"target": "connect"}, "warn"),
        (DELETED, "impact", {"symbol": "login"}, "block"),
        (DELETED, "impact", {"symbol": "connect"}, "warn"),
        (CALLER, "impact", {"target": "login"}, "block"),
        (CALLER, "context", {"name": "Auth.login"}, "block"),
        (CALLER, "trace", {"from": "main", "to_uid": "Function:src/auth.py:login"}, "block"),
        (LONGER_NAME, "impact", {"target": "login"}, "warn"),
        (BODY, "impact", {"target": "login"}, "warn"),
        (BODY, "context", {"uid": "Function:src/auth.py:login"}, "warn"),
        (BODY, "context", {"name": "login", "file_path": "src/auth.py"}, "warn"),
        (RENAMED, "context", {"name": "login", "file": ".\\src\\auth.py"}, "block"),
        (BODY, "context", {"name": "connect", "file_path": "src/db.py"}, "warn"),
        (BODY, "explain", {"target": "auth.py"}, "block"),
        (BODY, "query", {"search_query": "what does the user function return"}, "warn"),
        (RENAMED, "query", {"search_query": "what is in src/auth.py?"}, "block"),
        (COMMENT, "impact", {"target": "login"}, "warn"),
        (ALIAS, "impact", {"target": "login"}, "block"),
        (RENAMED, "query", {"search_query": "how does login work"}, "block"),
        (BODY, "cypher", {"statement": "match (n {name: 'connect'}) return n.name"}, "warn"),
        (RENAMED, "cypher", {"statement": "MATCH (n {name: 'login'}) RETURN n"}, "block"),
        (
            RENAMED,
            "cypher",
            {"statement": "MATCH (n {name: $n})", "params": {"n": "login"}},
            "block",
        ),
        (RENAMED, "rename", {"symbol_name": "login"}, "warn"),
        (RENAMED, "impact", {"target": ["login", 7], "file_path": None}, "block"),
    ],
)
def test_table(indexed, change, tool, arguments, action):
    apply(indexed, *change)
    verdict = api.decide_call(tool, arguments, indexed.root)
    assert (verdict.action, verdict.rule) == (
        action,
        "drift-target" if action == "block" else "drift-warning",
    )


def test_lines_between_two_edits_do_not_count_but_a_moved_call_does(indexed):
    indexed.write("src/m.py", "a = 1\ndef one():\n    login()\ndef two():\n    pass\nb = 1\n")
    indexed.commit()
    indexed.index()
    indexed.write("src/m.py", "a = 2\ndef one():\n    login()\ndef two():\n    pass\nb = 2\n")
    assert indexed.ask(target="login")[0] == "warn"
    indexed.write("src/m.py", "a = 1\ndef one():\ndef two():\n    pass\n    login()\nb = 1\n")
    assert indexed.ask(target="login")[0] == "block"


def test_the_text_of_a_file_that_was_indexed_while_dirty_is_kept(indexed):
    indexed.write("src/new.py", "def draft():\n    return 1\n")
    indexed.kit("refresh")
    indexed.write("src/new.py", "def draft():\n    return 2\n")
    assert indexed.ask(target="draft")[0] == "warn"
    indexed.write("src/new.py", "def final():\n    return 2\n")
    assert indexed.ask(target="draft")[0] == "block"


def test_the_whole_file_counts_when_its_indexed_text_is_lost(indexed):
    indexed.write("src/new.py", "def draft():\n    return 1\n")
    indexed.index()
    indexed.write("src/new.py", "def draft():\n    return 2\n")
    assert indexed.ask(target="draft")[0] == "block"
    assert indexed.ask(target="helper")[0] == "warn"


def test_a_checkout_with_crlf_line_ends_is_compared_with_git(indexed):
    indexed.git("config", "core.autocrlf", "true")
    (indexed.root / "src/auth.py").unlink()
    indexed.git("restore", ".")
    indexed.index()
    indexed.write(BODY[0], BODY[1].replace("\n", "\r\n"))
    assert indexed.ask(target="login")[0] == "warn"


def in_a_submodule(box, tmp_path):
    inner = Sandbox.create(tmp_path / "inner", {"pay.py": PAYING})
    box.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "lib")


def under_ident(box, tmp_path):
    box.write(".gitattributes", "lib/* ident\n")
    box.write("lib/pay.py", PAYING)


def under_a_filter(box, tmp_path):
    for direction in ("clean", "smudge"):
        box.git("config", f"filter.turn.{direction}", "tr a-z n-za-m")
    box.write(".gitattributes", "lib/* filter=turn\n")
    box.write("lib/pay.py", PAYING)


def check_out(box, tmp_path, setting):
    setting(box, tmp_path)
    box.commit()
    if setting is not in_a_submodule:
        (box.root / "lib/pay.py").unlink()
        box.git("restore", ".")


def rename_charge(box):
    file = box.root / "lib/pay.py"
    file.write_text(file.read_text().replace("charge", "bill").replace("helper()", "2"))


@pytest.mark.parametrize("setting", [in_a_submodule, under_ident, under_a_filter])
def test_a_removed_name_counts_wherever_git_keeps_the_old_text(indexed, tmp_path, setting):
    check_out(indexed, tmp_path, setting)
    indexed.index()
    rename_charge(indexed)
    assert [indexed.ask(target="charge")[0] for _ in range(2)] == ["block", "block"]
    assert indexed.ask(target="connect")[0] == "warn"
    assert setting is under_a_filter or indexed.ask(target="helper")[0] == "block"


@pytest.mark.real
def test_the_symbol_table_stands_in_for_the_old_text(box, tmp_path, monkeypatch):
    check_out(box, tmp_path, under_a_filter)
    GITNEXUS.build(box, monkeypatch)
    rename_charge(box)
    verdicts = [box.ask(target=name)[0] for name in ("charge", "helper", "connect")]
    assert verdicts == ["block", "block", "warn"]
