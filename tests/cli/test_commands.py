import json
from pathlib import Path

import click
import pytest

from gitnexus_kit.cli.main import main

STATUS_1 = json.loads(Path(__file__).with_name("status-1.json").read_text())


def every_command(command, names=()):
    yield names, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), (*names, name))


def assert_keeps_shape(old, new):
    if isinstance(old, dict):
        for key in old:
            assert_keeps_shape(old[key], new[key])
    else:
        assert old is None or type(old) is type(new)


def test_status_json_keeps_the_keys_of_schema_1(indexed):
    indexed.kit("refresh")
    indexed.kit("fallback", "a reason")
    indexed.edit("src/db.py")
    status = indexed.status(cwd=indexed.root / "src")
    assert_keeps_shape(STATUS_1, status)
    assert_keeps_shape(STATUS_1["engines"][0], status["engines"][0])
    assert (status["schemaVersion"], status["driftingFiles"]) == (1, 1)


def test_status_names_the_files_and_the_next_step(indexed):
    indexed.write("src/[bold]new.py", "x = 1\n")
    lines = indexed.kit("status").stdout.splitlines()
    assert lines[:2] == [
        "GitNexus index: drifting, 1 file to refresh",
        '  added     "src/[bold]new.py"',
    ]
    assert lines[-1] == "Next        gitnexus-kit refresh"


@pytest.mark.parametrize(
    ("mode", "queries"),
    [
        ("block", "pass with a warning, but one that these changes affect may be blocked"),
        ("warn", "pass with a warning"),
        ("live", "pass, corrected where needed"),
    ],
)
def test_status_says_what_a_query_meets_while_one_file_drifts(indexed, mode, queries):
    indexed.configure(mode=mode)
    indexed.edit("src/db.py")
    assert f"Queries     {queries}" in indexed.kit("status").stdout.splitlines()


@pytest.mark.parametrize(
    ("stamp", "shown"), [("2025-01-31T23:30:05.120Z", "2025-02-01 08:30:05"), ("soon", "soon")]
)
def test_status_gives_the_time_of_indexing_in_local_time(indexed, stamp, shown):
    indexed.instruct_standin(metadata={"indexedAt": stamp})
    indexed.index()
    assert f"Indexed     {shown}, at " in indexed.kit("status", env={"TZ": "JST-9"}).stdout


def test_every_command_has_an_example_and_is_in_the_manual():
    page = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    for names, command in every_command(main):
        assert "gitnexus-kit" in command.epilog
        assert " ".join(names) in page
        for option in (p.opts[0] for p in command.params if isinstance(p, click.Option)):
            assert option in page, (names, option)


@pytest.mark.parametrize(
    "arguments", ["nonsense", "fallback", "fallback why --off", "fallback why --minutes 0"]
)
def test_wrong_usage_exits_2(box, arguments):
    assert box.kit(*arguments.split(), check=False).returncode == 2


def test_outside_a_repository_the_cause_is_named(box, tmp_path):
    done = box.kit("status", cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "not inside a git repository" in done.stderr


def test_bash_completes_a_command(box):
    script = """eval "$(gitnexus-kit completion bash)"
        COMP_WORDS=(gitnexus-kit ref); COMP_CWORD=1
        $(complete -p gitnexus-kit | grep -o '_gitnexus[a-z_]*') gitnexus-kit
        echo ${COMPREPLY[*]}"""
    assert box.run("bash", "-c", script).stdout == "refresh\n"
