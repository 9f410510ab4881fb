"""How the kit's checker for Go is built, and how it follows the files."""

import json
import os
from pathlib import Path

import pytest

from gitnexus_kit.checkers import Pool, go_checker
from tests.checkers.helpers import Checkout, servers
from tests.install.helpers import doctor
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.real

INIT = ("init", "--yes", "--host", "claude")
SHOP = {
    "go.mod": "module shop\n\ngo 1.20\n",
    "tax/tax.go": "package tax\nconst Rate = 1\n",
    "bill/bill.go": 'package bill\nimport "shop/tax"\nconst Rate = tax.Rate\n',
    "app.go": 'package shop\nimport "shop/bill"\nvar rate int = bill.Rate\n',
}
AS_TEXT = "package tax\nconst Rate = `1`\n"


def test_init_builds_it_once_where_a_file_needs_it(indexed, real_go):
    # What the user has set for their own builds must not reach this one.
    elsewhere = {"GOOS": "plan9", "GOFLAGS": "-mod=vendor -absent", "GO111MODULE": "off"}
    assert "go/types" not in indexed.kit(*INIT).stdout
    indexed.write("main.go", "package main\n")
    assert "go/types, to be built" in indexed.kit(*INIT, "--dry-run").stdout
    assert "go/types" not in indexed.kit(*INIT, "--no-index").stdout
    assert go_checker.find() is None
    assert doctor(indexed)["go/types checker"]["status"] == "warn"

    assert "Building the checker for Go" in indexed.kit(*INIT, env=elsewhere).stdout
    assert doctor(indexed)["go/types checker"]["status"] == "ok"
    assert "checker for Go" not in indexed.kit(*INIT).stdout


def test_it_is_built_again_after_go_was_replaced(indexed, built_go_checker):
    indexed.write("main.go", "package main\n")
    record = Path(go_checker.find().executable).with_name("toolchain.json")
    record.write_text(json.dumps({**json.loads(record.read_text()), "version": "go1.21.0"}))
    assert go_checker.find() is None
    assert "Building the checker for Go" in indexed.kit("refresh").stdout
    assert go_checker.find()


@pytest.mark.posix
def test_a_build_that_fails_is_reported_and_leaves_no_checker(tmp_path, monkeypatch):
    told = json.dumps({"GOROOT": str(tmp_path), "GOMODCACHE": ""})
    script = f"#!/bin/sh\n[ $1 = env ] && echo '{told}' && exit\necho too old >&2\nexit 1\n"
    (tmp_path / "go").write_text(script)
    (tmp_path / "go").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    said = []
    go_checker.provide(said.append)
    assert "it takes Go 1.21 or later, and `go` said: too old" in said[-1]
    assert go_checker.find() is None


def test_its_source_passes_gos_own_checks(real_go):
    source = Sandbox(Path(go_checker.__file__).with_name("gotypes"))
    source.run("go", "vet", ".")
    gofmt = Path(source.run("go", "env", "GOROOT").stdout.strip(), "bin", "gofmt")
    assert source.run(gofmt, "-l", ".").stdout == ""


def lines_with_errors(checkout, **options):
    with checkout.checkers(**options) as checkers:
        return [error.line for error in checkers.errors(["app.go"])["app.go"].errors]


def test_a_checker_that_is_kept_follows_the_disk_and_other_versions(tmp_path, built_go_checker):
    checkout, pool = Checkout.holding(tmp_path, SHOP), Pool()
    try:
        assert lines_with_errors(checkout, pool=pool) == []
        started = servers()
        assert lines_with_errors(checkout, pool=pool, versions={"tax/tax.go": AS_TEXT}) == [3]
        checkout.put({"other.go": "package shop\n"})
        assert lines_with_errors(checkout, pool=pool) == []
        checkout.put({"tax/tax.go": AS_TEXT})
        assert lines_with_errors(checkout, pool=pool) == [3]
        assert servers() == started
    finally:
        pool.close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_count_as_people_save_them(tmp_path, built_go_checker, encoding):
    files = {**SHOP, "tax/tax.go": AS_TEXT}
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()}
    assert lines_with_errors(Checkout.holding(tmp_path, saved)) == [3]


def test_a_cycle_of_imports_ends(tmp_path, built_go_checker):
    cycle = {"tax/tax.go": 'package tax\nimport _ "shop/bill"\nconst Rate = `1`\n'}
    assert lines_with_errors(Checkout.holding(tmp_path, SHOP | cycle)) == [3]


def test_each_file_tells_of_its_missing_import_and_doubts_its_names(tmp_path, built_go_checker):
    lacking = 'package shop\nimport "example.invalid/yaml.v3"\nvar _ = yaml.Node\n'
    files = {**SHOP, "a.go": lacking, "b.go": lacking, "c.go": "package shop\nvar _ = yaml.Node\n"}
    with Checkout.holding(tmp_path, files).checkers() as checkers:
        checked = checkers.errors(["b.go", "c.go"])
    assert {error.code for error in checked["b.go"].errors} == {"missing-package", "undeclared"}
    assert {error.code for error in checked["c.go"].errors} == {"type"}
