"""The benchmark of breaks, on a history whose breaks are known."""

import sys
from pathlib import Path

from tests.support.sandbox import Sandbox

ROOT = Path(__file__).parents[2]
# The checker refuses it all the same. The kit takes it for a failure that is expected.
GUARDED_CALL = "import pytest, lib\nwith pytest.raises(TypeError):\n    lib.cost({}, 2)\n"
HISTORY = [
    ("def fee(x: int): return x\n", "from lib import fee\nfee(1)\n"),
    ("def cost(x: int): return x\n", "from lib import cost\ncost(1)\n"),
    ("def cost(x: int, y: int = 0): return x\n", GUARDED_CALL.format("1")),
    ("def cost(x: str, y: int = 0): return x\n", GUARDED_CALL.format("'1'")),
]


def test_it_counts_what_the_checker_finds_and_tells_what_the_kit_missed(tmp_path):
    box = Sandbox.create(tmp_path / "project", {})
    for library, caller in HISTORY:
        box.write("lib.py", library)
        box.write("app.py", caller)
        box.commit()
    words = ("breaks", box.root, "HEAD", "--language", "python")
    done = box.run(sys.executable, "-m", "benchmarks", *words, cwd=ROOT, check=False)
    assert "| name | 1 | 1 |" in done.stdout, done.stderr
    assert "| all | 2 | 1 |" in done.stdout
    assert "only possible (type or other)" in done.stdout
    assert "Safe commits with a break reported: 0 of 3" in done.stdout
    assert done.returncode == 1
