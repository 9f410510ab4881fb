import json
import os
import signal
import subprocess
import sys

import pytest

from gitnexus_kit.engines.gitnexus.symbols import parse_answer
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh.processes import is_alive
from gitnexus_kit.symbols.table import Defined, Linked, Symbols, open_table, table_path, write_table
from tests.support.sandbox import BIN, STANDIN, wait_until

# The stand-in, with a `cypher` command that notes its process id and waits while ~/hold exists.
WITH_CYPHER = """
import json, os, pathlib, runpy, sys, time
if sys.argv[1] != "cypher":
    runpy.run_path({standin!r}, run_name="__main__")
    sys.exit()
with open(pathlib.Path.home() / "cypher.log", "a") as log:
    print(os.getpid(), file=log)
while (pathlib.Path.home() / "hold").exists():
    time.sleep(0.02)
row = json.dumps(["Function", "log_in", "src/auth.py", "0", "1", "Function:src/auth.py:log_in"])
print(json.dumps({{"markdown": f"| r |\\n| --- |\\n| [{{row}}] |", "row_count": 1}}))
"""


@pytest.fixture
def cypher_runs(indexed, tmp_path):
    script = tmp_path / "engine.py"
    script.write_text(WITH_CYPHER.format(standin=str(STANDIN)))
    indexed.configure(engineCommand=[sys.executable, "-IS", str(script)], gates={"search": "block"})
    log = tmp_path / "home/cypher.log"
    log.touch()
    return lambda: [int(pid) for pid in log.read_text().split()]


def end_turn(box):
    box.hook("claude", {"hook_event_name": "Stop", "cwd": str(box.root)})
    box.settle()


def test_every_entry_of_a_large_table_is_found(box):
    repo, names = git_repo.find(str(box.root)), [f"näme\n{n}\udcff" for n in range(3000)]
    definitions = [Defined(name, "function", f"{name}.py", 1, 2) for name in names]
    links = [Linked("a.py", f"{name}.py", "calls", name, "main") for name in names]
    write_table(repo, "gitnexus", "one", Symbols(definitions, links))
    table = open_table(repo, "gitnexus", "one")
    write_table(repo, "gitnexus", "two", Symbols([], []))
    for definition, link in zip(definitions, links, strict=True):
        assert table.defined(definition.name) == [definition]
        assert table.links_to(definition.path) == [link]
        assert table.links_at(definition.path, definition.name, inward=True) == [link]
        assert table.files_named(definition.name) == [definition.path]
    assert table.links_at("a.py", "main", inward=False) == links == table.whole().links
    assert len(table.links_from("a.py")) == 3000 and table.defined("a.py") == []
    assert open_table(repo, "gitnexus", "one") is None
    assert open_table(repo, "gitnexus", "two").defined(names[0]) == []


def test_damage_never_gives_a_wrong_entry(box):
    repo = git_repo.find(str(box.root))
    write_table(repo, "gitnexus", "one", Symbols([Defined("f", "function", "a.py", 1, 2)], []))
    file = box.state / "gitnexus/symbols"
    whole = file.read_bytes()
    assert open_table(repo, "gitnexus", "one").defined("f")
    for at in range(0, len(whole), 97):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            assert open_table(repo, "gitnexus", "one") is None


def test_broken_pages_under_an_unchanged_time_are_noticed(box):
    repo = git_repo.find(str(box.root))
    write_table(repo, "gitnexus", "one", Symbols([Defined("f", "function", "a.py", 1, 2)], []))
    file = box.state / "gitnexus/symbols"
    whole, sealed_at = file.read_bytes(), file.stat().st_mtime
    file.write_bytes(whole[:8192].ljust(len(whole), b"\0"))
    os.utime(file, (sealed_at, sealed_at))
    table = open_table(repo, "gitnexus", "one")
    assert table.defined("f") == [] and table.is_damaged
    assert not os.path.exists(table_path(repo, "gitnexus"))


@pytest.mark.parametrize(
    "answer",
    [
        {"error": "locked"},
        {"markdown": '| r |\n| --- |\n| [["a","b","c","0","1","d"]] |', "row_count": 2},
        {"markdown": '| r |\n| --- |\n| [["a","b","c","0","1"]] |', "row_count": 1},
        {"markdown": '| r |\n| --- |\n| ["a","b', "row_count": 1},
        None,
    ],
)
def test_a_refused_or_cut_off_answer_is_an_error(answer):
    with pytest.raises(KitError):
        parse_answer(json.dumps(answer).encode())


def test_a_failure_is_logged_fails_no_refresh_and_is_not_retried_each_turn(indexed):
    indexed.configure(autoRefresh=True, gates={"search": "block"})
    indexed.kit("refresh", "--no-embeddings")
    end_turn(indexed)
    log = (indexed.state / "gitnexus/refresh.log").read_text()
    assert log.count("The symbol table could not be taken") == 1 and "no cypher command" in log
    assert indexed.count("refreshFailures") == 0


def test_a_quiet_point_takes_a_missing_table_only_where_it_is_needed(indexed, cypher_runs):
    indexed.configure(autoRefresh=True, gates={})
    end_turn(indexed)
    assert cypher_runs() == []
    indexed.configure(gates={"search": "block"})
    assert indexed.claude("Grep", {"pattern": "log_in"})[0] == "pass"
    end_turn(indexed)
    end_turn(indexed)
    assert len(cypher_runs()) == 1 and indexed.standin_runs() == []
    assert indexed.claude("Grep", {"pattern": "log_in"})[0] == "block"


@pytest.mark.posix
def test_queries_do_not_wait_for_the_table_and_a_kill_leaves_no_engine(
    indexed, cypher_runs, tmp_path
):
    indexed.kit("refresh", "--no-embeddings")
    (tmp_path / "home/cypher.log").write_text("")
    (tmp_path / "home/hold").touch()
    indexed.edit("src/util.py")
    refresh = subprocess.Popen(
        [BIN / "gitnexus-kit", "refresh", "--no-embeddings"], cwd=indexed.root
    )
    try:
        (engine,) = wait_until(cypher_runs)
        assert indexed.ask() == ("pass", "")
        assert is_alive(engine)
    finally:
        refresh.send_signal(signal.SIGKILL)
        refresh.wait()
    wait_until(lambda: not is_alive(engine), "the engine to end")
