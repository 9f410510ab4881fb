import pytest

from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from tests.live.project import FILES, SYMBOLS
from tests.support.sandbox import Sandbox


class WholeCalls(Sandbox):
    """Claude Code is told a correction after the call, so each question runs both hooks."""

    def ask(self, tool="impact", **arguments):
        return self.whole_call(f"mcp__gitnexus__{tool}", arguments)


@pytest.fixture
def box(tmp_path):
    return WholeCalls.create(tmp_path / "repo", FILES)


def write_symbol_table(box):
    repo = git_repo.find(str(box.root))
    stamp = engines.get("gitnexus").read_index(repo)[0].stamp
    table.write_table(repo, "gitnexus", stamp, SYMBOLS)


@pytest.fixture
def live(indexed):
    """A stand-in index with the project's table, in `live` mode."""
    indexed.configure(mode="live")
    write_symbol_table(indexed)
    yield indexed
    assert [event for event in indexed.events() if event["event"] == "error"] == []
