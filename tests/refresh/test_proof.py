import json

import pytest

from gitnexus_kit import engines, settings
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh.scope import needs_full_rebuild
from tests.support.sandbox import THREE_FILES


def forced(box):
    return ["--force" in run["argv"] for run in box.standin_runs()]


def why_full(box):
    """What would rule out an incremental run, on an engine that is given such runs."""
    repo = git_repo.find(str(box.root))
    return needs_full_rebuild(GuardedIndex(repo, engines.get("gitnexus"), settings.load(repo)))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ["--force"]),
        (["--full"], ["--force"]),
        (["--pdg"], ["--force", "--pdg"]),
        (["--full", "--pdg"], ["--force", "--pdg"]),
    ],
)
def test_the_four_forms(auto, flags, expected):
    auto.edit("src/db.py")
    assert "is fresh" in auto.kit("refresh", *flags, cwd=auto.root / "src").stdout
    (run,) = auto.standin_runs()
    assert run["argv"] == ["analyze", "--index-only", *expected]
    assert run["env"]["GIT_OPTIONAL_LOCKS"] == "0"


def test_gitnexus_is_forced_unless_its_graph_is_whole_and_it_has_nothing_to_do(auto):
    auto.configure(embeddings=False)
    auto.kit("refresh")  # the kit did not build this index
    auto.kit("refresh")
    auto.commit()
    auto.kit("refresh")
    auto.edit("src/db.py")
    auto.kit("refresh")
    assert forced(auto) == [True, False, True, True]


def test_a_wrong_index_after_an_unforced_run_escalates_once(auto):
    auto.configure(embeddings=False)
    auto.kit("refresh")
    auto.instruct_standin(skip=["src/db.py"])
    assert "Rebuilding in full: the index still differs in src/db.py" in auto.kit("refresh").stdout
    assert forced(auto) == [True, False, True]


@pytest.mark.parametrize(
    "fault",
    [
        {"idle": True},
        {"metadata": {"stats": {"nodes": 0}, "fileHashes": {}}},
        {"metadata": {"stats": {"nodes": 0}}},
        {"metadata": {"graphWriteCollapsed": {"expected": 9}}},
    ],
)
def test_exit_0_with_a_wrong_index_is_a_failure(auto, fault):
    auto.edit("src/db.py")
    auto.instruct_standin(**fault)
    done = auto.kit("refresh", check=False)
    assert done.returncode == 1
    assert "reported success, but" in done.stderr
    assert forced(auto) == [True]
    status = auto.status()
    assert status["state"] != "fresh"
    assert status["phase"] == "classical_fallback"
    assert auto.count("refreshFailures") == 1


def test_what_the_engine_declines_is_remembered_by_content(auto):
    auto.write("src/odd.py", "x = 1\n")
    auto.instruct_standin(skip=["src/odd.py"])
    auto.kit("refresh")
    auto.edit("src/db.py")
    assert not why_full(auto)
    auto.kit("refresh")
    assert len(auto.standin_runs()) == 2
    auto.edit("src/odd.py")
    assert auto.status()["drift"]["added"] == ["src/odd.py"]


def test_a_file_edited_during_a_run_drifts_although_its_hash_matches(auto, gate):
    auto.configure(autoRefresh=False)
    auto.edit("src/db.py")
    auto.instruct_standin(hold=str(gate), rehash=True)
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    auto.edit("src/auth.py")
    gate.unlink()
    auto.settle()
    assert auto.status()["drift"]["changed"] == ["src/auth.py"]
    assert auto.ask(target="a_name_that_the_edit_removed")[0] == "block"
    assert why_full(auto) == "files changed while they were being indexed"
    auto.kit("refresh")
    auto.kit("status", "--check")


def test_a_foreground_refresh_goes_on_until_it_has_the_edit(auto, gate):
    auto.instruct_standin(hold=str(gate))
    refresh = auto.start_kit("refresh")
    auto.wait_for_runs(1)
    auto.edit("src/auth.py")
    gate.unlink()
    assert "Changed meanwhile: src/auth.py" in refresh.communicate()[0]
    assert refresh.returncode == 0
    assert len(auto.standin_runs()) == 2


def test_only_a_change_to_module_resolution_needs_a_full_rebuild(auto):
    auto.write("package.json", json.dumps({"name": "app", "version": "1"}))
    auto.kit("refresh")
    auto.write("package.json", json.dumps({"name": "app", "version": "2"}))
    auto.kit("status", "--check")
    assert not why_full(auto)
    auto.kit("refresh")
    auto.write("package.json", json.dumps({"name": "app", "imports": {"#db": "./db.js"}}))
    assert auto.status()["drift"]["changed"] == ["package.json"]
    assert why_full(auto) == "module-resolution settings changed"


def test_a_manifest_changed_before_the_kits_first_refresh_and_an_extended_tsconfig(auto):
    auto.write("go.mod", "module one\n")
    auto.write("tsconfig.json", '{"extends": "./config/base"}')
    auto.write("config/base.json", "{}")
    auto.index()
    auto.write("go.mod", "module two\n")
    assert why_full(auto) == "module-resolution settings changed"
    auto.kit("refresh")
    auto.write("config/base.json", '{"compilerOptions": {}}')
    assert auto.status()["drift"]["changed"] == ["config/base.json"]
    assert why_full(auto) == "module-resolution settings changed"


def test_a_tsconfig_indexed_without_the_kit_stays_drift(auto):
    auto.write("tsconfig.json", "{}")
    auto.kit("refresh")
    auto.write("tsconfig.json", '{"compilerOptions": {}}')
    auto.index()
    assert auto.status()["drift"]["changed"] == ["tsconfig.json"]
    assert why_full(auto) == "module-resolution settings changed"
    auto.kit("refresh")
    auto.kit("status", "--check")


def test_failed_embeddings_are_said_once_and_wedge_nothing(auto):
    auto.edit(*THREE_FILES)
    auto.instruct_standin(fail_embeddings="Error: no model")
    output = auto.kit("refresh", "--embeddings").stdout
    assert output.count("no model") == 1
    assert "will now download" in output
    assert auto.ask() == ("pass", "")
    assert auto.status()["embeddings"]["state"] == "missing"


def test_a_missing_engine_is_named(auto):
    auto.configure(engineCommand="/nowhere/gitnexus")
    done = auto.kit("refresh", check=False)
    assert done.returncode == 1
    assert "/nowhere/gitnexus was not found" in done.stderr
