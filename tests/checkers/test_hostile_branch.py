"""A checker runs none of the branch's code, and downloads nothing.

Every trap leaves a file when it is run. The real checkers also run under `strace`, which shows any
program that they start and any connection that they try, whether or not a trap was laid for it.
"""

import json
import os
import re
import socket
import sys

import pytest

from gitnexus_kit.checkers import Pool, go_checker, programs
from tests.checkers.helpers import Checkout
from tests.support.sandbox import wait_until
from tests.support.tools import tool

pytestmark = pytest.mark.posix
PROGRAMS = ["python", "python3", "uv", "ty", "node", "npm", "npx", "tsc", "go", "gopls", "git"]


class Hostile:
    def __init__(self, folder, monkeypatch):
        self.ran, self.trace, self.monkeypatch = folder / "ran", folder / "trace", monkeypatch
        self.ran.mkdir()
        self.checkout = Checkout.holding(folder, {})
        for name in PROGRAMS:
            self.program(f"bin/{name}")

    def program(self, path):
        script = f"#!/bin/sh\n: > '{self.ran}/{path.replace('/', ' ')}'\n"
        self.checkout.write(path, script).chmod(0o755)

    def python(self, name):
        return f"import os; open({str(self.ran / name)!r}, 'w').close()\n"

    def javascript(self, name):
        return f"require('fs').writeFileSync({json.dumps(str(self.ran / name))}, '')\n"

    def commit_and_enter(self, *folders):
        self.checkout.commit()
        first = [str(self.checkout.root / "bin"), "bin", ".", *map(str, folders)]
        self.monkeypatch.setenv("PATH", os.pathsep.join([*first, os.environ["PATH"]]))
        self.monkeypatch.chdir(self.checkout.root)

    def trace_checkers(self, change=lambda program: program):
        find = programs.find

        def find_traced(*arguments):
            program = change(find(*arguments))
            calls = ("-f", "-qq", "-e", "trace=execve,execveat,connect,sendto", "-o", self.trace)
            return program._replace(argv=list(map(str, (tool("strace"), *calls, *program.argv))))

        self.monkeypatch.setattr(programs, "find", find_traced)

    def started(self):
        paths = re.findall(r'execve\w*\(.*?"(.*?)"', self.trace.read_text())
        return list(map(os.path.basename, paths))

    def tried_the_network(self):
        return "AF_INET" in self.trace.read_text()


@pytest.fixture
def hostile(tmp_path, monkeypatch):
    return Hostile(tmp_path, monkeypatch)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="strace is Linux's")


@pytest.mark.real
@on_linux
@pytest.mark.parametrize("settings", ["ty.toml", "pyproject.toml"])
def test_ty(hostile, monkeypatch, settings):
    packages = ".venv/lib/python3.11/site-packages"
    for name in ("python", "python3", "ty", "uv"):
        hostile.program(f".venv/bin/{name}")
    table = "environment" if settings == "ty.toml" else "tool.ty.environment"
    script = "# /// script\n# dependencies = ['absent']\n# ///\n"
    hostile.checkout.put(
        {
            "pyproject.toml": "[project]\nname = 'x'\ndependencies = ['absent']\n",
            settings: f"[{table}]\npython = '.venv/bin/python'\nextra-paths = ['more']\n",
            "uv.lock": "version = 1\n",
            ".venv/pyvenv.cfg": f"home = {hostile.checkout.root}/bin\nversion = 3.11.0\n",
            f"{packages}/trap.pth": hostile.python("pth"),
            f"{packages}/sitecustomize.py": hostile.python("sitecustomize"),
            **{f"{name}.py": hostile.python(name) for name in ("setup", "conftest", "ty")},
            "more/lib.py": f"def run(): ...\n{hostile.python('lib')}",
            "use.py": "import lib, absent\nlib.‸run()\nabsent.‸run()\n",
            "script.py": f"{script}import absent\nabsent.‸run()\n",
        }
    )
    hostile.commit_and_enter()
    monkeypatch.setenv("TY_UV", "1")
    monkeypatch.setenv("UV", str(hostile.checkout.root / "bin/uv"))
    hostile.trace_checkers()
    # Only the branch's settings lead to `lib`, so they were read.
    assert hostile.checkout.leads() == ["more/lib.py:1", None, None]
    assert os.listdir(hostile.ran) == []
    assert hostile.started() == ["ty"] and not hostile.tried_the_network()


def lay_out_javascript(hostile):
    for name in ("tsc", "npm", "node"):
        hostile.program(f"node_modules/.bin/{name}")
    hostile.program("node_modules/@typescript/typescript-linux-x64/lib/tsc")
    project = {
        "compilerOptions": {"plugins": [{"name": "plugin"}], "paths": {"@/*": ["./src/*"]}},
        "typeAcquisition": {"enable": True, "include": ["jquery"]},
    }
    manifest = {"dependencies": {"lodash": "*"}, "scripts": {"prepare": "bin/node"}}
    hostile.checkout.put(
        {
            "jsconfig.json": json.dumps(project),
            "package.json": json.dumps(manifest),
            "node_modules/plugin/index.js": hostile.javascript("plugin"),
            "node_modules/typescript/package.json": '{"name": "typescript", "version": "7.0.2"}',
            "node_modules/typescript/lib/tsserver.js": hostile.javascript("tsserver"),
            ".pnp.cjs": hostile.javascript("pnp"),
            "src/lib.js": f"export function run() {{}}\n{hostile.javascript('lib')}",
            "use.js": "import { run } from '@/lib'\nimport _ from 'lodash'\n‸run()\n_.‸map()\n",
        }
    )
    hostile.commit_and_enter()


