"""Another user's checkout. Without root, git's own switch for tests stands in for `chown`."""

import os

import pytest

from gitnexus_kit import api, engines, settings
from gitnexus_kit.engines import commands, pins
from gitnexus_kit.git import commands as git
from gitnexus_kit.git import repo as git_repo
from tests.support.sandbox import THREE_FILES

OTHER = 54321
pytestmark = pytest.mark.posix
needs_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")


@pytest.fixture
def foreign(box, monkeypatch):
    box.use_standin()
    box.write(".gitnexus-kit.yaml", "mode: warn\n")
    box.kit("refresh")
    pins.pin(git_repo.find(str(box.root)), "gitnexus", ["/bin/sh"])
    box.edit(*THREE_FILES)
    if os.geteuid() == 0:
        box.run("chown", "-R", OTHER, box.root)
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        monkeypatch.setattr(os, "geteuid", lambda: OTHER)
    return box


def test_it_gives_no_settings_until_git_trusts_it(foreign):
    repo = git_repo.find(str(foreign.root))
    loaded = settings.load(repo)
    assert (loaded.mode, loaded.engine_command) == ("block", {})
    assert commands.find(repo, engines.get("gitnexus"), loaded) is None
    freshness = api.check_freshness(foreign.root)
    assert freshness.state == "unknown" and "safe.directory" in freshness.cause

    foreign.git("config", "--global", "--add", "safe.directory", foreign.root)
    assert settings.load(git_repo.find(str(foreign.root))).mode == "warn"
    assert api.check_freshness(foreign.root).state == "drifting"


@needs_root
def test_nothing_runs_and_nothing_is_written_there(foreign):
    before = {path: path.stat().st_mtime_ns for path in foreign.root.rglob("*")}
    action, message = foreign.ask()
    assert action == "warn" and "safe.directory" in message
    assert "safe.directory" in foreign.status()["cause"]
    for flags in ([], ["--background"]):
        assert "safe.directory" in foreign.kit("refresh", *flags, check=False).stderr
    assert len(foreign.standin_runs()) == 1
    assert {path: path.stat().st_mtime_ns for path in foreign.root.rglob("*")} == before
    assert foreign.status(env={"SUDO_UID": str(OTHER)})["state"] == "drifting"


def test_ones_own_checkout_costs_no_process(box, monkeypatch):
    monkeypatch.delattr(git, "run")
    assert git_repo.find(str(box.root)).distrust == ""
