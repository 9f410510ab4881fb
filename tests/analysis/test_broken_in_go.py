"""What the kit's checker for Go adds to the resolver. The marks are those of test_broken.py."""

import os
import re
import zipfile

import pytest

from gitnexus_kit.branch import gaps
from gitnexus_kit.checkers import go_checker
from tests.analysis.test_broken import assert_as_marked, breaks_of, sides
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.real

MODULE = {"go.mod": "module shop\n\ngo 1.20\n\nrequire example.invalid/absent v1.0.0\n"}
RETYPED = {
    **MODULE,
    "tax/tax.go": """package tax
type Rate struct { Percent «int|string» }
type Hook func(«int|string»)
type List[T any] struct { Items []T }
type Counts = List[«int64|int»]
func Round(x «int|float64») {}
""",
    "tax/gone.go": "«package tax\nfunc Fee(x int) {}|»",
    "tax/new.go": "«|package tax\nfunc Fee(x []int) {}»",
    "app.go": """package shop
import ("example.invalid/absent"; "shop/tax")
var rate = tax.Rate{Percent: 1} // BROKEN: `Rate` in tax/tax.go has other types, and go/types
var hook tax.Hook = func(int) {} // BROKEN
var counts = tax.Counts{Items: []int64{}} // BROKEN
var old = tax.Rate{Percent: 1.5}
func run() {
    tax.Round(1)
    tax.Round(absent.Value)
    tax.Fee(1) // BROKEN
}
""",
}
# Each of these compiles before the change, and `go vet` then fails at the marked lines.
COMPILED = {
    "tests inside and outside the package": {
        "go.mod": "module shop\n\ngo 1.20\n",
        "tax/tax.go": "package tax\ntype Rate struct { Percent «int|string» }\n",
        "tax/export_test.go": "package tax\nfunc Usual() Rate { return Rate{} }\n",
        "bill/bill.go": 'package bill\nimport "shop/tax"\nfunc Add(«tax.Rate|*tax.Rate») {}\n',
        "tax/tax_test.go": """package tax_test
import ("shop/bill"; "shop/tax")
var usual = tax.Usual()
func run() {
    bill.Add(«usual|&usual»)
    usual.Percent = 1 // BROKEN
}
""",
    },
    "a workspace": {
        "go.work": "go 1.20\nuse (\n.\n./lib\n)\n",
        "go.mod": "module shop\n\ngo 1.20\n",
        "lib/go.mod": "module example.invalid/lib\n\ngo 1.20\n",
        "lib/lib.go": "package lib\nvar Limit = «1|`1`»\n",
        "app.go": 'package shop\nimport "example.invalid/lib"\nvar n int = lib.Limit // BROKEN\n',
    },
    "a vendored library, and a go.mod that changes too": {
        "go.mod": "module shop\n\ngo 1.20\n\nrequire example.invalid/log v1.0.0\n«|// why\n»",
        "vendor/modules.txt": "# example.invalid/log v1.0.0\n## explicit\nexample.invalid/log\n",
        "vendor/example.invalid/log/log.go": "package log\nfunc New() *int { return nil }\n",
        "cart.go": "package shop\ntype Cart struct { Log «*int|func()» }\n",
        "app.go": """package shop
import "example.invalid/log"
var cart = Cart{Log: log.New()} // BROKEN
""",
    },
    "a package under another name": {
        "go.mod": "module shop\n\ngo 1.20\n",
        "tax/tax.go": "package «tax|duty»\nvar Rate = 1\n",
        "app.go": 'package shop\nimport "shop/tax"\nvar rate = tax.Rate // BROKEN\n',
    },
    "another import of the same name": {
        "go.mod": "module shop\n\ngo 1.20\n",
        "page.go": 'package shop\nimport "«text|html»/template"\nvar Page template.Template\n',
        "app.go": """package shop
import "text/template"
var page template.Template = Page // BROKEN
""",
    },
    "the standard library": {
        "go.mod": "module shop\n\ngo 1.20\n",
        "cart.go": """package shop
import "net/http"
type Cart struct{}
func (Cart) ServeHTTP(http.ResponseWriter, «*http.Request|http.Request») {}
""",
        "app.go": 'package shop\nimport "net/http"\nvar handler http.Handler = Cart{} // BROKEN\n',
    },
}
FOR_OTHER_BUILDS = {
    **MODULE,
    "rate.go": "package shop\ntype Rate struct { Percent «int|string» }\n",
    "a_windows_arm64.go": "package shop\nvar a = Rate{Percent: 1} // BROKEN\n",
    "b.go": "//go:build special && !linux\n\npackage shop\nvar b = Rate{Percent: 1} // BROKEN\n",
    "c.go": 'package shop\nimport "C"\nvar c, n = Rate{Percent: 1}, C.count() // BROKEN\n',
    "d.go": "//go:build !cgo\n\npackage shop\nvar c = Rate{Percent: 1} // BROKEN\n",
    "gen.go": """//go:build ignore

package main
import "shop"
var rate = shop.Rate{Percent: 1} // BROKEN
""",
    "moved.go": "package shop\n//line grammar.y:90\nvar m = Rate{Percent: 1} // BROKEN\n",
}
BUILT_APART = {
    **MODULE,
    "rate.go": "package shop\ntype Rate struct { Percent «int|string» }\n",
    "testdata/a.go": 'package a\nimport "shop"\nvar a = shop.Rate{Percent: 1} // POSSIBLE\n',
    "b/go.mod": "module b\nrequire shop v1.0.0\n",
    "b/b.go": 'package b\nimport "shop"\nvar b = shop.Rate{Percent: 1} // POSSIBLE\n',
    "c/go.mod": "module c\nrequire shop v1.0.0\nreplace shop => ../\n",
    "c/c.go": 'package c\nimport "shop"\nvar c = shop.Rate{Percent: 1} // BROKEN\n',
}
FOR_OTHER_SYSTEMS = {
    **MODULE,
    "open_linux.go": "package shop\ntype mode «int|string»\nvar usual mode = «1|``»\n",
    "open_windows.go": "package shop\ntype mode int\n",
    "use_windows.go": "package shop\nvar usual mode = 1\n",
    "never.go": "//go:build linux && windows\n\npackage shop\nvar special mode\n",
}
FROM_A_MISSING_LIBRARY = {
    **MODULE,
    "store/first.go": 'package store\nimport _ "example.invalid/absent"\n',
    "store/store.go": """package store
import "example.invalid/absent"
type Store interface { «Load()|absent.Loader» }
type Disk struct { «Size int|absent.Disk» }
func Each(visit func(«int|absent.Number»)) { absent.Run() }
""",
    "app.go": """package shop
import "shop/store"
func run(all []store.Store, disks []store.Disk) {
    store.Each(func(int) {})
    all[0].Load()
    _ = disks[0].Size
}
""",
}
HALF_EDITED = {
    **MODULE,
    "rate.go": "package shop\ntype Rate struct { Percent «int }|string\nfunc (»\n",
    "app.go": "package shop\nvar rate = Rate{Percent: 1}\n",
}
WITHOUT_A_MODULE = {
    "tagged.go": """//go:build special

package shop
type Cart struct{}
«func (Cart) Total() {}|»
func run(all []Cart) { all[0].Total() }
""",
    "total.go": "«|//go:build special\n\npackage shop\nfunc (Cart) Total() {}»",
}


