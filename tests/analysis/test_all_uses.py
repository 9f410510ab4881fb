"""The search for all uses of a definition misses none that a change reports."""

import sys

import pytest

from gitnexus_kit.analysis.anonymous_classes import is_anonymous
from gitnexus_kit.analysis.uses_of import Uses
from tests.analysis import harness

FIXTURES = {
    name: fixture
    for name, fixture in harness.load().items()
    if fixture.get("gained") or fixture.get("possible")
}


@pytest.mark.parametrize("name", FIXTURES)
def test_a_new_use_is_among_all_uses(parser, name):
    fixture = FIXTURES[name]
    after = harness.change_set(parser, fixture["before"], fixture["after"]).after
    places = set()
    for sites in Uses(after, harness._asked(after, fixture["ask"]), sys.maxsize).sites.values():
        for site in sites:
            places.update([site.file.path, *site.use.holder.split(".")])
    users = {*fixture.get("gained", ()), *fixture.get("possible", ())}
    assert {name for name in users if not is_anonymous(name)} <= places
