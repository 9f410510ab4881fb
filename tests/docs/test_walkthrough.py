"""The walk-through is run as it is written, on the real GitNexus."""

import sys

import pytest

from tests.docs.pages import code_blocks, shows, steps_of
from tests.support.package_index import way_to_the_package_index
from tests.support.sandbox import Sandbox
from tests.support.wheel import CHECKOUT

PAGE = CHECKOUT / "docs/walkthrough.md"
END_OF_STEP = "--- the step ends here ---"


@pytest.mark.real
@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.usefixtures("real_gitnexus")
def test_each_step_prints_what_the_page_shows(tmp_path):
    steps = steps_of(PAGE)
    script = "exec 2>&1\n" + "".join(f"{step.commands}echo {END_OF_STEP}\n" for step in steps)
    env = {
        **way_to_the_package_index(),
        "TMPDIR": str(tmp_path),
        # A busy machine outlasts the defaults.
        "GITNEXUS_KIT_REFRESH_WAIT_SECONDS": "90",
        "GITNEXUS_KIT_CHECK_TIMEOUT_SECONDS": "20",
    }
    output = Sandbox(CHECKOUT).run("bash", "-ec", script, env=env).stdout
    outputs = output.split(END_OF_STEP)[:-1]
    for step, printed in zip(steps, outputs, strict=True):
        assert shows(step.shown, printed), f"{PAGE}:{step.line} prints:\n{printed}"


@pytest.mark.parametrize("command", ["end-turn", "who-calls ring", "who-calls ring --without-kit"])
def test_the_played_agent_says_when_it_is_in_the_wrong_folder(box, command):
    done = box.run(sys.executable, CHECKOUT / "scripts/agent.py", *command.split(), check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "gitnexus-kit init --host claude" in done.stderr


def test_the_readme_shows_answers_of_the_walkthrough():
    quoted = [block for block in code_blocks(CHECKOUT / "README.md") if block.info == "text"]
    assert quoted
    for block in quoted:
        assert any(shows(f"...{block.content}...", step.shown) for step in steps_of(PAGE))


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("fresh (... s).\n", "fresh (12 s).\n", True),
        ("...\ntwo callers\n", "first\ntwo\n  callers\n", True),
        ("", "\n", True),
        ("", "a warning", False),
        ("count: 1,\n...", "count: 10, more", False),
        ("one\ntwo", "one\nbetween\ntwo", False),
        ("one", "one more", False),
        ("one\n...\ntwo", "two\none", False),
    ],
)
def test_only_the_dots_leave_anything_open(shown, printed, same):
    assert shows(shown, printed) == same
