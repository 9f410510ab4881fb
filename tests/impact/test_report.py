import pytest
from markdown_it import MarkdownIt

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.impact import markdown
from gitnexus_kit.impact.report import BrokenUse, Caller, Origin, Report, Symbol
from gitnexus_kit.text import quote
from tests.analysis import harness
from tests.engines.rigs import GITNEXUS, PYTHON_ENGINES, name_of
from tests.impact.helpers import broken, callers, changes, report
from tests.live.conftest import write_symbol_table
from tests.live.project import NEW_CALLER, replace
from tests.support.sandbox import Sandbox

TEST = "from cli import main\n\n\ndef test_main():\n    assert main()\n"


def test_each_kind_of_change_is_listed_and_comments_are_none(live):
    live.git("checkout", "-qb", "topic")
    replace(live, "lib/content.py", "len(data)", "len(data) + 1")
    replace(live, "api.py", "def upload(data)", "def upload(data, retries=0)")
    live.commit()
    replace(live, "alone.py", "def alone", "def lonely")
    replace(live, "job.py", "    store.save()", "    # why\n    store.save(  )")
    found = report(live)
    expected = {"peek": "body", "upload": "signature", "lonely": "renamed"}
    assert (changes(found), found["broken"], found["leftOut"]) == (expected, [], [])


def test_callers_go_three_deep_and_say_where_they_come_from(live):
    replace(live, "lib/content.py", "len(data)", "len(data) + 1")
    live.write("size.py", NEW_CALLER)
    assert callers(report(live), "peek") == {
        ("encode", 1, "graph"),
        ("size", 1, "name"),
        ("upload", 2, "graph"),
        ("main", 3, "graph"),
    }


def test_a_much_used_symbol_is_untested_until_a_test_reaches_it(live):
    replace(live, "lib/content.py", "len(data)", "len(data) + 1")
    live.kit(
        "note",
        "add",
        "--kind",
        "gotcha",
        "--title",
        "Peek first",
        "--anchor",
        "lib/content.py::peek",
    )
    failed = live.kit("impact", "--fail-on", "untested", check=False)
    assert failed.returncode == 1
    assert "Peek first" in failed.stdout
    live.write("tests/test_cli.py", TEST)
    assert "tests: test_main" in live.kit("impact", "--fail-on", "untested").stdout


def test_broken_uses_lead_and_fail_the_command(live):
    replace(live, "api.py", "def upload", "def send")
    done = live.kit("impact", "--fail-on", "broken", check=False, env={"COLUMNS": "80"})
    assert done.returncode == 1
    assert done.stdout.index("cli.py:5: ") < done.stdout.index("renamed from upload")
    assert "1 direct caller, broken: main (cli.py:5)" in done.stdout
    assert "No longer used" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80


PY = {"a.py": "def gone():\n    pass\n", "b.py": "from a import gone\n\ngone()\n"}
TS = {"a.ts": "export function gone() {}\n", "b.ts": "import { gone } from './a'\ngone()\n"}
GO = {"p/a.go": "package p\nfunc gone() {}\n", "p/b.go": "package p\nfunc f() { gone() }\n"}
JAVA = {
    "A.java": "class A { static void gone() {} }",
    "B.java": "class B { void f() { A.gone(); } }",
}
DEFAULT = {"a.ts": "export default function page() {}\n", "b.ts": "import p from './a'\np()\n"}
ERRORS = {"go.mod": "module x.org/m\n", "errors/e.go": "package errors\nfunc New() {}\n"}
CALLER = "class A:\n    def f(self): self.gone()\n"
METHOD = {"a.py": "class A:\n    def gone(self): pass\n    def f(self): self.gone()\n"}


