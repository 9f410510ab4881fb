"""The record of the last run is read whichever release wrote it."""

import pytest

from gitnexus_kit.api import check_freshness
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.state import files, layout, records


@pytest.fixture
def rewrite(indexed):
    indexed.edit("src/db.py")
    indexed.kit("refresh")
    path = layout.RUN_RECORD.of(git_repo.find(str(indexed.root)), "gitnexus")
    return lambda **fields: files.write(path, records.encode({**records.read(path), **fields}))


def test_an_added_field_is_passed_over(indexed, rewrite):
    rewrite(later="field")
    assert indexed.status()["state"] == "fresh"


def test_damage_that_leaves_valid_json_is_not_taken_for_a_record(indexed, rewrite):
    rewrite(skipped_by_engine={"src/odd.py": "digest"})
    file = indexed.state / "gitnexus/run-record"
    file.write_text(file.read_text().replace("odd.py", "old.py"))
    assert check_freshness(indexed.root).state == "incomplete"
    indexed.kit("refresh")
    assert check_freshness(indexed.root).state == "fresh"


def test_a_newer_format_is_named_and_a_refresh_replaces_it(indexed, rewrite):
    rewrite(version=99)
    found = check_freshness(indexed.root)
    assert (found.state, "format 99" in found.cause) == ("incomplete", True)
    indexed.kit("refresh")
    assert check_freshness(indexed.root).state == "fresh"
