"""python -m benchmarks replay REPO RANGE. Exits 1 if a limit is missed."""

import argparse
import os
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.replay import history, truth
from gitnexus_kit import settings
from gitnexus_kit.api import check_freshness, decide_call
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import gather
from gitnexus_kit.model import ToolCall
from gitnexus_kit.policy.questions import graph_call
from tests.support.environment import clean_variables
from tests.support.tools import tool

_SAMPLE = 150  # of the symbols with right answers in each step, edited and elsewhere
# What is counted, among what, and the least and the most percent that it may be.
ROWS = {
    "Changed answers that are corrected, marked possible or blocked": (
        "caught",
        "changed",
        99,
        100,
    ),
    "Of those, only by the account of all callers": ("completed", "changed", 0, 100),
    "Answers left out, since only links changed that the code lacks": (
        "left out",
        "differ",
        0,
        100,
    ),
    "Added or lost direct callers that are named": ("named", "callers", 90, 100),
    "Right answers about edited files that are blocked": ("edited blocked", "edited", 0, 1),
    "Right answers elsewhere that are corrected or blocked": ("elsewhere told", "elsewhere", 0, 2),
    "Right answers elsewhere that are only marked possible": (
        "elsewhere marked",
        "elsewhere",
        0,
        100,
    ),
}
_FACT = re.compile(r"^  [-+~!] .*", re.MULTILINE)
_LINK_AS_FACT = re.compile(r"^  [-+] .* (?:now|no longer) .*", re.MULTILINE)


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
    counts = Counter(steps=1)
    groups = _questions(clone, old, new, commits, counts)
    facts = set()
    for group, questions in groups.items():
        if group != "changed" and len(questions) > 2 * _SAMPLE:
            questions = random.Random(commit).sample(questions, 2 * _SAMPLE)
        for name, symbol in questions:
            verdict = _ask(root, name, *symbol)
            blocked, corrected = verdict.action == "block", verdict.rule == "live-corrected"
            states_a_fact = corrected and bool(_FACT.search(verdict.message))
            counts[group] += 1
            counts[f"{group} blocked"] += blocked
            counts[f"{group} told"] += blocked or states_a_fact
            counts[f"{group} marked"] += corrected and not states_a_fact
            is_told = blocked or corrected
            if group == "changed" and not is_told:
                is_told = _is_completed(root, old, new, name, symbol)
                counts["completed"] += is_told
            counts["caught"] += group == "changed" and is_told
            if is_told != (group == "changed"):
                show(f"{commit[:8]} {group} {name} {symbol}: {verdict.rule} {verdict.message!r}")
            facts.update(_LINK_AS_FACT.findall(verdict.message))
            if name == "context" and symbol in new.symbols:
                for path, caller in old.callers(symbol) ^ new.callers(symbol):
                    is_named = path in verdict.message and caller in verdict.message
                    counts.update(callers=1, named=is_named)
                    if not is_named:
                        show(f"{commit[:8]} caller {path} {caller} of {symbol} is not named")
    for fact in sorted(facts):
        show(f"{commit[:8]} fact {fact.strip()}")
    return counts


def _questions(clone, old, new, commits, counts):
    """By whether the answer has changed, and if not, whether its symbol's file was edited."""
    edited = set(check_freshness(clone.root).drifting)
    symbols = sorted(old.symbols.keys() | new.symbols.keys())
    questions = [(name, symbol) for symbol in symbols for name in ("context", "impact")]

    def differing():
        return {
            (name, s) for name, s in questions if getattr(old, name)(s) != getattr(new, name)(s)
        }

    in_the_engine = differing()
    for answers, commit in zip((old, new), commits, strict=True):
        answers.drop_links_that_the_code_lacks(CommitTree(str(clone.root), commit))
    changed = differing() & in_the_engine
    counts.update({"differ": len(in_the_engine), "left out": len(in_the_engine - changed)})
    groups = {"changed": sorted(changed), "edited": [], "elsewhere": []}
    for name, symbol in questions:
        if (name, symbol) not in in_the_engine:
            groups["edited" if symbol[0] in edited else "elsewhere"].append((name, symbol))
    return groups


def _is_completed(root, old, new, tool_name, symbol):
    """An engine may start to link a call that was there before. No drift explains that.

    It counts if the kit's account of all callers names every file in which the answer differs.
    """
    earlier, later = (getattr(answers, tool_name)(symbol) for answers in (old, new))
    if earlier is False or later is False:
        return False
    paths = {path for *_, (path, _) in earlier ^ later}
    message = decide_call(tool_name, _arguments(tool_name, *symbol), root).message
    _, _, account = message.partition("The graph is not the whole truth")
    return all(path in account for path in paths)


def _arguments(tool_name, path, name):
    upstream = {"target": name, "direction": "upstream", "includeTests": True}
    return {**({"name": name} if tool_name == "context" else upstream), "file_path": path}


def _ask(root, tool_name, path, name):
    """The verdict on the drift alone, without the callers that even a fresh index lacks."""
    repo = git_repo.find(str(root))
    current = settings.load(repo)
    call = ToolCall(host="api", cwd=str(root), arguments=_arguments(tool_name, path, name))
    context = HookContext(call, repo, current, route="api", started=time.monotonic())
    return gather(context, graph_call("gitnexus", tool_name, call.arguments, current)).verdict()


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
    parser.add_argument(
        "--cases", action="store_true", help="print each miss, false alarm and fact"
    )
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
