"""Working a change out only near a node gives what working out all of it gives."""

import contextlib
import math

import pytest

from gitnexus_kit.analysis import near_search
from gitnexus_kit.analysis.assess import assess
from gitnexus_kit.analysis.change_lookup import ChangeLookup
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import GraphChanges, Node
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.join import Join
from gitnexus_kit.analysis.near_changes import NearChanges
from gitnexus_kit.model import GraphCall
from gitnexus_kit.symbols.outline import NoOutline
from tests.analysis import harness

FIXTURES = {name: fixture for name, fixture in harness.load().items() if fixture.get("after")}


def joined(parser, fixture, folder):
    changes = harness.change_set(parser, fixture["before"], fixture["after"])
    return Join(changes, IndexedGraph(harness.table_of(changes, fixture.get("index", []), folder)))


def near(join):
    return NearChanges(join, GraphChanges.none(), contextlib.nullcontext(), math.inf)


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
    monkeypatch.setattr(near_search, "MOST_FILES", 2)
    changes = near(joined(parser, fixture, tmp_path))
    (gained,) = changes.links_at(Node("lib.py", "run", 1), inward=True)
    assert gained.link.source.name == "start"
    assert changes.extent.unsearched_names == ["run"]


BOXES = {
    "before": {
        "box.py": "class Box:\n    def __init__(self): ...\n",
        **{f"user{n}.py": "from box import Box\ndef go(): Box()\n" for n in range(3)},
    },
    "after": {"box.py": "class Box:\n    def __init__(self, size): ...\n"},
}
REDIRECTED = {
    "before": {
        "a.py": "def run(): ...\n",
        "b.py": "def start(): ...\n",
        "inner.py": "from a import run\n",
        "api.py": "from inner import run\n",
        "app.py": "from api import run\ndef go(): run()\n",
    },
    "after": {"inner.py": "from b import start as run\n"},
}


def assessed(join, changes, name, **more):
    call = GraphCall("gitnexus", "impact", "query", {}, (name,), targets=(name,), shape="reach")
    return assess(call._replace(**more), CurrentGraph(join.context.indexed, changes))


def test_a_limit_that_is_met_under_another_name_is_told_too(parser, tmp_path, monkeypatch):
    join = joined(parser, BOXES, tmp_path)
    assert len(assessed(join, near(join), "__init__").broken) == 3
    monkeypatch.setattr(near_search, "MOST_FILES", 2)
    assert "Box" in assessed(join, near(join), "__init__").unsearched_names


@pytest.mark.parametrize("shape", ["reach", "changes", "whole"])
def test_a_file_on_the_way_that_is_not_parsed_in_time_is_named(tmp_path, monkeypatch, shape):
    with harness.outliner() as parser:
        real = parser.outlines

        def with_a_slow_file(contents):
            return real(contents) | dict.fromkeys(contents.keys() & {"api.py"}, NoOutline.SLOW)

        monkeypatch.setattr(parser, "outlines", with_a_slow_file)
        join = joined(parser, REDIRECTED, tmp_path)
        changes = ChangeLookup.of(join.whole()) if shape == "whole" else near(join)
        more = {"shape": "changes"} if shape == "changes" else {"directions": (False,)}
        assert "api.py" in dict(assessed(join, changes, "go", **more).partly_compared)
