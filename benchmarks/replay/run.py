"""python -m benchmarks replay REPO RANGE. Exits 1 if a limit is missed."""

import argparse
import os
import random
import shutil
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.replay import history, truth
from gitnexus_kit.api import check_freshness, decide_call
from tests.support.environment import clean_variables
from tests.support.tools import tool

_SAMPLE = 150  # of the symbols with right answers in each step, edited and elsewhere
# What is counted, among what, and the least and the most percent that it may be.
ROWS = {
    "Changed answers that are corrected or blocked": ("caught", "changed", 95, 100),
    "Added or lost direct callers that are named": ("named", "callers", 90, 100),
    "Right answers about edited files that are blocked": ("edited blocked", "edited", 0, 1),
    "Right answers elsewhere that are corrected or blocked": ("elsewhere told", "elsewhere", 0, 2),
    "Right answers about edited files that are corrected": ("edited corrected", "edited", 0, 100),
    "Right answers about edited files that `block` blocks": ("strict", "edited", 0, 100),
}


def replay(repository, revisions, kept, commits_per_step=1, show=lambda case: None, step=None):
    """The counts behind `ROWS`. Call it in a clean environment."""
    root = kept / "clone"
    clone = history.Clone(root) if root.exists() else history.Clone.of(repository, root)
    clone.configure(mode="live", autoRefresh=False, engineCommand=[str(tool("gitnexus"))])
    counts = Counter()
    for before, after in pairwise(history.stops(repository, revisions, commits_per_step)):
        old, new = (truth.folder_of(clone, commit, kept) for commit in (before, after))
        clone.play(before, after)
        shutil.rmtree(root / ".gitnexus", ignore_errors=True)
        shutil.copytree(old / "index", root / ".gitnexus")
        counts += (step or _step)(
            clone, truth.Answers(old), truth.Answers(new), (before, after), show
        )
    return counts


def _step(clone, old, new, commits, show):
    root, commit = clone.root, commits[1]
    edited, counts = set(check_freshness(root).drifting), Counter(steps=1)
    groups = {"changed": [], "edited": [], "elsewhere": []}
    for symbol in sorted(old.symbols.keys() | new.symbols.keys()):
        for name in ("context", "impact"):
            is_right = getattr(old, name)(symbol) == getattr(new, name)(symbol)
            place = "edited" if symbol[0] in edited else "elsewhere"
            groups[place if is_right else "changed"].append((name, symbol))
    for group, questions in groups.items():
        if group != "changed" and len(questions) > 2 * _SAMPLE:
            questions = random.Random(commit).sample(questions, 2 * _SAMPLE)
        for name, symbol in questions:
            verdict = _ask(root, name, *symbol)
            blocked, corrected = verdict.action == "block", verdict.rule == "live-corrected"
            counts[group] += 1
            counts["caught" if group == "changed" else f"{group} told"] += blocked or corrected
            counts[f"{group} blocked"] += blocked
            counts[f"{group} corrected"] += corrected
            if (blocked or corrected) != (group == "changed"):
                show(f"{commit[:8]} {group} {name} {symbol}: {verdict.rule} {verdict.message!r}")
            if group == "edited":
                counts["strict"] += _ask(root, name, *symbol, mode="block").action == "block"
            if name == "context" and symbol in new.symbols:
                for path, caller in old.callers(symbol) ^ new.callers(symbol):
                    is_named = path in verdict.message and caller in verdict.message
                    counts.update(callers=1, named=is_named)
                    if not is_named:
                        show(f"{commit[:8]} caller {path} {caller} of {symbol} is not named")
    return counts


def _ask(root, tool_name, path, name, mode="live"):
    os.environ["GITNEXUS_KIT_MODE"] = mode
    upstream = {"target": name, "direction": "upstream", "includeTests": True}
    arguments = {"name": name} if tool_name == "context" else upstream
    return decide_call(tool_name, {**arguments, "file_path": path}, root)


def report(counts, rows=ROWS):
    """Prints the table, and says whether every row holds."""
    print(f"{counts['steps']} steps\n\n| What | Cases | Share |\n|---|---|---|")
    results = []
    for what, (part, whole, least, most) in rows.items():
        share = 100 * counts[part] / counts[whole] if counts[whole] else None
        results.append(share is None or least <= share <= most)
        shown = "" if share is None else f"{share:.1f}%{'' if results[-1] else ' (missed)'}"
        print(f"| {what} | {counts[part]:,} of {counts[whole]:,} | {shown} |")
    return all(results)


def main(words, name="replay", step=_step, rows=ROWS):
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks {name}")
    parser.add_argument("repository", type=Path)
    parser.add_argument("range", help="as for git rev-list, such as HEAD~30..HEAD")
    parser.add_argument("--commits-per-step", type=int, default=1, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the indexes for another run")
    parser.add_argument("--cases", action="store_true", help="print each miss and false alarm")
    options = parser.parse_args(words)
    with tempfile.TemporaryDirectory() as scratch:
        kept, repository = (options.keep or Path(scratch)).resolve(), options.repository.resolve()
        variables = clean_variables(kept / "home")
        os.environ.clear()
        os.environ.update(variables)
        show = print if options.cases else lambda case: None
        counts = replay(repository, options.range, kept, options.commits_per_step, show, step)
    if not counts["steps"]:
        parser.error(f"{options.range} holds no commit that changes source")
    return 0 if report(counts, rows) else 1
