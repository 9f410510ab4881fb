"""The real pre-commit framework, husky and lefthook."""

import json
import os
from pathlib import Path

import pytest
import yaml

from tests.install.helpers import fired, init, kit, script, snapshot, uninstall
from tests.support.sandbox import BIN, THREE_FILES, wait_until
from tests.support.tools import tool

pytestmark = pytest.mark.real

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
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


@pytest.mark.parametrize("first", ["framework", "kit"])
def test_pre_commit_framework(indexed, first):
    configure_framework(indexed, {**THEIRS, "always_run": True, "pass_filenames": False})
    if first == "kit":
        init(indexed)
    indexed.run(BIN / "pre-commit", "install")
    theirs = (indexed.root / ".git/hooks/pre-commit").read_bytes()
    if first == "framework":
        init(indexed)
        indexed.run(BIN / "pre-commit", "install")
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
    assert bool(indexed.git("status", "--porcelain")) == shared
    assert git_checks(indexed) == {"ok"}
    uninstall(indexed)
    assert snapshot(indexed.root) == before

    init(indexed, *["--shared"] * shared)
    assert commit_runs_both(indexed) == (True, True, True)
    indexed.run(tool("husky"))
    assert commit_runs_both(indexed) == (True, shared, True)
    assert ("lines are gone" in kit(indexed, "status")) != shared
    assert indexed.git("config", "core.hooksPath") == ".husky/_"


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
    before, status = snapshot(indexed.root), indexed.git("status", "--porcelain")
    output = init(indexed)
    assert ("lefthook rewrites" in output) != lasts
    assert "up to date" in init(indexed)
    assert indexed.git("status", "--porcelain") == status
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
