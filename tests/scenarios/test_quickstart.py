import os
import sys
from pathlib import Path

import pytest

from tests.support import wheel
from tests.support.package_index import way_to_the_package_index

pytestmark = [pytest.mark.real, pytest.mark.slow, pytest.mark.usefixtures("real_gitnexus")]


def test_the_demonstration_shows_the_whole_cycle(box):
    env = way_to_the_package_index()
    output = box.run(sys.executable, wheel.CHECKOUT / "scripts/quickstart", env=env).stdout
    at = 0
    for expected in (
        "index: fresh",
        "index: drifting, 3 files",
        "The code graph is behind 3 files",
        '{"name": "its_caller", "filePath": "gitnexus_kit/text.py",',
        "index is fresh",
        "Function:gitnexus_kit/text.py:added_by_the_demo",
        "1 direct caller: its_caller (gitnexus_kit/text.py:",
        "Restored from the cache",
        "$ gitnexus-kit scorecard",
    ):
        at = output.index(expected, at)
    assert os.access(Path.home() / ".local/bin/gitnexus-kit", os.X_OK)
    assert not (Path.home() / ".gitnexus/registry.json").exists()
    assert "0 cached" in box.kit("cache", "list").stdout
