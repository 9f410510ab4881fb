import pytest

from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

GATES = ("search", "read", "impactBeforeEdit", "detectChangesBeforeCommit")
SYMBOLS = Symbols(
    definitions=[
        Defined("login", "function", "src/auth.py", 1, 2),
        Defined("connect", "function", "src/db.py", 1, 2),
        Defined("max_users", "property", "src/db.py", 2, 2),
        Defined("main", "function", "src/app.py", 4, 5),
        Defined("first_half", "function", "src/long.py", 1, 200),
        Defined("second_half", "function", "src/long.py", 201, 400),
        Defined("make_user", "function", "tests/helpers.py", 1, 2),
    ],
    links=[
        Linked("src/app.py", "src/auth.py", "imports"),
        Linked("src/app.py", "src/auth.py", "calls", "login", "main"),
        Linked("src/app.py", "src/long.py", "calls", "first_half", "main"),
        Linked("src/app.py", "tests/helpers.py", "calls", "make_user", "main"),
        Linked("src/db.py", "src/db.py", "calls", "connect", "connect"),
        Linked("README.md", "src/db.py", "imports"),
    ],
)


@pytest.fixture
def gated(box):
    """All gates block, on a stand-in index with a table written by hand."""
    halves = (f"def {name}():\n" + "    pass\n" * 199 for name in ("first_half", "second_half"))
    box.write("src/long.py", "".join(halves))
    box.write("tests/helpers.py", "def make_user():\n    pass\n")
    box.write("long.txt", "line\n" * 500)
    box.commit()
    box.use_standin()
    box.configure(autoRefresh=False, gates=dict.fromkeys(GATES, "block"))
    repo = git_repo.find(str(box.root))
    stamp = engines.get("gitnexus").read_index(repo)[0].stamp
    symbol_table.write_table(repo, "gitnexus", stamp, SYMBOLS)
    yield box
    assert [event for event in box.events() if event["event"] == "error"] == []
