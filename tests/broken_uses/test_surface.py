"""The quick look that spares most turns the analysis must never spare one that broke something."""

import time

import pytest

from gitnexus_kit.analysis import rules
from gitnexus_kit.branch import surface
from gitnexus_kit.symbols.languages import LANGUAGES
from tests.analysis import harness

BREAKING = {name: fixture for name, fixture in harness.load().items() if fixture.get("broken")}


def encoded(text):
    return text.encode() if isinstance(text, str) else text


def may_break(before, after):
    files = [
        surface.Versions(path, encoded(before.get(path)), encoded(text))
        for path, text in after.items()
        if surface.matters(path)
    ]
    return surface.may_break(files, time.monotonic() + 600)


def test_every_fixture_with_a_broken_use_goes_on_to_the_analysis():
    assert len(BREAKING) > 10
    spared = [name for name, f in BREAKING.items() if not may_break(f["before"], f["after"])]
    assert spared == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class A:\n    def f(self, x):\n        print(BODY)\n"),
        ("a.py", "def f(x):\n    return Reply(BODY)\n"),
        ("a.ts", "export const f = (x: number): void => {\n  log(BODY);\n};\n"),
        ("a.ts", "export function f() {\n  return { a: log(BODY) };\n}\n"),
        ("a.go", "package a\n\nfunc F(x int) {\n\tlog(BODY)\n}\n"),
        ("A.java", "class A {\n  void f(int x) {\n    log(BODY);\n  }\n}\n"),
    ],
)
def test_an_edit_to_a_body_does_not(path, source):
    assert not may_break({path: source}, {path: "\n" + source.replace("BODY", "1,\n2")})
    comment = "# why\n" if path.endswith(".py") else "// why\n"
    assert not may_break({path: source}, {path: source.replace("\n", f" {comment}{comment}")})


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "def f(s):\n    self.a, self.b = s\n", "def f(s):\n    self.a = s\n"),
        ("a.py", "def f():\n    from a import g\n    g()\n", "def f():\n    g()\n"),
        (
            "a.py",
            "def f():\n    def g(): pass\n    g()\n",
            "def f():\n    def g(x): pass\n    g()\n",
        ),
        ("a.py", "class A:\n  x = 1\n  def f(): pass\n", "class A:\n  x = 1\ndef f(): pass\n"),
        ("a.py", "def f():\n    return 1\n", "def f():\n    return (1\n"),
        ("a.py", "def f():\n    g = lambda: 1\n", "def f():\n    h = lambda: 1\n"),
        ("a.py", "def f():\n    return m.A(1)\n", "def f():\n    return m.B(1)\n"),
        ("a.js", "function f() { this.a = new A(); }", "function f() { this.a = new B(); }"),
        ("a.ts", "function f() { return { a: 1 }; }", "function f() { return { b: 1 }; }"),
        ("a.ts", "const f = () => ({ a, b }) as const;", "const f = () => ({ a }) as const;"),
        ("a.ts", "function f() { type A = 1; }", "function f() { type B = 1; }"),
        ("a.js", "(() => { exports.a = 1; })();", "(() => { exports.b = 1; })();"),
        ("a.js", "function f() { const g = () => 1; }", "function f() { const h = () => 1; }"),
        ("a.ts", "function f(\n  a: A,\n) {}", "function f(\n  a: A,\n  b: B,\n) {}"),
        ("A.java", "record A(int x) { int f() {} }", "record A(int x) { int g() {} }"),
    ],
)
def test_what_is_defined_within_a_body_or_beside_one_counts(path, before, after):
    assert may_break({path: before}, {path: after})


def test_every_manifest_matters():
    families = {language.family for language in LANGUAGES.values()}
    patterns = [pattern for family in families for pattern in rules.class_for(family).manifests]
    assert "go.mod" in patterns
    assert [p for p in patterns if not surface.matters(f"a/{p.replace('*', '.x')}")] == []
