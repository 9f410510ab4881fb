import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit import settings
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.resources import user_settings_file
from gitnexus_kit.settings import parse, ranges
from gitnexus_kit.settings.keys import READERS

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("settings-1.yaml").read_text()
DEFAULTS = yaml.safe_load((ROOT / "config/defaults.yaml").read_text())
CATALOG = DEFAULTS.pop("catalog")
COMMITTED, CLONE = ".gitnexus-kit.yaml", "git/gitnexus-kit/config.yaml"
USUAL = "preCommit: off\ndriftRefreshThreshold: 10\nautoRefresh: false\nsourceExts: [py, ts]\n"


def load(content=None, name=COMMITTED):
    if content is not None:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("git").mkdir(exist_ok=True)
    return settings.load(Repo(root=os.getcwd(), git_dir="git", common_dir="git"))


def flat(values):
    groups = [key for key, value in values.items() if value and isinstance(value, dict)]
    grouped = {f"{g}.{key}": value for g in groups for key, value in values[g].items()}
    return {**{k: v for k, v in values.items() if k not in groups}, **grouped}


def test_the_page_the_schema_and_the_reader_match_the_defaults():
    rows = re.findall(
        r"^\| `([\w.]+)` \| `(.*?)` \|", (ROOT / "docs/settings.md").read_text(), re.M
    )
    documented = {key: text if text == "off" else yaml.safe_load(text) for key, text in rows}
    assert documented == flat(DEFAULTS)
    assert READERS.keys() == documented.keys()
    schema = json.loads((ROOT / "config/settings.schema.json").read_text())
    assert schema["properties"].keys() == DEFAULTS.keys()
    for document in (DEFAULTS, yaml.safe_load(SAMPLE)):
        jsonschema.validate(document, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"gates": {"search": "always"}}, schema)


def test_format_1_opens_whole():
    loaded = load(SAMPLE, CLONE)
    assert loaded.problems == ()
    for key, value in yaml.safe_load(SAMPLE).items():
        assert getattr(loaded, re.sub("[A-Z]", r"_\g<0>", key).lower()) == value


def test_later_sources_win(monkeypatch):
    assert load().mode == "block"
    assert load("mode: warn\ngates: {read: advise}").mode == "warn"
    assert load("mode: wait\ngates.search: block", CLONE).mode == "wait"
    monkeypatch.setenv("GITNEXUS_KIT_MODE", "BLOCK")
    monkeypatch.setenv("GITNEXUS_KIT_GATES_IMPACT_BEFORE_EDIT", "advise")
    assert load().mode == "block"
    assert list(load().gates.values()) == ["block", "advise", "advise", "off"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        *(
            (USUAL.encode(code), COMMITTED)
            for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        ),
        (USUAL.replace("\n", "\r\n"), COMMITTED),
        (USUAL.upper(), COMMITTED),
        (USUAL, ".gitnexus-kit.yml"),
        (USUAL, ".GitNexus-Kit.YAML"),
        (
            "pre_commit: no\ndrift-refresh-threshold: '10'\nauto_refresh: Off\n"
            "source_exts: .py, *.TS",
            COMMITTED,
        ),
        (USUAL.replace("10", "010") + "mode:\ngates:\n", COMMITTED),
    ],
    ids=range(10),
)
def test_files_as_people_save_them(content, name):
    expected = load(USUAL)
    os.unlink(COMMITTED)
    assert load(content, name).committed_file == name
    where_named = {key: getattr(expected, key) for key in ("committed_file", "refusals", "notices")}
    assert load()._replace(**where_named) == expected
    assert (expected.pre_commit, expected.drift_refresh_threshold) == ("off", 10)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("mode: sometimes", ":1: mode must be block, wait, warn or live"),
        ("driftRefreshThreshold: -1", "whole number"),
        ("driftRefreshThreshold: 1,000", "whole number"),
        ("refreshWaitSeconds: .inf", "a number"),
        ("mode: warn\nMode: wait", ":2: mode is set twice"),
        ("engines: [grafify]", "the engines are"),
        ("newKey: 1\nversion: 2", "version is 2, but this kit reads settings format 1"),
        ("- a list", "must hold `key: value` lines"),
        ("mode: warn\n\tembeddings: no", ":2: not valid YAML"),
        ("mode: warn\n<<<<<<< HEAD\nembeddings: no\n", "not valid YAML"),
        (b"mode: warn\n# caf\xe9", ":2: this is not UTF-8"),
        ("sourceExts: &loop [*loop]", "alias refers"),
        (BOMB, "limit of 10,000 values"),
        ("sourceExts: " + "[" * 5000, "limit of 20 levels"),
        ("#" * 300_000, "larger than the limit"),
    ],
    ids=range(15),
)
def test_a_mistake_is_named_and_the_last_good_file_applies(content, problem):
    load("mode: wait")
    loaded = load(content)
    assert problem in loaded.problems[0]
    assert COMMITTED in loaded.problems[0]
    assert loaded.mode == "wait"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("autorefesh: no", ":2: unknown key autorefesh; the nearest is autoRefresh"),
        ("gates: {serch: block}", ":2: unknown key gates.serch; the nearest is gates.search"),
    ],
)
def test_an_unknown_key_is_named_and_the_known_ones_apply(line, problem):
    loaded = load(f"mode: warn\n{line}")
    assert (loaded.mode, problem in loaded.mistakes[0]) == ("warn", True)


