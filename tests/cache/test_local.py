"""The cache on one machine, with the stand-in."""

import json
import os
import shutil
from pathlib import Path

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.engines import snapshot
from gitnexus_kit.engines.gitnexus import snapshot as gitnexus_snapshot
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.index_cache import restoring, saving, shelf
from gitnexus_kit.model import KitError
from tests.cache.helpers import branch, cache_folder, entries
from tests.support.sandbox import BIN, Sandbox

FEATURE = {"src/db.py": "def connect():\n    return 2\n"}


def index_of(box):
    repo = git_repo.find(str(box.root))
    return GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo))


@pytest.fixture
def back_on_main(cached):
    branch(cached, "feature", FEATURE)
    cached.kit("refresh")
    cached.git("checkout", "-q", "main")
    return cached


def test_going_back_to_a_branch_indexes_nothing_and_is_counted(back_on_main):
    box = back_on_main
    assert "Restored from the cache" in box.kit("refresh").stdout
    assert (len(box.standin_runs()), box.status()["commitsBehind"]) == (2, 0)
    assert json.loads(box.kit("scorecard", "--json").stdout)["counts"]["restores"] == 1
    assert "Time saved by the cache" in box.kit("scorecard").stdout


def test_a_stash_is_restored_by_a_hook_without_a_turn_to_index(cached):
    cached.edit("src/db.py")
    cached.kit("refresh")
    cached.git("stash", "-q")
    cached.configure(autoRefresh=True)
    cached.claude("", {}, event="Stop")
    cached.settle()
    assert (cached.status()["state"], len(cached.standin_runs())) == ("fresh", 2)


@pytest.mark.parametrize("why", ["off", "full", "options", "version"])
def test_an_entry_that_does_not_fit_is_not_used(back_on_main, monkeypatch, why):
    box = back_on_main
    if why == "off":
        box.configure(cache={"maxGigabytes": 0})
    elif why == "options":
        monkeypatch.setenv("GITNEXUS_MAX_FILE_SIZE", "100")
    elif why == "version":
        script = Path(settings.load(git_repo.find(str(box.root))).engine_command[""][-1])
        newer = box.write("../newer.py", script.read_text().replace("1.6.12", "1.7.0"))
        box.configure(engineCommand=[os.sys.executable, str(newer)])
    assert "Restored" not in box.kit("refresh", *["--full"] * (why == "full")).stdout
    assert len(box.standin_runs()) == 3


def test_the_least_recently_used_is_evicted(back_on_main):
    box = back_on_main
    box.kit("refresh")
    on_main, _ = entries(box)
    box.configure(cache={"maxGigabytes": f"{on_main['bytes'] * 2.5 / 1e9:.9f}"})
    box.edit("src/app.py")
    box.kit("refresh")
    assert [entry["name"] for entry in entries(box)][1:] == [on_main["name"]]
    assert "Removed 2" in box.kit("cache", "prune", "--all", cwd=Path.home()).stdout


def test_the_committed_file_sets_nothing_about_the_cache(cached):
    cached.write(".gitnexus-kit.yaml", "mode: warn\ncache: {remote: /elsewhere, maxGigabytes: 900}")
    loaded = index_of(cached).settings
    assert (loaded.cache, loaded.mode) == ({"maxGigabytes": 5, "remote": ""}, "warn")


@pytest.mark.parametrize("file", ["entry.json", "index/lbug", "index/gitnexus.json"])
def test_an_altered_entry_is_named_and_dropped(back_on_main, file):
    path = Path(shelf.paths()[-1], file)
    path.write_bytes(path.read_bytes().replace(b"a", b"b", 1))
    said = back_on_main.kit("refresh").stdout
    assert "altered" in said or "damaged" in said
    assert len(back_on_main.standin_runs()) == 3


