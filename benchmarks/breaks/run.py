"""python -m benchmarks breaks REPO RANGE --language L: are broken uses named, and only those?

A candidate is a commit that changes a definition together with a file that names it. That file is
put back as the commit's parent has it. It is a *break* if the language's checker then finds an
error in it, of any kind, that it has neither in the parent nor in the real commit. The kit has
*named* it if it reports a sure broken use in that file.

A candidate as it was committed is *safe* unless the checker, run on the whole project before and
after it, finds a newly broken use. The kit has no part in that. In the other commits, the kit may
name only files that have a new error. `ty`, `tsc`, `go` or `java` must be on the PATH.
"""

import argparse
import os
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.breaks import candidates
from benchmarks.breaks.compilers import COMPILERS
from benchmarks.breaks.truth import Truth, Version
from benchmarks.replay.history import Clone
from gitnexus_kit import settings as kit_settings
from gitnexus_kit.branch.breaks import find_breaks
from gitnexus_kit.checkers import go_checker
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from gitnexus_kit.symbols import outlines
from tests.support.environment import clean_variables

_SECONDS = 600
_LEAST_NAMED = {"python": 0.95, "typescript": 0.95, "go": 0.9, "java": 0.9}


class Run:
    def __init__(self, clone, compiler, truth):
        self._compiler, self._truth = compiler, truth
        self._repo = git_repo.find(str(clone.root))
        self._settings = kit_settings.load(self._repo)
        self.breaks, self.named, self.counts = Counter(), Counter(), Counter()

    def judge(self, candidate, only):
        if only != "breaks":
            self._judge_commit(candidate)
        for path in candidate.undoable if only != "safe" else ():
            if errors := self._truth.errors_of_undone(candidate, path):
                self._judge_break(candidate, path, errors)

    def _judge_commit(self, candidate):
        kind = "safe" if self._truth.is_safe(candidate) else "breaking"
        version = Version(candidate.commit)
        breaks = self._found(candidate, version)
        sure = breaks.sure
        unconfirmed = self._unconfirmed(candidate, version, sure, f"in a {kind} commit")
        self.counts[kind] += 1
        self.counts[kind, "possible"] += len(breaks.found) > len(sure)
        self.counts[kind, "reported"] += bool(sure)
        self.counts[kind, "unconfirmed"] += bool(unconfirmed)
        for each in sure:
            if each not in unconfirmed:
                _tell(f"confirmed in a {kind} commit", version, each.path, each.line, each.reason)

    def _judge_break(self, candidate, path, errors):
        version = Version(candidate.commit, path)
        breaks = self._found(candidate, version)
        kinds = {self._compiler.kind_of(error) for error in errors}
        kind = next((kind for kind, _ in self._compiler.kinds if kind in kinds), min(kinds))
        self.breaks[kind] += 1
        if any(each.path == path for each in breaks.sure):
            self.named[kind] += 1
        else:
            is_possible = any(each.path == path for each in breaks.found)
            self.counts["possible"] += is_possible
            error = next(each for each in errors if self._compiler.kind_of(each) == kind)
            what = f"{'only possible' if is_possible else 'missed'} ({kind})"
            for file in breaks.unchecked:
                what += f" (it {file.reason})" if file.path == path else ""
            _tell(what, version, path, error.line, f"{error.code} {error.message[:200]}")
        elsewhere = [each for each in breaks.sure if each.path != path]
        self.counts["too many"] += bool(self._unconfirmed(candidate, version, elsewhere, "extra"))

    def _found(self, candidate, version):
        self._truth.check_out(version)
        base, head = CommitTree(self._repo.root, candidate.parent), WorkingTree(self._repo.root)
        return find_breaks(self._repo, self._settings, base, head, _SECONDS)

    def _unconfirmed(self, candidate, version, sure, what):
        """Those in files in which the checker finds no new error."""
        unconfirmed = []
        for each in sure:
            if not self._truth.new_errors(candidate, version, each.path):
                unconfirmed.append(each)
                _tell(f"unconfirmed {what}", version, each.path, each.line, each.reason)
        return unconfirmed

    def show(self):
        print("\n| Kind of error | Breaks | Named |\n|---|--:|--:|")
        for kind, number in self.breaks.most_common():
            print(f"| {kind} | {number} | {self.named[kind]} |")
        print(f"| all | {self.breaks.total()} | {self.named.total()} |\n")
        counts = self.counts
        print(f"Not named, but given as possible: {counts['possible']}")
        print(f"Breaks with another file named that has no new error: {counts['too many']}")
        print(f"Safe commits with a possible break: {counts['safe', 'possible']}")
        print(
            f"Safe commits with a break reported: {counts['safe', 'reported']} of {counts['safe']}"
        )
        print(
            "Commits in which the checker finds a newly broken use, with a break reported: "
            f"{counts['breaking', 'reported']} of {counts['breaking']}; "
            f"with a file named that has no new error: {counts['breaking', 'unconfirmed']}"
        )


def _tell(what, version, path, line, words):
    undone = f" without {version.undone}" if version.undone not in ("", path) else ""
    print(f"{what}: {version.commit[:8]}{undone} {path}:{line} {words}", flush=True)


def main(words):
    parser = argparse.ArgumentParser(prog="python -m benchmarks breaks", description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("range")
    parser.add_argument("--language", choices=COMPILERS, required=True)
    parser.add_argument("--skip", type=int, default=0, help="leave out the newest candidates")
    parser.add_argument("--most", type=int, default=50, help="candidates, the newest first")
    parser.add_argument("--only", choices=("breaks", "safe"), help="one kind of case")
    parser.add_argument("--truth", type=Path, help="a folder that keeps the checker's answers")
    parser.add_argument("--seconds", type=float, default=2, help="as `typeCheckSeconds`")
    options = parser.parse_args(words)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        kept = (options.truth or scratch).resolve()
        variables = clean_variables(scratch / "home") | {"PATH": os.environ["PATH"]}
        variables |= {"GOCACHE": str(kept / "go-cache"), "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
        os.environ.clear()
        os.environ.update(variables)
        clone = Clone.of(options.repository.resolve(), scratch / "clone")
        clone.configure(typeCheckSeconds=options.seconds)
        if options.language == "go":
            go_checker.provide(print)
        outlines.MOST_SECONDS_PER_FILE = 60
        compiler = COMPILERS[options.language](clone, scratch)
        run = Run(clone, compiler, Truth(clone, compiler, kept / f"{compiler.name}.jsonl"))
        found = candidates.find(clone, options.range, compiler)
        try:
            for candidate in islice(found, options.skip, options.skip + options.most):
                run.judge(candidate, options.only)
        finally:
            compiler.close()
    run.show()
    is_enough = run.named.total() >= _LEAST_NAMED[compiler.name] * run.breaks.total()
    false_alarms = run.counts["safe", "reported"] + run.counts["breaking", "unconfirmed"]
    return 0 if is_enough and not false_alarms else 1
