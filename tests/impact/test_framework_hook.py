"""The `gitnexus-impact` hook, under the real pre-commit framework and prek."""

import pytest
import yaml

from tests.impact.test_git_setups import DEFINITION, FILES
from tests.install.test_hook_managers import published
from tests.support.sandbox import BIN, Sandbox


def hooked(tmp_path, branch, stage="pre-commit", framework="pre-commit"):
    """Before the first commit, with all files staged."""
    box = Sandbox.create(tmp_path / "project", {})
    box.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    config = {"repos": [{"repo": "local", "hooks": [published("gitnexus-impact")]}]}
    for path, content in {**FILES, ".pre-commit-config.yaml": yaml.safe_dump(config)}.items():
        box.write(path, content)
    box.git("add", "-A")
    box.run(BIN / framework, "install", "--hook-type", stage)
    return box


def refusal(box, *arguments):
    done = box.run("git", *arguments, check=False)
    assert done.returncode
    return done.stdout + done.stderr


def assert_only_a_break_is_refused(box):
    box.edit("lib/a.py")
    box.commit()
    box.write("lib/a.py", "")
    assert "app/b.py:3: " in refusal(box, "commit", "-qam", "remove")


@pytest.mark.parametrize("branch", ["main", "develop", "unusual"])
def test_a_first_commit_passes_and_later_ones_are_checked(tmp_path, branch):
    box = hooked(tmp_path, branch)
    box.commit()
    assert_only_a_break_is_refused(box)


def test_an_orphan_branch(tmp_path):
    box = hooked(tmp_path, "main")
    box.git("commit", "-qnm", "first")
    box.git("checkout", "-q", "--orphan", "pages")
    box.commit()
    assert_only_a_break_is_refused(box)


def test_a_file_that_is_not_committed_mends_nothing(tmp_path):
    box = hooked(tmp_path, "main")
    box.git("commit", "-qnm", "first")
    box.git("rm", "-q", "lib/a.py")
    box.write("lib/a/__init__.py", DEFINITION)
    assert "app/b.py:3: " in refusal(box, "commit", "-qm", "move")
    box.commit()


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize("default", ["main", "unusual"])
def test_a_push_is_judged_by_what_is_pushed(tmp_path, framework, default):
    box = hooked(tmp_path, default, "pre-push", framework)
    box.git("init", "-q", "--bare", tmp_path / "remote")
    box.git("remote", "add", "origin", tmp_path / "remote")
    box.commit()
    box.git("push", "-q", "origin", default)
    box.git("checkout", "-qb", "sound")
    box.edit("lib/a.py")
    box.commit()
    box.git("checkout", "-qb", "broken", default)
    box.write("lib/a.py", "")
    box.commit()
    box.git("push", "-q", "origin", "sound")
    box.git("checkout", "-q", default)
    assert "app/b.py:3: " in refusal(box, "push", "-q", "origin", "broken")
