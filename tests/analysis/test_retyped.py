"""Which files a checker is asked about. test_broken.py explains the marks."""

import sys

import pytest

from gitnexus_kit.analysis import broken
from gitnexus_kit.analysis.checker import NoChecker
from gitnexus_kit.analysis.spread import Spread
from tests.analysis import harness
from tests.analysis.test_broken import sides
from tests.analysis.test_type_errors import FEE


class Listener(NoChecker):
    def __init__(self):
        self.asked = []

    def errors(self, paths):
        self.asked += paths
        return {}

    def gives_errors(self, path):
        return not path.endswith(".go")


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        ({"lib.py": FEE}, ["app.py", "lib.py"]),
        ({"lib.py": "def fee(x: int«|, y: int»): ...\n", "b.py": "import lib\nlib.fee(1)\n"}, []),
        ({"lib.py": "def fee(x«|, y»): ...\n", "b.py": "import lib\nmap(lib.fee)\n"}, ["b.py"]),
        ({"lib.py": "def fee(x«|, y=1»): ...\n", "b.py": "import lib\nmap(lib.fee)\n"}, []),
        ({"lib.py": "def «fee|charge»(x: int): ...\n"}, []),
        ({"lib.py": "def fee(x: int):\n    return «x|x + 1»\n"}, []),
        ({"lib.py": "class Fee:\n    def fee(self): ...\n«|    def more(self): ...\n»"}, []),
        ({"lib.py": FEE, "edited.py": "def begun(«): ...|»\n"}, []),
        ({"lib.ts": "export const fee = (x: number) => «1|2»;\n"}, []),
        ({"lib.ts": "export const fee = (x: «number|string») => 1;\n"}, ["lib.ts"]),
        ({"lib.ts": "export const fee = () => ({ a: «1|2, b: 3» });\n"}, []),
        ({"lib.ts": "export const fee = (): object => ({ «a|b»: 1 });\n"}, []),
        ({"lib.go": "package lib\nfunc Fee(x «int|string») {}\n"}, []),
    ],
)
def test_which_files_are_checked(files, asked):
    files = {"app.py": "from lib import fee\n", "other.py": "x = 1\n", **files}
    before, after = Listener(), Listener()
    with harness.outliner() as outliner:
        changes = harness.change_set(outliner, *sides(files))
        broken.find(changes, Spread(changes, sys.maxsize), before, after)
    assert (before.asked, after.asked) == ([], asked)
