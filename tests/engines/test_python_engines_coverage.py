"""The kit's idea of what each Python engine covers, against what the real engine takes."""

import json
import os

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.git import repo as git_repo
from tests.engines.rigs import GRAPHIFY, PYTHON_ENGINES, REVIEW_GRAPH, name_of
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

FOLDERS = """
    src .hidden .github node_modules vendor venv .venv my_venv env app_env dist dist-protected build
    target bin obj out coverage storage tmp .tmp .next .nuxt .cache .gradle .bundle .idea .tox
    cdk.out public/build bootstrap/cache site-packages lib64 x.egg-info snapshots __snapshots__
    __tests__ __tests__/snapshots visual-tests .aws .SSH secrets .claude/worktrees .worktrees
    .claude/skills/graphify skills/graphify graphify-out third_party fixtures é ignored generated
"""
NAMES = """
    a.PY a.pyi a.clj a.cjs a.min.js a.d.ts a.css a.txt a.md a.json a.yaml a.toml a.xml a.skip.py
    pyproject.toml go.mod package-lock.json pnpm-lock.yaml secrets.json token.py tokens.md secret.md
    api-token-usage-notes.json my_password.yaml password-reset.md .env.json .eslintrc.js
    keep.skip.py secrets/a.json secrets/a.md .kilo/plugins/graphify.js a.properties
"""
CODE = "def f():\n    return 1\n"
SPECIAL = {
    "tools/python": "#!/usr/bin/env python3\n" + CODE,
    "tools/shell": "#!/bin/sh -e\nf() { :; }\n",
    "tools/split": "#!/usr/bin/env -S node --flag\nfunction f() {}\n",
    "tools/awk": "#!/usr/bin/awk -f\n",
    "tools/LICENSE": "words\n",
    "tools/binary.py": "\0\0",
    "res/application.yml": "server:\n  port: 1\n",
    "res/application-dev.properties": "server.port=1\n",
    "roles/web/tasks/main.yml": "- ansible.builtin.apt:\n    name: y\n  apt: {}\n",
    "roles/web/tasks/other.yml": "- name: x\n",
    "roles/web/defaults/main.yml": "port: 1\n",
    ".github/workflows/main.yml": "jobs:\n  test:\n    name: x\n",
    "marked/env/pyvenv.cfg": "",
    "marked/coverage/lcov.info": "",
    "marked/out/x/y.class": "",
    "marked/obj/project.assets.json": "{}",
    "marked/bin/Debug/x.pdb": "",
    "marked/snapshots/x.snap": "",
    "marked/pom.xml": "<project/>",
    ".gitignore": "ignored/\n*.skip.py\n!keep.skip.py\n/forced/\n",
    "deep/.gitignore": "/local.py\n!a.skip.py\n",
    ".graphifyignore": "  /generated/  # a comment\nforced/never.py\nlegacy/*.py\n",
    "deep/.graphifyignore": "src/\n",
    ".code-review-graphignore": "generated/\n/forced/never.py\nlegacy/*.py\ndeep/src/**\n",
}
MORE = """deep/local.py deep/x/local.py forced/in.py forced/out.py forced/never.py legacy/a.py
    legacy/x/a.py"""
LISTERS = {
    GRAPHIFY: """
from graphify.detect import detect
from graphify.extract import _get_extractor
found = [Path(f) for kind in detect(Path.cwd())["files"].values() for f in kind]
taken = [str(f.relative_to(Path.cwd())) for f in found if _get_extractor(f)]
from graphify.extract import _DISPATCH as known
""",
    REVIEW_GRAPH: """
from code_review_graph.incremental import collect_all_files
from code_review_graph.parser import CodeParser, EXTENSION_TO_LANGUAGE as known
parser = CodeParser(Path.cwd())
taken = [f for f in collect_all_files(Path.cwd()) if parser.parse_file(Path.cwd() / f)[0]]
""",
}


