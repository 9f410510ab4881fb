"""Breaks that only the real checkers see. test_broken.py explains the marks."""

import pytest

from gitnexus_kit.branch import gaps
from tests.analysis.test_broken import assert_as_marked, breaks_of
from tests.support.tools import tool

FEE = "def fee(x: «int|str») -> int:\n    return «x|len(x)»\n"
CASES = {
    "python": {
        "lib.py": FEE
        + """
def sharpened(x: «object|str»):
    "«Any|A text»."
    return x
def annotated(x«|: str»):
    return «x|(x, 1)»
def name() -> «str|int»:
    return «"a"|1»
""",
        "app.py": """import pytest
from lib import annotated, fee, name, sharpened
«|# This line moves the others.
»fee(1)  # BROKEN: `fee` in lib.py has other types, and ty now says
fee(None)
fee(«2|3»)
sharpened(1)  # BROKEN: `sharpened` in lib.py
annotated(1)  # BROKEN: `annotated` in lib.py
def shout():
    text = name()
    return text.upper()  # BROKEN: `name` in lib.py
def test_refusal():
    with pytest.raises(ValueError):
        fee(-1)  # POSSIBLE
    fee(-2)  # BROKEN
""",
    },
    "a deleted module that the file does not lead to": {
        "unused.py": "«X = 1\n|»",
        "old.py": "«Y = 1\n|»",
        "tool.py": "«import old|pass»\n",
        "lib.py": FEE,
        "app.py": "from lib import fee\nfee(1)  # BROKEN\n",
    },
    "an old error that a moved module hid behind another": {
        "old.py": "«def count() -> float: ...\n|»",
        "new.py": "«|def count() -> float: ...\n»",
        "barrel.py": "from «old|new» import count\ntotal = count()\n",
        "lib.py": FEE,
        "app.py": "from barrel import total\nfrom lib import fee\nfee(total)  # POSSIBLE\n",
    },
    "a move with another type": {
        "lib.py": "«def load(key):\n    return {'a': 1}\n|»X = 1\n",
        "store.py": "«|async def load(key):\n    return {'a': 1}\n»",
        "app.py": "from «lib|store» import load\nload(1)['a']  # BROKEN: `load` in store.py\n",
    },
    "parameters that come or go": {
        "lib.py": """def fee(x: int«|, rate: int»): ...
def swapped(x: int, «size: int|name: str»): ...
def caught(«|size: int = 0, »**rest): ...
«|async »def load(key«|, fresh=False»):
    return [1]
""",
        "callback.py": """from collections.abc import Callable
from lib import fee
hook: Callable[[int], None] = fee  # BROKEN
""",
        "spread.py": """from lib import fee
def total(given: tuple[int]):
    fee(*given)  # BROKEN
""",
        "swap.py": "from lib import swapped\nswapped(1, 2)  # BROKEN\n",
        "catch.py": "from lib import caught\ncaught(size='big')  # BROKEN\n",
        "wait.py": "from lib import load\nload(1)[0]  # BROKEN\n",
    },
    "a missing library whose name holds that of a module": {
        "lib.py": FEE,
        "app.py": "import absent_lib\nfrom lib import fee\nfee(1)  # BROKEN\n",
    },
    "a variable that holds an object of another class": {
        "lib.py": "import collections\nseen = collections.«Counter|deque»()\n",
        "app.py": "from lib import seen\nseen.most_common()  # BROKEN: `seen` in lib.py\n",
    },
    "a class that makes itself": {
        "lib.py": """from dataclasses import dataclass
@dataclass
class Point:
    x: int
«|    y: int
»    @classmethod
    def zero(cls):
        return cls(0)  # BROKEN: `Point` in lib.py
""",
    },
    "members of classes with a library's base": {
        "lib.py": """import enum, threading, unittest
from absent import Model
class State(str, enum.Enum):
    OPEN = "open"
«    DONE = "done"
|»class Worker(threading.Thread):
    def «halt|shut_down»(self): ...
«    def start(self): return 1
|»class Base(unittest.TestCase):
    def «make_user|create_user»(self): return 2
class Order(Model):
    def «pay|settle»(self): return 3
def with_stop(cls): return cls
«|@with_stop
»class Job(threading.Thread):
    size = 1
«    def stop(self): return 4|»
""",
        "app.py": """from lib import Base, Job, Order, State, Worker
Job().stop()  # POSSIBLE
State.DONE  # BROKEN: no longer has `State.DONE`
Worker().halt()  # BROKEN: it is now `Worker.shut_down`
Worker().start()
Order().pay()  # POSSIBLE
class Test(Base):
    def test(self):
        self.make_user()  # BROKEN
""",
    },
    "a member that a library's metaclass supplies": {
        ".gitignore": ".venv\n",
        ".venv/pyvenv.cfg": "home = /usr/bin\nversion = 3.12\n",
        ".venv/lib/python3.12/site-packages/orm.py": "class Model: ...\n",
        "lib.py": """from orm import Model
class Order(Model):
«    objects = list()
|»    def «size|amount»(self): return 1
""",
        "app.py": "from lib import Order\nOrder.objects  # POSSIBLE\nOrder.size  # BROKEN\n",
    },
    "an old error that a moved module hid": {
        "old.py": "«def count() -> float: ...\n|»",
        "new.py": "«|def count() -> float: ...\n»",
        "lib.py": FEE,
        "app.py": "from «old|new» import count\nfrom lib import fee\nfee(count())  # POSSIBLE\n",
    },
    "a possible break that the checker confirms": {
        "lib.py": """def «old|new»(): ...
def __getattr__(name) -> object: return {'old': new}[name]
""",
        "untyped.py": """def «former|later»(): ...
def __getattr__(name): return eval({'former': 'later'}[name])
""",
        "app.py": """import lib, untyped
lib.old()  # BROKEN: it is now `new`, and ty now says
untyped.former()  # POSSIBLE
""",
    },
    "a member that the checker does not see": {
        "lib.py": """class Order:
    size = 1
«    def pay(self): ...|setattr(Order, "pay", lambda self: 1)»
""",
        "app.py": "from lib import Order\nOrder().pay()  # POSSIBLE\n",
    },
    "an error next to new code": {
        "lib.py": FEE,
        "app.py": """from lib import fee
def total():
    count = «1|None»
    return count + 1  # POSSIBLE
""",
    },
    "typescript that is used without its name, beside a gap in the grammar": {
        "lib.ts": """export type Options = { size: number;«| colour: string» };
export function make(options: Options) {}
const table: { a: { b: 1«|; c: 1» } } = null!;
type Table = typeof table;
export function load(entry: Table['a']) {}
export const sizes = [«1, |»2] as const;
""",
        "gap.ts": "export type One = 1;\n«|export type * as all from './lib';\n»",
        "app.ts": "import { make } from './lib';\nmake({ size: 1 }); // BROKEN: 'colour'\n",
        "loaded.ts": "import { load } from './lib';\nload({ b: 1 }); // BROKEN: 'c' is missing\n",
        "sized.ts": "import { sizes } from './lib';\nsizes[1]; // BROKEN: `sizes` in lib.ts\n",
    },
    "typescript that moves with another type": {
        "lib.ts": """«export function fee(x: number) { return x; }
export interface Options { size: number }|»
export const other = 1;
""",
        "tax.ts": """«|export function fee(x: string) { return x; }
export interface Options { size: number; colour: string }»
""",
        "old/rate.ts": "«export function rate(x: number) {}|»",
        "new/rate.ts": "«|export function rate(x: string) {}»",
        "app.ts": """import { fee } from './«lib|tax»';
import { rate } from './«old|new»/rate';
fee(1); // BROKEN: `fee` in tax.ts
rate(1); // BROKEN: `rate` in new/rate.ts
""",
        "typed.ts": """import type { Options } from './«lib|tax»';
export const options: Options = { size: 1 }; // BROKEN: `Options` in tax.ts
""",
    },
    "typescript that returns other keys": {
        "lib.ts": """export function useAuth() {
  const «logout|signOut» = () => 2;
  return { user: 1, «logout|signOut» };
}
export const load = () => ({ «name|title»: "a" }) as const;
""",
        "app.ts": """import { load, useAuth } from './lib';
const { user } = useAuth();
const { logout } = useAuth(); // BROKEN
load().name; // BROKEN: `load` in lib.ts
""",
    },
    "typescript with namesakes": {
        "a.ts": """export function parse(a: number«|, b = 1») {}
export const type = «1|2»;
""",
        "b.ts": """export function parse(a: «number|string») {}
export function take(a: «number|string») {}
""",
        "app.ts": """import { parse, take as put } from './b';
parse(1); // BROKEN: `parse` in b.ts
put(1); // BROKEN: the change gives other types
""",
    },
    "typescript with a half-updated line": {
        "lib.ts": "export function draw(at: { «a|x»: number; «b|y»: number }) {}\n",
        "app.ts": """import { draw } from './lib';
draw({ «a|x»: 1, b: 2 }); // BROKEN: `draw` in lib.ts
// This one was wrong before.
draw({ «a|x»: 1, c: 2 });
// This one is right.
draw({ «a|x»: 1, «b|y»: 2 });
// This one lacks a library's types.
«draw({ a: 1, b: 2 })|expect(draw({ x: 1, y: 2 }))»;
// This one is new.
«|draw({});»
""",
    },
    "typescript that only the grammar refuses": {
        "tsconfig.json": '{"compilerOptions": {"module": "commonjs"}}',
        "types.ts": "export type One = 1;\n",
        "page.tsx": """export const Foot = () => <a href="/x«|?a=1&b=2»">Terms«| & Conditions»</a>;
// It was called fee.
export function «fee|charge»() {}
export function rate(x: «number|string») {}
""",
        "new.test.ts": """«|declare function original<T>(): Promise<T>;
export const real = await original<typeof import("./types")>();
export type * from "./types";
export const all = (x: import("./types").One[]) => x;»
""",
        "plain.jsx": "export const Head = () => <p>Q«| & A»</p>;\n",
        "shop.tsx": "export const Shop = () => <p>Tax & fee</p>; // POSSIBLE\n",
        "app.ts": """import { fee } from './page'; // BROKEN: it is now `charge`
import { rate } from './page';
rate(1); // BROKEN: `rate` in page.tsx
""",
    },
    "typescript in the middle of an edit": {
        "edited.ts": "export function «fee() {}|charge( {»\n",
        "app.ts": "import { fee } from './edited';\n",
    },
    "a file in the middle of an edit": {
        "lib.py": FEE,
        "edited.py": "def begun(«): ...|»\n",
        "app.py": "from lib import fee\nfee(1)\n",
    },
    "typescript": {
        "lib.ts": """export function fee(x: «number|string») { return x; }
export interface Options { size: number;«| colour: string;» }
export type Box<A«|, B»> = { a: A };
export function half(x: «number|string») {
  return x / 2; // POSSIBLE
}
""",
        "app.ts": """import { fee, type Box, type Options } from './lib';
import { absent } from 'not-installed';
«|// This line moves the others.
»fee(1); // BROKEN: `fee` in lib.ts has other types, and tsc now says
fee(true);
fee(«2|3»); // BROKEN
fee(absent);
export const options: Options = { size: 1 }; // BROKEN: 'colour' is missing
export let box: Box<1>; // BROKEN: `Box` in lib.ts
""",
    },
}


