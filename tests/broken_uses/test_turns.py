"""At the end of a turn the agent is told what that turn broke, once."""

import json
import os

import pytest

from gitnexus_kit import settings
from gitnexus_kit.branch import snapshot, staged
from gitnexus_kit.git import repo as git_repo
from tests.broken_uses.helpers import (
    FORGOTTEN,
    add_user_of_helper,
    diverge,
    mend_importer,
    move_login,
    remove_helper,
)
from tests.hosts.routes import load, nested
from tests.support.sandbox import SOURCES, Sandbox


def event(box, name, **fields):
    return {"session_id": "s", "cwd": str(box.root), "hook_event_name": name, **fields}


def begin(box, **fields):
    assert box.hook("claude", event(box, "UserPromptSubmit", **fields)) is None


def stop(box, **fields):
    reply = box.hook("claude", event(box, "Stop", **fields))
    assert box.count("guardErrors") == 0
    return reply


def told(box):
    reply = stop(box)
    assert reply["decision"] == "block"
    return reply["reason"]


def test_a_break_is_told_once_and_its_mending_is_silent(box):
    begin(box)
    move_login(box)
    reason = told(box)
    assert FORGOTTEN in reason
    assert reason.endswith("[gitnexus-kit: broken-uses]")
    assert stop(box) is None
    mend_importer(box)
    assert stop(box, stop_hook_active=True) is None


def test_an_agent_that_was_kept_going_is_let_go_and_the_user_is_told(box):
    add_user_of_helper(box)
    begin(box)
    move_login(box)
    told(box)
    remove_helper(box)
    reply = stop(box, stop_hook_active=True)
    assert list(reply) == ["systemMessage"]
    assert "src/job.py:1" in reply["systemMessage"]
    assert "src/app.py" not in reply["systemMessage"]


def test_what_was_broken_before_the_turn_is_left_out_and_uncommitted_code_counts(box):
    move_login(box)
    add_user_of_helper(box)
    box.write("src/fresh.py", "def fresh():\n    return 1\n")
    box.write("src/user.py", "from src.fresh import fresh\n")
    begin(box)
    box.edit("src/auth.py", text="\n\ndef more():\n    return 1\n")
    assert stop(box) is None
    (box.root / "src/fresh.py").unlink()
    remove_helper(box)
    reason = told(box)
    assert ("src/user.py:1" in reason, "src/job.py:1" in reason) == (True, True)
    assert "src/app.py" not in reason


def test_many_uses_of_one_name_do_not_crowd_out_another(box):
    add_user_of_helper(box)
    box.edit("src/app.py", text="login(1)\n" * 100)
    begin(box)
    move_login(box)
    remove_helper(box)
    reason = told(box)
    assert ("src/job.py:1" in reason, "- and 74 more" in reason) == (True, True)


@pytest.mark.parametrize("options", [[], ["--amend"]])
def test_a_commit_in_the_turn_hides_nothing(box, options):
    add_user_of_helper(box)
    box.commit()
    begin(box)
    remove_helper(box)
    box.git("checkout", "-qb", "topic")
    box.git("commit", "-qam", "fast-forward", *options)
    assert "src/job.py:1" in told(box)


@pytest.fixture
def branched(box):
    """The branch `other` has a broken use of its own, and a user of `helper` that main lacks."""
    box.git("checkout", "-qb", "other")
    move_login(box)
    add_user_of_helper(box)
    box.write("src/extra.py", "def extra():\n    return 1\n")
    box.write("src/user.py", "from src.extra import extra\n")
    box.commit()
    box.git("checkout", "-q", "main")
    return box


@pytest.mark.parametrize("command", ["checkout", "merge", "rebase"])
def test_what_another_branch_brings_is_not_the_turns_but_an_edit_there_is(branched, command):
    begin(branched)
    branched.git(command, "-q", "other")
    assert stop(branched) is None
    branched.write("src/extra.py", "")
    branched.commit()
    reason = told(branched)
    assert "src/user.py:1" in reason
    assert "src/app.py" not in reason


