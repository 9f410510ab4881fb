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
    return surface.may_break(None, files, time.monotonic() + 600)


def test_every_fixture_with_a_broken_use_goes_on_to_the_analysis():
    assert len(BREAKING) > 10
    spared = [name for name, f in BREAKING.items() if not may_break(f["before"], f["after"])]
    assert spared == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class A:\n    def f(self, x):\n        print(BODY)\n"),
        ("a.ts", "export const f = (x: number): void => {\n  log(BODY);\n};\n"),
        ("a.go", "package a\n\nfunc F(x int) {\n\tlog(BODY)\n}\n"),
        ("A.java", "class A {\n  void f(int x) {\n    log(BODY);\n  }\n}\n"),
    ],
)
def test_an_edit_to_a_body_does_not(path, source):
    assert not may_break({path: source}, {path: "\n" + source.replace("BODY", "1,\n2")})


def test_every_manifest_matters():
    families = {language.family for language in LANGUAGES.values()}
    patterns = [pattern for family in families for pattern in rules.class_for(family).manifests]
    assert "go.mod" in patterns
    assert [p for p in patterns if not surface.matters(f"a/{p.replace('*', '.x')}")] == []
