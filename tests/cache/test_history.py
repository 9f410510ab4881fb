"""A trip through the cache does not make an index more trusted than it was."""

import pytest

from tests.refresh.test_proof import why_full
from tests.support.sandbox import Sandbox

WITH_AN_ID = "LBUG" + "0" * 100  # such a database may have been written incrementally


@pytest.mark.parametrize("is_built_by_hand", [True, False])
def test_a_seeded_index_of_unknown_history_is_rebuilt(box, tmp_path, is_built_by_hand):
    box.use_standin()
    box.configure(embeddings=False, autoRefresh=False)
    if is_built_by_hand:
        box.write(".gitnexus/lbug", WITH_AN_ID)
    else:
        box.kit("refresh", "--full")
        box.edit("src/util.py")
        box.commit()
        box.kit("refresh")
    box.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    earlier_runs = len(box.standin_runs())
    assert "Restored" in linked.kit("refresh").stdout
    linked.write(".gitnexus/lbug", WITH_AN_ID)
    linked.edit("src/db.py")
    assert len(box.standin_runs()) - earlier_runs == (1 if is_built_by_hand else 0)
    assert not why_full(linked)
