"""What a branch's .gitnexus-kit.yaml may choose."""

import json
import re
from pathlib import Path

import pytest

from gitnexus_kit import settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.resources import user_settings_file
from gitnexus_kit.settings.keys import READERS
from tests.engines.rigs import GRAPHIFY
from tests.support.sandbox import THREE_FILES
from tests.support.terminal import at_terminal

FILE = ".gitnexus-kit.yaml"
# For each key: the user's value, one that a branch cannot put in its place, and one that it can.
VALUES = {
    "mode": ("live", "warn", "block"),
    "driftRefreshThreshold": (5, 0, 2),
    "blockWhenTargetChanged": (True, False, None),
    "sourceExts": (["py"], ["md"], None),
    "autoRefresh": (False, True, None),
    "refreshWaitSeconds": (10, 90, None),
    "refreshPauseMinutes": (10, 90, None),
    "refreshTimeoutSeconds": (600, 6000, None),
    "checkTimeoutSeconds": (15, 12, None),
    "asideTimeoutSeconds": (5, 3, None),
    "maxBackgroundRefreshes": (2, 9, None),
    "embeddings": (False, True, None),
    "preCommit": ("refresh", "background", "require"),
    "longFileLines": (100, 900, 50),
    "reportBrokenUses": (True, False, None),
    "typeCheckers": ({"go": ["mine"]}, {"go": ["theirs"]}, None),
    "typeCheckSeconds": (5, 3, None),
    "engines": (["gitnexus"], ["graphify"], None),
    "engineCommand": ({"gitnexus": ["mine"]}, {"gitnexus": ["theirs"]}, None),
    "fallbackMaxMinutes": (30, 300, 10),
    "cache.maxGigabytes": (1, 900, None),
    "cache.remote": ("/mine", "/theirs", None),
    "tools.block": (["rename"], [], ["rename", "check"]),
    "tools.pass": (["query"], ["query", "impact"], []),
    **{key: ("advise", "off", "block") for key in READERS if key.startswith("gates.")},
}


def set_own(key, value):
    Path(user_settings_file()).parent.mkdir(parents=True, exist_ok=True)
    Path(user_settings_file()).write_text(json.dumps({key: value}))


def applying(box, key):
    loaded = settings.load(git_repo.find(str(box.root)))
    group, _, name = key.partition(".")
    value = getattr(loaded, re.sub("[A-Z]", r"_\g<0>", group).lower())
    return value[name] if name else value, " ".join(loaded.notices)


@pytest.mark.parametrize("key", sorted(READERS.keys() - {"version"}))
def test_a_branch_may_tighten_a_key_of_the_users_and_never_loosen_it(box, key, monkeypatch):
    monkeypatch.delenv("GITNEXUS_KIT_ASIDE_TIMEOUT_SECONDS")
    monkeypatch.delenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS")
    monkeypatch.delenv("GITNEXUS_KIT_REFRESH_PAUSE_MINUTES")
    own, looser, tighter = VALUES[key]
    set_own(key, own)
    box.write(FILE, json.dumps({key: looser}))
    value, notices = applying(box, key)
    assert value == own
    assert f"{FILE} sets {key}" in notices and "gitnexus-kit trust" in notices
    if tighter is not None:
        box.write(FILE, json.dumps({key: tighter}))
        assert applying(box, key) == (tighter, "")


@pytest.mark.parametrize("line", ["sourceExts: [md]", "checkTimeoutSeconds: 0"])
def test_a_branch_cannot_hide_a_new_caller(indexed, line):
    indexed.write(FILE, line)
    indexed.edit("src/db.py", text="\n\ndef again():\n    return helper()\n")
    indexed.commit()
    action, message = indexed.ask()
    assert action == "block" and "src/db.py" in message
    assert f"{FILE} sets {line.partition(':')[0]}" in message and "gitnexus-kit trust" in message
    assert indexed.status()["state"] == "behind"


def test_a_branch_adds_extensions_and_engines_and_takes_none_away(indexed):
    GRAPHIFY.pretend(indexed)
    indexed.write(FILE, "sourceExts: [md]\nengines: [graphify]\n")
    indexed.edit("README.md", "src/db.py")
    status = indexed.status()
    assert [each["engine"] for each in status["engines"]] == ["gitnexus", "graphify"]
    assert status["drift"]["changed"] == ["README.md", "src/db.py"]


@pytest.mark.parametrize("line", ["mode: warn", "driftRefreshThreshold: 0", "tools.pass: [impact]"])
def test_each_stale_answer_that_a_branch_lets_through_names_the_file(indexed, line):
    indexed.write(FILE, line)
    assert indexed.ask() == ("pass", "")
    indexed.edit(*THREE_FILES, text="\n\ndef again():\n    return helper()\n")
    for _ in range(2):
        action, message = indexed.ask()
        assert action == "warn" and f"{FILE} loosens {line.partition(':')[0]}" in message


def test_the_users_own_mode_is_not_blamed_on_the_branch(indexed):
    set_own("mode", "warn")
    indexed.write(FILE, "mode: warn")
    indexed.edit(*THREE_FILES)
    action, message = indexed.ask()
    assert action == "warn" and FILE not in message


@pytest.mark.posix
def test_only_a_person_approves_and_only_that_value(indexed):
    set_own("mode", "block")
    indexed.write(FILE, "mode: live")
    piped = indexed.kit("trust", input="y\n", check=False)
    assert piped.returncode == 1 and "at a terminal" in piped.stderr
    at_terminal(indexed, "trust", answers="\n")
    assert indexed.status()["mode"] == "block"
    assert f'{FILE} sets mode to "live"' in at_terminal(indexed, "trust", answers="y\n")
    assert (indexed.status()["mode"], indexed.status()["warnings"]) == ("live", [])
    indexed.write(FILE, "mode: warn")
    assert indexed.status()["mode"] == "block"
    indexed.write(FILE, "mode: live")
    indexed.kit("trust", "--forget")
    assert indexed.status()["mode"] == "block"
