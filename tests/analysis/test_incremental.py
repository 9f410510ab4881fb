"""Which changes need a full run. The engines' side of it is in test_same_as_from_scratch.py."""

import pytest

from gitnexus_kit.analysis import incremental
from gitnexus_kit.symbols.outline import NoOutline
from tests.analysis import harness

LIB = """\
import os


class Base:
    def save(self):
        pass


class Disk(Base):
    def __init__(self):
        self.size = 1


def rate(amount):
    return amount


def spare():
    pass
"""
PROJECT = {
    "lib.py": LIB,
    "app.py": "from lib import Base, Disk, rate\n\n\ndef main():\n    return rate(Disk().size)\n",
    "web/price.ts": "export default function price(a) { return a; }\n",
    "web/menu.ts": "export class Menu {\n  open() {}\n}\n",
    "tsconfig.json": "{}\n",
}


def reasons(after):
    with harness.outliner() as parser:
        return incremental.reaching_other_files(harness.change_set(parser, PROJECT, after))


def edited(old, new):
    assert old in LIB
    return {"lib.py": LIB.replace(old, new)}


def named(name):
    return f"has changed {name}, which other files name"


REACHING = {
    "manifest": ({"tsconfig.json": '{"compilerOptions": {"baseUrl": "web"}}'}, "steers imports"),
    "new file": ({"more.py": "def more():\n    pass\n"}, "was added"),
    "deleted file": ({"lib.py": None}, "was removed"),
    "local syntax error": (edited("return amount", "return (amount,,"), NoOutline.SYNTAX.value),
    "no outline": ({"lib.py": "def ((( ]]] class\n" * 20}, NoOutline.SYNTAX.value),
    "import": (edited("import os", "import sys"), "has changed imports"),
    "base class": (edited("Disk(Base)", "Disk"), "has changed base classes"),
    "top level": ({"lib.py": f"{LIB}\n\nspare()\n"}, "has changed exports or top-level code"),
    "signature": (edited("rate(amount)", "rate(amount, tax)"), named("rate")),
    "renamed function": (edited("def rate", "def ratio"), named("rate")),
    "new namesake": (edited("def spare", "def main"), named("main")),
    "constructor": (edited("__init__(self)", "__init__(self, size)"), named("Disk")),
    "type of a field": (edited("self.size = 1", "self.size = Base()"), named("size")),
    "new subclass": ({"lib.py": f"{LIB}\n\nclass Cloud(Base):\n    pass\n"}, named("Base")),
    "default export": (
        {"web/price.ts": "export default function price(a, b) { return a; }\n"},
        "may export something else by default",
    ),
    "quoted name": (
        {"web/menu.ts": "export class Menu {\n  open() {}\n  'on-click'() {}\n}\n"},
        "has changed an operator or a quoted name",
    ),
}
CONTAINED = {
    "body": edited("return amount", "return amount or spare()"),
    "comment": {"lib.py": f"# Rates.\n\n{LIB}"},
    "function that no other file names": edited("def spare()", "def unused(value)"),
    "local function": edited("    return amount", "    def main():\n        pass\n\n    return 1"),
}


@pytest.mark.parametrize("case", REACHING)
def test_a_change_that_can_move_the_edges_of_other_files(case):
    after, reason = REACHING[case]
    assert reasons(after) == dict.fromkeys(after, reason)


@pytest.mark.parametrize("case", CONTAINED)
def test_a_change_that_stays_in_its_file(case):
    assert reasons(CONTAINED[case]) == {}
