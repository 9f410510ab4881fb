"""python -m benchmarks [--rounds N] [GROUP ...], or callers|day|embeddings REPO,
or breaks|replay|reports|rebuilds REPO RANGE."""

import argparse
import os
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import cases, day, embeddings, large, live, rebuilds, refreshing
from benchmarks.breaks import run as breaks
from benchmarks.callers import run as callers
from benchmarks.cases import Row
from benchmarks.growth import growth
from benchmarks.project import THIS_REPOSITORY, Project
from benchmarks.replay import reports
from benchmarks.replay import run as replay
from benchmarks.trees import Tree
from benchmarks.turns import renames, turns
from tests.support import sandbox, wheel
from tests.support.environment import clean_variables

QUERY_LIMITS = {200: 2.8, 5_000: 2.2, 50_000: 1.7}
LIBRARY_LIMIT = 2.5  # its size lies between the first two
OTHER_ENGINES = ("graphify", "code-review-graph")


def sizes(folder, rounds):
    query_ms = {}
    for size, limit in QUERY_LIMITS.items():
        tree, label = Tree.of_size(folder / f"size{size}", size), f"{size:,} files"
        row = cases.fresh_query(tree, rounds, label, limit)
        query_ms[size] = row.value
        yield row
        yield from cases.no_check(tree, rounds, label)
    yield Row("Query at 50,000 files", query_ms[50_000], query_ms[5_000], "at 5,000", 10)
    yield from cases.memory(tree)
    library = Tree.of_standard_library(folder / "library")
    yield cases.fresh_query(library, rounds, label_of(library), LIBRARY_LIMIT)


def features(folder, rounds):
    tree = Tree.of_size(folder / "features", 5_000)
    yield from cases.drifting_queries(tree, rounds)
    yield cases.proxy(tree, rounds)
    yield from cases.gated(tree, rounds)
    yield cases.notes(tree, rounds)
    yield from cases.commit(Tree.of_size(folder / "commits", 200), max(5, rounds // 3))


def engines(folder, rounds):
    for engine in OTHER_ENGINES:
        for size, limit in QUERY_LIMITS.items():
            tree = Tree.of_size(folder / f"{engine}{size}", size, engine)
            yield cases.fresh_query(tree, rounds, f"{size:,} files, {engine}", limit)


def real(folder, rounds):
    for size in (200, 5_000):
        tree = Tree.of_size(folder / f"real{size}", size)
        yield from beside_gitnexus(tree, rounds, f"{size:,} files", QUERY_LIMITS[size])
    yield from live.corrected_queries(tree, rounds)
    for engine in OTHER_ENGINES:
        tree = Tree.of_size(folder / f"real-{engine}", 5_000, engine).index_for_real()
        label = f"real index, 5,000 files, {engine}"
        yield cases.fresh_query(tree, rounds, label, QUERY_LIMITS[5_000])


def save(folder, rounds, repository=THIS_REPOSITORY):
    refreshing.as_users_have_it()
    yield live.save_to_answer(Project.of(repository, folder / "save"), max(3, rounds // 6))


def project(folder, rounds, repository=THIS_REPOSITORY):
    refreshing.as_users_have_it()
    clone, rounds = Project.of(repository, folder / "project"), max(3, rounds // 6)
    yield from refreshing.refresh_and_restore(clone, rounds)


def pulled(folder, rounds, repository=THIS_REPOSITORY):
    refreshing.as_users_have_it()
    yield from large.rows(repository, folder, rounds)


def largest(folder, rounds):
    library = Tree.of_standard_library(folder / "real-library")
    yield from beside_gitnexus(library, rounds, label_of(library), LIBRARY_LIMIT)
    tree = Tree.of_size(folder / "largest", 50_000)
    yield from beside_gitnexus(tree, rounds, "50,000 files", QUERY_LIMITS[50_000])


def label_of(library):
    return f"Python's standard library ({len(library.files):,} source files)"


def beside_gitnexus(tree, rounds, label, limit):
    yield cases.fresh_query(tree.index_for_real(), rounds, f"real index, {label}", limit)
    yield cases.engine_status(tree, label)


GROUPS = {
    group.__name__: group
    for group in (
        sizes,
        features,
        turns,
        engines,
        real,
        save,
        project,
        renames,
        pulled,
        growth,
        largest,
    )
}
COMMANDS = {
    "breaks": breaks,
    "callers": callers,
    "day": day,
    "embeddings": embeddings,
    "replay": replay,
    "reports": reports,
    "rebuilds": rebuilds,
}
# These need a large project, or take long.
USUAL_GROUPS = [name for name in GROUPS if name not in ("renames", "pulled", "growth", "largest")]


def show(row):
    """Prints a line of the table, and says whether the row is within its limit."""
    if row.reference is None:
        figure, unit = row.value, row.against or "MB"
        cells = [f"{row.value:.0f} {unit}", "", "" if row.limit is None else f"{row.limit}"]
    else:
        figure = row.value / row.reference
        times = f"{row.value:.1f} / {row.reference:.1f}"
        cells = [f"{figure:.3g} x {row.against}", times, f"{row.limit or ''}"]
    within = row.limit is None or figure <= row.limit
    print(f"| {row.what} | {' | '.join(cells)}{'' if within else ' (missed)'} |", flush=True)
    return within


def main():
    if command := COMMANDS.get("".join(sys.argv[1:2])):
        return command.main(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument(
        "--repository",
        type=Path,
        default=THIS_REPOSITORY,
        help="what `save`, `project`, `renames` and `pulled` clone",
    )
    options = parser.parse_args()
    chosen = dict(GROUPS)
    for group in (save, project, renames, pulled):
        chosen[group.__name__] = partial(group, repository=options.repository.resolve())
    if unknown := set(options.groups) - GROUPS.keys():
        parser.error(f"unknown group {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        sandbox.BIN = wheel.install_with_pip(wheel.build(folder), folder / "venv")
        variables = clean_variables(folder / "home")
        os.environ.clear()
        os.environ.update(variables)
        print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
        print("| Case | Result | ms | Limit |\n|---|---|---|---|")
        groups = [chosen[name] for name in options.groups or USUAL_GROUPS]
        results = [show(row) for group in groups for row in group(folder, options.rounds)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
