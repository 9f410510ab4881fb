"""What the report says of each changed definition: moves, its callers' fate, and its tests."""

import pytest

from gitnexus_kit import settings
from gitnexus_kit.branch import sides
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.impact import build, markdown
from tests.impact.helpers import changes
from tests.live.project import replace
from tests.support.sandbox import Sandbox

DUTY = "def duty(x):\n    rate = 2\n    return x * rate\n"
CART = (
    "class Cart:\n    def add(self):\n        return 1\n\n    def drop(self):\n        return 2\n"
)
KEEP = "def keep():\n    pass\n"


def user(name, call="duty(1)", module="tax"):
    return f"from {module} import {call.partition('(')[0]}\n\n\ndef {name}():\n    return {call}\n"


@pytest.fixture
def report_of(tmp_path):
    def report_of(before, after, skip=(), **configured):
        box = Sandbox.create(tmp_path / "other", before)
        box.configure(**configured)
        for path, text in after.items():
            box.git("rm", "-q", path) if text is None else box.write(path, text)
        repo = git_repo.find(str(box.root))
        index = indexes_in_use(repo, settings.load(repo))[0]
        return build.report(index, sides.of_branch(repo, None), skip)

    return report_of


def symbol(report, name):
    (found,) = (each for each in report.as_json()["symbols"] if each["qualifiedName"] == name)
    return found


def statuses(report, name):
    direct = [caller for caller in symbol(report, name)["callers"] if caller["depth"] == 1]
    return {caller["qualifiedName"]: caller["status"] for caller in direct}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"tax.py": CART, "fee.py": DUTY}, {"duty": "moved"}),
        ({"tax.py": CART + DUTY.replace("duty", "levy")}, {"levy": "renamed"}),
        ({"tax.py": CART, "fee.py": DUTY.replace("duty", "levy")}, {"levy": "renamed"}),
        ({"tax.py": CART, "fee.py": "def _duty():\n    pass\n"}, {"_duty": "renamed"}),
        ({"tax.py": DUTY, "cart.py": CART}, {"Cart": "moved"}),
        ({"tax.py": CART.replace("Cart", "Bag") + DUTY}, {"Bag": "renamed"}),
        (
            {"tax.py": DUTY, "cart.py": CART.replace("2", "3")},
            {"Cart": "moved", "Cart.drop": "body"},
        ),
        ({"tax.py": None, "levy.py": CART + DUTY}, {"Cart": "moved", "duty": "moved"}),
        ({"tax.py": CART, "fee.py": KEEP}, {"duty": "removed", "keep": "added"}),
    ],
)
def test_a_move_or_a_rename_is_one_change(report_of, after, expected):
    report = report_of({"tax.py": CART + DUTY}, after)
    assert (changes(report.as_json()), report.top_level) == (expected, [])


def test_a_move_tells_updated_callers_from_forgotten_ones(report_of):
    before = {"tax.py": DUTY + KEEP, "a.py": user("a"), "b.py": user("b"), "c.py": user("c")}
    after = {
        "tax.py": KEEP,
        "fee.py": DUTY.replace("2", "3"),
        "a.py": user("a", module="fee"),
        "c.py": "def c():\n    return 1\n",
        "d.py": user("d", module="fee"),
    }
    report = report_of(before, after)
    assert statuses(report, "duty") == {"a": "updated", "b": "broken", "c": "lost", "d": "new"}
    duty = symbol(report, "duty")
    assert duty["was"] == {"qualifiedName": "duty", "path": "tax.py", "line": 1}
    assert (duty["alsoChanged"], duty["directCallers"]) == ("body", 3)
    assert all("duty" in use["reason"] for use in report.as_json()["broken"])
    text = markdown.render(report)
    assert "moved from `tax.py`, body changed\n  - 1 direct caller, broken: `b` (`b.py`:5)" in text


def test_a_caller_that_moves_along_is_neither_updated_nor_lost(report_of):
    code = DUTY + "def twice():\n    return duty(2)\nduty(3)\n"
    report = report_of({"tax.py": code}, {"tax.py": None, "fee.py": code})
    assert statuses(report, "duty")["twice"] == "unchanged"
    assert "lost" not in statuses(report, "duty").values()


def test_a_caller_is_updated_only_if_its_call_was(report_of):
    before = {"tax.py": DUTY, "a.py": user("a"), "b.py": user("b"), "c.py": user("c")}
    after = {
        "tax.py": DUTY.replace("(x)", "(x, y=0)"),
        "a.py": user("a", "duty(\n        1,\n        2,\n    )"),
        "b.py": user("b", "duty(\n        1,\n    ) + 5"),
    }
    expected = {"a": "updated", "b": "unchanged", "c": "unchanged"}
    assert statuses(report_of(before, after), "duty") == expected


def test_a_new_parameter_is_named_and_breaks_only_the_forgotten_caller(report_of):
    before = {"tax.py": DUTY, "a.py": user("a"), "b.py": user("b")}
    after = {"tax.py": DUTY.replace("(x)", "(x, y)"), "a.py": user("a", "duty(1, 2)")}
    report = report_of(before, after)
    assert statuses(report, "duty") == {"a": "updated", "b": "broken"}
    assert [(use.path, use.line, use.kind) for use in report.broken] == [("b.py", 5, "call")]
    assert "signature changed (adds `y`)" in markdown.render(report)