def test_a_look_at_another_branch_hides_no_break(branched):
    begin(branched)
    branched.write("src/auth.py", "")
    branched.commit()
    branched.git("checkout", "-q", "other")
    branched.git("checkout", "-q", "main")
    assert FORGOTTEN in told(branched)


def test_a_rebase_tells_what_it_broke_and_not_what_earlier_turns_did(box):
    box.git("branch", "topic")
    add_user_of_helper(box)
    box.commit()
    box.git("checkout", "-q", "topic")
    move_login(box)
    remove_helper(box)
    box.commit()
    begin(box)
    box.git("rebase", "-q", "main")
    reason = told(box)
    assert "src/job.py:1" in reason
    assert "src/app.py" not in reason


@pytest.mark.parametrize(
    "command", ["merge --no-edit other", "merge --no-commit other", "rebase main other"]
)
def test_joining_two_branches_tells_only_what_neither_had_broken(box, command):
    diverge(box)
    if command.startswith("rebase"):
        box.git("checkout", "-q", "other")
    begin(box)
    box.git(*command.split())
    reason = told(box)
    assert ("src/job.py:5" in reason, "src/app.py" in reason) == (True, False)
    assert stop(box) is None


def test_undoing_a_commit_hides_no_break_of_what_it_added(box):
    box.write("src/fresh.py", "def fresh():\n    return 1\n")
    box.write("src/user.py", "from src.fresh import fresh\n")
    box.commit()
    begin(box)
    box.git("reset", "-q", "--soft", "HEAD~")
    box.write("src/fresh.py", "")
    assert "src/user.py:1" in told(box)


def test_renaming_a_branch_does_not_make_its_commits_the_turns(branched):
    begin(branched)
    branched.git("checkout", "-q", "other")
    branched.git("branch", "-m", "renamed")
    assert stop(branched) is None


def test_the_resolution_of_a_conflict_is_checked(box):
    whole = SOURCES["src/auth.py"]
    box.git("branch", "other")
    for branch in ("other", "main"):
        box.git("checkout", "-q", branch)
        box.write("src/auth.py", f"{whole}SIDE = '{branch}'\n")
        box.commit()
    assert box.run("git", "merge", "other", check=False).returncode == 1
    begin(box)
    assert stop(box) is None
    box.write("src/auth.py", whole)
    assert stop(box) is None
    box.write("src/auth.py", "")
    assert FORGOTTEN in told(box)


def test_a_session_removes_old_copies_also_where_a_hook_was_killed(box):
    begin(box)
    (stored,) = box.state.glob("conversations/*.turn")
    draft = box.write(f"{stored}.0a.tmp", "")
    for path in (stored, draft):
        os.utime(path, (0, 0))
    box.hook("claude", event(box, "SessionStart", source="startup", session_id="later"))
    assert (stored.exists(), draft.exists()) == (False, False)


def test_a_turn_before_the_first_commit(tmp_path):
    box = Sandbox.create(tmp_path / "new", {})
    for path, content in SOURCES.items():
        box.write(path, content)
    begin(box)
    box.edit("src/db.py")
    assert stop(box) is None
    move_login(box)
    assert FORGOTTEN in told(box)


@pytest.mark.parametrize(
    "text",
    [
        "def login(user:\n    return user\n",
        "<<<<<<< HEAD\ndef login(user):\n=======\ndef login(u):\n>>>>>>> other\n    return 1\n",
    ],
    ids=["half edited", "conflict"],
)
def test_a_file_that_does_not_parse_holds_nobody_and_is_named(box, text):
    begin(box)
    box.write("src/auth.py", text)
    reply = stop(box)
    assert list(reply) == ["systemMessage"]
    assert "Not compared, since it has syntax errors: src/auth.py" in reply["systemMessage"]


def test_a_file_that_did_not_parse_at_the_start_is_compared_with_the_committed_one(box):
    box.write("src/auth.py", "def logout(:\n    return None\n")
    begin(box)
    box.write("src/auth.py", "def logout():\n    return None\n")
    assert FORGOTTEN in told(box)


def test_a_compaction_and_a_subagents_prompt_do_not_begin_a_turn(box):
    begin(box)
    move_login(box)
    box.hook("claude", event(box, "SessionStart", source="compact"))
    begin(box, agent_id="child")
    assert stop(box, session_id="another") is None
    assert FORGOTTEN in told(box)


