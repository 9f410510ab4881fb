"""What the real checkers settle, and what they must leave open."""

import os

import pytest

from tests.checkers.helpers import LIBRARY, Checkout, marks_in, servers
from tests.support.tools import tool

PYTHON = """\
class A:
    def run(self): ...
    def __init__(self, save):
        self.save = save
        self.size = 1
class B:
    def run(self): ...
def parse(): ...
"""
TYPESCRIPT = """\
export class A {
  run() {}
}
export class B {
  run() {}
}
export function parse() {}
export const bag = { parse }
export default function () {}
export function start(job: { start(): void }) { return job }
"""


def leads_of(checkout, path, head, expected):
    """`expected` has one line of code for each site."""
    checkout.put({path: head + "".join(f"    {line}\n" for line in expected)})
    return dict(zip(expected, checkout.leads(), strict=True))


def test_python(tmp_path):
    library = ".venv/lib/python3.11/site-packages"
    checkout = Checkout.holding(
        tmp_path,
        {
            "lib.py": PYTHON,
            "alias.py": "import lib\nparse = lib.parse\n",
            "stubbed.py": "\n\ndef both(): ...\n",
            "stubbed.pyi": "def both() -> None: ...\n",
            "native.pyi": "def compiled() -> None: ...\n",
            "members/a/src/member/__init__.py": "def shared(): ...\n",
            "tools/own/__init__.py": "def copied(): ...\n",
            ".gitignore": ".venv\ngenerated.py\n",
            "generated.py": "def made(): ...\n",
            ".venv/pyvenv.cfg": f"home = {tmp_path}\nversion = 3.11.0\n",
            f"{library}/installed.py": "def fetch(): ...\n",
            f"{library}/own/__init__.py": "def copied(): ...\n",
        },
    )
    head = (
        "import lib, alias, stubbed, native, member, own, generated, installed, absent\n"
        "from absent import gone; from typing import Any\n"
        "def f(a: lib.A, either: lib.A | lib.B, untyped, f2, anything: Any):\n"
    )
    expected = {
        "a.‸run()": "lib.py:2",
        "either.‸run()": "lib.py:2 lib.py:7",
        "lib.‸A(1)": "lib.py:1",
        "a.‸size": "lib.py:5",
        "alias.‸parse()": "alias.py:2 lib.py:8",
        "stubbed.‸both()": "stubbed.py:3 stubbed.pyi:1",
        "member.‸shared()": "members/a/src/member/__init__.py:1",
        "installed.‸fetch()": LIBRARY,
        "''.‸join([])": LIBRARY,
        "(untyped or a).‸run()": "lib.py:2 use.py:0",
        "(anything or a).‸run()": "lib.py:2 use.py:0",
        "(untyped or {}).‸get(1)": None,
        "untyped.‸run()": None,
        "‸f2()": None,
        "a.‸save()": None,
        "‸gone()": None,
        "absent.‸run()": None,
        "absent.make().‸run()": None,
        "‸lib": None,
        "native.‸compiled()": None,
        "generated.‸made()": None,
        "own.‸copied()": None,
    }
    assert leads_of(checkout, "use.py", head, expected) == expected


def test_an_answer_names_its_checker_and_a_librarys_file(tmp_path):
    checkout = Checkout.holding(tmp_path, {"use.py": "[].‸append(1)\n"})
    with checkout.checkers() as checkers:
        assert servers() == []
        (settled,) = checkers.definitions(checkout.positions).values()
        assert len(servers()) == 1
    assert servers() == []
    assert (settled.checker, settled.targets) == ("ty", (("", 0, "stdlib/builtins.pyi"),))


def test_an_editable_install_of_another_checkout_is_no_library(tmp_path):
    other = Checkout.create(tmp_path / "other", {"shop/cart.py": "def total(): ...\n"})
    checkout = Checkout.holding(
        tmp_path,
        {
            "code/shop/cart.py": "def total(): ...\n",
            "use.py": "import shop.cart, elsewhere\nshop.cart.‸total()\nelsewhere.‸go()\n",
            ".venv/.gitignore": "*",
            ".venv/pyvenv.cfg": f"home = {tmp_path}\nversion = 3.11.0\n",
            ".venv/lib/python3.11/site-packages/shop.pth": f"{other.root}\n",
        },
    )
    other.write("elsewhere.py", "def go(): ...\n")
    assert checkout.leads() == [None, LIBRARY]


