"""Flags come from the working tree. No index exists in these tests."""

import shutil

import pytest

from gitnexus_kit.notes import measure
from tests.notes.helpers import add, approve, listed, states, write

AUTH = "def login(user):\n    return user\n"
SESSION = "\n\nclass Session:\n    def login(self):\n        return 1\n"


def test_each_kind_of_anchor_is_flagged_by_its_own_code_only(box):
    add(box, "symbol", "src/auth.py::login")
    add(box, "file", "src/auth.py")
    add(box, "folder", "src")
    write(box, "by hand", "src/auth.py::login")

    def flags():
        return [states(box)[title] for title in ("symbol", "file", "folder", "by hand")]

    box.write("src/auth.py", AUTH.replace("\n", "\r\n"))
    box.write(".gitignore", "*.log\n")
    box.write("src/run.log", "ignored")
    (box.root / "src/empty").mkdir()
    assert flags() == ["current", "current", "current", "unchecked"]
    box.write("src/empty/new.py", "")
    assert flags() == ["current", "current", "changed", "unchecked"]
    box.write("src/auth.py", f"import os\n\n{AUTH}{SESSION}def unfinished(:\n")
    assert flags() == ["current", "changed", "changed", "unchecked"]
    box.write("src/auth.py", AUTH.replace("return user", "return None"))
    assert flags() == ["changed", "changed", "changed", "unchecked"]
    box.write("src/auth.py", "# login was here\n")
    assert flags() == ["gone", "changed", "changed", "gone"]
    shutil.rmtree(box.root / "src")
    assert flags() == ["gone"] * 4
    box.git("checkout", "src")
    assert flags() == ["current", "current", "current", "unchecked"]


def test_a_namesake_does_not_stand_in_for_a_deleted_symbol(box):
    box.write("src/auth.py", AUTH + SESSION)
    add(box, "function", "src/auth.py::login")
    add(box, "method", "src/auth.py::Session::login")
    box.write("src/auth.py", SESSION)
    assert states(box) == {"function": "gone", "method": "current"}

    write(box, "short", "src/auth.py::login")
    approve(box, "short")
    box.write("src/auth.py", AUTH + SESSION.replace("1", "2"))
    assert states(box) == {"function": "current", "method": "changed", "short": "changed"}


def test_code_past_the_limits_is_unchecked_and_never_current(box, monkeypatch):
    add(box, "symbol", "src/auth.py::login")
    add(box, "folder", "src")
    monkeypatch.setattr(measure, "MOST_FILES", 3)
    box.edit("src/auth.py", text="#" * measure.MOST_SOURCE_BYTES)
    assert states(box) == {"symbol": "unchecked", "folder": "unchecked"}


def test_a_name_that_the_locale_cannot_spell_does_not_stop_the_check(box):
    box.write("ö.py", "x = 1\n")
    add(box, "a", "ö.py")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "1 note" in box.kit("note", "check", env=plain).stdout


def test_a_refresh_clears_no_flag(indexed):
    add(indexed, "a", "src/auth.py")
    indexed.edit("src/auth.py")
    indexed.kit("refresh")
    checked = indexed.kit("note", "check")
    assert "src/auth.py has changed" in checked.stdout and "1 note: 1 changed." in checked.stdout


@pytest.mark.parametrize("committed", [False, True])
def test_fix_follows_a_rename_and_keeps_flags_and_comments(box, committed):
    box.write("src/auth.py", AUTH + SESSION * 3)
    box.write("lib/one.py", "ONE = 1\n")
    box.commit()
    file = write(
        box, "symbol", "\n  - src/auth.py::login  # keep\n  - src/db.py", body="src/auth.py"
    )
    approve(box, "symbol")
    add(box, "folder", "lib/")
    box.write("src/auth.py", AUTH.replace("return user", "return 0") + SESSION * 3)
    box.git("mv", "src/auth.py", "src/middle.py")
    box.commit()
    box.git("mv", "src/middle.py", "src/sign in.py")
    box.git("mv", "lib", "library")
    if committed:
        box.commit()
    failed = box.kit("note", "check", check=False)
    assert failed.returncode == 1 and "note check --fix" in failed.stdout

    assert "needs approving again" in box.kit("note", "check", "--fix").stdout
    found = listed(box)
    assert [(a["anchor"], a["state"]) for note in found.values() for a in note["anchors"]] == [
        ("library/", "current"),
        ("src/sign in.py::login", "changed"),
        ("src/db.py", "current"),
    ]
    assert not found["symbol"]["approved"]
    assert "login  # keep\n" in file.read_text() and file.read_text().endswith("---\nsrc/auth.py")


def test_fix_guesses_nothing(box):
    file = box.root / add(box, "a", "src/auth.py::login").path
    before = file.read_bytes()
    box.git("rm", "src/auth.py")
    box.write("src/other.py", "def login():\n    raise NotImplementedError('unrelated')\n")
    box.commit()
    failed = box.kit("note", "check", "--fix", check=False)
    assert failed.returncode == 1 and '"src/auth.py::login" is gone' in failed.stdout
    assert file.read_bytes() == before
