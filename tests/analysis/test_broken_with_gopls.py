"""What the real gopls adds to the resolver. The marks are those of test_broken.py."""

import os

import pytest

from tests.analysis.test_broken import assert_as_marked
from tests.analysis.test_type_errors import breaks_of
from tests.support.tools import tool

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
var rate = tax.Rate{Percent: 1} // BROKEN: `Rate` in tax/tax.go has other types, and gopls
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
FOR_OTHER_SYSTEMS = {
    **MODULE,
    "open_linux.go": "package shop\ntype mode «int|string»\nvar usual mode = «1|``»\n",
    "open_windows.go": "package shop\ntype mode int\n",
    "use_windows.go": "package shop\nvar usual mode = 1\n",
    "tagged.go": "//go:build special\n\npackage shop\nvar special mode\n",
}
FROM_A_MISSING_LIBRARY = {
    **MODULE,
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
def with_gopls(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tool('go').parent}{os.pathsep}{os.environ['PATH']}")
    chosen = {"typeCheckers": {"go": [str(tool("gopls"))]}, "typeCheckSeconds": 30}
    return lambda files: breaks_of(tmp_path, files, **chosen)


def test_new_type_errors_are_breaks_and_old_ones_are_not(with_gopls):
    breaks = with_gopls(RETYPED)
    assert_as_marked(RETYPED, breaks.found)
    assert not breaks.unchecked


@pytest.mark.parametrize(
    ("files", "unchecked"),
    [
        pytest.param(FOR_OTHER_SYSTEMS, {"tagged.go"}, id="other systems"),
        pytest.param(FROM_A_MISSING_LIBRARY, set(), id="missing library"),
        pytest.param(HALF_EDITED, {"rate.go"}, id="half edited"),
        pytest.param(WITHOUT_A_MODULE, set(), id="no module"),
    ],
)
def test_what_gopls_cannot_see_makes_no_break(with_gopls, files, unchecked):
    breaks = with_gopls(files)
    assert breaks.sure == []
    assert {file.path for file in breaks.unchecked} == unchecked
