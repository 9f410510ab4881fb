"""Makes the samples by running the released kit, commit 7996db5, from an environment of its own:

    python -m tests.released.record path/to/that/environment/bin

Never run it with a later kit: the samples stand for what users have stored.
"""

import fcntl
import json
import os
import sys
import tempfile
from pathlib import Path

from tests.hosts.routes import ROUTES
from tests.released import kept, project
from tests.support import sandbox
from tests.support.environment import clean_variables

PROGRAMS = Path(sys.argv[1]).absolute()
STATE = ".git/gitnexus-kit"


def keep(sample, box, *patterns):
    found = [file for pattern in patterns for file in box.root.glob(pattern) if file.is_file()]
    assert all(any(box.root.glob(pattern)) for pattern in patterns)
    kept.keep(sample, box, [str(file.relative_to(box.root)) for file in found], PROGRAMS)


def all_files(box):
    folders = {"": box.root, "~/": Path.home()}
    return {
        prefix + str(file.relative_to(folder)): file.read_bytes()
        for prefix, folder in folders.items()
        for file in folder.rglob("*")
        if file.is_file()
    }


def wiring(box):
    box.use_standin()
    before = all_files(box)
    box.kit("init", "--yes", "--no-index", *(f"--host={host}" for host in project.HOSTS))
    written = [name for name, data in all_files(box).items() if before.get(name) != data]
    names = [name for name in written if not name.startswith(STATE)]
    kept.keep("wiring", box, [*names, f"{STATE}/install.json"], PROGRAMS)


def pinned_command(box):
    script = f'#!/bin/sh\nexec {PROGRAMS}/python -IS {sandbox.STANDIN} "$@"\n'
    program = box.write(Path.home() / "tools/gitnexus", script)
    program.chmod(0o755)
    box.kit("refresh", env={"PATH": f"{program.parent}:{os.environ['PATH']}"})
    kept.keep("pinned", box, ["~/tools/gitnexus", f"{STATE}/gitnexus/command.json"], PROGRAMS)


def doubts(box):
    box.use_standin()
    box.configure(autoRefresh=False)
    box.instruct_standin(skip=[project.DECLINED])
    box.kit("refresh", "--full")
    box.edit("src/db.py")
    gate = box.write(Path.home() / "gate", "")
    box.instruct_standin(skip=[project.DECLINED], hold=str(gate), rehash=True)
    box.kit("refresh", "--background")
    box.wait_for_runs(2)
    box.edit(project.SUSPECT)
    gate.unlink()
    box.settle()
    assert box.status()["drift"] == {"changed": [project.SUSPECT], "added": [], "deleted": []}
    keep("doubts", box, f"{STATE}/gitnexus/doubts")


def last_good(box):
    for layer, text in (("committed", "driftRefreshThreshold: 7"), ("clone", project.settings_1())):
        file = box.write(project.SETTINGS_FILES[layer], text)
        box.status()
        keep(f"last-good-{layer}", box, f"{STATE}/settings/last-good")
        file.unlink()


def a_working_day(box):
    box.use_standin()
    box.configure(autoRefresh=False)
    box.ask()
    box.edit(*sandbox.THREE_FILES)
    box.ask()
    box.kit("fallback", "the indexer is slow")
    box.ask()
    box.kit("refresh")
    box.edit("src/db.py")
    box.instruct_standin(fail="out of memory")
    box.kit("refresh", check=False)
    keep("history", box, f"{STATE}/gitnexus/history.json")
    keep("fallback", box, f"{STATE}/fallback.json")
    keep("events", box, f"{STATE}/events.jsonl")
    card = json.loads(box.kit("scorecard", "--json").stdout)
    (kept.SAMPLES / "counts.json").write_text(json.dumps(card["counts"], indent=1) + "\n")


def request(box):
    box.use_standin()
    with box.write(f"{STATE}/gitnexus/worker.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # as a worker would, which is then killed
        box.kit("refresh", "--background", "--pdg")
    keep("request", box, f"{STATE}/gitnexus/requests/*")


def notes_and_conversation(box):
    box.use_standin()
    box.configure(autoRefresh=False)
    project.write_symbols(box)
    anchors = {name: f"lib/{name}::{symbol}" for name, (symbol, _) in project.SYMBOLS.items()}
    for title, anchor in {**anchors, "file": "lib/a.py", "folder": "lib/"}.items():
        box.kit("note", "add", "--kind=gotcha", f"--title={title}", f"--anchor={anchor}")
    keep("notes", box, ".gitnexus-kit/notes/*")
    box.index()
    assert box.claude("Read", {"file_path": str(box.root / "lib/a.go")})[0] == "warn"
    box.edit("src/db.py")
    assert ROUTES["gemini"].send(box, ROUTES["gemini"].query[0]) is None  # its warning waits
    keep("conversations", box, f"{STATE}/conversations/*")


if __name__ == "__main__":
    sandbox.BIN = PROGRAMS
    steps = (wiring, pinned_command, doubts, last_good, a_working_day, request)
    for step in (*steps, notes_and_conversation):
        with tempfile.TemporaryDirectory() as folder:
            variables = clean_variables(Path(folder, "home"))
            os.environ.clear()
            os.environ.update(variables, PATH=f"{PROGRAMS}:{variables['PATH']}")
            step(project.create(Path(folder, "repo")))