def test_the_setting_and_the_kits_own_failure_hold_nobody(box):
    begin(box)
    move_login(box)
    box.configure(reportBrokenUses=False)
    assert stop(box) is None
    box.configure(reportBrokenUses=True)
    index = box.root / ".git/index"
    kept = index.read_bytes()
    index.write_text("damaged")
    assert box.hook("claude", event(box, "Stop")) is None
    assert "git status failed" in box.events()[0]["error"]
    index.write_bytes(kept)
    (stored,) = box.state.glob("conversations/*.turn")
    stored.write_bytes(stored.read_bytes()[:-3])
    assert box.hook("claude", event(box, "Stop")) is None


def test_the_record_of_a_turns_start_is_private_and_outside_git(box):
    box.write(".gitignore", "local.py\n")
    for path in ("local.py", "credentials.json", ".env"):
        box.write(path, "SECRET = 1\n")
    box.edit("src/db.py", text="COPIED = 1\n")

    def gits_files():
        paths = [box.root / ".git/index", *(box.root / ".git/objects").rglob("*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = gits_files()
    begin(box)
    move_login(box)
    told(box)
    assert gits_files() == before
    stored = b"".join(path.read_bytes() for path in box.state.glob("conversations/*"))
    assert (b"COPIED" in stored, b"SECRET" in stored) == (True, False)
    assert os.name == "nt" or box.state.stat().st_mode & 0o077 == 0


def test_files_past_the_limit_of_copies_are_known_until_they_change(box):
    filler = "#" * (snapshot.MOST_COPIED_BYTES + 1)
    box.write("large.py", filler)
    begin(box)
    assert stop(box) is None
    assert sum(path.stat().st_size for path in box.state.glob("conversations/*")) < 1000
    box.write("large.py", "")
    assert "large.py" in stop(box)["systemMessage"]


def test_a_turn_that_changes_only_bodies_is_spared_the_analysis(box):
    box.configure(autoRefresh=False)
    begin(box)
    imported, reply = box.guard_imports(event(box, "Stop"))
    assert (reply, "gitnexus_kit.symbols.parser_process" in imported) == ("", False)
    box.write("src/auth.py", "def login(user):\n    name = user.lower()\n    return name\n")
    box.write("README.md", "")
    imported, reply = box.guard_imports(event(box, "Stop"))
    assert (reply, "gitnexus_kit.symbols.parser_process" in imported) == ("", True)
    assert not [name for name in imported if name.startswith("gitnexus_kit.analysis")]


def test_cursor_and_vs_code_are_held_in_their_own_forms(box):
    def cursor(name, **fields):
        return box.hook("cursor", load(f"cursor/{name}", box.root) | fields)

    at = {"timestamp": "2026-01-01T00:00:00Z"}
    begin(box, **at)
    endings = {"a": {"status": "aborted"}, "b": {"loop_count": 1}, "c": {}}
    for conversation in endings:
        cursor("beforeSubmitPrompt", conversation_id=conversation)
    move_login(box)
    aborted, looping, held = (cursor("stop", conversation_id=c, **e) for c, e in endings.items())
    assert (aborted, looping, list(held)) == (None, None, ["followup_message"])
    fields = {"decision": "block", "reason": held["followup_message"]}
    assert FORGOTTEN in json.dumps(fields)
    assert stop(box, **at) == fields | nested("Stop", **fields)


def test_a_deleted_json_file_is_told_in_its_own_turn_and_at_the_commit(box):
    box.write("web/rates.json", "{}\n")
    box.write("web/app.js", "import rates from './rates.json';\n")
    box.commit()
    begin(box)
    (box.root / "web/rates.json").unlink()
    assert "web/app.js:1: web/rates.json is gone" in told(box)
    begin(box)
    box.write("src/fresh.py", "def fresh():\n    return 1\n")
    assert stop(box) is None
    box.git("add", "-u")
    repo = git_repo.find(str(box.root))
    (only,) = staged.breaks_of_staged(repo, settings.load(repo), "", 60).sure
    assert (only.path, only.line) == ("web/app.js", 1)
