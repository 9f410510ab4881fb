"""Go files that get a changed type without naming it. The marks are those of test_broken.py."""

import pytest

from tests.analysis.test_broken import assert_as_marked, breaks_of

FILES = {
    "go.mod": "module shop\n\ngo 1.20\n",
    "a/a.go": """package a
type User struct { ID «int|string» }
type Order struct { Buyer User }
type Shop struct { Last Order }
type Number interface { «~float64|~int» }
func Sum[T Number](x T) T { return x }
func limit() «int|string» { panic(0) }
var Limit = limit()
""",
    "b/b.go": 'package b\nimport "shop/a"\nfunc Get() a.User { return a.User{} }\n',
    "c/c.go": 'package c\nimport "shop/a"\nvar Own a.Shop\n',
    "deep.go": 'package shop\nimport "shop/c"\nvar deep int = c.Own.Last.Buyer.ID // BROKEN\n',
    "field.go": 'package shop\nimport "shop/b"\nvar id int = b.Get().ID // BROKEN\n',
    "bound.go": 'package shop\nimport "shop/a"\nvar sum = a.Sum(1.5) // BROKEN\n',
    "inferred.go": 'package shop\nimport "shop/a"\nvar most int = a.Limit // BROKEN\n',
}


@pytest.mark.real
def test_a_type_is_followed_through_results_bounds_and_variables(tmp_path, built_go_checker):
    assert_as_marked(FILES, breaks_of(tmp_path, FILES).found)