def test_a_restore_that_is_cut_off_is_never_fresh(back_on_main, monkeypatch):
    def only_the_database(source, target, names):
        snapshot.move_members(source, target, names[:1])
        raise KeyboardInterrupt

    monkeypatch.setattr(gitnexus_snapshot, "move_members", only_the_database)
    with pytest.raises(KeyboardInterrupt):
        restoring.restore_best(index_of(back_on_main), print)
    back_on_main.git("checkout", "-q", "feature")
    assert "restoring a cached index has not finished" in back_on_main.status()["cause"]
    assert "Restored" in back_on_main.kit("refresh").stdout


def test_a_disk_without_room_gets_nothing(back_on_main, monkeypatch):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=10**6))
    with pytest.raises(KitError, match="too little room"):
        restoring.restore_best(index_of(back_on_main), print)
    back_on_main.git("checkout", "-q", "feature")
    back_on_main.kit("status", "--check")
    with pytest.raises(KitError, match="too little room"):
        saving.save(index_of(back_on_main))


def test_an_index_that_is_being_written_is_not_copied(cached):
    shelf.prune(0)
    cached.write(".gitnexus/lbug.wal", "half")
    with pytest.raises(KitError, match="being written"):
        saving.save(index_of(cached))
    assert os.listdir(shelf.folder()) == []


def test_the_engines_shared_store_is_not_written_to(back_on_main):
    back_on_main.write(".gitnexus/store.json", "{}")
    assert "Restored" not in back_on_main.kit("refresh").stdout


def test_a_refresh_opens_no_other_entry(cached):
    (earlier,) = (cache_folder(cached) / entry["name"] for entry in entries(cached))
    cached.edit("src/db.py")
    watched = (
        "import sys; from gitnexus_kit.cli.main import main\n"
        "reads = ('open', 'os.scandir', 'os.listdir')\n"
        "sys.addaudithook(lambda event, about: event in reads and print('read', about[0]))\n"
        "main()"
    )
    said = cached.run(BIN / "python", "-Ic", watched, "refresh").stdout
    assert f"read {earlier.parent}" in said and str(earlier) not in said
    assert len(entries(cached)) == 2


@pytest.mark.parametrize("is_cached", [True, False])
def test_a_new_worktree_is_wired_and_seeded(cached, tmp_path, is_cached):
    cached.configure(autoRefresh=True)
    cached.kit("init", "--host", "claude", "--host", "cursor", "--no-index", "--yes")
    shelf.prune(10**9 * is_cached)
    cached.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    assert (linked.root / ".cursor/hooks.json").exists()
    linked.settle()
    assert (linked.status()["state"], len(cached.standin_runs())) == ("fresh", 1)
    assert linked.git("status", "--porcelain") == "?? .cursor/"
    cached.git("worktree", "remove", "--force", linked.root)
    assert json.loads(cached.kit("scorecard", "--json").stdout)["counts"]["restores"] == 1


def test_with_no_entry_a_git_hook_builds_no_first_index(box, tmp_path):
    box.use_standin()
    box.kit("init", "--host", "claude", "--no-index", "--yes")
    shutil.rmtree(box.root / ".gitnexus")
    box.git("worktree", "add", "-q", tmp_path / "linked")
    Sandbox(tmp_path / "linked").settle()
    assert box.standin_runs() == []


def test_in_live_a_checkout_without_an_index_answers_from_the_nearest(cached, tmp_path):
    gate = cached.write(tmp_path / "gate", "")
    cached.configure(mode="live", autoRefresh=True)
    cached.instruct_standin(hold=str(gate))
    shutil.rmtree(cached.root / ".gitnexus")
    cached.write("src/new.py", "from src.util import helper\n\n\ndef new():\n    helper()\n")
    cached.ask()
    cached.wait_for_runs(2)
    _, message = cached.whole_call("mcp__gitnexus__impact", {"target": "helper"})
    assert "`new` (src/new.py:5) now calls `helper`" in message
    gate.unlink()
    cached.settle()
