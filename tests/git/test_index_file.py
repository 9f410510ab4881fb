"""A look at the index file may say "none of these" only where git says so too."""

import pytest

from gitnexus_kit.git import index_file
from gitnexus_kit.git import repo as git_repo

ADDED = "tools/local/settings.local.json"


@pytest.fixture
def repo(box):
    box.write("tools/local/settings.json", "{}")
    box.write(ADDED, "{}")
    box.git("add", "tools/local/settings.json")
    return git_repo.find(str(box.root))


def test_a_path_is_ruled_out_until_it_is_added(box, repo):
    assert not index_file.may_hold_any(repo, [ADDED])
    box.git("add", ADDED)
    assert index_file.may_hold_any(repo, ["absent", ADDED])


@pytest.mark.parametrize(
    "commands",
    [
        ["update-index --index-version 4"],
        ["update-index --split-index"],
        ["commit -qm added", "sparse-checkout set --cone --sparse-index src"],
    ],
)
def test_an_index_that_does_not_spell_out_its_paths_rules_out_nothing(box, repo, commands):
    box.git("add", ADDED)
    for command in commands:
        box.git(*command.split())
    assert ADDED.encode() not in (box.root / ".git/index").read_bytes()
    assert index_file.may_hold_any(repo, [ADDED])
