"""The symbol table and the gates on itsdangerous, indexed by the real GitNexus."""

import json
import os
import shutil
from pathlib import Path

import pytest

from gitnexus_kit import engines
from gitnexus_kit.engines.gitnexus import symbols
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table as symbol_table
from tests.support import real_project
from tests.support.clients import Edit, Mcp, Read, Shell, run_client
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

pytestmark = pytest.mark.real

ODD_PATH = 'web/a | "b" ü.ts'
FILES = {
    "README.md": "# Signing\n\nStart at [the encoder](src/itsdangerous/encoding.py): want_bytes.\n",
    "docs/signer.rst": "Signer and TimestampSigner call want_bytes.\n",
    "docs/conf.py": "project = 'itsdangerous'\n",
    "vendor/old.py": "def want_bytes(s):\n    return s\n",
    "tests/test_encoding.py": (
        "from src.itsdangerous.encoding import want_bytes\n\n\n"
        "def test_bytes():\n    assert want_bytes('a') == b'a'\n"
    ),
    "web/store.ts": (
        "export const MAX_TOKEN_AGE = 60;\n"
        "export class TokenStore {\n  token = '';\n}\n"
        "export function fetchToken() {\n  return MAX_TOKEN_AGE;\n}\n"
    ),
    ODD_PATH: (
        "import { fetchToken, TokenStore } from './store';\n"
        "export function $größe() {\n  return [new TokenStore(), fetchToken()];\n}\n"
    ),
}
GATES = ("search", "read", "impactBeforeEdit", "detectChangesBeforeCommit")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    base = tmp_path_factory.mktemp("real").resolve()
    shutil.copytree(real_project.PACKAGE, base / "elsewhere")

    def index(box):
        box.configure(autoRefresh=False, gates=dict.fromkeys(GATES, "block"))
        box.kit("refresh", "--no-embeddings")

    with real_project.prepared(base, FILES, index) as project:
        yield project


@pytest.fixture
def real(built, clean_environment, monkeypatch):
    return real_project.entered(built, monkeypatch)


def table_of(box):
    repo = git_repo.find(str(box.root))
    stamp = engines.get("gitnexus").read_index(repo)[0].stamp
    return symbol_table.open_table(repo, "gitnexus", stamp)