def test_the_users_file_lies_under_the_repositorys():
    assert load("mode: live\nautoRefresh: no", user_settings_file()).mode == "live"
    assert (load("mode: wait").mode, load().auto_refresh) == ("wait", False)


@pytest.mark.posix
def test_two_files_for_one_layer_and_a_fifo():
    load("mode: wait")
    assert "keep one" in load("mode: warn", ".gitnexus-kit.yml").problems[0]
    os.unlink(COMMITTED)
    os.unlink(".gitnexus-kit.yml")
    os.mkfifo(COMMITTED)
    assert "not a regular file" in load().problems[0]


def test_a_misspelt_variable_is_named_and_a_foreign_one_is_not(monkeypatch):
    monkeypatch.setenv("GITNEXUS_KIT_SOMETHING_ELSE", "1")
    monkeypatch.setenv("GITNEXUS_KIT_AUTO_REFESH", "no")
    (problem,) = load().problems
    assert "nearest is autoRefresh" in problem


PIECES = [
    *READERS,
    "gates",
    ": ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "&a ",
    "*a",
    "'",
    "1",
    "off",
]


@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode))
def test_any_bytes_give_known_keys_or_an_error_with_a_line(content):
    try:
        assert parse.document("file", content, CATALOG, []).keys() <= READERS.keys()
    except KitError as error:
        assert re.match(r"file:\d+: ", str(error))


def test_every_number_has_one_range_in_the_reader_the_schema_and_the_page(monkeypatch):
    monkeypatch.delenv("GITNEXUS_KIT_REFRESH_PAUSE_MINUTES")
    numbers = {key for key, value in DEFAULTS.items() if type(value) is int} - {"version"}
    assert numbers == ranges.RANGES.keys()
    schema = json.loads((ROOT / "config/settings.schema.json").read_text())["properties"]
    page = (ROOT / "docs/settings.md").read_text()
    for key, (least, most) in ranges.RANGES.items():
        assert (schema[key]["minimum"], schema[key]["maximum"]) == (least, most)
        assert re.search(rf"^\| `{key}` \|.* {least} to {most:,}\b", page, re.M)
        loaded = load(f"{key}: 999999999\nmode: wait", CLONE)
        assert getattr(loaded, re.sub("[A-Z]", r"_\g<0>", key).lower()) == most
        assert (loaded.mode, loaded.problems) == ("wait", ())