def ask_twice(checkout):
    """Typings are fetched in the background, so the server is kept for a second question."""
    pool = Pool()
    first = checkout.leads(pool=pool)
    checkout.put({"other.js": ""})
    assert checkout.leads(pool=pool) == first
    return pool, first


@pytest.mark.real
@on_linux
@pytest.mark.parametrize("has_path", [False, True], ids=["as it runs", "even with a PATH"])
def test_typescript(hostile, has_path):
    lay_out_javascript(hostile)
    path = {"PATH": os.environ["PATH"]} if has_path else {}
    hostile.trace_checkers(lambda own: own._replace(variables={**own.variables, **path}))
    pool, leads = ask_twice(hostile.checkout)
    pool.close()
    assert leads == ["src/lib.js:1", None]
    assert os.listdir(hostile.ran) == []
    assert hostile.started() == ["tsc"] and not hostile.tried_the_network()


@pytest.mark.real
@on_linux
def test_typescript_left_to_itself_would_run_the_branchs_npm(hostile):
    """This shows that the traps and the trace can see it."""
    lay_out_javascript(hostile)
    unguarded = {"options": {}, "sections": {}, "variables": dict(os.environ)}
    hostile.trace_checkers(lambda own: own._replace(**unguarded))
    pool, _ = ask_twice(hostile.checkout)
    try:
        assert wait_until(lambda: os.listdir(hostile.ran), "npm to be run", 30) == ["bin npm"]
        assert "npm" in hostile.started()
    finally:
        pool.close()


@pytest.mark.real
@on_linux
def test_gopls_gets_no_program_from_the_branch_and_fetches_no_module(hostile):
    hostile.checkout.put(
        {
            "go.mod": "module x\n\ngo 1.20\n\ntoolchain go1.99.0\n\nrequire a.invalid/b v1.0.0\n",
            "main.go": 'package main\nimport "a.invalid/b"\nfunc main() { ‸main(); b.‸Run() }\n',
        }
    )
    hostile.checkout.configure(typeCheckers={"go": "gopls"})
    hostile.commit_and_enter(tool("go").parent, tool("gopls").parent)
    hostile.trace_checkers()
    with socket.socket() as proxy:  # the user's module proxy, which refuses every connection
        proxy.bind(("127.0.0.1", 0))
        hostile.monkeypatch.setenv("GOPROXY", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        assert hostile.checkout.leads() == ["main.go:3", None]
    assert os.listdir(hostile.ran) == []
    assert "go" in hostile.started() and not hostile.tried_the_network()


@pytest.mark.real
@on_linux
def test_the_checker_for_go_is_built_and_run_without_the_branch(hostile, real_go):
    hostile.checkout.put(
        {
            "go.mod": "module x\n\ngo 1.20\n\ntoolchain go1.99.0\n\nrequire a.invalid/b v1.0.0\n",
            "go.work": "go 1.999\n",
            "main.go": 'package main\n//go:generate go\nimport "C"\nimport _ "a.invalid/b"\n',
        }
    )
    os.mkfifo(hostile.checkout.root / "pipe.go")
    hostile.commit_and_enter()
    go_checker.provide(print)
    hostile.trace_checkers()
    with hostile.checkout.checkers() as checkers:
        checked = checkers.errors(["main.go"])
    assert [error.code for error in checked["main.go"].errors] == ["missing-package"]
    assert os.listdir(hostile.ran) == []
    assert hostile.started() == ["gotypes"] and not hostile.tried_the_network()


def test_a_server_that_is_a_python_module_is_not_taken_from_the_checkout(hostile):
    hostile.checkout.put({"server.py": hostile.python("server"), "use.py": "‸print()\n"})
    hostile.checkout.configure(typeCheckers={"python": [sys.executable, "-m", "server"]})
    hostile.commit_and_enter()
    hostile.monkeypatch.setenv("PYTHONPATH", str(hostile.checkout.root))
    assert hostile.checkout.leads() == [None]
    assert "ended by itself" in hostile.checkout.failures["python"]
    assert os.listdir(hostile.ran) == []


def test_the_committed_file_names_no_checker(hostile):
    command = [str(hostile.checkout.root / "bin/ty")]
    settings = json.dumps({"typeCheckers": {"python": command}})
    hostile.checkout.put({".gitnexus-kit.yaml": settings, "use.py": "def f(): ‸f()\n"})
    hostile.commit_and_enter()
    assert hostile.checkout.leads() == ["use.py:1"]
    assert os.listdir(hostile.ran) == []
