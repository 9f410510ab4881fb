"""However git is set up, a branch that removes what another file calls does not pass."""

import json
import re
import shlex

import pytest

from tests.impact.helpers import broken
from tests.live.conftest import write_symbol_table
from tests.support.sandbox import Sandbox

DEFINITION = "def gone():\n    pass\n"
CALLER = "from lib.a import gone\n\ngone()\n"
FILES = {"lib/a.py": DEFINITION, "app/b.py": CALLER, "README.md": "# Sample\n"}
FOUND = (1, {("gone", "app/b.py")})


def on_branch(tmp_path, files=FILES):
    box = Sandbox.create(tmp_path / "project", files)
    box.git("checkout", "-qb", "topic")
    return box


def with_removal(tmp_path, files=FILES):
    box = on_branch(tmp_path, files)
    box.write("lib/a.py", "kept = 1\n")
    box.commit()
    return box


def check(box, *options, **keywords):
    return box.kit("impact", "--json", "--fail-on", "broken", *options, check=False, **keywords)


def outcome(box, *options, **keywords):
    done = check(box, *options, **keywords)
    assert done.stdout, done.stderr
    return done.returncode, broken(json.loads(done.stdout))


def partial_clone(box, tmp_path, filter_spec, *options):
    box.git("config", "uploadpack.allowFilter", "true")
    box.git("clone", "-q", f"--filter={filter_spec}", *options, box.root.as_uri(), tmp_path / "c")
    return Sandbox(tmp_path / "c")


def follow_advice_to_fetch(clone):
    """As often as it is given, which is once for each side at most."""
    for _ in range(2):
        if advice := re.search(r"`(git diff [^`]+)`", check(clone, "--base", "origin/main").stderr):
            clone.run(*shlex.split(advice[1]))


@pytest.mark.parametrize(
    "settings",
    [
        "submodule.recurse=true",
        "color.ui=always",
        "color.grep=always color.diff=always color.status=always",
        "grep.lineNumber=true grep.column=true grep.fullName=true grep.patternType=perl",
        "diff.relative=true diff.renames=copies diff.noprefix=true diff.orderFile=absent",
        "status.branch=true status.short=true status.showUntrackedFiles=no core.quotePath=true",
        "log.showSignature=true log.follow=true log.decorate=full core.abbrev=4",
    ],
)
def test_no_setting_changes_the_report(tmp_path, settings):
    box = with_removal(tmp_path)
    for setting in settings.split():
        box.git("config", *setting.split("="))
    assert outcome(box) == FOUND


@pytest.mark.parametrize("variable", ["GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_TRACE"])
def test_no_variable_changes_the_report(tmp_path, variable):
    assert outcome(with_removal(tmp_path), env={variable: "1"}) == FOUND


@pytest.mark.parametrize(
    "files",
    [
        {".gitattributes": "app/b.py -diff\n"},
        {".gitattributes": "*.py binary\n"},
        {"app/b.py": CALLER.encode("utf-16")},
        {"app/b.py": CALLER.encode("utf-16-be")},
        {"app/b.py": CALLER.encode("utf-32")},
        {"app/b.py": f"# caf\xe9\n{CALLER}".encode("latin-1")},
    ],
    ids=["-diff", "binary", "utf-16", "utf-16-be", "utf-32", "latin-1"],
)
def test_a_caller_is_found_however_it_is_stored(tmp_path, files):
    assert outcome(with_removal(tmp_path, FILES | files)) == FOUND


def test_a_tracked_caller_that_a_rule_ignores_is_found(tmp_path):
    box = with_removal(tmp_path)
    box.write(".gitignore", "app/\n")
    assert outcome(box) == FOUND


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_not_to_see_is_compared(tmp_path, flag):
    box = on_branch(tmp_path)
    box.git("update-index", flag, "lib/a.py", "app/b.py")
    assert json.loads(check(box).stdout)["files"] == 0
    box.write("lib/a.py", "")
    assert outcome(box) == FOUND


@pytest.mark.posix
def test_an_edit_that_a_file_monitor_missed_is_compared(tmp_path):
    box = on_branch(tmp_path)
    monitor = box.write(".git/monitor", "#!/bin/sh\nprintf 'token\\0'\n")
    monitor.chmod(0o755)
    box.git("config", "core.fsmonitor", monitor)
    box.git("update-index", "--fsmonitor")
    box.git("update-index", "--fsmonitor-valid", "lib/a.py")
    box.write("lib/a.py", "")
    assert box.git("status", "--porcelain") == ""
    assert outcome(box) == FOUND


def test_a_replace_ref_hides_nothing(tmp_path):
    box = with_removal(tmp_path)
    box.git("replace", "main:lib/a.py", "topic:lib/a.py")
    assert outcome(box) == FOUND


def test_a_tag_with_the_default_branchs_name_is_not_the_base(tmp_path):
    box = with_removal(tmp_path)
    box.git("tag", "main")
    assert outcome(box) == FOUND


