import shutil

import pytest

from tests.support.sandbox import BIN, THREE_FILES


def try_commit(box, *flags):
    return box.run("git", "commit", "-m", "change", *flags, check=False)


def test_a_commit_does_not_wait_and_the_run_has_none_of_gits_variables(hooked, gate):
    hooked.instruct_standin(hold=str(gate))
    hooked.edit("src/db.py")
    hooked.git("commit", "-am", "change", env={"PATH": "/usr/bin:/bin"})
    assert not {"GIT_INDEX_FILE", "GIT_DIR", "GIT_PREFIX"} & hooked.wait_for_runs(1)["env"].keys()
    gate.unlink()
    hooked.settle()
    hooked.kit("status", "--check")


@pytest.mark.parametrize("setting", ["background", "refresh"])
def test_a_broken_indexer_fails_no_commit(hooked, setting):
    hooked.configure(preCommit=setting)
    hooked.instruct_standin(fail="Error: broken")
    hooked.edit("src/db.py")
    assert try_commit(hooked, "-a").returncode == 0
    hooked.settle()
    assert "broken" in hooked.status()["refresh"]["lastError"]


def test_checkout_and_merge_refresh_but_only_with_drift(hooked):
    hooked.git("checkout", "-b", "side")
    hooked.edit("README.md")
    hooked.commit()
    hooked.settle()
    assert hooked.standin_runs() == []
    hooked.edit("src/db.py")
    for command in ("commit -am change", "checkout main", "merge side"):
        hooked.git(*command.split())
        hooked.settle()
        hooked.kit("status", "--check")
    assert (len(hooked.standin_runs()), hooked.count("restores")) == (2, 1)


def test_a_rebase_of_ten_commits_is_one_refresh_at_its_end(hooked):
    hooked.configure(autoRefresh=False)
    hooked.git("branch", "side")
    hooked.edit("src/db.py")
    hooked.commit()
    hooked.git("checkout", "side")
    for number in range(10):
        hooked.write(f"src/new{number}.py", "x = 1\n")
        hooked.commit()
    hooked.index()
    hooked.configure(autoRefresh=True)
    stopping = {"GIT_SEQUENCE_EDITOR": "sed -i 5s/^pick/edit/"}
    hooked.git("rebase", "-i", "main", env=stopping)
    hooked.settle()
    assert hooked.standin_runs() == []
    hooked.git("rebase", "--continue")
    hooked.settle()
    assert (len(hooked.standin_runs()), hooked.status()["state"]) == (1, "fresh")


@pytest.mark.parametrize("setting", ["background", "refresh"])
def test_a_git_hook_never_builds_a_first_index(hooked, setting):
    hooked.configure(preCommit=setting)
    for file in (hooked.root / ".gitnexus").glob("[!.]*"):
        file.unlink()
    hooked.edit("src/db.py")
    hooked.commit()
    hooked.settle()
    assert hooked.standin_runs() == []


def test_pre_commit_off(hooked):
    hooked.configure(preCommit="off")
    hooked.edit("src/db.py")
    hooked.commit()
    hooked.settle()
    assert hooked.status()["state"] == "behind"


def test_pre_commit_refresh_has_finished_when_the_commit_has(hooked):
    hooked.configure(preCommit="refresh", autoRefresh=False)
    hooked.edit(*THREE_FILES)
    assert try_commit(hooked, "-a").returncode == 0
    hooked.kit("status", "--check")


def test_pre_commit_require_fails_only_what_a_refresh_clears(hooked):
    hooked.configure(preCommit="require", autoRefresh=False)
    hooked.edit("src/db.py")
    hooked.git("add", "src/db.py")
    hooked.edit("src/db.py", text="# not staged\n")
    refused = try_commit(hooked)
    assert refused.returncode == 1
    assert "src/db.py" in refused.stderr
    hooked.kit("refresh")
    assert try_commit(hooked).returncode == 0
    hooked.edit("src/app.py")
    hooked.instruct_standin(fail="Error: broken")
    hooked.kit("refresh", check=False)
    assert try_commit(hooked, "-a").returncode == 0


def test_the_hook_is_silent_outside_git_and_with_odd_arguments(box, tmp_path):
    shutil.rmtree(box.root / ".git")
    for arguments in ([], ["post-commit"], ["--help"]):
        done = box.run(BIN / "gitnexus-kit-githook", *arguments)
        assert done.stdout + done.stderr == ""
