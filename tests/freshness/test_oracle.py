"""Plays a developer's day, and after each step holds the kit against a byte-for-byte comparison.

`ORACLE_STEPS=10000 pytest tests/freshness/test_oracle.py -s` is the long run.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from gitnexus_kit import api
from gitnexus_kit.state import stats

STEPS = int(os.environ.get("ORACLE_STEPS", "400"))
FOLDERS = ["", "src/", "src/deep/", "lib/", "vendor/", "gen/"]
paths = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(["a.py", "b.ts", "c.md"]))
contents = st.sampled_from([b"x = 1\n", b"x = 2\n", b"y = 3\n", b"def longer(): pass\n", b""])
picks = st.integers(0, 99)
IGNORE_RULES = {
    "": lambda path: False,
    "gen/\n": lambda path: path.startswith("gen/"),
    "*.ts\n": lambda path: path.endswith(".ts"),
    "/src/deep\n": lambda path: path.startswith("src/deep/"),
}
checked = Counter()


class Day(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=os.getcwd()))
        self.refreshes = 0
        self.git("init", "-b", "main")
        for path in ("a.py", "src/a.py", "src/b.ts", "lib/a.py"):
            self.write(path, b"x = 1\n")
        self.commit()
        self.git("branch", "side")
        self.write(".gitnexus/.gitignore", b"*\n")
        self.write(".gitnexus/lbug", b"graph")
        self.refresh()

    def teardown(self):
        shutil.rmtree(self.root)

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)

    def on_disk(self):
        found = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if name.endswith((".py", ".ts"))):
                found[file.relative_to(self.root).as_posix()] = file.read_bytes()
        return found

    def is_covered(self, path):
        files = [self.root / name for name in (".gitignore", ".gitnexusignore")]
        rules = [IGNORE_RULES[file.read_text()] for file in files if file.exists()]
        return "vendor" not in path.split("/") and not any(ignores(path) for ignores in rules)

    def some_file(self, pick):
        files = sorted(self.on_disk())
        return self.root / files[pick % len(files)] if files else None

    @rule(path=paths, content=contents)
    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)

    @rule(pick=picks)
    def edit_keeping_size_and_timestamp(self, pick):
        if file := self.some_file(pick):
            before = file.stat()
            file.write_bytes(file.read_bytes().swapcase())
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(pick=picks)
    def delete(self, pick):
        if file := self.some_file(pick):
            file.unlink()

    @rule(pick=picks, path=paths)
    def rename(self, pick, path):
        if file := self.some_file(pick):
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.root / path)

    @rule(old=st.sampled_from(FOLDERS[1:]), new=st.sampled_from(["lib", "gen", "vendor"]))
    def replace_folder(self, old, new):
        if (self.root / old).is_dir() and old != f"{new}/":
            shutil.rmtree(self.root / new, ignore_errors=True)
            (self.root / old).rename(self.root / new)

    @rule(
        name=st.sampled_from([".gitignore", ".gitnexusignore"]),
        rules=st.sampled_from([*IGNORE_RULES]),
    )
    def change_ignore_file(self, name, rules):
        self.write(name, rules.encode())

    @rule()
    def stage(self):
        self.git("add", "-A")

    @rule(amend=st.booleans())
    def commit(self, amend=False):
        self.stage()
        self.git("commit", "--allow-empty", "-m", "work", *["--amend"] * amend)

    @rule(branch=st.sampled_from(["main", "side"]))
    def rebase(self, branch):
        if self.git("rebase", branch).returncode:
            self.git("rebase", "--abort")

    @rule(command=st.sampled_from(["stash -u", "stash pop", "checkout main", "checkout side"]))
    def switch(self, command):
        if self.git(*command.split()).returncode and command == "stash pop":
            self.git("reset", "--hard")

    @rule(command=st.sampled_from(["restore .", "reset --hard HEAD~", "clean -fd"]))
    def undo(self, command):
        self.git(*command.split())

    @rule()
    def pause(self):
        """Lets stat data grow old enough to be trusted, so that the warm path is played too."""
        time.sleep(stats.TICK_NS * 1.2 / 1e9)

    @rule()
    def refresh(self):
        self.indexed = {p: content for p, content in self.on_disk().items() if self.is_covered(p)}
        self.refreshes += 1
        fields = {
            "lastCommit": self.git("rev-parse", "HEAD").stdout.strip(),
            "indexedAt": f"run {self.refreshes}",
            "fileHashes": {p: hashlib.sha256(c).hexdigest() for p, c in self.indexed.items()},
        }
        self.write(".gitnexus/gitnexus.json", json.dumps(fields).encode())

    @invariant()
    def drift_is_the_plain_difference(self):
        found, now, then = api.check_freshness(self.root), self.on_disk(), self.indexed
        assert found.state in ("fresh", "drifting", "behind"), found.cause
        assert set(found.changed) == {p for p in then if p in now and now[p] != then[p]}
        assert set(found.deleted) == then.keys() - now.keys()
        assert set(found.added) == {p for p in now.keys() - then.keys() if self.is_covered(p)}
        assert (found.state == "fresh") == (not found.drifting)
        checked[found.state] += 1


@pytest.mark.slow
def test_the_kit_agrees_with_a_plain_comparison():
    options = settings(max_examples=5, stateful_step_count=60, suppress_health_check=[*HealthCheck])
    rounds = 0
    while checked.total() < STEPS:
        rounds += 1
        run_state_machine_as_test(seed(rounds)(lambda: Day()), settings=options)
    print(f"\nagreed on {checked.total()} steps: {dict(checked)}")
    assert checked["fresh"] > 0
    assert checked["drifting"] > 0
