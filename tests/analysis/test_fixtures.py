import pytest

from tests.analysis import harness

FIXTURES = harness.load()


@pytest.mark.parametrize("name", FIXTURES)
def test_fixture(parser, tmp_path, name):
    fixture = FIXTURES[name]
    assert fixture.keys() <= {"before", "after", "ask", "index", *harness.EXPECTATIONS}
    expected = {key: sorted(fixture[key]) for key in harness.EXPECTATIONS if key in fixture}
    assert expected
    observed = harness.observed(parser, fixture, tmp_path)
    assert {key: observed[key] for key in expected} == expected
