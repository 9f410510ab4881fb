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
    "echo {} | xargs gitnexus impact",
    "echo connect {} | xargs -n1 npx gitnexus impact",
    "echo {} | xargs -I% sh -c 'gitnexus impact % | head'",
    "echo impact {} | xargs gitnexus",
    "parallel gitnexus impact ::: connect {}",
    "find . -maxdepth 0 -exec gitnexus impact {} \\;",
    "watch -n 5 'gitnexus impact {}'",
    "timeout --signal KILL 5 gitnexus impact {}",
    "/usr/bin/time -v gitnexus impact {}",
    "flock /tmp/lock -c 'gitnexus impact {}'",
    "some-new-runner --fast gitnexus impact {}",
    'G="npx gitnexus"; $G impact {}',
]
UNKNOWN_SUBJECTS = [
    "cat names | xargs -n1 gitnexus impact",
    "find src -name '*.py' -exec gitnexus impact {} +",
    "for name in a b; do gitnexus impact $name; done",
    "gitnexus impact `cat name`",
    "bash <<END\ngitnexus impact helper\nEND",
    "gitnexus impact helper # " + "x" * 100_000,
    "( " * 30 + "gitnexus impact helper" + " )" * 30,
]
OTHERS = [
    "cmd /c echo gitnexus impact login",
    r"type .gitnexus\run.cjs impact login",
    "pwsh -File gitnexus impact login",
    "bash gitnexus impact login",
    "ls | xargs grep gitnexus impact",
    "git commit -m 'gitnexus impact login'",
    "# gitnexus impact login",
    "cat > notes <<END\ngitnexus impact login\nEND",
    "find . -name gitnexus -print",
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


@pytest.mark.parametrize("mode", ["block", "live"])
def test_any_drift_may_touch_a_question_that_the_line_does_not_spell_out(indexed, mode):
    indexed.configure(mode=mode)
    for line in UNKNOWN_SUBJECTS:
        assert indexed.claude("Bash", {"command": line}) == ("pass", ""), line[:80]
    indexed.edit("src/db.py", text="def disconnect():\n    pass\n")
    for line in UNKNOWN_SUBJECTS:
        action, message = indexed.claude("Bash", {"command": line})
        assert (action, "does not spell out" in message) == ("block", True), line[:80]


def test_an_answer_is_marked_when_its_own_line_has_edited_a_file(indexed):
    line = {"command": "echo 'helper()' >> src/db.py && gitnexus impact helper"}
    assert indexed.claude("Bash", line) == ("pass", "")
    indexed.edit("src/db.py", text="helper()\n")
    after = indexed.claude("Bash", line, event="PostToolUse", tool_response={"stdout": "{}"})
    assert "src/db.py" in after[1]


PIECES = ["xargs ", "find ", "parallel ", "watch ", "gitnexus ", "impact ", "sh ", "-c ", "-I"]
PIECES += ["echo ", "{} ", "::: ", "$G ", "G=", "npx ", "\\; ", "'' ", *"'\"`|;() \n"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_line_raises_and_a_query_before_it_is_always_found(rest):
    from gitnexus_kit.guard.shell_lines import engine_commands

    commands = engine_commands(f"gitnexus context login\n{rest}", "/", before_call=True)
    assert ["context", "login"] in [command.words for command in commands]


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
