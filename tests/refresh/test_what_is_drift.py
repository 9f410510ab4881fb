"""Files that make edges, and options that shaped the index."""

import json

import pytest

from tests.refresh.test_proof import forced


@pytest.mark.parametrize(
    "path",
    [
        *("web/form.html", "Views/a.cshtml", "jobs/a.jcl", "a.hbs", "a.copybook", "lerna.json"),
        *("res/application-dev.properties", "res/application.yml", "META-INF/spring.factories"),
        *("pnpm-workspace.yml", "lib/module.modulemap", "a.xcconfig"),
    ],
)
def test_a_file_that_makes_edges_drifts(indexed, path):
    indexed.write(path, "one")
    assert indexed.status()["drift"]["added"] == [path]
    indexed.index()
    for edited in (path, "README.md", "docs/other.yml"):
        indexed.write(edited, "two")
    assert (indexed.status()["drift"]["changed"], indexed.status()["driftingFiles"]) == ([path], 1)


def test_a_manifest_drifts_when_it_comes_or_goes(indexed):
    manifest = indexed.write("packages/lib/package.json", '{"name": "lib"}')
    assert indexed.status()["drift"]["added"] == ["packages/lib/package.json"]
    indexed.kit("refresh")
    manifest.unlink()
    assert indexed.status()["drift"]["deleted"] == ["packages/lib/package.json"]
    indexed.kit("refresh")
    assert forced(indexed) == [True, True]


def test_only_the_members_of_a_pnpm_workspace_shape_the_graph(indexed):
    name = "pnpm-workspace.yaml"
    indexed.write(name, "packages: [lib]\ncatalog: {react: 18}\n")
    indexed.kit("refresh")
    indexed.write(name, "# bumped\npackages:\n  - lib\ncatalog: {react: 19}\n")
    assert indexed.status()["state"] == "fresh"
    for text in ("packages: [lib, web]\n", "packages: [lib", "- lib\n"):
        indexed.write(name, text)
        assert indexed.status()["drift"]["changed"] == [name]


def test_a_file_deleted_during_a_full_run_drifts_until_a_run_has_dropped_it(indexed, gate):
    indexed.instruct_standin(hold=str(gate), skip=["src/db.py"])
    indexed.kit("refresh", "--background", "--full")
    indexed.wait_for_runs(1)
    (indexed.root / "src/db.py").unlink()
    gate.unlink()
    indexed.settle()
    assert indexed.status()["drift"]["deleted"] == ["src/db.py"]
    indexed.kit("refresh")
    assert forced(indexed) == [True, True]


@pytest.mark.parametrize("feature", ["asyncApiSpec", "springActuator"])
def test_an_option_that_cannot_be_repeated_stops_unattended_runs(auto, feature):
    auto.instruct_standin(metadata={feature: {"enabled": True}})
    auto.index()
    auto.edit("src/db.py")
    auto.claude("", {}, event="Stop")
    assert "cannot know its path" in auto.kit("refresh", "--background", check=False).stderr
    assert "cannot know its path" in auto.kit("status").stdout
    assert auto.standin_runs() == []
    assert "refresh --yes` drops it" in auto.kit("refresh", check=False).stdout
    auto.kit("refresh", "--yes")


def test_an_actuator_snapshot_in_the_checkout_is_passed_again(auto):
    snapshot = auto.write("actuator/beans.txt", "").parent
    used = {"enabled": True, "repoRelativeInputs": ["actuator"]}
    auto.instruct_standin(metadata={"springActuator": used})
    auto.index()
    auto.kit("refresh")
    assert f"--spring-actuator={snapshot}" in auto.standin_runs()[0]["argv"]


def test_missing_keyword_search_is_named_with_its_fix(indexed):
    assert "`query`." in json.dumps(indexed.claude("", {}, event="SessionStart"))
    indexed.instruct_standin(metadata={"capabilities": {"fts": {"status": "unavailable"}}})
    indexed.index()
    brief = indexed.claude("", {}, event="SessionStart", session_id="next")[1]
    for said in (brief, indexed.kit("status").stdout, indexed.kit("doctor", check=False).stdout):
        assert "keyword search is unavailable" in said and "EXTENSION_INSTALL=auto" in said
    assert "`query`." not in brief


def test_the_shared_store_of_a_later_release_is_read(indexed):
    database = indexed.write("../store/commits/abc/lbug", "graph")
    indexed.instruct_standin(metadata={"graphPath": str(database)})
    indexed.index()
    (indexed.root / ".gitnexus/lbug").unlink()
    assert indexed.status()["state"] == "fresh"
    database.unlink()
    assert indexed.status()["cause"] == "the graph database is missing"


def test_a_release_without_an_option_is_told_the_version_that_is_needed(indexed):
    indexed.instruct_standin(fail="error: unknown option '--index-only'")
    assert "install GitNexus 1.6.12" in indexed.kit("refresh", check=False).stderr


def test_init_without_embeddings_is_remembered_until_they_are_asked_for(auto):
    auto.kit("init", "--host", "claude", "--yes", "--no-embeddings")
    assert (auto.status()["embeddings"]["state"], auto.status()["next"]) == ("off", None)
    auto.kit("refresh")
    auto.kit("refresh", "--embeddings")
    auto.kit("refresh")
    assert ["--embeddings" in run["argv"] for run in auto.standin_runs()] == [0, 0, 1, 1]
