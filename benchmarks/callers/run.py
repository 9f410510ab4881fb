"""python -m benchmarks callers REPO. Exits 1 if the kit misses a limit."""

import argparse
import json
import os
import shlex
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml
from filelock import FileLock

from benchmarks.callers import answers, counting, times
from benchmarks.callers.project import Project
from tests.support.environment import clean_variables

TOOLS = ("gitnexus", "codegraph", "kit")
CHARACTER_LIMIT = 60


class Row(NamedTuple):
    what: str
    part: str
    whole: str
    least: float = 0  # percent, for the kit
    most: float = 100


ROWS = (
    Row("Calling files that the checker confirms, named", "confirmed named", "confirmed", least=97),
    Row("Calling files seen in the tests' run, named", "ran named", "ran"),
    Row("Files that only use it as a value, named", "passing named", "passing"),
    Row("Files that only call a method it overrides, named", "through base named", "through base"),
    Row("Answers that lack a true calling file", "lacking", "called"),
    Row("Answers that lack one and do not say so", "silent", "called", most=0),
    Row("Answers silent on a value or an overridden method", "silent on indirect", "answers"),
    Row("Files named as calling that are false", "false files", "files"),
    Row("Callers added that are false", "added false", "added", most=1),
    Row("Callers added that no truth confirms or refutes", "added unsettled", "added"),
    Row("Callers added through a base or an override", "added related", "added"),
    Row("Answers called complete", "complete", "answers", least=60),
)


def measure(project, questions, codegraph_answers, show):
    """Each tool's counts, and the characters that the kit added to each answer that was right."""
    counts, growth = {name: Counter() for name in TOOLS}, []
    project.forget_cache()
    with project.proxy() as proxy:
        for question, codegraph in zip(questions, codegraph_answers, strict=True):
            function, arguments, bare_text = question
            bare = answers.of_gitnexus(bare_text)
            kit = answers.of_kit(proxy.call("impact", **arguments), bare_text)
            for name, answer in zip(TOOLS, (bare, codegraph, kit), strict=True):
                cases = []
                counts[name] += counting.count(function, answer, cases.append)
                for case in cases:
                    show(name, case)
            if counting.was_right(function, bare, kit):
                growth.append(kit.length - bare.length)
    return counts, growth


def report(counts, growth):
    """Prints the table, and says whether the kit is within every limit."""
    print("\n| On a fresh index | GitNexus | CodeGraph | With the kit |\n|---|---|---|---|")
    results = []
    for row in ROWS:
        part, whole = counts["kit"][row.part], counts["kit"][row.whole]
        results.append(not whole or row.least <= 100 * part / whole <= row.most)
        cells = [_share(counts[name][row.part], counts[name][row.whole]) for name in TOOLS]
        if any(cells):
            print(f"| {row.what} | {' | '.join(cells)}{'' if results[-1] else ' (missed)'} |")
    if growth:
        median = statistics.median(growth)
        results.append(median <= CHARACTER_LIMIT)
        short = sum(characters <= CHARACTER_LIMIT for characters in growth)
        what, missed = "Characters added to a right answer", "" if results[-1] else " (missed)"
        print(f"| {what}, median | | | {median:.0f}{missed} |")
        print(f"| Right answers that grow by at most {CHARACTER_LIMIT} | | | ", end="")
        print(f"{_share(short, len(growth))} |")
    return all(results)


def _share(part, whole):
    return f"{part:,} of {whole:,} ({100 * part / whole:.1f}%)" if whole else ""


def _parser():
    parser = argparse.ArgumentParser(prog="python -m benchmarks callers")
    add = parser.add_argument
    add("repository", type=Path)
    add("--keep", type=Path, metavar="DIR", help="keep all but the kit's answers for another run")
    add("--sample", type=int, default=150, metavar="N", help="how many functions to ask about")
    add("--seed", type=int, default=1)
    add("--install", default="pytest -e .", metavar="WORDS", help="for pip, to run Python tests")
    add("--times", action="store_true", help="measure the time added, in place of the answers")
    add("--cases", nargs="?", const="kit", choices=TOOLS, help="print each miss and false caller")
    add("--settings", type=yaml.safe_load, default={}, metavar="YAML", help="for the kit")
    return parser


def _run(options, kept):
    project = Project(options.repository.resolve(), kept)
    functions, judged_by = project.truth(shlex.split(options.install))
    project.install_kit(options.settings)
    questions, without_node = project.questions(functions, options.sample, options.seed)
    if not questions:
        raise SystemExit("GitNexus knows no function of this project outside its tests.")
    print(f"Commit {project.clone.git('rev-parse', '--short=10', 'HEAD')}, judged by {judged_by}.")
    print(f"{len(questions)} functions; {without_node} more have no node in GitNexus's graph.")
    if options.settings:
        print(f"Settings: {json.dumps(options.settings)}")
    if options.times:
        return times.report(project, questions)

    def show(name, case):
        if name == options.cases:
            print(case, flush=True)

    codegraph_answers = project.codegraph_answers(questions, options.sample, options.seed)
    return report(*measure(project, questions, codegraph_answers, show))


def main(words):
    options = _parser().parse_args(words)
    with tempfile.TemporaryDirectory() as scratch:
        kept = (options.keep or Path(scratch)).resolve()
        variables = clean_variables(kept / "home")
        os.environ.clear()
        os.environ.update(variables)
        with FileLock(kept / "lock"):
            return 0 if _run(options, kept) else 1
