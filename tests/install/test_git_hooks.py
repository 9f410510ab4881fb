"""The git hooks, beside hooks that are already there."""

import sys
from pathlib import Path

import pytest

from gitnexus_kit.install.hook_folder import HOOKS
from tests.install.helpers import (
    CLAUDE_FILES,
    fired,
    init,
    script,
    snapshot,
    uninstall,
    visible,
)
from tests.support.sandbox import THREE_FILES

RECORDERS = {
    "exec": '#!/bin/sh\nexec sh -c \'echo "$0 $1 $(wc -l)" > ../seen\' "${0##*/}" "$@"\n',
    "exit": '#!/usr/bin/env bash\nset -eu\necho "${0##*/} $1 $(wc -l)" > ../seen\nexit 0\n',
    "python": f"#!{sys.executable}\nimport os, sys, helper\n"
    "name, lines = os.path.basename(sys.argv[0]), len(sys.stdin.readlines())\n"
    "print(name, sys.argv[1], lines, file=open('../seen', 'w'))\n",
    "two languages": f"#!/bin/sh\n'''exec' {sys.executable} \"$0\" \"$@\"\n' '''\nimport sys\n"
    "print('post-rewrite', sys.argv[1], len(list(sys.stdin)), file=open('../seen', 'w'))\n",
    "no shebang": 'echo "${0##*/} $1 $(wc -l)" > ../seen\n',
}


def test_git_runs_all_five_hooks(indexed):
    init(indexed)
    indexed.git("checkout", "-q", "-b", "side")
    indexed.commit()
    indexed.git("commit", "-q", "--amend", "--allow-empty", "-m", "again")
    indexed.git("checkout", "-q", "main")
    indexed.git("merge", "-q", "side")
    assert [hook for hook in HOOKS if fired(indexed, hook)] == list(HOOKS)


@pytest.mark.parametrize("kind", [*RECORDERS, "link"])
def test_an_existing_hook_keeps_its_name_arguments_and_input(indexed, tmp_path, kind):
    hook = indexed.root / ".git/hooks/post-rewrite"
    if kind == "link":
        script(indexed, "tools/rewrite", RECORDERS["exit"])
        hook.symlink_to("../../tools/rewrite")
    else:
        script(indexed, hook, RECORDERS[kind])
    indexed.write(".git/hooks/helper.py", "")
    indexed.commit()
    before = snapshot(indexed.root)
    init(indexed, "--yes")
    assert "up to date" in init(indexed)
    amend = ("commit", "-q", "--amend", "--allow-empty", "-m", "again")
    indexed.git(*amend, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (tmp_path / "seen").read_text().split() == ["post-rewrite", "amend", "1"]
    assert fired(indexed, "post-rewrite")
    assert visible(indexed) == CLAUDE_FILES
    uninstall(indexed)
    assert snapshot(indexed.root) == before


@pytest.mark.parametrize("text", ["#!/bin/sh\nexit 1\n", f"#!{sys.executable}\nexit(1)\n"])
def test_an_existing_hook_still_fails_the_commit_unless_it_was_switched_off(indexed, text):
    hook = script(indexed, ".git/hooks/pre-commit", text)
    init(indexed)
    assert indexed.run("git", "commit", "--allow-empty", "-m", "x", check=False).returncode == 1
    uninstall(indexed)
    hook.chmod(0o644)
    init(indexed)
    indexed.commit()
    assert fired(indexed, "pre-commit")


def test_require_fails_a_stale_commit(indexed):
    init(indexed)
    indexed.configure(preCommit="require")
    indexed.edit(*THREE_FILES)
    assert indexed.run("git", "commit", "-am", "x", check=False).returncode == 1
    indexed.index()
    indexed.commit()


def test_another_tools_block_lives_beside_ours(indexed, tmp_path):
    init(indexed)
    theirs = "# other-start\ntouch ../seen\nexit 0\n# other-end\n"
    indexed.edit(".git/hooks/post-commit", text=theirs)
    init(indexed)
    indexed.commit()
    assert fired(indexed, "post-commit") and (tmp_path / "seen").exists()
    uninstall(indexed)
    assert (indexed.root / ".git/hooks/post-commit").read_text() == "#!/bin/sh\n" + theirs


def test_a_hooks_path_inside_the_repository_is_joined(indexed):
    script(indexed, ".githooks/pre-commit", "#!/bin/sh\ntrue\n")
    script(indexed, ".githooks/post-merge", f"#!{sys.executable}\n")
    indexed.commit()
    indexed.git("config", "core.hooksPath", ".githooks")
    before = snapshot(indexed.root)
    output = init(indexed)
    assert "Left .githooks/pre-commit alone" in output
    assert "Left .githooks/post-merge alone" in output
    assert indexed.git("status", "--porcelain", "-uno") == ""
    init(indexed, "--yes")
    indexed.git("commit", "--allow-empty", "-m", "x")
    assert fired(indexed, "pre-commit") and fired(indexed, "post-commit")
    assert "+  gitnexus-kit-githook pre-commit" in indexed.git("diff")
    uninstall(indexed)
    assert snapshot(indexed.root) == before


@pytest.mark.parametrize("how", ["--global", "--local", "link"])
def test_a_hooks_folder_that_others_share_is_left_alone(indexed, how):
    shared = Path.home() / "hooks"
    if how == "link":
        (indexed.root / ".git/hooks").rename(shared)
        (indexed.root / ".git/hooks").symlink_to(shared)
    else:
        shared.mkdir()
        indexed.git("config", how, "core.hooksPath", "~/hooks")
    before, config = snapshot(Path.home()), (indexed.root / ".git/config").read_bytes()
    assert "No git hooks were added" in init(indexed, "--host", "cursor")
    assert (snapshot(Path.home()), (indexed.root / ".git/config").read_bytes()) == (before, config)


@pytest.mark.parametrize("kind", ["exit", "python"])
@pytest.mark.parametrize("target", ["post-merge", "post-checkout"])
def test_hooks_that_are_links_to_another_hook_keep_running(box, tmp_path, kind, target):
    script(box, f".git/hooks/{target}", RECORDERS[kind])
    box.write(".git/hooks/helper.py", "")
    for name in {"post-commit", "post-merge", "post-checkout", "post-rewrite"} - {target}:
        (box.root / ".git/hooks" / name).symlink_to(target)
    before = snapshot(box.root)
    init(box)
    assert "up to date" in init(box)
    box.run(".git/hooks/post-rewrite", "amend", input="a\n", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (tmp_path / "seen").read_text().split() == ["post-rewrite", "amend", "1"]
    uninstall(box)
    assert snapshot(box.root) == before


def test_a_moved_hook_that_cannot_go_back_is_named(box):
    script(box, ".git/hooks/post-merge", RECORDERS["python"])
    init(box)
    box.edit(".git/hooks/post-merge", text="echo more\n")
    assert "still in .git/hooks.before-gitnexus-kit/post-merge" in uninstall(box)


@pytest.mark.parametrize("value", ["", "/dev/null"])
def test_hooks_that_git_would_never_run_are_not_called_wired(box, value):
    box.git("config", "core.hooksPath", value)
    assert "core.hooksPath switches them off" in init(box)
    assert not (box.root / ".git/hooks/post-commit").exists()
