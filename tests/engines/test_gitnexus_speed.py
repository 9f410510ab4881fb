"""Which variables a run of GitNexus gets to make it quicker."""

import json

import pytest

from gitnexus_kit.engines.gitnexus import install, speed

UNDOCUMENTED = {"GITNEXUS_ANALYZER_IDENTITY_IN_PROCESS_GUARDS", "GITNEXUS_INVOCATION"}


@pytest.fixture
def variables(tmp_path, monkeypatch):
    for name in (*UNDOCUMENTED, "GITNEXUS_MEMORY", "NODE_OPTIONS"):
        monkeypatch.delenv(name, raising=False)

    def of(version=install.VERSION, elements=100):
        (tmp_path / "package.json").write_text(json.dumps({"name": "gitnexus", "version": version}))
        return speed.variables(["node", str(tmp_path / "dist/cli/index.js")], elements)

    return of


def test_undocumented_switches_go_only_to_a_version_that_was_run(variables):
    assert variables().keys() > UNDOCUMENTED
    assert not variables("99.0.0").keys() & UNDOCUMENTED


@pytest.mark.parametrize(
    ("elements", "sizes_its_heap"), [(0, True), (150_000, False), (150_001, True)]
)
def test_a_large_or_unknown_project_keeps_the_larger_heap(variables, elements, sizes_its_heap):
    assert ("GITNEXUS_MEMORY" not in variables(elements=elements)) == sizes_its_heap


def test_the_users_own_value_stays(variables, monkeypatch):
    assert "NODE_OPTIONS" in variables()
    monkeypatch.setenv("NODE_OPTIONS", "--max-old-space-size=8192")
    assert "NODE_OPTIONS" not in variables()
