"""What the search for broken uses adds to a turn and to a commit.

Each case runs the installed hook with the search on and off. Before each run the files get
content that they never had, so neither their outlines nor the finding come from a cache.
"""

import itertools
import json

from benchmarks import measure
from benchmarks.cases import Row
from benchmarks.trees import Tree, generated
from tests.support import sandbox

SIZE = 5_000
CHANGED = 10
BASELINE_LIMIT = 3.0
CHECKER_LIMIT = 0.25
_OFF = ["env", "GITNEXUS_KIT_REPORT_BROKEN_USES=false"]
_ON = ["env", "GITNEXUS_KIT_REPORT_BROKEN_USES=true"]


class Work:
    """Edits to ten files of a project in which each module calls the one before it."""

    def __init__(self, root):
        self._sources = generated(SIZE)
        paths = list(self._sources)
        for number, (used, user) in enumerate(itertools.pairwise(paths)):
            module, name = used.removesuffix(".py").replace("/", "."), f"function_{number}"
            calling = self._sources[user].replace("return value", f"return {name}(value)")
            self._sources[user] = f"from {module} import {name}\n\n\n{calling}"
        self.tree = Tree.create(root, self._sources).guard("gitnexus")
        self._paths = paths[:: SIZE // CHANGED]
        self._serial = itertools.count()

    def restore(self):
        for path in self._paths:
            self.tree.write(path, self._sources[path])

    def nothing(self):
        pass

    def bodies(self):
        self._replace("value += 7\n", f"value += 7 * {next(self._serial)}\n")

    def renames(self):
        self._replace("def function_", f"def renamed_{next(self._serial)}_")

    def _replace(self, old, new):
        for path in self._paths:
            self.tree.write(path, self._sources[path].replace(old, new))


def turns(folder, rounds):
    work = Work(folder / "turns")
    tree = work.tree
    ty_check = [sandbox.BIN / "ty", "check", "--quiet", "--exit-zero", "src"]
    checker = measure.process(ty_check, tree.root)
    baselines = tree.baselines()
    ms = measure.medians(rounds, **on_and_off(tree, "UserPromptSubmit"), **baselines)
    yield beside_baseline("Added to a turn's start", ms)
    ms = at_turn_end(work, work.nothing, rounds, baselines)
    yield beside_baseline("Added to a turn's end, nothing edited", ms)
    for moment, timed in (("turn's end", at_turn_end), ("commit", at_commit)):
        ms = timed(work, work.bodies, rounds, baselines)
        yield beside_baseline(f"Added to a {moment}, ten bodies edited", ms)
        ms = timed(work, work.renames, max(3, rounds // 6), {"checker": checker})
        what = f"Added to a {moment}, ten used functions renamed"
        yield Row(what, ms["on"] - ms["off"], ms["checker"], "`ty check`", CHECKER_LIMIT)


def beside_baseline(what, ms):
    return Row(what, ms["on"] - ms["off"], ms["python"] + ms["git"], "baseline", BASELINE_LIMIT)


def on_and_off(tree, event, breaks=False):
    payload = json.dumps({"session_id": "s", "cwd": str(tree.root), "hook_event_name": event})
    argv, stdin = tree.hook_argv(), payload.encode()
    return {
        "on": measure.process([*_ON, *argv], tree.root, stdin, expecting(breaks)),
        "off": measure.process([*_OFF, *argv], tree.root, stdin, expecting(False)),
    }


def expecting(breaks):
    def is_right(output):
        return output.count(b".py:1: ") == CHANGED if breaks else output == b""

    return is_right


def at_turn_end(work, edit, rounds, references):
    start = on_and_off(work.tree, "UserPromptSubmit")["on"]

    def take_turn():
        work.restore()
        start()
        edit()

    take_turn()
    hooks = on_and_off(work.tree, "Stop", breaks=edit == work.renames)
    return measure.medians(rounds, take_turn, **hooks, **references)


def at_commit(work, edit, rounds, references):
    def stage():
        edit()
        work.tree.git("add", "--update")

    stage()
    hook = ["sh", "-c", "sh .git/hooks/pre-commit 2>&1"]
    hooks = {
        "on": measure.process(
            [*_ON, *hook], work.tree.root, expect=expecting(edit == work.renames)
        ),
        "off": measure.process([*_OFF, *hook], work.tree.root, expect=expecting(False)),
    }
    return measure.medians(rounds, stage, **hooks, **references)
