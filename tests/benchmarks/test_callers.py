"""The callers benchmark: its truth on small projects, and how it reads and counts answers."""

import json
import sys
from collections import Counter

import pytest

from benchmarks.callers import answers, counting, judges, python_truth, typescript_truth
from benchmarks.callers.answers import Answer, Caller
from benchmarks.callers.truth import Function, Kind, Site
from tests.support.sandbox import Sandbox

PYTHON = {
    "shop.py": """\
from contextlib import contextmanager
class Base:
    def save(self): ...
class Disk(Base):
    def save(self): ...
    @property
    def size(self, size=0): return size
class Game:
    def save(self): ...
@contextmanager
def opened(): yield Disk()
""",
    "direct.py": "from shop import Disk\ndef direct(): 'é😀', Disk().save(), Disk().size\n",
    "by_base.py": "from shop import Base\ndef by_base(store: Base): store.save()\n",
    "untyped.py": "def untyped(store): store.save()\n",
    "passing.py": "from shop import Disk\nlater = [Disk().save]\n",
    "patched.py": "def patched(disk): setattr(disk, 'save', None)\n",
    "other.py": "from shop import Game\ndef other(): Game().save()\n",
    "test_shop.py": """\
import socket, pytest
from shop import opened as open_disk
from untyped import untyped
def test_saving():
    with open_disk() as disk:
        untyped(disk)
def test_only_its_own_server_is_reached():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
    with pytest.raises(OSError, match="no server of these tests"):
        socket.create_connection(address)
@pytest.mark.network
def test_left_out(): assert False
""",
}
TYPESCRIPT = {
    "src/shop.ts": """\
export interface Store { save(): void }
export class Disk implements Store {
  save() { this.#flush() }
  #flush() {}
  get size() { return 0 }
}
export class Game { save() {} }
export default function Badge() { return null }
""",
    "direct.ts": "import { Disk } from './src/shop.js'\nnew Disk().save(); new Disk().size\n",
    "by_base.ts": "import { Store } from './src/shop'\nexport const f = (s: Store) => s.save()\n",
    "untyped.ts": "export const untyped = (store: any) => store.save()\n",
    "passing.ts": "import { Disk } from './src/shop'\nexport const later = [new Disk().save]\n",
    "patched.ts": "export const patched = (disk: object) => Reflect.set(disk, 'save', 0)\n",
    "other.ts": "import { Game } from './src/shop'\nnew Game().save()\n",
    "tests/tsconfig.json": '{"compilerOptions": {"paths": {"shop": ["../src/shop.ts"]}}}',
    "tests/page.tsx": "import Label from 'shop'\nexport const page = <Label />\n",
}
SAVE_SITES = {
    "direct": Kind.CALL,
    "by_base": Kind.BASE,
    "untyped": Kind.UNKNOWN,
    "passing": Kind.VALUE,
    "patched": Kind.UNKNOWN,
    "other": Kind.OTHER,
}


def kinds_by_module(function):
    return {site.path.partition(".")[0]: site.kind for site in function.sites}


@pytest.mark.real
@pytest.mark.slow
def test_pyrefly_and_a_run_of_the_tests_give_the_truth_about_python(tmp_path):
    root = Sandbox.create(tmp_path / "project", PYTHON).root
    programs = judges.install_with_pip(tmp_path / "judges", root, python_truth.CHECKER)
    calls, outcome = python_truth.run_tests(sys.executable, root)
    assert outcome.startswith("2 passed")
    functions = python_truth.functions(programs / "pyrefly", root, list(PYTHON), calls)
    named = {function.qualified_name: function for function in functions}
    assert kinds_by_module(named["Disk.save"]) == SAVE_SITES
    assert named["Disk.save"].calling_files() == {"direct.py", "untyped.py"}
    assert named["Game.save"].calling_files() == {"other.py"}
    assert kinds_by_module(named["Base.save"])["direct"] is Kind.RELATED
    assert kinds_by_module(named["Disk.size"]) == {"direct": Kind.CALL, "shop": Kind.OTHER}
    assert named["opened"].files(Kind.CALL) == {"test_shop.py"}
    assert named["opened"].files_that_ran_it() == {"test_shop.py"}


