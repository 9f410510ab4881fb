"""After `refresh`, each real engine's edges are those of a build from scratch."""

import json
import os
import random
from pathlib import Path

import pytest

from tests.engines.random_project import LANGUAGES, Package
from tests.engines.rigs import GITNEXUS, GRAPHIFY, PYTHON_ENGINES, REVIEW_GRAPH, name_of
from tests.refresh.test_proof import why_full
from tests.support.edges import FULL_BUILD, INCREMENTAL, apply, edges, from_scratch
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.real
every_engine = pytest.mark.parametrize("rig", [GITNEXUS, GRAPHIFY, REVIEW_GRAPH], ids=name_of)

STEPS = int(os.environ.get("DIFFERENTIAL_STEPS", 4))
SEED = int(os.environ.get("DIFFERENTIAL_SEED", 1))
CHANGES = json.loads((Path(__file__).parent.parent / "samples/changes.json").read_text())


def refresh_rebuilds(box, rig):
    """Refreshes, and says whether that was in full. Only where there is a choice is it said."""
    said = box.kit("refresh").stdout
    return "--force" in rig.runs(box)[-1] if rig is GITNEXUS else "in full" in said


@every_engine
def test_random_changes(tmp_path, monkeypatch, rig):
    chance = random.Random(SEED)
    packages = [Package(language, chance) for language in LANGUAGES]
    box = Sandbox.create(tmp_path / "repo", {k: v for p in packages for k, v in p.files().items()})
    box.configure(cache={"maxGigabytes": 0})  # or a change that undoes another would be restored
    rig.build(box, monkeypatch)
    wrong, rebuilds = [], 0
    for step in range(STEPS):
        package = packages[step % len(packages)]
        before = package.files()
        while package.files() == before:
            change = package.change()
        apply(box, _changed(before, package.files()))
        if step % 7 == 6:
            box.commit()
        rebuilds += refresh_rebuilds(box, rig)
        if difference := edges(box, rig.name) ^ from_scratch(box, rig.name):
            wrong.append((step, package.language, change, sorted(difference)[:4]))
            box.kit("refresh", "--full")
    print(f"{rig.name}: {STEPS} steps, {rebuilds} rebuilds", *wrong, sep="\n")
    assert not wrong


def _changed(before, after):
    return {path: after.get(path) for path, _ in before.items() ^ after.items()}


@pytest.mark.parametrize(
    ("rig", "case"),
    [
        (rig, case)
        for case in CHANGES
        for rig in (GITNEXUS, GRAPHIFY, REVIEW_GRAPH)
        if rig.name in CHANGES[case]["wrongIn"]
    ],
    ids=name_of,
)
def test_a_change_that_an_incremental_run_gets_wrong(tmp_path, monkeypatch, rig, case):
    box = Sandbox.create(tmp_path / "repo", CHANGES[case]["before"])
    rig.build(box, monkeypatch)
    apply(box, CHANGES[case]["change"])
    assert refresh_rebuilds(box, rig)
    assert edges(box, rig.name) == from_scratch(box, rig.name)


def test_a_field_of_another_type_moves_the_call_of_a_file_that_imports_neither(
    tmp_path, monkeypatch
):
    engine = "class {}:\n    def run(self):\n        pass\n"
    holder = (
        "from motors import A, B\n\n\n"
        "class Holder:\n    def __init__(self):\n        self.engine = {}()\n"
    )
    files = {
        "motors/__init__.py": "from motors.a import A\nfrom motors.b import B\n",
        "motors/a.py": engine.format("A"),
        "motors/b.py": engine.format("B"),
        "holder.py": holder.format("A"),
        "app.py": "from holder import Holder\n\ndef main():\n  h = Holder()\n  h.engine.run()\n",
    }
    box = Sandbox.create(tmp_path / "repo", files)
    GITNEXUS.build(box, monkeypatch)
    box.write("holder.py", holder.format("B"))
    assert "holder.py" in why_full(box)
    box.kit("refresh")
    refreshed = edges(box, GITNEXUS.name)
    assert refreshed == from_scratch(box, GITNEXUS.name)
    from_app = " ".join(str(edge) for edge in refreshed if "app.py" in str(edge))
    assert "B.run" in from_app and "A.run" not in from_app


@pytest.mark.parametrize("rig", PYTHON_ENGINES, ids=name_of)
def test_a_body_edit_and_an_unused_function_stay_incremental(box, monkeypatch, rig):
    rig.build(box, monkeypatch)
    box.write("src/auth.py", "def login(user):\n    return user or 1\n\n\ndef spare():\n    pass\n")
    assert "in full" not in box.kit("refresh").stdout
    assert edges(box, rig.name) == from_scratch(box, rig.name)


@pytest.mark.parametrize(
    ("rig", "case"),
    [(GITNEXUS, "javabase"), (GRAPHIFY, "viabarrel"), (REVIEW_GRAPH, "barrel")],
    ids=name_of,
)
def test_a_foreign_incremental_run_is_doubted_and_repaired(tmp_path, monkeypatch, rig, case):
    box = Sandbox.create(tmp_path / "repo", CHANGES[case]["before"])
    rig.build(box, monkeypatch)
    apply(box, CHANGES[case]["change"])
    box.run(*INCREMENTAL[rig.name])
    right = from_scratch(box, rig.name)
    assert edges(box, rig.name) != right
    assert "edges elsewhere may be wrong" in box.kit("status", "--check", check=False).stdout
    box.configure(autoRefresh=True, refreshWaitSeconds=0)
    assert "edges elsewhere may be wrong" in rig.ask(box, "rate")[1]
    box.settle()
    box.kit("status", "--check")
    assert edges(box, rig.name) == right


@every_engine
def test_a_foreign_full_build_is_trusted(box, monkeypatch, rig):
    rig.build(box, monkeypatch)
    apply(box, {"src/more.py": "from src.db import connect\n\nconnect()\n"})
    box.run(*FULL_BUILD[rig.name])
    box.kit("status", "--check")
