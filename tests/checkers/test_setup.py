"""How the checkers are installed, named in the settings, and shown by `doctor`."""

import os
import shlex
from pathlib import Path

import pytest

from gitnexus_kit import settings
from gitnexus_kit.checkers import programs, typescript
from gitnexus_kit.git import repo
from tests.checkers.helpers import LIBRARY, Checkout, marks_in
from tests.install.helpers import doctor
from tests.support.environment import OUTER_ENVIRONMENT
from tests.support.tools import tool

INIT = ("init", "--yes", "--host", "claude")


def loaded(box):
    return settings.load(repo.find(str(box.root)))


@pytest.mark.parametrize(
    ("written", "checked"),
    [
        ("{}", "python typescript typescript typescript - -"),
        ("{python: , go: }", "python typescript typescript typescript - -"),
        ("{go: off, typescript: }", "python typescript typescript typescript - -"),
        ("OFF", "- - - - - -"),
        ("{javascript: no}", "python typescript typescript - - -"),
        ("{TypeScript: off, Go: gopls serve}", "python - - - go -"),
        ("{typescript: false, javascript: [mine], cpp: clangd}", "python - - javascript - cpp"),
    ],
)
def test_each_file_goes_to_its_languages_checker(box, written, checked):
    box.write(".git/gitnexus-kit/config.yaml", f"typeCheckers: {written}\n")
    assert not loaded(box).problems
    paths = ("a.py", "a.ts", "a.tsx", "a.js", "a.go", "a.c")
    assert " ".join(programs.for_definitions(path, loaded(box)) or "-" for path in paths) == checked


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ("gopls", "must be off, or give each language its command"),
        ("{golang: gopls}", "names golang; the languages are python,"),
        ("{go: []}", "must be a command line"),
        ("{go: {run: gopls}}", "must be a command line"),
    ],
)
def test_a_mistake_in_the_setting_is_named(box, written, problem):
    box.write(".git/gitnexus-kit/config.yaml", f"typeCheckers: {written}\n")
    assert f"config.yaml:1: typeCheckers {problem}" in loaded(box).problems[0]


@pytest.fixture
def without_typescript(indexed, monkeypatch):
    monkeypatch.delenv(typescript.FOLDER_VARIABLE)
    return indexed


@pytest.mark.real
@pytest.mark.slow
def test_init_installs_typescript_once_where_a_file_needs_it(without_typescript):
    box = without_typescript
    # The caller's own npm settings say where packages come from.
    outer = {k: v for k, v in OUTER_ENVIRONMENT.items() if k.lower().startswith(("npm_", "node_"))}
    npmrc = Path(OUTER_ENVIRONMENT["HOME"], ".npmrc")
    env = {"npm_config_userconfig": str(npmrc), **outer, "npm_config_offline": "false"}
    assert "TypeScript" not in box.kit(*INIT, env=env).stdout
    box.write("web/app.ts", "''.trim()\n")
    assert "TypeScript" not in box.kit(*INIT, "--no-index", env=env).stdout
    assert "TypeScript 7.0.2, to be installed" in box.kit(*INIT, "--dry-run", env=env).stdout
    assert typescript.find() is None
    assert doctor(box)["typescript checker"]["fix"] == "run `gitnexus-kit init`"

    said = box.kit(*INIT, env=env).stdout
    assert "Installing TypeScript 7.0.2" in said and "was not installed" not in said
    assert Checkout(box.root).leads(marks_in("web/app.ts", "''.‸trim()")) == [LIBRARY]
    assert "TypeScript" not in box.kit(*INIT, env=env).stdout


@pytest.mark.parametrize("command", [INIT, (*INIT, "--user"), ("refresh",)], ids=" ".join)
def test_no_command_fails_for_want_of_typescript(without_typescript, command, monkeypatch):
    """In a test, npm is offline."""
    without_typescript.write("web/app.js", "")
    engine = shlex.join(loaded(without_typescript).engine_command[""])
    monkeypatch.setenv("GITNEXUS_KIT_ENGINE_COMMAND", engine)  # `--user` reads no clone's settings
    assert "TypeScript 7.0.2 was not installed: npm" in without_typescript.kit(*command).stdout
    assert typescript.find() is None


@pytest.mark.real
def test_the_tests_typescript_is_the_pinned_one(box):
    assert (tool("typescript") / ".installed").read_text().strip().endswith(typescript.VERSION)
    assert box.run(typescript.find(), "--version").stdout.split() == ["Version", typescript.VERSION]


@pytest.mark.real
def test_doctor_tries_each_checker(tmp_path, monkeypatch):
    files = {"a.py": "print(1)\n", "b.ts": "parseInt('1')\n", "c.go": "", "d.rb": ""}
    checkout = Checkout.holding(tmp_path, files)
    checkout.use_standin_checker("crash", language="go")
    named = {**loaded(checkout).type_checkers, "ruby": "absent-server", "php": [os.devnull]}
    checkout.configure(typeCheckers=named)
    checks = {name: f"{x['status']} {x['detail']}" for name, x in doctor(checkout).items()}
    assert checks["python checker"].startswith("ok ty 1.5.")
    assert checks["typescript checker"].startswith("ok TypeScript 7.0.2 starts and answers in")
    assert checks["go checker"].startswith("fail") and "ended by itself" in checks["go checker"]
    assert checks["ruby checker"].startswith("fail absent-server was not found")
    assert checks["php checker"] == "ok not installed, and no file here needs it"

    checkout.configure(typeCheckers={"typescript": "off"})
    monkeypatch.setenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS", "0.001")
    checks = doctor(checkout)
    assert checks["typescript checker"]["status"] == "skipped"
    assert checks["python checker"]["status"] == "warn"
    assert "set `typeCheckSeconds: " in checks["python checker"]["fix"]
