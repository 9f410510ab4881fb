"""Working a change out only near a node gives what working out all of it gives."""

import contextlib
import math

import pytest

from gitnexus_kit.analysis import near_changes
from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.graph import GraphChanges, Node
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.join import Join
from gitnexus_kit.analysis.near_changes import NearChanges
from tests.analysis import harness

FIXTURES = {name: fixture for name, fixture in harness.load().items() if fixture.get("after")}


def joined(parser, fixture, folder):
    changes = harness.change_set(parser, fixture["before"], fixture["after"])
    return Join(changes, IndexedGraph(harness.table_of(changes, fixture.get("index", []), folder)))


def near(join, with_tests=True):
    return NearChanges(join, GraphChanges.none(), contextlib.nullcontext(), math.inf, with_tests)


@pytest.mark.parametrize("name", FIXTURES)
def test_each_node_has_the_same_changes(parser, tmp_path, name):
    join = joined(parser, FIXTURES[name], tmp_path)
    all_changes = join.whole()
    whole = ChangeLookup.unpacked(ChangeLookup.of(all_changes).packed())
    assert sorted(whole.links()) == sorted(all_changes.links)
    indexed, paths = join.context.indexed, join.context.changes.before.project.paths
    nodes = {node for path in paths for node in indexed.nodes_in(path)}
    nodes.update(end for _, link, _ in all_changes.links for end in (link.source, link.target))
    for node in sorted(nodes):
        for inward in (True, False):
            assert sorted(near(join).links_at(node, inward)) == sorted(whole.links_at(node, inward))
    for use in all_changes.broken:
        for target in use.targets:
            changes = near(join)
            changes.links_at(target, inward=True)
            assert use in changes.broken_near([target])


def test_a_name_in_more_files_than_the_limit_is_told_as_not_searched(parser, tmp_path, monkeypatch):
    users = {f"user{n}.py": "from lib import run\ndef go(): run()\n" for n in range(3)}
    fixture = {
        "before": {"lib.py": "def run(): ...\n", **users},
        "after": {"new.py": "from lib import run\ndef start(): run()\n"},
    }
    monkeypatch.setattr(near_changes, "MOST_FILES", 2)
    changes = near(joined(parser, fixture, tmp_path))
    (gained,) = changes.links_at(Node("lib.py", "run", 1), inward=True)
    assert gained.link.source.name == "start"
    assert changes.extent.unsearched_names == ["run"]
