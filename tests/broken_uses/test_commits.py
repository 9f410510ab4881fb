"""At a commit, the person and the agent are told what it breaks."""

import pytest

from tests.broken_uses.helpers import FORGOTTEN, diverge, mend_importer, move_login
from tests.broken_uses.test_turns import begin


@pytest.fixture
def hooked(indexed):
    indexed.kit("init", "--yes", "--no-index", "--host", "claude")
    return indexed


def commit(box, *options, **more):
    done = box.run("git", "commit", "-qm", "change", *options, check=False, **more)
    return done.returncode, done.stderr


def test_it_is_about_what_is_staged_and_fails_nothing(hooked):
    move_login(hooked)
    hooked.edit("src/db.py")
    hooked.git("add", "src/db.py")
    assert commit(hooked) == (0, "")

    hooked.git("add", "src")
    mend_importer(hooked)
    code, said = commit(hooked)
    assert (code, FORGOTTEN in said) == (0, True)
    assert said.endswith("[gitnexus-kit: broken-uses]\n")
    assert commit(hooked, "-a") == (0, "")


@pytest.mark.parametrize("options", [["-a"], ["auth.py"]], ids=["all", "paths"])
def test_a_commit_that_stages_for_itself(hooked, options):
    move_login(hooked)
    code, said = commit(hooked, *options, cwd=hooked.root / "src")
    assert (code, FORGOTTEN in said) == (0, True)


def test_a_whole_move_and_a_turned_off_check_are_silent(hooked):
    move_login(hooked)
    mend_importer(hooked)
    hooked.git("add", "src")
    assert commit(hooked) == (0, "")
    hooked.configure(reportBrokenUses=False)
    hooked.git("rm", "-q", "src/session.py")
    assert commit(hooked) == (0, "")


def test_require_fails_it_until_the_way_out_is_taken(hooked):
    hooked.configure(preCommit="require")
    move_login(hooked)
    hooked.git("add", "src")
    hooked.index()
    code, said = commit(hooked)
    assert (code, FORGOTTEN in said, 'fallback "<why>"' in said) == (1, True, True)
    hooked.kit("fallback", "the importer follows")
    code, said = commit(hooked)
    assert (code, FORGOTTEN in said) == (0, True)


def test_a_file_that_does_not_parse_is_named_and_fails_nothing(hooked):
    hooked.configure(preCommit="require")
    hooked.write("src/auth.py", "def login(user:\n    return user\n")
    hooked.index()
    code, said = commit(hooked, "-a")
    assert (code, "src/app.py" in said) == (0, False)
    assert "Not compared, since it has syntax errors: src/auth.py" in said


def test_the_kits_failure_fails_a_commit_only_under_require(hooked, tmp_path):
    damaged = {"GIT_INDEX_FILE": str(hooked.write(tmp_path / "index", "damaged" * 20))}
    done = hooked.run("gitnexus-kit-githook", "pre-commit", env=damaged)
    assert (done.stderr, hooked.count("guardErrors")) == ("", 1)
    hooked.configure(preCommit="require")
    done = hooked.run("gitnexus-kit-githook", "pre-commit", env=damaged, check=False)
    assert done.returncode == 3
    assert "Broken uses could not be checked: git diff-index failed" in done.stderr
    assert "git commit --no-verify" in done.stderr


def after_commit(box, output, session):
    response = {"event": "PostToolUse", "tool_response": {"stdout": output}, "session_id": session}
    return box.claude("Bash", {"command": "git add src; git commit -qm x | tail -1"}, **response)


def test_an_agent_is_told_once_unless_it_has_seen_the_hooks_words(hooked):
    move_login(hooked)
    _, said = commit(hooked, "-a")
    assert after_commit(hooked, said, "sees it") == ("pass", "")
    assert after_commit(hooked, "", "does not") == ("warn", said.strip())
    assert after_commit(hooked, "", "does not") == ("pass", "")


@pytest.mark.parametrize(
    ("rest", "is_told"),
    [
        ("git checkout -qb review", True),
        ("git commit -q --allow-empty -m more", True),
        ("git checkout -q HEAD~ src && git commit -qm undo", False),
    ],
)
def test_an_agent_is_told_whatever_its_command_does_next(box, rest, is_told):
    begin(box)
    move_login(box)
    command = f"git add src && git commit -qm move && {rest}"
    box.run("sh", "-c", command)
    assert (FORGOTTEN in after_commit(box, "", "s")[1]) == is_told


@pytest.mark.parametrize("command", ["git checkout -qb work", "git commit -q --allow-empty -m own"])
def test_an_agent_is_not_told_of_a_commit_from_before_its_turn(box, command):
    move_login(box)
    box.commit()
    begin(box)
    box.run("sh", "-c", command)
    assert after_commit(box, "", "s") == ("pass", "")


def test_a_committed_file_does_not_switch_off_what_the_user_requires(hooked):
    hooked.configure(preCommit="require")
    move_login(hooked)
    hooked.write(".gitnexus-kit.yaml", "reportBrokenUses: false\n")
    code, said = commit(hooked, "-a")
    assert code == 1 and FORGOTTEN in said


def test_a_merge_is_told_only_what_neither_side_had_broken(hooked):
    diverge(hooked)
    hooked.git("merge", "--no-commit", "other")
    code, said = commit(hooked)
    assert (code, "src/job.py:5" in said, "src/app.py" in said) == (0, True, False)
    assert after_commit(hooked, "", "does not") == ("warn", said.strip())
