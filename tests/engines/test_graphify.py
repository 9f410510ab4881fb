"""Ways in which the real Graphify leaves a wrong index, or makes a right one look wrong."""

import json
import os
import shutil
import time

import pytest

from tests.engines.rigs import GRAPHIFY
from tests.support.mcp_client import McpClient
from tests.support.sandbox import wait_until

pytestmark = pytest.mark.real


def graph(box):
    return (box.root / "graphify-out/graph.json").read_text()


def test_an_edit_that_keeps_size_and_mtime_is_repaired(box, monkeypatch):
    file, long_ago = box.root / "src/db.py", time.time_ns() - 3600 * 10**9

    def rename(name):
        file.write_text(f"def {name}():\n    return 1\n")
        os.utime(file, ns=(long_ago, long_ago))

    rename("first")
    GRAPHIFY.build(box, monkeypatch)

    # Beside another edit, a plain `update` would store the new digest without reading the file.
    rename("again")
    box.edit("src/app.py")
    before = file.stat()
    assert GRAPHIFY.ask(box, "again")[0] == "block"
    assert "no new mtime shows the edit of src/db.py" in box.kit("refresh").stdout
    assert "again()" in graph(box) and "first()" not in graph(box)
    assert (file.stat().st_mtime_ns, file.stat().st_ctime_ns) == (long_ago, before.st_ctime_ns)

    # Run without the kit, even --force stores the new digest beside the old symbols.
    rename("third")
    box.run("graphify", "update", ".", "--force")
    assert "third()" not in graph(box)
    assert GRAPHIFY.check(box).changed == ("src/db.py",)
    box.kit("refresh")
    assert "third()" in graph(box)
    assert GRAPHIFY.runs(box) == [["update", ".", "--force"]] * 3


@pytest.mark.posix
def test_a_lagging_stamp_its_own_hook_and_a_broken_manifest(box, monkeypatch):
    box.write("src/cafe\u0301.py", "def accent():\n    return 1\n")
    box.write("tools/deploy", "#!/usr/bin/env python3\ndef ship():\n    return 1\n")
    GRAPHIFY.build(box, monkeypatch)
    assert len(GRAPHIFY.runs(box)) == 1
    box.commit()
    box.edit("src/db.py")
    box.commit()
    assert GRAPHIFY.check(box).state == "behind"

    # Its own hook holds the lock and does the work, so the kit has none left.
    with open(box.root / "graphify-out/.rebuild.lock", "w") as lock:
        fcntl = pytest.importorskip("fcntl")
        fcntl.flock(lock, fcntl.LOCK_EX)
        refresh = box.start_kit("refresh")
        log = box.state / "graphify/refresh.log"
        wait_until(lambda: "already indexing" in log.read_text(), "the kit to wait")
        rebuild = (
            "from graphify.watch import _rebuild_code as r; from pathlib import Path;"
            "r(Path('.'), changed_paths=[Path('src/db.py')], acquire_lock=False)"
        )
        box.run(os.path.join(os.environ["PATH"].split(os.pathsep)[-1], "python"), "-c", rebuild)
    refresh.communicate()
    assert (refresh.returncode, len(GRAPHIFY.runs(box))) == (0, 1)
    status = box.status()
    assert status["indexedCommit"] != status["headCommit"]
    assert (status["state"], GRAPHIFY.ask(box, "connect")[0]) == ("fresh", "pass")

    box.edit("tools/deploy", text="def rollback():\n    return 2\n")
    assert GRAPHIFY.ask(box, "rollback")[0] == "block"
    manifest = box.root / "graphify-out/manifest.json"
    manifest.write_bytes(manifest.read_bytes()[:100])
    box.kit("refresh")
    assert "rollback()" in graph(box)


def test_a_server_of_another_graph_file_is_not_called_fresh(box, monkeypatch, tmp_path):
    GRAPHIFY.build(box, monkeypatch)
    argv = ["graphify-mcp", shutil.copy(box.root / "graphify-out/graph.json", tmp_path)]
    servers = {"graphify": {"command": argv[0], "args": argv[1:]}}
    box.write(tmp_path / "home/.claude.json", json.dumps({"mcpServers": servers}))
    box.edit("src/db.py", text="def brand_new(): ...\n")
    box.kit("refresh")
    with McpClient(argv, box.root, dict(os.environ)) as server:
        assert "No node matching" in GRAPHIFY.answer(server, "brand_new")
        assert "could not be checked" in GRAPHIFY.ask(box, "brand_new")[1]
        here = {"project_path": str(box.root)}
        assert "src/db.py" in server.call("get_node", label="brand_new", **here)
        assert GRAPHIFY.ask(box, "brand_new", **here)[0] == "pass"
    assert box.events()[-1]["rule"] == "fresh"
