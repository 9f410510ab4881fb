"""python -m benchmarks reports REPO RANGE: `impact` from the base's index, on real commits."""

import json
from collections import Counter

from benchmarks.replay import run

ROWS = {
    "Direct callers of changed definitions that are named": ("named", "callers", 95, 100),
    "Steps in which something is called broken": ("broken", "steps", 0, 0),
}


def _step(clone, old, new, commits, show):
    before, after = commits
    report = json.loads(clone.kit("impact", "--json", "--base", before).stdout)
    counts = Counter(steps=1, broken=bool(report["broken"]))
    for line in (*report["broken"], *report["leftOut"]):
        show(f"{after[:8]} {line}")
    for changed in report["symbols"]:
        symbol = changed["path"], changed["name"]
        named = {(c["path"], c["name"]) for c in changed["callers"] if c["depth"] == 1}
        true = {c for side in (old, new) for c in side.callers(symbol, changed["qualifiedName"])}
        counts.update(callers=len(true), named=len(true & named))
        for caller in true - named:
            callee = f"{changed['change']} {changed['qualifiedName']}"
            show(f"{after[:8]} caller {caller} of {callee} is missed")
    return counts


def main(words):
    return run.main(words, "reports", _step, ROWS)