@pytest.mark.real
@pytest.mark.slow
def test_the_javascript_compiler_gives_the_truth_about_typescript(tmp_path):
    copy = Sandbox.create(tmp_path / "project", TYPESCRIPT)
    functions, judged_by = judges.truth_about(copy, tmp_path / "judges", [])
    named = {function.qualified_name: function for function in functions}
    assert judged_by == typescript_truth.CHECKER
    assert kinds_by_module(named["Disk.save"]) == SAVE_SITES
    assert named["Disk.#flush"].calling_files() == {"src/shop.ts"}
    assert named["Disk.size"].calling_files() == {"direct.ts"}
    assert named["Badge"].calling_files() == {"tests/page.tsx"}


SAVE = Function(
    "shop.py",
    "save",
    "Disk.save",
    [(5, 7)],
    [
        Site("shop.py", 6, 6, Kind.CALL),
        Site("direct.py", 2, 3, Kind.CALL),
        Site("direct.py", 9, 9, Kind.OTHER),
        Site("ran.py", 1, 1, Kind.UNKNOWN, ran=True),
        Site("untyped.py", 1, 1, Kind.UNKNOWN),
        Site("other.py", 1, 1, Kind.OTHER),
    ],
)


def counted(answer):
    cases = []
    return counting.count(SAVE, answer, cases.append), cases


def impact(*callers, **fields):
    items = [{"id": n, "name": n, "filePath": p, "relationType": "CALLS"} for p, n in callers]
    body = {**fields, "risk": "LOW", "epistemic": "exact", "byDepth": {"1": items}}
    return f"{json.dumps(body, indent=2)}\n\n---\n**Next:** Review"


@pytest.mark.parametrize(
    ("told", "silent"),
    [({}, 1), ({"admits_gaps": True}, 0), ({"possible_files": {"ran.py"}}, 0)],
)
def test_a_lacking_file_is_silent_unless_the_answer_says_so(told, silent):
    counts, cases = counted(Answer((Caller("direct.py", "direct"),), **told))
    assert (counts["confirmed named"], counts["confirmed"]) == (1, 1)
    assert (counts["lacking"], counts["silent"]) == (1, silent)
    assert [case.rpartition(" ")[2] for case in cases] == ["ran.py:1"]


def test_an_added_caller_is_judged_by_its_line_or_else_by_its_file():
    lines = {"right": 2, "wrong": 9, "elsewhere": 30}
    added = [{"filePath": "direct.py", "name": name, "line": line} for name, line in lines.items()]
    bare = [("ran.py", "old")]
    new = [("direct.py", name) for name in lines]
    new += [("untyped.py", "cut"), ("other.py", "cut"), ("never.py", "cut")]
    text = impact(*bare, *new, gitnexusKit={"complete": False, "added": added})
    counts, _ = counted(answers.of_kit(text, impact(*bare)))
    assert Counter({key: n for key, n in counts.items() if key.startswith("added")}) == {
        "added": 6,
        "added calls": 1,
        "added unsettled": 2,
        "added false": 3,
    }
    assert (counts["false files"], counts["files"], counts["complete"]) == (2, 5, 0)


def test_an_answer_that_the_kit_left_alone_is_not_called_complete_and_stays_silent():
    text = impact(("direct.py", "direct"))
    counts, _ = counted(answers.of_kit(text, text))
    assert (counts["complete"], counts["silent"]) == (0, 1)


def test_only_the_asked_definition_of_codegraph_counts():
    text = (
        "**Callers of save — 2 distinct definitions (narrow with `file`)**\n\n"
        "**Disk::save** (method) — shop.py:5\n- direct (function) - direct.py:2\n\n"
        "**Game::save** (method) — shop.py:9\n- other (function) - other.py:1"
    )
    assert answers.of_codegraph(text, SAVE).files == {"direct.py"}