@pytest.mark.parametrize("cone", ["lib", "app", "other"])
@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_gives_the_report_of_a_full_one(tmp_path, cone, index):
    box = on_branch(tmp_path, FILES | {"lib/c.py": "def stays():\n    return 1\n"})
    box.write("lib/a.py", "")
    box.write("lib/c.py", "def stays():\n    return 2\n")
    box.commit()
    full = check(box).stdout
    box.git("sparse-checkout", "set", "--cone", index, cone)
    assert check(box).stdout == full
    assert outcome(box) == FOUND


@pytest.mark.parametrize(
    ("filter_spec", "options", "named"),
    [
        ("blob:none", [], "lib/a.py"),
        ("tree:0", [], "commit"),
        ("blob:none", ["--sparse"], "lib/a.py"),
    ],
)
def test_a_partial_clone_fails_with_a_command_that_fetches(tmp_path, filter_spec, options, named):
    clone = partial_clone(with_removal(tmp_path), tmp_path, filter_spec, *options)
    done = check(clone, "--base", "origin/main")
    assert done.returncode == 1
    assert named in done.stderr
    follow_advice_to_fetch(clone)
    assert outcome(clone, "--base", "origin/main") == FOUND


def test_a_removal_after_a_thousand_changed_files_is_found(tmp_path):
    box = with_removal(tmp_path)
    for number in range(1100):
        box.write(f"added/m{number}.py", f"def gone():\n    return {number}\n")
    assert outcome(box) == FOUND
    assert len(box.kit("impact", "--format", "markdown").stdout.encode()) <= 65_536


@pytest.mark.parametrize(
    ("files", "edits", "named"),
    [
        ({}, {"lib/a.py": "def other(:\n"}, "lib/a.py"),
        ({}, {"lib/a.py": "x = 1\n" * 400_000}, "lib/a.py"),
        ({"app/b.py": "def f(:\nfrom lib.a import (gone\n"}, {"lib/a.py": ""}, "app/b.py"),
        ({"app/b.py": "", "fast.pyx": "gone()\n"}, {"lib/a.py": ""}, "fast.pyx"),
        ({"a.scala": "def gone() = 1\n"}, {"a.scala": "\n"}, "a.scala"),
        ({}, {"new.py": "def {{ name }}(:\n"}, "new.py"),
    ],
    ids=["syntax", "size", "syntax-of-caller", "caller-without-grammar", "no-grammar", "new"],
)
def test_a_file_that_could_not_be_checked_fails_until_it_is_skipped(tmp_path, files, edits, named):
    box = on_branch(tmp_path, FILES | files)
    for path, content in edits.items():
        box.write(path, content)
    done = check(box)
    assert done.returncode == 1
    assert named in done.stderr
    assert "--skip" in done.stderr
    skipped = check(box, "--skip", named)
    assert skipped.stderr == ""
    assert named in " ".join(json.loads(skipped.stdout)["leftOut"])
    assert box.kit("impact").returncode == 0


def test_a_file_that_cannot_hide_a_broken_use_fails_nothing(tmp_path):
    box = on_branch(tmp_path, FILES | {"old.py": "def f(:\n", "page.html": "<p>one</p>"})
    box.write("lib/a.py", "")
    box.write("app/b.py", "")
    box.write("settings.json", "{")
    box.write("page.html", "<p>gone</p>")
    assert outcome(box) == (0, set())


def test_a_submodule_at_another_commit_is_named(tmp_path):
    library = Sandbox.create(tmp_path / "library", {"a.py": DEFINITION})
    box = Sandbox.create(tmp_path / "project", {"app/b.py": CALLER})
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    box.commit()
    box.git("checkout", "-qb", "topic")
    assert outcome(box) == (0, set())
    inner = Sandbox(box.root / "lib")
    inner.write("a.py", "")
    inner.commit()
    box.commit()
    assert "is a submodule: lib" in check(box).stderr


def test_a_damaged_object_store_is_no_empty_change(tmp_path):
    box = with_removal(tmp_path)
    tree = box.git("rev-parse", "main:lib")
    (box.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert check(box).returncode == 1


def test_untested_does_not_pass_without_an_index(tmp_path):
    box = on_branch(tmp_path)
    box.write("lib/a.py", "def gone():\n    return 2\n")
    done = box.kit("impact", "--fail-on", "untested", check=False)
    assert done.returncode == 1
    assert "gitnexus-kit refresh" in done.stderr


@pytest.mark.parametrize("setting", ["submodule.recurse=true", "color.ui=always"])
def test_live_finds_the_callers_of_a_new_module_under_any_setting(live, setting):
    live.git("config", *setting.split("="))
    live.write(
        "waiting.py", "from extra.planned import later\n\n\ndef wait():\n    return later()\n"
    )
    live.commit()
    live.index()
    write_symbol_table(live)
    live.write("extra/planned.py", "def later():\n    return 2\n")
    action, message = live.ask("impact", target="later")
    assert action == "warn", message
    assert "`wait` (waiting.py:5) now calls `later`" in message
