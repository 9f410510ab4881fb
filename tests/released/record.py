"""Makes the samples by running a release from an environment of its own:

    python -m tests.released.record cc0a1cf path/to/that/environment/bin

Never run it with a later kit: the samples stand for what users have stored.
"""

import fcntl
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.hosts.routes import ROUTES
from tests.released import kept, project
from tests.support import sandbox
from tests.support.environment import clean_variables
from tests.support.tools import tool

RELEASE, PROGRAMS = sys.argv[1], Path(sys.argv[2]).absolute()
STATE = ".git/gitnexus-kit"
GRAPHIFY = tool("graphify")


def keep(sample, box, *patterns):
    found = [file for pattern in patterns for file in box.root.glob(pattern) if file.is_file()]
    assert all(any(box.root.glob(pattern)) for pattern in patterns)
    kept.keep(sample, box, [str(file.relative_to(box.root)) for file in found], PROGRAMS, RELEASE)


def all_files(box):
    folders = {"": box.root, "~/": Path.home()}
    return {
        prefix + str(file.relative_to(folder)): file.read_bytes()
        for prefix, folder in folders.items()
        for file in folder.rglob("*")
        if file.is_file()
    }


def wiring(box, sample="wiring", hosts=project.HOSTS):
    box.use_standin()
    before = all_files(box)
    box.kit("init", "--yes", "--no-index", *(f"--host={host}" for host in hosts))
    written = [name for name, data in all_files(box).items() if before.get(name) != data]
    names = [name for name in written if not name.startswith(STATE)]
    kept.keep(sample, box, [*names, f"{STATE}/install.json"], PROGRAMS, RELEASE)


def hidden_wiring(box):
    """With no files of the user's, so that the kit makes them all."""
    wiring(sandbox.Sandbox.create(box.root.with_name("new")), "hidden-wiring", ["claude", "cursor"])


def pinned_command(box):
    script = f'#!/bin/sh\nexec {PROGRAMS}/python -IS {sandbox.STANDIN} "$@"\n'
    program = box.write(Path.home() / "tools/gitnexus", script)
    program.chmod(0o755)
    box.kit("refresh", env={"PATH": f"{program.parent}:{os.environ['PATH']}"})
    kept.keep(
        "pinned", box, ["~/tools/gitnexus", f"{STATE}/gitnexus/command.json"], PROGRAMS, RELEASE
    )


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
    name = "doubts" if RELEASE == kept.FIRST else "run-record"
    keep("doubts", box, f"{STATE}/gitnexus/{name}")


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
    if RELEASE == kept.FIRST:
        keep("fallback", box, f"{STATE}/fallback.json")
    keep("events", box, f"{STATE}/events.jsonl")
    card = json.loads(box.kit("scorecard", "--json").stdout)
    (kept.SAMPLES / RELEASE / "counts.json").write_text(json.dumps(card["counts"], indent=1) + "\n")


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


def user_wide(box):
    box.write(Path.home() / ".claude/settings.json", project.USERS_CLAUDE_SETTINGS)
    box.kit("init", "--user", "--yes", "--no-index", "--host=claude", "--mode=warn")
    names = [name for name in all_files(box) if name.startswith("~/")]
    wanted = ("settings.json", "install.json", "config.yaml", ".claude.json")
    kept.keep("user-wide", box, [n for n in names if n.endswith(wanted)], PROGRAMS, RELEASE)


def endpoint_and_options(box):
    box.use_standin()
    box.kit("refresh", "--full", env=project.ENDPOINT)
    keep("endpoint", box, f"{STATE}/gitnexus/embedding.json")
    box.kit("refresh", "--full", env={"GITNEXUS_NO_GITIGNORE": "1"})
    keep("options", box, f"{STATE}/gitnexus/options.json")


def baseline(box):
    """A run by hand takes in a change that an incremental run can get wrong."""
    box.use_standin()
    with_an_id = "LBUG" + "0" * 100  # a database whose id stays was written incrementally
    box.write(".gitnexus/lbug", with_an_id)
    box.status()
    box.write(project.SUSPECT, project.REEXPORT)
    box.index()
    box.write(".gitnexus/lbug", with_an_id)
    assert box.status()["drift"]["changed"] == [project.SUSPECT]
    keep("baseline", box, f"{STATE}/gitnexus/baseline", ".gitnexus/*")


def cache_and_store(_):
    """Both are sealed with the checkout's path, so that is one which any machine could have."""
    box = project.create_at_fixed_commit("/tmp/shop")
    try:
        store = Path.home() / "store"
        store.mkdir()
        box.configure(engineCommand={"graphify": [str(GRAPHIFY)]}, cache={"remote": str(store)})
        box.kit("refresh")
        box.kit("cache", "push")
        written, elsewhere = all_files(box), sandbox.Sandbox(store)  # so that its path stays
        for sample, folder in (("cache", "~/.cache/gitnexus-kit/indexes/"), ("store", "~/store/")):
            names = [name for name in written if name.startswith(folder)]
            kept.keep(sample, elsewhere, names, PROGRAMS, RELEASE)
    finally:
        shutil.rmtree(box.root)


STEPS = {
    kept.FIRST: (pinned_command, notes_and_conversation),
    kept.SECOND: (hidden_wiring, user_wide, endpoint_and_options, baseline, cache_and_store),
}

if __name__ == "__main__":
    sandbox.BIN = PROGRAMS
    (kept.SAMPLES / RELEASE).mkdir(exist_ok=True)
    for step in (wiring, doubts, last_good, a_working_day, request, *STEPS[RELEASE]):
        with tempfile.TemporaryDirectory() as folder:
            variables = clean_variables(Path(folder, "home"))
            os.environ.clear()
            os.environ.update(variables, PATH=f"{PROGRAMS}:{variables['PATH']}")
            step(project.create(Path(folder, "repo")))