@pytest.mark.real
@pytest.mark.parametrize("rig", PYTHON_ENGINES, ids=name_of)
def test_the_kit_expects_what_the_engine_takes(rig, tmp_path):
    paths = [f"{top}{name}/a.py" for top in ("", "deep/", "marked/") for name in FOLDERS.split()]
    paths += [f"{top}{name}" for top in ("", "deep/") for name in NAMES.split()]
    box = Sandbox.create(tmp_path / "repo", dict.fromkeys(paths + MORE.split(), CODE) | SPECIAL)
    os.symlink("src/a.py", box.root / "link.py")
    os.symlink(box.write("../outside.py", CODE).resolve(), box.root / "escape.py")
    box.git("add", "-f", "forced/in.py", "forced/never.py", "link.py", "escape.py")

    script = (
        f"import json; from pathlib import Path{LISTERS[rig]}print(json.dumps([taken, [*known]]))"
    )
    python = tool(rig.name).with_name("python")
    # As the kit starts it. Otherwise the engine's own child process may import this token.py.
    listed = box.run(python, "-Ic", script, env={"PYTHONSAFEPATH": "1"})
    taken, extensions = json.loads(listed.stdout.splitlines()[-1])
    assert len(taken) > 50

    rig.pretend(box, ["src/a.py"])
    found = rig.check(box)
    assert {"src/a.py", *found.added} == set(taken)
    assert found.unseen == ()
    parses = settings.load(git_repo.find(str(box.root))).catalog[rig.name]["parses"]
    assert {e[1:].lower() for e in extensions} == set(parses) - {"#!", "toml", "xml", "mod"}


@pytest.mark.parametrize("rig", PYTHON_ENGINES, ids=name_of)
def test_coverage_follows_rules_content_and_git_add(rig, box):
    def lacking():
        found = rig.check(box)
        return {*found.added, *found.unseen}

    box.write(".gitignore", "private/\n")
    box.write("lib/.gitignore", "*.py\n")
    for path in ("private/a.py", "lib/a.py", "lib/sub/b.py", "run"):
        box.write(path, CODE)
    rig.pretend(box)
    rig.wait_until_warm(box)
    assert lacking() == set()

    box.git("add", "-f", "private/a.py")
    assert rig.check(box).added == ("private/a.py",)
    box.write("run", "#!/usr/bin/python3.11\n")
    assert lacking() == {"private/a.py", "run"}
    box.write("lib/sub/.gitignore", "!b.py\n")
    assert "lib/sub/b.py" in lacking()
    box.write("lib/sub/.gitignore", "")
    box.write("lib/.gitignore", "b.py\n")
    assert lacking() == {"private/a.py", "run", "lib/a.py"}


def test_a_gap_is_named_and_costs_a_warm_check_nothing(box):
    REVIEW_GRAPH.pretend(box)
    box.write("src/new.py", CODE)
    box.write("notes.yaml", "a: 1\n")
    assert REVIEW_GRAPH.check(box).unseen == ("src/new.py",)
    assert "not in the graph until git add: src/new.py" in box.kit("status", "--check").stdout
    action, message = REVIEW_GRAPH.ask(box, "f")
    assert action == "warn"
    assert "answers lack src/new.py" in message
    box.write("src/newer.py", CODE)
    assert "src/newer.py" in REVIEW_GRAPH.ask(box, "f")[1]
    REVIEW_GRAPH.wait_until_warm(box)

    box.edit("src/db.py")
    action, message = REVIEW_GRAPH.ask(box, "login")
    assert action == "warn"
    assert "skips untracked files, so answers lack src/new.py" in message
    assert "?? src/new.py" in box.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("rig", "variable"), [(GRAPHIFY, "GRAPHIFY_OUT"), (REVIEW_GRAPH, "CRG_DATA_DIR")], ids=name_of
)
def test_a_moved_index_is_found(rig, variable, box, tmp_path, monkeypatch):
    rig.pretend(box)
    assert rig.check(box).state == "fresh"
    folder = "graphify-out" if rig is GRAPHIFY else ".code-review-graph"
    (box.root / folder).rename(tmp_path / "elsewhere")
    assert rig.check(box).state == "missing"
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    assert rig.check(box).state == "fresh"
    assert engines.get(rig.name).has_index(git_repo.find(str(box.root)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_graphify_rules_as_windows_saves_them(encoding, box):
    GRAPHIFY.pretend(box)
    box.write(".graphifyignore", "é.py\r\nold/\r\n".encode(encoding))
    for path in ("é.py", "old/a.py", "new.py"):
        box.write(path, CODE)
    assert GRAPHIFY.check(box).added == ("new.py",)
