"""A query in a shell line is judged like the tool that it amounts to, however it is spelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.shell import parser

QUERIES = [
    "gitnexus augment {}",
    "npx.cmd gitnexus impact {}",
    "NPX.CMD GitNexus impact {}",
    "cmd /c npx gitnexus impact {}",
    'cmd.exe /d /s /c "npx gitnexus impact {}"',
    r".\node_modules\.bin\gitnexus impact {}",
    r".\node_modules\.bin\gitnexus.ps1 impact {}",
    r"node .gitnexus\run.cjs impact {}",
    r'& "C:\Program Files\nodejs\npx.cmd" gitnexus impact {}',
    'powershell -NoProfile -ExecutionPolicy Bypass -Command "gitnexus impact {}"',
    "pwsh -c gitnexus context {}",
    "bash -eo pipefail -c 'gitnexus impact {}'",
    "fish -c 'gitnexus impact {}'",
    "eval gitnexus impact {}",
    "npx -c 'gitnexus impact {}'",
    "bun x gitnexus impact {}",
    "corepack pnpm dlx gitnexus impact {}",
    "cross-env A=1 gitnexus impact {}",
]
OTHERS = [
    "cmd /c echo gitnexus impact login",
    r"type .gitnexus\run.cjs impact login",
    "pwsh -File gitnexus impact login",
    "bash gitnexus impact login",
    "gitnexus augment --help",
    "gitnexus group list",
    "gitnexus group impact --help",
]


@pytest.fixture
def renamed(indexed):
    indexed.write("src/auth.py", "def sign_in(user):\n    return user\n")
    return indexed


def test_each_spelling_is_blocked_for_the_changed_name_only(renamed):
    for number, line in enumerate(QUERIES):
        actions = [
            renamed.claude("Bash", {"command": line.format(name)}, session_id=str(number))[0]
            for name in ("helper", "login")
        ]
        assert actions == ["warn", "block"], line


def test_lines_that_ask_nothing_pass(renamed):
    for line in OTHERS:
        assert renamed.claude("Bash", {"command": line}) == ("pass", ""), line


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("impact shop --target login --repo api", {"target": "login", "repo": "@shop/api"}),
        ("query shop login --json", {"search_query": "login", "repo": "@shop"}),
    ],
)
def test_a_group_command_is_judged_like_the_tool(renamed, words, arguments):
    by_tool = renamed.ask(words.split()[0], **arguments)
    assert by_tool[0] == "block"
    line = {"command": f"gitnexus group {words}"}
    assert renamed.claude("Bash", line, session_id="another") == by_tool
    renamed.index()
    assert renamed.claude("Bash", line, session_id="a third") == renamed.ask(
        words.split()[0], **arguments
    )


@given(
    st.sampled_from(["cmd /c", "pwsh -Command", "powershell"]),
    st.lists(st.text("ab $;&'\"é", min_size=1, max_size=6), min_size=1, max_size=4),
)
def test_words_keep_their_bounds_through_an_inner_shell(shell, words):
    quoted = " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)
    (command,) = parser.parse(f"{shell} tool {quoted}", "/")
    assert command.words == ["tool", *words]
