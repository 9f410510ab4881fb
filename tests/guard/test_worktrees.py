import pytest

from tests.support.sandbox import BIN, THREE_FILES, Sandbox


@pytest.fixture
def linked(indexed, tmp_path):
    """A linked worktree with the same folder name, and so the same name in the registry."""
    indexed.git("worktree", "add", "-b", "side", tmp_path / "linked/repo")
    return Sandbox(tmp_path / "linked/repo")


def ask(agent_in, server_in, **arguments):
    env = {"CLAUDE_PROJECT_DIR": str(server_in.root)}
    return agent_in.claude("mcp__gitnexus__impact", {"target": "helper", **arguments}, env=env)


def test_an_agent_that_moved_into_a_worktree_is_told_what_to_pass(indexed, linked):
    linked.index()
    for arguments in ({}, {"repo": "repo"}):
        action, message = ask(linked, indexed, **arguments)
        assert action == "block"
        assert f"pass repo={linked.root}" in message
    assert ask(linked, indexed, repo=str(linked.root))[0] == "pass"
    assert ask(linked, linked)[0] == "pass"


def test_a_fallback_does_not_let_a_rename_rewrite_another_checkout(indexed, linked):
    linked.index()
    linked.kit("fallback", "needed")
    rename = {"symbol_name": "login", "new_name": "sign_in", "dry_run": False}
    env = {"CLAUDE_PROJECT_DIR": str(indexed.root)}
    action, message = linked.claude("mcp__gitnexus__rename", rename, env=env)
    assert (action, f"pass repo={linked.root}" in message) == ("block", True)


def test_each_worktree_is_judged_by_its_own_files_and_state(indexed, linked):
    linked.index()
    linked.edit(*THREE_FILES)
    assert ask(linked, linked)[0] == "block"
    assert ask(indexed, indexed)[0] == "pass"
    assert ask(linked, linked, repo=str(indexed.root))[0] == "pass"
    assert ask(indexed, indexed, repo=str(linked.root))[0] == "block"
    indexed.kit("fallback", "asked from the main checkout")
    assert ask(indexed, indexed, repo=str(linked.root))[0] == "warn"
    assert ask(linked, linked)[0] == "block"


def test_a_worktree_without_an_index_is_not_answered_from_the_main_one(indexed, linked):
    action, message = ask(linked, linked)
    assert action == "block"
    assert "missing" in message
    assert f"repo={linked.root}" in message


def test_changes_of_a_worktree_are_judged_by_that_worktree(indexed, linked):
    def changes(server_in, **arguments):
        arguments["repo"] = str(indexed.root)
        env = {"CLAUDE_PROJECT_DIR": str(server_in.root)}
        return linked.claude("mcp__gitnexus__detect_changes", arguments, env=env)

    linked.index()
    assert changes(indexed, worktree=str(linked.root)) == ("pass", "")
    linked.edit("src/db.py", text="def disconnect():\n    pass\n")
    assert "`disconnect` (src/db.py:3) is new" in changes(indexed, worktree=str(linked.root))[1]
    assert "`disconnect` (src/db.py:3) is new" in changes(linked)[1]
    linked.index()  # but it is the main checkout's index that answers
    assert f"pass repo={linked.root}" in changes(indexed, worktree=str(linked.root))[1]


def test_a_commit_in_a_worktree_without_an_index_starts_nothing(indexed, linked):
    indexed.configure(autoRefresh=True)
    hook = indexed.write(
        ".git/hooks/post-commit", f"#!/bin/sh\n{BIN}/gitnexus-kit-githook post-commit\n"
    )
    hook.chmod(0o755)
    before = (indexed.root / ".gitnexus/gitnexus.json").read_bytes()
    linked.edit(*THREE_FILES)
    linked.commit()
    linked.settle()
    assert (linked.state / "fired/post-commit").exists()
    assert indexed.standin_runs() == []
    assert (indexed.root / ".gitnexus/gitnexus.json").read_bytes() == before


def test_another_repository_named_in_the_call_is_the_one_judged(indexed, tmp_path):
    other = Sandbox.create(tmp_path / "library")
    other.use_standin()
    other.configure(autoRefresh=False)
    other.edit(*THREE_FILES)
    assert ask(indexed, indexed, repo="LIB")[0] == "block"
    assert ask(indexed, indexed)[0] == "pass"


def test_a_visit_to_an_unrelated_repository_leaves_no_trace_in_it(indexed, tmp_path):
    unrelated = Sandbox.create(tmp_path / "unrelated")
    assert ask(unrelated, indexed)[0] == "pass"
    assert not unrelated.state.exists()
    unrelated.kit("status")
    assert ask(unrelated, indexed)[0] == "pass"


@pytest.mark.parametrize(
    ("arguments", "action"),
    [({"branch": "main"}, "pass"), ({"branch": "other"}, "warn"), ({"repo": "@team"}, "warn")],
)
def test_an_index_that_cannot_be_checked_is_not_called_fresh(indexed, arguments, action):
    assert ask(indexed, indexed, **arguments)[0] == action
