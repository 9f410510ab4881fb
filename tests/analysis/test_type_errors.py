"""Breaks that only the real checkers see. test_broken.py explains the marks."""

import sys

import pytest

from gitnexus_kit import settings
from gitnexus_kit.analysis import broken
from gitnexus_kit.analysis.checker import NoChecker
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.branch import gaps
from gitnexus_kit.branch.breaks import find_breaks
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from tests.analysis import harness
from tests.analysis.test_broken import assert_as_marked, sides
from tests.support.sandbox import Sandbox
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
fee(«2|3»);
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
    unparsed = sorted(CASES[name].keys() & {"edited.py", "gap.ts"})
    expected = [f"Not compared, since it has syntax errors: {path}." for path in unparsed]
    assert gaps.in_words(breaks) == expected


def test_a_missing_checker_is_named_and_fails_no_gate(tmp_path, monkeypatch):
    monkeypatch.delenv("GITNEXUS_TYPESCRIPT")
    breaks = breaks_of(tmp_path, CASES["typescript"])
    (line,) = gaps.in_words(breaks)
    assert line.startswith("Not checked for type errors") and "app.ts" in line
    assert "run `gitnexus-kit init`" in line
    assert not (breaks.found or breaks.may_hide_more or gaps.has_kit_failed(breaks))


def breaks_of(tmp_path, files, **chosen):
    before, after = sides(files)
    box = Sandbox.create(tmp_path / "project", before)
    box.configure(**chosen)
    for path, text in after.items():
        if text is None:
            (box.root / path).unlink()
        else:
            box.write(path, text)
    repo = git_repo.find(str(box.root))
    trees = CommitTree(repo.root, box.git("rev-parse", "HEAD")), WorkingTree(repo.root)
    return find_breaks(repo, settings.load(repo), *trees, 120)


class Listener(NoChecker):
    def __init__(self):
        self.asked = []

    def errors(self, paths):
        self.asked += paths
        return {}

    def gives_errors(self, path):
        return not path.endswith(".go")


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        ({"lib.py": FEE}, ["app.py", "lib.py"]),
        ({"lib.py": "def fee(x: int):\n    return «x|x + 1»\n"}, []),
        ({"lib.py": "class Fee:\n    def fee(self): ...\n«|    def more(self): ...\n»"}, []),
        ({"lib.py": FEE, "edited.py": "def begun(«): ...|»\n"}, ["edited.py"]),
        ({"lib.ts": "export const fee = (x: number) => «1|2»;\n"}, []),
        ({"lib.ts": "export const fee = (x: «number|string») => 1;\n"}, ["lib.ts"]),
        ({"lib.go": "package lib\nfunc Fee(x «int|string») {}\n"}, []),
    ],
)
def test_which_files_are_checked(files, asked):
    files = {"app.py": "from lib import fee\n", "other.py": "x = 1\n", **files}
    before, after = Listener(), Listener()
    with harness.outliner() as outliner:
        changes = harness.change_set(outliner, *sides(files))
        broken.find(changes, Spread(changes, sys.maxsize), before, after)
    assert (before.asked, after.asked) == ([], asked)