@pytest.mark.real
def test_typescript_and_javascript(tmp_path):
    tool("typescript")
    checkout = Checkout.holding(
        tmp_path,
        {
            "lib.ts": TYPESCRIPT,
            "common.js": "function old() {}\nmodule.exports = { old }\n",
            "stubbed.js": "\nexport function both() {}\n",
            "stubbed.d.ts": "export function both(): void\n",
            "typings.d.ts": "export function described(): void\n",
            "packages/own/package.json": '{"name": "@we/own"}',
            "packages/own/index.ts": "export function copied() {}\n",
            ".gitignore": "node_modules\ndist\n",
            "dist/built.d.ts": "export function built(): void\n",
            "node_modules/@we/own/index.d.ts": "export function copied(): void\n",
            "node_modules/installed/index.d.ts": "export function get(): void\n",
        },
    )
    head = (
        "import anonymous, { A, B, bag, start } from './lib'\n"
        "import { old } from './common'; import { both } from './stubbed'\n"
        "import { described } from './typings'; import { built } from './dist/built'\n"
        "import { copied } from '@we/own'; import { get } from 'installed'\n"
        "import { gone } from 'absent'\n"
        "declare const a: A, either: A | B, untyped: any\n"
    )
    expected = {
        "a.‸run()": "lib.ts:2",
        "either.‸run()": "lib.ts:2 lib.ts:5",
        "new ‸A()": "lib.ts:1",
        "bag.‸parse()": "lib.ts:7",
        "‸anonymous()": "lib.ts:9",
        "‸old()": "common.js:1",
        "‸both()": "stubbed.d.ts:1 stubbed.js:2",
        "‸get()": LIBRARY,
        "''.‸trim()": LIBRARY,
        "untyped.‸run()": None,
        "start(untyped).‸start()": None,
        "function f(parse: typeof get) { ‸parse() }": None,
        "‸gone()": None,
        "gone().‸run()": None,
        "‸described()": None,
        "‸built()": None,
        "‸copied()": None,
    }
    assert leads_of(checkout, "use.ts", head, expected) == expected
    checkout.marks.clear()
    checkout.put(
        {
            "plain.js": "import { A } from './lib'\nnew A().‸run()\n",
            "view.tsx": "import { parse as Parse } from './lib'\nconst v = <‸Parse />\n",
            "page.vue": "<script>\n‸parse()\n</script>\n",
        }
    )
    assert checkout.leads() == ["lib.ts:2", "lib.ts:7", None]


SAVED_AS = {
    "crlf": lambda source: source.replace("\n", "\r\n").encode(),
    "cr": lambda source: source.replace("\n", "\r").encode(),
    "bom": lambda source: source.encode("utf-8-sig"),
    "utf16": lambda source: source.encode("utf-16"),
    "utf16be": lambda source: source.replace("\n", "\r\n").encode("utf-16-be"),
    "latin1": lambda source: source.encode("latin-1", "ignore"),
}
WIDE = "'éé\U0001f600\U0001f600\U0001f600\x0c\u2028'"
LANGUAGES = {
    "py": (
        f"x = {WIDE}; v = 1\nclass K:\n    x = {WIDE}; m = 1\n",
        f"import LIB; x = {WIDE}; LIB.‸v\nx = {WIDE}; LIB.K().‸m\n",
    ),
    "ts": (
        f"let x = {WIDE}; export let v = 1\nclass K {{\n  x = {WIDE}; m() {{}} }}\nexport {{K}}",
        f"import * as l from './LIB'; let x = {WIDE}; l.‸v\nx = {WIDE}; new l.K().‸m()\n",
    ),
}


@pytest.mark.parametrize("ending", ["py", pytest.param("ts", marks=pytest.mark.real)])
def test_files_as_people_save_them(tmp_path, ending):
    """The positions are the outline's own, as they are in use."""
    checkout = Checkout.holding(tmp_path, {})
    library, use = LANGUAGES[ending]
    for name, save in SAVED_AS.items():
        checkout.write(f"lib_{name}.{ending}", save(library))
        checkout.write(
            f"use_{name}.{ending}", save(use.replace("‸", "").replace("LIB", f"lib_{name}"))
        )
    positions, expected = [], []
    with checkout.checkers() as checkers:
        for name in SAVED_AS:
            file = checkers._project.source(f"use_{name}.{ending}")
            for word, line in (("v", 1), ("m", 3)):
                (spot,) = file.spots_of(file.uses_named(word)[0])
                positions.append(marks_in(file.path, "‸")[0]._replace(spot=spot))
                expected.append(f"lib_{name}.{ending}:{line}")
    assert checkout.leads(positions) == expected


@pytest.mark.real
@pytest.mark.posix
def test_a_server_that_the_user_names(tmp_path, monkeypatch):
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("PATH", f"{tool('go').parent}{os.pathsep}{os.environ['PATH']}")
    checkout = Checkout.holding(
        tmp_path,
        {
            "go.mod": "module shop\n\ngo 1.20\n\nrequire example.invalid/absent v1.0.0\n",
            "cart/cart.go": "package cart\n\ntype Cart struct{}\n\nfunc (c Cart) Total() {}\n",
            "main.go": (
                'package main\n\nimport (\n"errors"\n"example.invalid/absent"\n"shop/cart"\n)\n\n'
                "func main() {\n"
                "for _, each := range []cart.Cart{} { each.‸Total() }\n"
                'errors.‸New("")\nabsent.Make().‸Total()\n}\n'
            ),
        },
    )
    assert checkout.leads() == [None, None, None]
    checkout.configure(typeCheckers={"go": [str(tool("gopls"))]})
    assert checkout.leads() == ["cart/cart.go:5", LIBRARY, None]
    assert servers() == []