@pytest.mark.real
@pytest.mark.parametrize("name", CASES)
def test_only_new_errors_in_unwritten_lines_are_reported(tmp_path, name):
    if name.startswith("typescript"):
        tool("typescript")
    breaks = breaks_of(tmp_path, CASES[name])
    assert_as_marked(CASES[name], breaks.found)
    unparsed = sorted(CASES[name].keys() & {"edited.py", "edited.ts"})
    expected = [f"Not compared, since it has syntax errors: {path}." for path in unparsed]
    assert gaps.in_words(breaks) == expected


@pytest.mark.real
def test_a_definition_that_a_gap_in_the_grammar_hides_is_not_taken_for_gone(tmp_path):
    tool("typescript")
    files = {
        "lib.ts": "export abstract class Box { abstract «|accessor »size: number }\n",
        "app.ts": "import { Box } from './lib';\nexport const of = (box: Box) => box.size;\n",
    }
    breaks = breaks_of(tmp_path, files)
    assert not breaks.sure
    said = "Not compared, since it has valid code that the kit's grammar cannot read: lib.ts."
    assert gaps.in_words(breaks) == [said]


@pytest.mark.real
def test_a_file_whose_import_the_checker_cannot_follow_is_named(tmp_path):
    tool("typescript")
    files = {
        "lib/package.json": '{"name": "@shop/lib", "main": "index.ts"}',
        "lib/index.ts": "export function fee(x: «number|string») {}\n",
        "app.ts": "import { fee } from '@shop/lib';\nfee(1);\n",
        "other.ts": "import { fee } from 'not-installed';\nfee(1);\n",
    }
    (said,) = gaps.in_words(breaks_of(tmp_path, files))
    assert said.endswith("imports @shop/lib, which its checker cannot find: app.ts.")


def test_without_its_checker_a_gap_in_the_grammar_is_not_called_an_error(tmp_path, monkeypatch):
    monkeypatch.delenv("GITNEXUS_TYPESCRIPT")
    breaks = breaks_of(tmp_path, {"a.tsx": "export const A = () => <p>Q«| & A»</p>;\n"})
    (file,) = breaks.may_hide_more
    assert file.reason == "has syntax errors, or code that the kit's grammar cannot read"


def test_a_missing_checker_is_named_and_fails_no_gate(tmp_path, monkeypatch):
    monkeypatch.delenv("GITNEXUS_TYPESCRIPT")
    breaks = breaks_of(tmp_path, CASES["typescript"])
    (line,) = gaps.in_words(breaks)
    assert line.startswith("Not checked for type errors") and "app.ts" in line
    assert "run `gitnexus-kit init`" in line
    assert not (breaks.found or breaks.may_hide_more or gaps.has_kit_failed(breaks))