def labelled_calls():
    for line in Path(__file__).with_name("calls.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            label, call = line.split(None, 1)
            name, _, arguments = call.partition(" ")
            if name in ("Grep", "Glob"):
                yield label, name, json.loads(arguments)
            else:
                yield label, "Bash", {"command": call.replace("<NL>", "\n")}


def test_no_legitimate_call_is_blocked_and_symbol_searches_are_redirected(real):
    outcomes = {"symbol": [], "other": []}
    for number, (label, name, arguments) in enumerate(labelled_calls()):
        action, _ = real.claude(name, arguments, session_id=f"table-{number}")
        outcomes[label].append((action, arguments))
    wrongly_stopped = [call for action, call in outcomes["other"] if action != "pass"]
    missed = [call for action, call in outcomes["symbol"] if action != "block"]
    searches, others = len(outcomes["symbol"]), len(outcomes["other"])
    print(f"redirected {searches - len(missed)} of {searches}; missed: {missed}")
    print(f"stopped {len(wrongly_stopped)} of {others} other calls")
    assert searches + others >= 100
    assert wrongly_stopped == []
    assert len(missed) <= searches // 10, missed
    assert real.count("guardErrors") == 0


def test_the_table_has_the_lines_and_links_of_the_source(real):
    table = table_of(real)
    (found,) = table.defined("want_bytes")
    lines = (real.root / found.path).read_text().splitlines()
    assert (found.path, found.kind) == ("src/itsdangerous/encoding.py", "function")
    assert lines[found.start_line - 1].startswith("def want_bytes(")
    assert lines[found.end_line - 1 : found.end_line + 1] == ["    return s", ""]
    links = {
        (k.source_path, k.source_name, k.kind, k.target_name) for k in table.links_to(found.path)
    }
    assert ("src/itsdangerous/signer.py", "derive_key", "calls", "want_bytes") in links
    assert ("src/itsdangerous/signer.py", "", "imports", "") in links
    assert [each.name for each in table.outline(ODD_PATH)] == ["$größe"]
    assert "fetchToken" in {link.target_name for link in table.links_from(ODD_PATH)}
    assert table.defined("key_derivation") == table.defined("Signing") == []  # a local, a heading


def test_pages_add_up_to_the_whole_graph(real, monkeypatch):
    stats = json.loads((real.root / ".gitnexus/gitnexus.json").read_text())["stats"]
    monkeypatch.setattr(symbols, "ELEMENTS_PER_PAGE", stats["nodes"] + stats["edges"] - 1)
    paged = symbols.take(git_repo.find(str(real.root)), [str(tool("gitnexus"))])
    table, paths = table_of(real), real.git("ls-files", "-z").split("\0")
    assert len(paged.definitions) == sum(len(table.outline(path)) for path in paths) > 50
    assert len(paged.links) == sum(len(table.links_from(path)) for path in paths) > 50


def test_a_worktree_of_the_same_name_gets_its_own_table(real, tmp_path):
    real.git("worktree", "add", "-q", "--detach", tmp_path / "repo")
    linked = Sandbox(tmp_path / "repo")
    try:
        linked.git("rm", "-qr", "src", "web", "tests")
        linked.write("only.py", "def only_here():\n    return 1\n")
        linked.kit("refresh", "--no-embeddings")
        assert table_of(linked).defined("only_here") and not table_of(linked).defined("Signer")
        assert table_of(real).defined("Signer") and not table_of(real).defined("only_here")
    finally:
        real.git("worktree", "remove", "--force", linked.root)


def spelled(step):
    arguments = ", ".join(f'{key}="{value}"' for key, value in step.arguments.items())
    return f"{step.tool}({arguments})"


@pytest.mark.slow
def test_claude_code_meets_each_gate_and_the_suggested_calls_open_it(real):
    path, head = "src/itsdangerous/encoding.py", real.git("rev-parse", "HEAD")
    edit = Edit(path, "def want_bytes(", "def want_bytes(  # text or bytes")
    commit = Shell(f"git add {path} && git commit -qm 'Comment it' && echo committed-$?")
    context = Mcp("context", {"name": "want_bytes"})
    impact = Mcp("impact", {"target": "want_bytes", "file_path": path, "direction": "upstream"})
    changes = Mcp("detect_changes", {"scope": "all"})
    long_file = "src/itsdangerous/serializer.py"
    steps = {
        "search": Shell("grep -rn 'def want_bytes' src"),
        "context": context,
        "long read": Read(long_file),
        "outline": Mcp("context", {"name": "Serializer", "file_path": long_file}),
        "repeated read": Read(long_file),
        "short read": Read(path),
        "edit": edit,
        "failed impact": Mcp("impact", {**impact.arguments, "target": "wants_bytes"}),
        "other edit": Edit(path, edit.old, "def want_bytes(  # either"),
        "impact": impact,
        "third edit": Edit(path, edit.old, "def want_bytes(  # any"),
        "commit": commit,
        "changes": changes,
        "second commit": Shell(commit.command.replace("Comment it", "Add a comment")),
    }
    real.kit("init", "--host", "claude", "--no-index", "--yes")
    overrides = real.count("overrides")
    try:
        run = run_client("claude", list(steps.values()), root=real.root, env=dict(os.environ))
        committed = real.git("diff", head, "HEAD")
    finally:
        real.kit("uninstall", "--yes")
        real.git("reset", "-q", "--hard", head)
    seen = dict(zip(steps, run.seen, strict=True))
    assert "The code graph matches the working tree" in run.opening
    assert spelled(context) in seen["search"] and '"found"' in seen["context"]
    assert spelled(steps["outline"]) in seen["long read"] and '"found"' in seen["outline"]
    assert "class Serializer" in seen["repeated read"]
    assert "def base64_encode" in seen["short read"]
    assert spelled(impact) in seen["edit"] and "gate-impact" in seen["other edit"]
    assert "derive_key" in seen["impact"] and "gate-impact" not in seen["third edit"]
    assert spelled(changes) in seen["commit"] and "No part of this command" in seen["commit"]
    assert "want_bytes" in seen["changes"] and "committed-0" in seen["second commit"]
    assert "+def want_bytes(  # any" in committed
    assert real.count("overrides") == overrides + 1
