"""A cache entry and an archive of the team's store, as cc0a1cf wrote them with Graphify."""

from pathlib import Path

import pytest

from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from tests.cache.helpers import entries
from tests.engines.rigs import GRAPHIFY
from tests.released import kept, project
from tests.support.edges import edges, from_scratch
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.real


@pytest.fixture
def shop(tmp_path, monkeypatch):
    GRAPHIFY.put_on_path(monkeypatch)
    box = project.create_at_fixed_commit(tmp_path / "shop")
    kept.restore("cache", box, kept.SECOND)
    return box


def assert_table_came_whole(shop):
    repo = git_repo.find(str(shop.root))
    restored = table.open_latest(repo, "graphify").whole()
    in_index = engines.indexer_of("graphify").symbols(repo, [])
    assert restored.definitions and sorted(restored.definitions) == sorted(in_index.definitions)
    assert restored.links and sorted(restored.links) == sorted(in_index.links)
    assert restored.fixed_edges == in_index.fixed_edges
    log = shop.state / "graphify/refresh.log"
    assert not log.exists() or "Symbol table taken" not in log.read_text()


def test_an_entry_is_listed_restored_and_uninstalled(shop):
    (entry,) = entries(shop)
    assert (entry["problem"], entry["commit"]) == (None, shop.git("rev-parse", "HEAD"))
    shop.kit("cache", "prune")
    assert [kept_entry["bytes"] for kept_entry in entries(shop)] == [entry["bytes"]]
    assert "Restored from the cache" in shop.kit("refresh").stdout
    assert not GRAPHIFY.runs(shop)
    assert_table_came_whole(shop)
    assert edges(shop, "graphify") == from_scratch(shop, "graphify")
    shop.kit("uninstall", "--yes")
    assert entries(shop) == []


def test_a_project_without_its_commit_neither_gets_nor_removes_it(shop, tmp_path):
    other = Sandbox.create(tmp_path / "other")
    other.configure(engines=["graphify"])
    assert "from the cache" not in other.kit("refresh").stdout
    other.kit("uninstall", "--yes")
    assert [entry["builtIn"] for entry in entries(shop)] == ["/tmp/shop"]


def test_an_archive_is_pulled(shop):
    kept.restore("store", shop, kept.SECOND)
    shop.configure(cache={"remote": str(Path.home() / "store")})
    assert "It is fresh" in shop.kit("cache", "pull").stdout
    assert_table_came_whole(shop)
    assert edges(shop, "graphify") == from_scratch(shop, "graphify")