def test_direct_callers_are_counted_apart_from_indirect_ones_and_from_tests(report_of):
    before = {
        "tax.py": DUTY,
        "a.py": user("a"),
        "b.py": user("b", "a()", "a"),
        "c.py": user("c", "a()", "a"),
        "test_tax.py": user("test_duty"),
    }
    duty = symbol(report_of(before, {"tax.py": DUTY.replace("2", "3")}), "duty")
    assert (duty["directCallers"], duty["indirectCallers"], duty["tested"]) == (1, 2, "yes")


PYTHON_TESTS = """\
import pytest
from tax import duty
LIMIT = duty(0)
duty(1)
@pytest.fixture
def test_data():
    return duty(2)
def helper():
    return duty(3)
def test_through_helper():
    def inner():
        return helper()
class TestTax:
    def setup_method(self):
        duty(4)
    def test_direct(self):
        duty(5)
"""
SCRIPT_TESTS = """\
import {duty} from '../tax';
const limit = duty(0);
function helper() { return duty(1); }
describe('tax', () => {
\tbeforeEach(() => { duty(2); });
\tit('is due', () => {
\t\tconst inner = () => duty(3);
\t});
\tit.skip('is skipped', () => { duty(4); });
\ttest.each([1, 2])("through a helper", () => { helper(); });
\tit(
\t\t'has a long title',
\t\t() => { duty(5); },
\t);
\tit('is about something else', () => {});
\tafterEach(() => { duty(6); });
});
"""
GO_TESTS = """\
package tax
func helper() { Duty() }
func TestMain(m *testing.M) { Duty() }
func TestDue(t *testing.T) { helper() }
"""
JAVA_TESTS = """\
class TaxTest {
  @BeforeEach void setUp() { Tax.duty(); }
  @Test
  void isDue() { Tax.duty(); }
}
"""


@pytest.mark.parametrize(
    ("path", "code", "test_path", "tests", "expected"),
    [
        ("tax.py", DUTY, "tests/test_tax.py", PYTHON_TESTS, {"test_direct", "test_through_helper"}),
        ("tax.py", DUTY, "tests/conftest.py", PYTHON_TESTS, set()),
        (
            "tax.ts",
            "export function duty(x: number) { return 2; }\n",
            "test/tax.ts",
            SCRIPT_TESTS,
            {"is due", "through a helper", "has a long title"},
        ),
        ("tax.go", "package tax\nfunc Duty() { print(2) }\n", "tax_test.go", GO_TESTS, {"TestDue"}),
        (
            "Tax.java",
            "class Tax { static int duty() { return 2; } }",
            "TaxTest.java",
            JAVA_TESTS,
            {"isDue"},
        ),
    ],
    ids=["python", "conftest", "typescript", "go", "java"],
)
def test_only_real_tests_are_listed(report_of, path, code, test_path, tests, expected):
    (duty,) = report_of({path: code, test_path: tests}, {path: code.replace("2", "3")}).symbols
    assert {test.name for test in duty.tests} == expected


MUCH_USED = {"tax.py": DUTY, "a.py": user("a"), "b.py": user("b"), "c.py": user("c")}
CHAIN = {f"m{n + 1}.py": user(f"m{n + 1}", f"m{n}()", f"m{n}") for n in range(10)}
MANY_WITH_A = {f"n{n}.py": "a = 1\n" for n in range(61)}
WITH_DUTY = "from tax import duty\n"


@pytest.mark.parametrize(
    ("more", "tested"),
    [
        ({"test_x.py": "def test_x():\n    pass\n"}, "no"),
        ({**CHAIN, "m0.py": user("m0"), "test_x.py": user("test_x", "m10()", "m10")}, "yes"),
        (
            {
                "d.py": WITH_DUTY + "class D:\n    def pay(self):\n        duty(1)\n",
                "test_x.py": "def test_x(thing):\n    thing.pay()\n",
            },
            "possibly",
        ),
        (
            {
                "d.py": WITH_DUTY + "class D:\n    def __len__(self):\n        return duty(1)\n",
                "test_x.py": "from d import D\ndef test_x():\n    len(D())\n",
            },
            "possibly",
        ),
        (
            {
                "d.py": WITH_DUTY + "app = App()\n@app.route('/')\ndef home():\n    duty(1)\n",
                "test_x.py": "from d import app\ndef test_x():\n    app.get('/')\n",
            },
            "possibly",
        ),
        ({"conftest.py": WITH_DUTY + "@fixture\ndef rate():\n    return duty(1)\n"}, "possibly"),
        ({"fast.pyx": "from a import a\n"}, "unknown"),
        ({**MANY_WITH_A, "test_x.py": user("test_x", "a()", "a")}, "possibly"),
    ],
    ids=["none", "far", "untyped", "operator", "route", "fixture", "unparsed", "common name"],
)
def test_no_test_is_said_only_where_that_is_known(report_of, more, tested):
    report = report_of(MUCH_USED | more, {"tax.py": DUTY.replace("2", "3")})
    duty = symbol(report, "duty")
    assert (duty["tested"], duty["untested"]) == (tested, tested == "no")
    text = markdown.render(report)
    assert ("reached by no test" in text) == (tested == "no")
    assert ("not known to be tested" in text) == (tested in ("possibly", "unknown"))


def test_fail_on_untested_fails_for_what_it_could_not_search_until_that_is_skipped(live):
    live.write("fast.pyx", "from cli import main\n")
    live.commit()
    replace(live, "lib/content.py", "len(data)", "len(data) + 1")
    done = live.kit("impact", "--fail-on", "untested", check=False)
    assert (done.returncode, "could not be searched" in done.stderr) == (1, True)
    assert "fast.pyx" in done.stdout
    live.kit("impact", "--fail-on", "untested", "--skip", "*.pyx")