@pytest.mark.parametrize(
    ("files", "edits", "where"),
    [
        (PY, {"a.py": ""}, "b.py"),
        (PY, {"a.py": None}, "b.py"),
        ({"p/a.py": PY["a.py"], "b.py": "import p.a\np.a.gone()\n"}, {"p/a.py": ""}, "b.py"),
        (PY, {"a.py": "from c import gone\n", "c.py": PY["a.py"]}, None),
        (PY, {"a.py": "gone = print\n"}, None),
        (PY, {"a.py": "", "b.py": "def f(gone):\n    gone()  # gone\n"}, None),
        ({"utils.py": "", "b.py": "from django.utils import gone\n"}, {"utils.py": None}, None),
        ({**PY, "a.pyi": PY["a.py"]}, {"a.pyi": ""}, None),
        (PY, {"a.py": "", "b.py": "try:\n  from a import gone\nexcept ImportError:\n  0\n"}, None),
        ({"a.py": "gone = 5\nrun(gone=gone)\n"}, {"a.py": "run(gone=5)\n"}, None),
        ({"a.py": "gone = 5\nrun(gone)\n"}, {"a.py": "run(gone)\n"}, "a.py"),
        ({"a.py": "gone = 5\n"}, {"a.py": "with x() as gone:\n    run(gone)\n"}, None),
        ({**METHOD, "b.py": "class B:\n    def gone(self): pass\n"}, {"a.py": CALLER}, "a.py"),
        ({**METHOD, "b.py": "class B(A):\n    def gone(self): pass\n"}, {"a.py": CALLER}, None),
        ({**METHOD, "b.py": CALLER.replace("A:", "A(dict):")}, {"a.py": "class A: pass\n"}, None),
        (ERRORS, {"errors/e.go": None, "m.go": 'package m\nimport "x.org/pkg/errors"\n'}, None),
        (TS, {"a.ts": "function gone() {}\n"}, "b.ts"),
        (TS, {"a.ts": "function gone() {}\nexport { gone }\n"}, None),
        (DEFAULT, {"a.ts": "function page() {}\nexport default memo(page)\n"}, None),
        (TS, {"a.ts": "export const other = 1\n"}, "b.ts"),
        (TS, {"a.ts": "export * from './c'\n", "c.ts": TS["a.ts"]}, None),
        (GO, {"p/a.go": "package p\n"}, "p/b.go"),
        (GO, {"p/a.go": None, "p/c.go": GO["p/a.go"]}, None),
        (JAVA, {"A.java": "class A {}"}, "B.java"),
        (JAVA, {"A.java": "class A extends Base {}"}, None),
        (METHOD, {"a.py": CALLER}, "a.py"),
    ],
)
def test_what_is_broken_and_what_only_looks_so(tmp_path, files, edits, where):
    box = Sandbox.create(tmp_path / "other", files)
    for path, text in edits.items():
        box.git("rm", "-q", path) if text is None else box.write(path, text)
    assert broken(report(box)) == ({("gone", where)} if where else set())


@pytest.mark.real
@pytest.mark.parametrize("rig", [GITNEXUS, *PYTHON_ENGINES], ids=name_of)
def test_an_index_of_the_base_and_one_of_the_branch_name_the_same_callers(box, rig, monkeypatch):
    rig.build(box, monkeypatch)
    box.git("checkout", "-qb", "topic")
    replace(box, "lib/content.py", "len(data)", "len(data) + 1")
    box.write("size.py", NEW_CALLER)
    box.commit()
    runs = rig.runs(box)
    from_base = callers(report(box), "peek")
    assert rig.runs(box) == runs
    box.kit("refresh")
    from_branch = callers(report(box), "peek")
    assert {("encode", 1, "graph"), ("size", 1, "name")} <= from_base
    assert {one[:2] for one in from_base} == {one[:2] for one in from_branch}
    assert {one[2] for one in from_branch} == {"graph"}


REPORTED = harness.load("reported")


@pytest.mark.parametrize("name", REPORTED)
def test_a_use_that_an_engine_may_not_link_is_a_caller(tmp_path, name):
    fixture = REPORTED[name]
    box = Sandbox.create(tmp_path / "other", fixture["before"])
    for path, text in fixture["after"].items():
        box.write(path, text)
    (symbol,) = report(box)["symbols"]
    assert sorted(caller["name"] for caller in symbol["callers"]) == fixture["users"]
    assert [test["name"] for test in symbol["tests"]] == sorted({"adds_up"} & {*fixture["users"]})


def test_a_call_on_an_object_of_unknown_type_is_possible_and_no_caller(live):
    replace(live, "bases.py", "pass\n\n\nclass Cloud", "return 1\n\n\nclass Cloud")
    live.write("any.py", "def keep(thing):\n    thing.save()\n")
    found = report(live)
    (symbol,) = (each for each in found["symbols"] if each["name"] == "save")
    assert symbol["possibleCallers"] == [{"name": "keep", "path": "any.py", "line": 2}]
    assert callers(found, "save") == {("run", 1, "graph")}
    assert "1 possible caller: any.py:2" in live.kit("impact").stdout


