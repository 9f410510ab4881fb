"""The gates take their wording from the catalog, and pass for an engine that has none."""

import time

import pytest

from gitnexus_kit import settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import gates
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.edit import symbol_to_ask_about
from gitnexus_kit.guard.gates.read import outline_of
from gitnexus_kit.model import ToolCall
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.symbols.table import Defined, Linked


@pytest.mark.parametrize(
    ("key", "fields"),
    [
        ("definition", {"kind": "shell", "command": "rg 'def login'"}),
        ("outline", {"kind": "shell", "command": "cat src/long.py"}),
        ("impact", {"kind": "edit", "paths": ("src/auth.py",)}),
        ("changes", {"kind": "shell", "command": "git commit -a"}),
    ],
)
def test_a_gate_needs_its_wording(gated, monkeypatch, key, fields):
    monkeypatch.chdir(gated.root)
    gated.edit("src/util.py")
    repo = git_repo.find(".")
    call = ToolCall(host="claude", cwd=repo.root, arguments={}, **fields)
    context = HookContext(
        call=call, repo=repo, settings=settings.load(repo), route="claude", started=time.monotonic()
    )
    wording = context.settings.catalog["gitnexus"]["suggest"]
    del wording[key]
    assert gates.handle(context) == []
    wording[key] = "check(own=words)"
    (verdict,) = gates.handle(context)
    assert verdict.action == "block" and wording[key] in verdict.message


def test_names_in_a_suggestion_stay_inside_their_quotes():
    spelled = suggestion("f(a={name}, b={path})", 'x"\n{path}', "{name}.py")
    assert spelled == 'f(a="x\\"\\n{path}", b="{name}.py")'
    assert suggestion("f(label={path}::{name})", "main", "a/b.py") == 'f(label="a/b.py::main")'


def test_an_outline_without_last_lines_keeps_the_long_parts_of_the_whole_file():
    definitions = [Defined(f"f{line}", "function", "a.py", line, 0) for line in range(1, 61)]
    outline = outline_of(definitions, length=500)
    assert (len(outline), outline[-1].name) == (40, "f60")


def test_the_suggested_symbol_is_one_that_the_graph_can_tell_apart():
    definitions = [Defined(name, "method", "a.py", 1, 2) for name in ("run", "run", "go", "end")]
    uses = [Linked("b.py", "a.py", "calls", name) for name in ("run",) * 3 + ("go", "go", "end")]
    assert symbol_to_ask_about(definitions, uses, edit="run()") == "go"
    assert symbol_to_ask_about(definitions, uses, edit="def end():") == "end"
    assert symbol_to_ask_about(definitions, uses, edit="x.append(1)") == "go"
