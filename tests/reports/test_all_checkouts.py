"""`status --all` and `scorecard --all`."""

import json
import shutil

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gitnexus_kit.reports.checkouts import project_at
from tests.support.sandbox import THREE_FILES, Sandbox


@pytest.fixture
def two(indexed, tmp_path):
    other = Sandbox.create(tmp_path / "other")
    other.use_standin()
    other.configure(autoRefresh=False)
    indexed.git("remote", "add", "origin", "https://me:s3cret@example.invalid/Acme/shop.git")
    other.git("remote", "add", "origin", "git@example.invalid:acme/shop")
    other.edit(*THREE_FILES)
    assert (indexed.ask()[0], other.ask()[0]) == ("pass", "block")
    return indexed, other


def test_status_lists_them_from_anywhere_and_forgets_a_removed_one(two, tmp_path):
    fresh, stale = two
    done = fresh.kit("status", "--all", "--json", "--check", cwd=tmp_path, check=False)
    states = {one["repository"]: one["state"] for one in json.loads(done.stdout)["checkouts"]}
    assert (done.returncode, states) == (1, {str(fresh.root): "fresh", str(stale.root): "drifting"})
    shutil.rmtree(stale.root)
    assert "fresh" in fresh.kit("status", "--all", "--check", cwd=tmp_path).stdout


def test_the_scorecard_adds_up_by_project_without_credentials(two, tmp_path):
    def scorecard(*options):
        return two[0].kit("scorecard", "--all", *options, cwd=tmp_path).stdout

    assert two[1].ask("detect_changes")[0] == "warn"  # only calls that go through count
    counts = json.loads(scorecard("--json"))["counts"]
    assert (counts["graphCalls"], counts["driftRefreshBlocks"]) == (2, 1)
    text = scorecard("--format", "prometheus")
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    assert {one.labels["project"] for one in samples} == {"example.invalid/acme/shop"}
    assert sum(one.value for one in samples if one.name == "gitnexus_kit_graph_calls") == 2
    assert "s3cret" not in text + scorecard("--json") + scorecard()


@pytest.mark.parametrize(
    "address",
    [
        "https://example.invalid/acme/shop/",
        "https://token@example.invalid/acme/shop.git?access_token=s3cret",
        "https://me:p@ss/w#rd@example.invalid:8443/acme/shop.git",
        "ssh://git@example.invalid:22/acme/shop.git",
        "git@EXAMPLE.invalid:acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(address):
    assert project_at(address) == "example.invalid/acme/shop"
