"""python -m benchmarks rebuilds REPO RANGE: how many real commits need a full rebuild."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.replay import history
from gitnexus_kit import engines
from tests.support.environment import clean_variables
from tests.support.tools import tool


def main(words):
    parser = argparse.ArgumentParser(prog="python -m benchmarks rebuilds", description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("range", help="as for git rev-list, such as HEAD~30..HEAD")
    options = parser.parse_args(words)
    repository = options.repository.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        variables = clean_variables(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(variables)
        commits = history.stops(repository, options.range, 1)
        print("| Engine | Rebuilt | A rebuild costs |\n|---|---|---|")
        for engine in engines.MODULES:
            if engines.get(engine).always_rebuilds:
                continue
            _play(history.Clone.of(repository, Path(scratch, engine).resolve()), engine, commits)
    return 0


def _play(clone, engine, commits):
    clone.configure(engines=[engine], engineCommand=[str(tool(engine))], embeddings=False)
    seconds = {True: [], False: []}
    for commit in commits:
        clone.check_out(commit)
        started = time.perf_counter()
        is_rebuilt = "in full" in clone.kit("refresh").stdout
        if commit != commits[0]:
            seconds[is_rebuilt].append(time.perf_counter() - started)
    cost = ""
    if all(seconds.values()):
        full, incremental = map(statistics.median, seconds.values())
        cost = (
            f"{full / incremental:.1f} x an incremental refresh ({full:.1f} / {incremental:.1f} s)"
        )
    print(f"| {engine} | {len(seconds[True])} of {len(commits) - 1} | {cost} |", flush=True)
