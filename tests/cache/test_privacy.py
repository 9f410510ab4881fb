"""An index holds source text. It stays within its project, and goes when the user says so."""

import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from tests.cache.helpers import cache_folder, entries, project_beside
from tests.support.sandbox import BIN, SOURCES, Sandbox

# As a process is in the middle of a store. It ends when its input does.
DRAFTING = """
import sys
from gitnexus_kit.index_cache import shelf
with shelf.draft() as folder:
    open(folder + "/lbug", "w").close()
    print(folder, flush=True)
    sys.stdin.read()
"""


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def clone_of(box, root):
    box.git("clone", "-q", box.root, root)
    clone = Sandbox(root)
    clone.configure()
    shutil.copy(box.state / "config.yaml", clone.state)
    return clone


@pytest.mark.parametrize("differing", ["src/db.py", "README.md"])
def test_another_project_does_not_start_from_this_one(cached, tmp_path, differing):
    other = project_beside(cached, tmp_path / "other", {**SOURCES, differing: "other = 1\n"})
    assert "from the cache" not in other.kit("refresh").stdout


def test_nor_does_one_that_takes_its_path(cached, tmp_path):
    moved = Sandbox(cached.root.rename(tmp_path / "moved"))
    other = project_beside(moved, cached.root, {**SOURCES, "src/db.py": "other = 1\n"})
    assert "from the cache" not in other.kit("refresh").stdout


def test_another_clone_of_the_project_does(cached, tmp_path):
    assert "Restored" in clone_of(cached, tmp_path / "clone").kit("refresh").stdout


def test_a_clone_knows_its_own_entry_when_the_commit_is_gone(cached):
    before = cached.git("rev-parse", "HEAD")
    cached.git("commit", "-q", "--amend", "-m", "reworded")
    cached.git("reflog", "expire", "--expire=now", "--all")
    cached.git("gc", "-q", "--prune=now")
    assert cached.run("git", "cat-file", "-e", before, check=False).returncode
    shutil.rmtree(cached.root / ".gitnexus")
    assert "Restored" in cached.kit("refresh").stdout


@pytest.mark.posix
def test_the_kits_folders_are_private_whoever_made_them(cached):
    folders = [cached.state, cache_folder(cached)]
    for folder in folders:
        folder.chmod(0o755)
    cached.write("src/private.py", "key = 1\n").chmod(0o600)
    cached.kit("refresh")
    cached.kit("init", "--user", "--host", "claude", "--no-index", "--yes")
    folders.append(Path.home() / ".local/state/gitnexus-kit")
    assert [mode_of(folder) for folder in folders] == [0o700] * 3


@pytest.mark.posix
def test_a_checkout_with_the_kits_name_keeps_its_mode(cached, tmp_path):
    clone = clone_of(cached, tmp_path / "gitnexus-kit")
    clone.root.chmod(0o755)
    assert "Restored" in clone.kit("refresh").stdout
    assert mode_of(clone.root) == 0o755


@pytest.mark.parametrize("is_wired", [True, False])
def test_uninstall_removes_this_projects_copies_only(cached, tmp_path, is_wired):
    other = project_beside(cached, tmp_path / "other", {"a.py": "other = 1\n"})
    other.kit("refresh")
    if is_wired:
        cached.kit("init", "--host", "claude", "--no-index", "--yes")
    private = cached.write("src/private.py", "key = 1\n")
    cached.kit("refresh")
    private.unlink()
    copies = cached.state / "gitnexus/indexed-text"
    cached.kit("uninstall", "--dry-run")
    assert len(entries(cached)) == 3 and any(copies.iterdir())
    said = cached.kit("uninstall", "--yes").stdout
    assert [entry["builtIn"] for entry in entries(cached)] == [str(other.root)]
    assert "from the cache: 2" in said and not copies.exists()


def test_prune_all_takes_the_draft_of_a_killed_process_but_not_of_a_running_one(cached):
    argv, pipe = [BIN / "python", "-Ic", DRAFTING], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, text=True) as storing:
        draft = Path(storing.stdout.readline().strip())
        cached.kit("cache", "prune", "--all")
        assert (draft / "lbug").exists()
        storing.kill()
    cached.kit("cache", "prune", "--all")
    assert list(cache_folder(cached).iterdir()) == []


@pytest.mark.posix
def test_prune_all_needs_no_free_inode(cached, tmp_path):
    shutil.copytree(cache_folder(cached), tmp_path / "entries")
    script = """
        mount -t tmpfs -o nr_inodes=60 none "$1" && mkdir "$1/indexes" || exit 9
        cp -a "$2/." "$1/indexes" || exit 9
        for n in $(seq 60); do touch "$1/$n" 2>/dev/null; done
        mkdir "$1/room" 2>/dev/null && exit 8
        gitnexus-kit cache prune --all && rmdir "$1/indexes"
    """
    private_mount = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
    done = cached.run(*private_mount, cache_folder(cached).parent, tmp_path / "entries")
    assert "Removed 1" in done.stdout