def test_a_checker_settles_possible_callers_and_its_absence_is_said(tmp_path):
    files = {
        "disks.py": "class Disk:\n    def save(self):\n        return 1\n"
        "class Cloud:\n    def save(self):\n        return 2\n",
        "job.py": "from disks import Cloud, Disk\n"
        "def on_disk(all: dict[str, list[Disk]]):\n    all.copy()['a'].pop().save()\n"
        "def in_cloud(all: dict[str, list[Cloud]]):\n    all.copy()['a'].pop().save()\n",
    }
    box = Sandbox.create(tmp_path / "other", files)
    replace(box, "disks.py", "return 1", "return 3")
    found = report(box)
    assert callers(found, "save") == {("on_disk", 1, "name")}
    assert found["symbols"][0]["possibleCallers"] == []
    box.configure(typeCheckers={"python": "no-such-server"})
    found = report(box)
    assert [each["line"] for each in found["symbols"][0]["possibleCallers"]] == [3, 5]
    assert "no-such-server" in found["leftOut"][-1]


def test_a_link_of_the_graph_that_a_checker_refutes_is_no_caller(box):
    replace(box, "job.py", "from store import Store", "from bases import Cloud as Store")
    box.commit()
    box.use_standin()
    box.index()
    write_symbol_table(box)  # in which `run` calls `Disk.save`
    replace(box, "bases.py", "pass\n\n\nclass Cloud", "return 1\n\n\nclass Cloud")
    assert callers(report(box), "save") == set()
    box.configure(typeCheckers={"python": "off"})
    assert callers(report(box), "save") == {("run", 1, "graph")}


def test_a_default_export_and_code_outside_definitions(tmp_path):
    box = Sandbox.create(tmp_path / "other", {**DEFAULT, "c.js": "app.get('/', () => 1)\n"})
    box.write("a.ts", "export default function page() { return 2 }\n")
    box.write("c.js", "app.get('/', () => 2)\n")
    found = report(box)
    assert (changes(found), found["topLevel"]) == ({"page": "body"}, ["c.js"])
    assert "c.js" in box.kit("impact").stdout
    box.write("a.ts", "export function page() {}\n")
    assert broken(report(box)) == {("default", "b.ts"), ("p", "b.ts")}


def test_without_an_index_it_says_so_and_reads_the_source(box):
    replace(box, "lib/content.py", "len(data)", "0")
    found = report(box)
    assert callers(found, "peek") == {
        ("encode", 1, "name"),
        ("upload", 2, "name"),
        ("main", 3, "name"),
    }
    assert "gitnexus-kit refresh" in found["leftOut"][0]


def test_a_file_that_does_not_parse_is_named(live):
    live.write("api.py", "def upload(:\n")
    text = live.kit("impact").stdout
    assert "as far as could be told" in text
    assert "api.py" in text


def test_an_unknown_base_and_a_shallow_clone_are_named(box, tmp_path):
    assert "names no commit" in box.kit("impact", "--base", "nope", check=False).stderr
    box.git("checkout", "-qb", "topic")
    box.commit()
    box.git("clone", "-q", "--depth=1", "--no-single-branch", box.root.as_uri(), tmp_path / "thin")
    done = Sandbox(tmp_path / "thin").kit("impact", "--base", "origin/main", check=False)
    assert done.returncode
    assert "shallow clone" in done.stderr


@pytest.mark.parametrize(
    "name",
    [
        "`@all`",
        "<img src=x>",
        "a\n# b",
        "[x](y)",
        '"]; click n0 call x()',
        "```",
        "|*_",
        "@all #1",
        "a'b\"c",
    ],
)
def test_names_and_paths_stay_text_in_markdown(name):
    def shape(text):
        caller = Caller(text, f"{text}2", text, 1, 1, "graph", text)
        symbol = Symbol(text, text, "function", text, 1, "renamed", Origin(text, text, 1))
        symbol.callers = symbol.tests = [caller]
        reason = f"{quote(text)} no longer has {code(text)}"
        uses = [BrokenUse(text, text, 1, text, "gone", reason)]
        made = Report("0" * 40, text, "gitnexus", 1, [symbol], uses, [reason], uses)
        tokens = MarkdownIt().parse(markdown.render(made))
        (diagram,) = (token.content for token in tokens if token.type == "fence")
        kinds = [each.type for token in tokens for each in (token, *(token.children or ()))]
        return kinds, [diagram.count(mark) for mark in '"<[`\n']

    assert shape(name) == shape("pl.ain")
