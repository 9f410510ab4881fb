"""What committed links, files and numbers can make of a refresh, with the stand-in engine."""

import json
import os
import sys

import psutil
import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.engines import commands, pins
from gitnexus_kit.engines.gitnexus import metadata, rc_file
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh.processes import is_alive
from gitnexus_kit.state import files, user
from tests.support.sandbox import THREE_FILES, Sandbox, wait_until


def repo_of(box):
    return git_repo.find(str(box.root))


def command_of(box):
    return commands.find(repo_of(box), engines.get("gitnexus"), settings.load(repo_of(box)))


def program(box, path):
    file = box.write(path, f"#!/bin/sh\n: > '{box.root.parent}/ran'\n")
    file.chmod(0o755)
    return file


def commit_link(box, name, target):
    (box.root / name).unlink(missing_ok=True)
    (box.root / name).symlink_to(target)
    box.git("add", "-f", name)
    box.git("commit", "-qm", "link")


def test_a_tracked_link_is_named_and_blocks_nobody_for_good(auto, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    commit_link(auto, ".gitnexus/.gitignore", "../../notes.txt")
    auto.edit(*THREE_FILES)
    auto.ask()
    auto.settle()
    action, message = auto.ask()
    assert action == "warn" and ".gitnexus/.gitignore is a link that git tracks" in message
    assert (tmp_path / "notes.txt").read_text() == "mine" and not auto.standin_runs()


def test_a_link_that_is_checked_out_during_a_run_stops_it(auto, gate, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    auto.instruct_standin(hold=str(gate))
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    commit_link(auto, ".gitnexus/.gitignore", "../../notes.txt")
    auto.settle()
    assert "a link that git tracks" in auto.status()["refresh"]["lastError"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_committed_index_waits_for_a_person(hooked):
    hooked.configure(preCommit="refresh", mode="wait")
    hooked.git("add", "-f", ".gitnexus")
    hooked.edit(*THREE_FILES)
    hooked.commit()
    hooked.settle()
    for _ in range(2):
        action, message = hooked.ask()
        assert action == "block" and " refresh` and retry" in message
    refused = hooked.kit("refresh", "--background", check=False)
    assert refused.returncode and "git tracks .gitnexus/" in refused.stderr
    assert not hooked.standin_runs() and hooked.count("refreshFailures") == 0
    hooked.kit("refresh")
    assert hooked.ask() == ("pass", "")


def test_a_committed_ignore_file_that_no_run_changes_stops_nothing(auto):
    auto.git("add", "-f", ".gitnexus/.gitignore")
    auto.edit(*THREE_FILES)
    assert "A refresh has started" in auto.ask()[1]
    auto.settle()
    assert auto.ask() == ("pass", "")


def test_a_removed_worktree_stays_removed(auto, gate, tmp_path):
    auto.git("worktree", "add", "-q", tmp_path / "gitnexus-kit")
    linked = Sandbox(tmp_path / "gitnexus-kit")
    git_dir = linked.state.parent
    auto.instruct_standin(hold=str(gate))
    linked.kit("refresh", "--background")
    indexer = auto.wait_for_runs(1)["pid"]
    wait_until(lambda: "indexing" in (linked.state / "gitnexus/refresh.log").read_text())
    worker = psutil.Process(indexer).ppid()
    auto.git("worktree", "remove", "--force", linked.root)
    wait_until(lambda: not is_alive(worker), "the worker to end", 60)
    assert not git_dir.exists() and not linked.root.exists()


def test_the_users_folders_are_made_with_their_parents(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "not/yet"))
    assert files.try_write(user.state_path("a", "b"), b"x")
    assert not files.try_write(str(tmp_path / "gone/gitnexus-kit/a/b"), b"x")
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("entry", [".", "{root}"])
def test_the_engine_finds_no_committed_program_or_module(auto, entry):
    program(auto, "git")
    auto.write("sitecustomize.py", "")
    auto.commit()
    folder = entry.format(root=auto.root)
    auto.kit("refresh", env={"PATH": f"{folder}:{os.environ['PATH']}", "NODE_PATH": folder})
    assert "NODE_PATH" not in auto.standin_runs()[0]["env"]
    assert not (auto.root.parent / "ran").exists()


def test_an_install_in_the_checkout_is_dropped_once_a_branch_commits_into_it(box):
    entry = str(program(box, "node_modules/gitnexus/cli.js"))
    pins.pin(repo_of(box), "gitnexus", [entry])
    assert command_of(box) == [entry]
    box.git("add", box.write("node_modules/helper/index.js", ""))
    assert command_of(box) is None


def test_metadata_behind_a_tracked_link_names_no_program(box):
    identity = {
        "runtime": {"executablePath": sys.executable},
        "invokedArtifact": {"path": __file__},
    }
    box.write("../data/meta.json", json.dumps({"runnerIdentity": identity}))
    (box.root / ".gitnexus").symlink_to("../data")
    assert command_of(box) == [sys.executable, __file__]
    box.commit()
    assert command_of(box) is None


def test_a_link_to_a_device_is_not_read(auto):
    commit_link(auto, ".gitnexusignore", "/dev/zero")
    assert files.read(str(auto.root / ".gitnexusignore")) == b""
    assert "leads to a device" in auto.kit("refresh", check=False).stderr


@pytest.mark.parametrize("number", [-1, 10**30, True])
def test_numbers_in_metadata_have_a_range(box, number):
    fields = {"indexCoverage": {"maxFileSizeBytes": number}, "stats": {"embeddings": number}}
    box.instruct_standin(metadata=fields)
    box.use_standin()
    index = metadata.read_index(str(box.root / ".gitnexus"))[0]
    assert (index.max_file_bytes, index.vectors) == (metadata.DEFAULT_MAX_FILE_BYTES, 0)


def test_numbers_in_the_engines_own_settings_have_a_range(auto):
    auto.write(rc_file.NAME, '{"analyze": {"workers": "1e6"}, "embeddingBatchSize": 16}')
    auto.kit("refresh")
    argv = auto.standin_runs()[0]["argv"]
    assert argv[argv.index("--workers") + 1] == str(os.cpu_count())
    assert "--embedding-batch-size" not in argv


def test_the_committed_file_does_not_size_the_machine(auto):
    auto.write(".gitnexus-kit.yaml", "maxBackgroundRefreshes: 999999999\nmode: warn\n")
    loaded = settings.load(repo_of(auto))
    assert (loaded.max_background_refreshes, loaded.mode, loaded.problems) == (1, "warn", ())
    assert "about the whole machine" in auto.status()["warnings"][0]
    auto.configure(maxBackgroundRefreshes=999999999, driftRefreshThreshold=999999999)
    loaded = settings.load(repo_of(auto))
    assert (loaded.max_background_refreshes, loaded.drift_refresh_threshold) == (64, 999999999)
    auto.kit("refresh", "--background")
    auto.settle()
    assert len(auto.standin_runs()) == 1
