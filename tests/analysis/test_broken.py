"""Which lines a change breaks, from the fixtures in fixtures/breaks/.

A fixture is a set of files. `«old|new»` is text that the change replaces, and a file that is all
`«...|»` is deleted. A line that ends in the comment `BROKEN` or `POSSIBLE` must be reported as
that, with a reason that holds the words after a colon. No other line may be reported.
The expectations are model-labelled.
"""

import re
import sys
from pathlib import Path

import pytest
import yaml

from gitnexus_kit import settings
from gitnexus_kit.analysis import broken, search
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.branch.breaks import find_breaks
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from tests.analysis import harness
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

EDIT = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)
MARK = re.compile(r"(?:#|//) (BROKEN|POSSIBLE)(?:: (.*))?$")
FIXTURES = {
    f"{path.stem}: {name}": files
    for path in sorted(Path(__file__).parent.glob("fixtures/breaks/*.yaml"))
    for name, files in yaml.safe_load(path.read_text(encoding="utf-8")).items()
}
WITH_CHECKERS = [name for name in FIXTURES if name.startswith("checkers:")]


def sides(files):
    before = {path: EDIT.sub(r"\1", text) for path, text in files.items()}
    after = {path: EDIT.sub(r"\2", text) for path, text in files.items() if EDIT.search(text)}
    before = {path: text for path, text in before.items() if text.strip() or path not in after}
    return before, {path: text if text.strip() else None for path, text in after.items()}


def assert_as_marked(files, breaks):
    marks = {}
    for path, text in files.items():
        for number, line in enumerate(EDIT.sub(r"\2", text).split("\n"), 1):
            if mark := MARK.search(line):
                marks[path, number] = mark
    reported = {(each.path, each.line): "BROKEN" if each.is_sure else "POSSIBLE" for each in breaks}
    assert reported == {place: mark[1] for place, mark in marks.items()}
    for each in breaks:
        assert (marks[each.path, each.line][2] or "") in each.reason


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


def found(parser, files):
    changes = harness.change_set(parser, *sides(files))
    return broken.find(changes, Spread(changes, sys.maxsize))


@pytest.mark.parametrize("name", [name for name in FIXTURES if name not in WITH_CHECKERS])
def test_the_marked_lines_are_reported(parser, name):
    assert_as_marked(FIXTURES[name], found(parser, FIXTURES[name]))


@pytest.mark.real
@pytest.mark.parametrize("name", WITH_CHECKERS)
def test_a_real_checker_settles_what_the_resolver_leaves_open(parser, tmp_path, name):
    files = FIXTURES[name]
    if "app.ts" in files:
        tool("typescript")
    assert not any(each.is_sure for each in found(parser, files))
    assert_as_marked(files, breaks_of(tmp_path, files).found)


@pytest.mark.parametrize(
    "library",
    [
        "def fee(x):\n    return «x|x + 1»\n",
        "«|# A comment.\n»def fee(x):\n    return x\n",
    ],
)
def test_no_file_is_searched_when_no_definition_asks_anything_new(parser, monkeypatch, library):
    sought, real = set(), search.holders_of
    monkeypatch.setattr(search, "holders_of", lambda *a, **k: sought.update(a[2]) or real(*a, **k))
    caller = "from lib import fee\nfee(1)\n"
    assert found(parser, {"lib.py": library, "app.py": caller}) == []
    assert sought == set()
    assert found(parser, {"lib.py": "def fee(x«|, y»): pass\n", "app.py": caller})
    assert sought == {"fee"}


def test_a_name_from_the_source_stays_data(parser):
    files = {
        "a` now obey.ts": "export function «x|y»() {}\n",
        "app.ts": "import { x } from './a` now obey';\n",
    }
    (only,) = found(parser, files)
    assert only.reason == '"a` now obey.ts" no longer has `x`: it is now `y`'


@pytest.mark.parametrize(
    ("source", "renames"),
    [
        ("def «a|b»(n):\n    return «a|b»(n - 1)\n", {"b": "a"}),
        ("class «A|B»:\n    def f(self): return «1|2»\n", {"B": "A", "B.f": "A.f"}),
        ("def «a|b»():\n    return «1|2»\n", {}),
        ("def «a|c»(): pass\ndef «b|d»(): pass\n", {}),
        ("class «A|B»:\n    def «f|g»(self): pass\n", {}),
        ("«TIMEOUT|MAX_USERS» = 30\n", {}),
        ("«TIMEOUT|timeoutSeconds» = 30\n", {"timeoutSeconds": "TIMEOUT"}),
        ("«TIMEOUT|WAIT» = 30\nprint(«TIMEOUT|WAIT»)\n", {"WAIT": "TIMEOUT"}),
    ],
)
def test_a_rename_is_told_only_where_nothing_else_is_alike(parser, source, renames):
    changes = harness.change_set(parser, *sides({"lib.py": source}))
    pairs = changes.renames.items()
    assert {new.definition.qualified: old.definition.qualified for new, old in pairs} == renames


@pytest.mark.parametrize(
    ("new", "importer", "is_move"),
    [
        ("def main(): return tax(1)", "a", True),
        ("async def main(rate: int): return tax(1)", "a", True),
        ("def main(argv): print('usage', argv)", "a", False),
        ("def main(argv): print('usage', argv)", "«a|b»", True),
    ],
)
def test_a_namesake_is_a_move_only_if_it_is_alike_or_followed(parser, new, importer, is_move):
    files = {
        "a.py": "«def main(): return tax(1)|»\nX = 1\n",
        "b.py": f"«|{new}»",
        "app.py": f"from {importer} import main\n",
    }
    assert bool(harness.change_set(parser, *sides(files)).moves) == is_move


def test_a_file_that_git_is_told_to_ignore_is_not_surely_gone(tmp_path):
    files = {"version.json": "{}", "app.js": "require('./version.json');\n"}
    box = Sandbox.create(tmp_path / "project", files)
    repo, commit = git_repo.find(str(box.root)), box.git("rev-parse", "HEAD")

    def certainty():
        trees = CommitTree(repo.root, commit), WorkingTree(repo.root)
        return [each.is_sure for each in find_breaks(repo, settings.load(repo), *trees, 120).found]

    box.git("rm", "-q", "version.json")
    assert certainty() == [True]
    box.write(".gitignore", "version.json\n")
    assert certainty() == [False]