@pytest.fixture
def checked(tmp_path, built_go_checker):
    return lambda files, **chosen: breaks_of(tmp_path, files, **chosen)


@pytest.mark.parametrize(
    "files",
    [RETYPED, FOR_OTHER_BUILDS, BUILT_APART],
    ids=["one build", "other builds", "built apart"],
)
def test_new_type_errors_are_breaks_and_old_ones_are_not(checked, files):
    breaks = checked(files)
    assert_as_marked(files, breaks.found)
    assert not breaks.unchecked


def assert_go_agrees(folder, files, breaks):
    before, after = sides(files)
    box = Sandbox.create(folder / "for go", before)
    box.run("go", "vet", "./...")
    for path, text in after.items():
        box.write(path, text)
    said = box.run("go", "vet", "./...", check=False).stderr
    refused = set(re.findall(r"([\w/]+\.go):(\d+):\d+: ", said.replace("./", "")))
    assert refused == {(each.path, str(each.line)) for each in breaks.sure}


@pytest.mark.parametrize("name", COMPILED)
def test_the_breaks_are_what_go_itself_refuses(checked, tmp_path, name):
    breaks = checked(COMPILED[name])
    assert_as_marked(COMPILED[name], breaks.found)
    assert_go_agrees(tmp_path, COMPILED[name], breaks)


def test_a_library_is_read_where_go_has_downloaded_it(checked, tmp_path):
    releases = tmp_path / "proxy/example.invalid/!fork/log/@v"
    releases.mkdir(parents=True)
    (releases / "v1.2.0.info").write_text('{"Version": "v1.2.0"}')
    (releases / "v1.2.0.mod").write_text("module example.invalid/log\n")
    with zipfile.ZipFile(releases / "v1.2.0.zip", "w") as archive:
        source = "package log\nfunc New() *int { return nil }\n"
        archive.writestr("example.invalid/Fork/log@v1.2.0/log.go", source)
    files = dict(COMPILED["a vendored library, and a go.mod that changes too"])
    files = {path: text for path, text in files.items() if not path.startswith("vendor/")}
    files["go.mod"] += "replace example.invalid/log => example.invalid/Fork/log v1.2.0\n"
    from_folder = {"GOPROXY": (tmp_path / "proxy").as_uri(), "GOSUMDB": "off"}
    downloading = Sandbox.create(tmp_path / "downloading", sides(files)[0])
    downloading.run("go", "mod", "download", "-modcacherw", env=from_folder)
    assert_as_marked(files, checked(files).found)


@pytest.mark.parametrize(
    ("files", "unchecked"),
    [
        pytest.param(FOR_OTHER_SYSTEMS, {"never.go"}, id="other systems"),
        pytest.param(FROM_A_MISSING_LIBRARY, set(), id="missing library"),
        pytest.param(HALF_EDITED, {"rate.go"}, id="half edited"),
        pytest.param(WITHOUT_A_MODULE, set(), id="no module"),
    ],
)
def test_what_the_checker_cannot_see_makes_no_break(checked, files, unchecked):
    breaks = checked(files)
    assert breaks.sure == []
    assert {file.path for file in breaks.unchecked} == unchecked


def test_the_errors_do_not_come_from_a_server_that_the_user_names(checked):
    assert_as_marked(RETYPED, checked(RETYPED, typeCheckers={"go": ["absent-server"]}).sure)


def test_switched_off_it_is_not_missed(checked):
    breaks = checked(RETYPED, typeCheckers={"go": "off"})
    assert not breaks.unchecked and not any("go/types" in each.reason for each in breaks.found)


def test_a_project_for_a_newer_go_is_named_as_not_checked(checked):
    breaks = checked({**RETYPED, "go.mod": "module shop\n\ngo 1.999.0\n"})
    (said,) = gaps.in_words(breaks)
    assert "go.mod needs Go 1.999.0" in said and "app.go" in said


def test_without_the_checker_the_files_are_named_as_not_checked(checked):
    os.remove(go_checker.find().executable)
    (said,) = gaps.in_words(checked(RETYPED))
    assert "put Go on PATH and run `gitnexus-kit init`" in said and "app.go" in said
