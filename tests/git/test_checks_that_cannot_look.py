import json
from datetime import datetime, timezone

import pytest

from gitnexus_kit.git import commands
from gitnexus_kit.model import KitError
from tests.support.sandbox import BIN, Sandbox


@pytest.mark.parametrize("hook", ["pre-commit", "framework-check"])
def test_a_commit_check_fails_on_an_index_that_cannot_be_checked(indexed, hook):
    indexed.configure(preCommit="require")
    indexed.edit("src/db.py")
    indexed.commit()
    (indexed.root / ".git/index").write_bytes(b"torn")
    assert indexed.status(check=False)["state"] == "unknown"
    assert indexed.kit("status", "--check", check=False).returncode == 1
    done = indexed.run(BIN / "gitnexus-kit-githook", hook, check=False)
    assert done.returncode == 3
    assert "fallback" in done.stderr
    indexed.kit("fallback", "the index file is torn")
    indexed.run(BIN / "gitnexus-kit-githook", hook)


def test_checking_no_checkout_at_all_does_not_pass(box):
    done = box.kit("status", "--all", "--check", check=False)
    assert done.returncode == 1
    assert "gitnexus-kit init" in done.stdout


def test_a_file_is_not_called_untracked_because_git_failed(box, tmp_path):
    assert not commands.is_tracked(str(box.root), str(tmp_path / "outside"))
    (box.root / ".git/index").write_bytes(b"torn")
    with pytest.raises(KitError, match="git ls-files failed"):
        commands.is_tracked(str(box.root), "src/db.py")


def test_a_command_that_exits_0_after_an_error_has_failed(box):
    blob = box.git("rev-parse", "HEAD:src/db.py")
    stored = box.root / ".git/objects" / blob[:2] / blob[2:]
    stored.unlink()
    stored.write_bytes(b"torn")
    assert box.git("cat-file", "--batch", input=f"{blob}\n").endswith("missing")
    with pytest.raises(KitError, match="git cat-file failed"):
        commands.read_blobs(str(box.root), [blob])


@pytest.mark.parametrize("bare_name", [".bare", ".git"])
def test_the_folder_around_a_bare_repositorys_worktrees_is_not_indexed(box, tmp_path, bare_name):
    box.git("clone", "-q", "--bare", box.root, tmp_path / "top" / bare_name)
    top = Sandbox(tmp_path / "top")
    if bare_name != ".git":
        top.write(".git", f"gitdir: ./{bare_name}\n")
    top.git("worktree", "add", "-q", "main")
    worktree = Sandbox(top.root / "main")
    worktree.use_standin()
    for command in (["refresh"], ["refresh", "--background"], ["status"], ["impact"]):
        done = top.kit(*command, check=False)
        assert done.returncode == 1
        assert "go into a worktree" in done.stderr
    assert top.standin_runs() == []
    worktree.kit("refresh")
    worktree.kit("status", "--check")


def test_an_index_without_hashes_sees_an_edit_that_git_is_told_not_to_see(box):
    described = {
        "lastCommit": box.git("rev-parse", "HEAD"),
        "indexedAt": datetime.now(timezone.utc).isoformat(),
    }
    box.write(".gitnexus/meta.json", json.dumps(described))
    box.write(".gitnexus/.gitignore", "*\n")
    box.write(".gitnexus/lbug", "graph")
    box.git("update-index", "--assume-unchanged", "src/db.py")
    box.kit("status", "--check")
    box.edit("src/db.py")
    assert box.status()["drift"]["changed"] == ["src/db.py"]
