import re
import shutil
from pathlib import Path

import pytest

from tests.support.sandbox import Sandbox

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("real_gitnexus")]
PAGE = Path(__file__).parents[2] / "docs/ci.md"


def test_a_cached_index_in_a_clone_at_another_path(box, tmp_path):
    box.kit("refresh", "--no-embeddings")
    box.write("src/later.py", "def from_a_later_commit():\n    return 1\n")
    box.commit()
    job = Sandbox(tmp_path / "runner/work")
    box.git("clone", box.root.as_uri(), job.root)
    shutil.rmtree(box.root)
    shutil.rmtree(Path.home() / ".gitnexus")
    assert list((Path.home() / ".cache/gitnexus-kit/indexes").iterdir())

    job.run("sh", "-ec", re.search(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])
    assert "src/later.py" in job.run("gitnexus", "context", "from_a_later_commit").stdout
    log = (job.state / "gitnexus/refresh.log").read_text()
    assert "Starting from the cache." in log

    for name in ("gitnexus.json", "meta.json"):  # a cache that was cut short
        job.write(f".gitnexus/{name}", '{"lastCommit": "a')
    assert job.status()["state"] == "incomplete"
    job.kit("refresh", "--no-embeddings")
