"""The real pre-commit framework, prek, husky and lefthook."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from gitnexus_kit.install.hook_folder import HOOKS
from tests.install.helpers import fired, init, kit, script, snapshot, uninstall
from tests.support.sandbox import BIN, THREE_FILES, wait_until
from tests.support.tools import tool

pytestmark = pytest.mark.real

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
RESTORER = ".husky/_/post-index-change"
THEIRS = {"id": "theirs", "name": "theirs", "entry": "touch ../seen", "language": "system"}


def configure_framework(box, *hooks):
    config = {"repos": [{"repo": "local", "hooks": list(hooks)}]}
    box.write(".pre-commit-config.yaml", yaml.safe_dump(config))
    box.commit()


def published(hook_id):
    """As in the manifest, but run from this environment, since building one needs the network."""
    hook = next(hook for hook in yaml.safe_load(MANIFEST.read_text()) if hook["id"] == hook_id)
    return {**hook, "language": "system"}


def commit_runs_both(box):
    seen = box.root.parent / "seen"
    seen.unlink(missing_ok=True)
    box.edit("README.md")
    box.git("commit", "-qam", "change")
    return seen.exists(), fired(box, "pre-commit"), fired(box, "post-commit")


def git_checks(box):
    checks = json.loads(kit(box, "doctor", "--json", status=1))["checks"]
    return {check["status"] for check in checks if check["name"].startswith("git ")}


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize("first", ["framework", "kit"])
def test_pre_commit_framework(indexed, first, framework):
    configure_framework(indexed, {**THEIRS, "always_run": True, "pass_filenames": False})
    if first == "kit":
        init(indexed)
    indexed.run(BIN / framework, "install")
    theirs = (indexed.root / ".git/hooks/pre-commit").read_bytes()
    if first == "framework":
        init(indexed)
        indexed.run(BIN / framework, "install")
    assert commit_runs_both(indexed) == (True, True, True)
    assert git_checks(indexed) == {"ok"}
    assert "up to date" in init(indexed)
    uninstall(indexed)
    hooks = [f for f in (indexed.root / ".git/hooks").iterdir() if f.suffix != ".sample"]
    assert [hook.read_bytes() for hook in hooks] == [theirs]


@pytest.mark.parametrize("shared", [False, True])
def test_husky(indexed, shared):
    indexed.run(tool("husky"))
    indexed.write(".husky/pre-commit", "touch ../seen\n")
    indexed.commit()
    before = snapshot(indexed.root)
    init(indexed, *["--shared"] * shared)
    assert bool(indexed.git("status", "--porcelain", "-uno")) == shared
    assert git_checks(indexed) == {"ok"}
    uninstall(indexed)
    assert snapshot(indexed.root) == before

    init(indexed, *["--shared"] * shared)
    assert commit_runs_both(indexed) == (True, True, True)
    indexed.run(tool("husky"))
    assert commit_runs_both(indexed) == (True, True, True)
    assert "gitnexus-kit init" not in kit(indexed, "status")
    assert indexed.git("config", "core.hooksPath") == ".husky/_"
    assert (indexed.root / RESTORER).exists() != shared


@pytest.fixture
def husky_team(indexed):
    """Husky, with a tracked script for every hook that the kit uses."""
    indexed.run(tool("husky"))
    for hook in HOOKS:
        indexed.write(f".husky/{hook}", "touch ../seen\n")
    indexed.commit()
    return indexed


def test_every_hook_outlasts_a_husky_reinstall_with_no_tracked_edit(husky_team):
    box, before = husky_team, snapshot(husky_team.root / ".husky")
    assert "puts the kit's lines back" in " ".join(init(box).split())
    wired = snapshot(box.root / ".husky")
    box.git("checkout", "-qb", "side")
    box.edit("README.md")
    box.git("add", "-u")
    for hook, command in [
        ("pre-commit", "commit -m staged-earlier"),
        ("post-commit", "commit -a --amend -m again"),
        ("post-rewrite", "commit -a --amend -m once-more"),
        ("post-checkout", "checkout main"),
        ("post-merge", "merge side"),
    ]:
        fired(box, hook)
        box.run(tool("husky"))
        box.git(*command.split(), cwd=box.root / "src")
        assert fired(box, hook), hook
        assert snapshot(box.root / ".husky") == wired
    assert box.git("status", "--porcelain", "-uno") == ""
    assert git_checks(box) == {"ok"}
    assert "up to date" in init(box)

    box.configure(preCommit="require")
    box.edit(*THREE_FILES)
    box.run(tool("husky"))
    assert box.run("git", "commit", "-am", "stale", check=False).returncode == 1
    box.run(tool("husky"))
    uninstall(box)
    box.git("add", "-u")
    assert snapshot(box.root / ".husky") == before


def test_dropped_lines_are_reported_until_git_writes_its_index(husky_team):
    init(husky_team)
    husky_team.run(tool("husky"))
    assert "lines are gone" in kit(husky_team, "status")
    assert git_checks(husky_team) == {"fail"}
    init(husky_team)
    assert git_checks(husky_team) == {"ok"}


def test_where_the_lines_cannot_be_restored_init_says_so_and_puts_them_back(husky_team):
    theirs = script(husky_team, RESTORER, f"#!{sys.executable}\n").read_bytes()
    assert "ask you to run init again" in " ".join(init(husky_team).split())
    husky_team.run(tool("husky"))
    assert commit_runs_both(husky_team) == (True, False, False)
    assert "lines are gone" in kit(husky_team, "status")
    init(husky_team)
    assert commit_runs_both(husky_team) == (True, True, True)
    assert (husky_team.root / RESTORER).read_bytes() == theirs


def test_only_huskys_own_untracked_scripts_are_restored(husky_team):
    box = husky_team
    script(box, RESTORER, '#!/bin/sh -e\necho "$#" >../arguments\n')
    init(box)
    box.run(tool("husky"))
    script(box, ".husky/_/post-merge", "#!/bin/sh\necho mine\n")
    (box.root / ".husky/_/post-rewrite").unlink()
    (box.root / ".husky/_/post-checkout").rename(box.root / ".husky/_/elsewhere")
    (box.root / ".husky/_/post-checkout").symlink_to("elsewhere")
    (box.root.parent / "arguments").unlink(missing_ok=True)
    before = snapshot(box.root / ".husky")
    assert box.run("git", "add", "-f", ".husky/_/pre-commit").stderr == ""
    after = snapshot(box.root / ".husky")
    assert [path.name for path in after if after[path] != before.get(path)] == ["post-commit"]
    assert (box.root.parent / "arguments").read_text() == "2\n"


def test_husky_set_up_after_the_kit_is_noticed_and_joined_for_good(indexed):
    indexed.write(".husky/pre-commit", "touch ../seen\n")
    indexed.commit()
    init(indexed)
    indexed.run(tool("husky"))
    assert "Git now runs the hooks in .husky/_" in kit(indexed, "status")
    init(indexed, "--yes")
    assert str(BIN) not in indexed.git("diff")
    indexed.run(tool("husky"))
    assert commit_runs_both(indexed) == (True, True, True)
    assert "gitnexus-kit init" not in kit(indexed, "status")


@pytest.mark.parametrize(
    ("main", "personal", "lasts"),
    [
        ("lefthook.yml", None, True),
        (".lefthook.yml", None, True),
        ("lefthook.yml", "# mine\n---\npre-commit:\n  parallel: true\n", True),
        ("lefthook.yml", "pre-commit:\r\n commands:\r\n    mine: {run: echo}\r\n", True),
        ("lefthook.yml", "pre-commit: {parallel: true}\n", False),
    ],
)
def test_lefthook(indexed, monkeypatch, main, personal, lasts):
    monkeypatch.setenv("PATH", f"{tool('lefthook').parent}{os.pathsep}{os.environ['PATH']}")
    commands = {"commands": {"theirs": {"run": "touch ../seen"}}}
    indexed.write(main, yaml.safe_dump({"pre-commit": commands, "post-checkout": {**commands}}))
    indexed.commit()
    if personal:
        indexed.write("lefthook-local.yml", personal)
    indexed.run("lefthook", "install")
    before = snapshot(indexed.root)
    output = init(indexed)
    assert ("lefthook rewrites" in output) != lasts
    assert "up to date" in init(indexed)
    assert indexed.git("status", "--porcelain", "-uno") == ""
    assert git_checks(indexed) == {"ok"}
    uninstall(indexed)
    assert snapshot(indexed.root) == before

    init(indexed)
    assert commit_runs_both(indexed) == (True, True, True)
    indexed.run("lefthook", "install")
    assert commit_runs_both(indexed) == (True, lasts, True)
    indexed.git("checkout", "-q", "-b", "side")
    assert fired(indexed, "post-checkout")


def test_the_manifest_is_valid(box):
    box.run(BIN / "pre-commit", "validate-manifest", MANIFEST)


def test_the_published_refresh_indexes_only_after_unstaged_edits_are_back(indexed):
    slow = {**THEIRS, "entry": "sleep 1", "always_run": True, "pass_filenames": False}
    configure_framework(indexed, published("gitnexus-refresh"), slow)
    indexed.configure(autoRefresh=True)
    indexed.run(BIN / "pre-commit", "install", "-t", "pre-commit", "-t", "post-commit")
    indexed.edit("src/app.py", "src/db.py")
    indexed.git("add", "src/app.py")
    indexed.git("commit", "-qm", "part")
    wait_until(lambda: indexed.status()["state"] == "fresh")
    held = json.loads((indexed.root / ".gitnexus/gitnexus.json").read_text())["fileHashes"]
    assert indexed.git("status", "--porcelain") == "M src/db.py"
    assert {run["hashes"]["src/db.py"] for run in indexed.standin_runs()} == {held["src/db.py"]}


def test_the_published_check_fails_only_for_what_a_refresh_clears(indexed):
    configure_framework(indexed, published("gitnexus-check"))
    indexed.run(BIN / "pre-commit", "install")
    indexed.edit(*THREE_FILES)
    indexed.git("add", "-u")
    indexed.edit("src/db.py", text="# not staged\n")
    assert indexed.run("git", "commit", "-m", "part", check=False).returncode == 1
    indexed.index()
    indexed.git("commit", "-m", "part")


def test_a_chained_hook_survives_the_framework_moving_it(indexed):
    configure_framework(indexed, {**THEIRS, "entry": "true"})
    own = script(indexed, ".git/hooks/pre-commit", "touch ../seen\n").read_bytes()
    init(indexed)
    indexed.run(BIN / "pre-commit", "install")
    assert commit_runs_both(indexed) == (True, True, True)
    uninstall(indexed)
    assert (indexed.root / ".git/hooks/pre-commit.legacy").read_bytes() == own


def test_no_hook_is_written_or_restored_behind_a_tracked_link(husky_team):
    box = husky_team
    init(box)
    box.run(tool("husky"))
    (box.root / ".husky/_").rename(box.root / "elsewhere")
    (box.root / ".husky/_").symlink_to("../elsewhere")
    before = snapshot(box.root / "elsewhere")
    box.git("add", "-f", ".husky/_")
    assert "git tracks the link .husky/_" in init(box)
    assert snapshot(box.root / "elsewhere") == before
    box.git("rm", "-q", "--cached", ".husky/_")
    assert b"gitnexus-kit" in (box.root / "elsewhere/post-commit").read_bytes()


def test_the_impact_hook_refuses_a_commit_that_leaves_a_use_behind(indexed):
    configure_framework(indexed, published("gitnexus-impact"))
    indexed.run(BIN / "pre-commit", "install")
    indexed.write("src/auth.py", "def sign_in(user):\n    return user\n")
    refused = indexed.run("git", "commit", "-qam", "rename", check=False)
    assert refused.returncode
    assert "src/app.py:5" in refused.stderr and "no longer has `login`" in refused.stderr
    indexed.write("src/app.py", "from src.auth import sign_in\n")
    indexed.git("commit", "-qam", "rename")
