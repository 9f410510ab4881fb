"""What the search for broken uses adds to a turn and to a commit.

Each case runs the installed hook with the search on and off. Before each run the files get
content that they never had, so neither their outlines nor the finding come from a cache.
The other files have been read ahead, as at the start of a session.
"""

import ast
import itertools
import json
import re

from benchmarks import large, measure
from benchmarks.cases import Row
from benchmarks.trees import Tree, generated
from gitnexus_kit.text import is_test
from tests.support import sandbox

SIZE = 5_000
CHANGED = 10
BASELINE_LIMIT = 3.0
CHECKER_LIMIT = 0.25
_OFF = ["env", "GITNEXUS_KIT_REPORT_BROKEN_USES=false"]
_ON = ["env", "GITNEXUS_KIT_REPORT_BROKEN_USES=true"]


class Work:
    """Edits to ten files. Each has a function that another file uses."""

    def __init__(self, tree, functions):
        large.read_ahead_ms(tree)
        self.tree, self._functions = tree, functions
        self._sources = {path: (tree.root / path).read_text() for path in functions}
        self._serial = itertools.count()

    def restore(self):
        for path, source in self._sources.items():
            self.tree.write(path, source)

    def breaks(self, edit):
        return edit not in (self.nothing, self.bodies)

    def nothing(self):
        pass

    def bodies(self):
        for path, source in self._sources.items():
            self.tree.write(path, source.replace("+= 7\n", f"+= 7 * {next(self._serial)}\n"))

    def renames(self):
        for path, name in self._functions.items():
            renamed = f"\ndef {name}_{next(self._serial)}("
            self.tree.write(path, self._sources[path].replace(f"\ndef {name}(", renamed))

    def parameters(self):
        """Each function gets one more that callers must pass."""

        def add(function):
            function.args.kwonlyargs.append(ast.arg("added"))
            function.args.kw_defaults.append(None)

        self._change_heads(add)

    def types(self):
        """Each function gets a type for its parameters that no caller passes."""

        def retype(function):
            for parameter in function.args.args:
                parameter.annotation = ast.Name("bytearray")

        self._change_heads(retype)

    def _change_heads(self, change):
        for path, name in self._functions.items():
            source = self._sources[path]
            function = next(x for x in ast.parse(source).body if getattr(x, "name", "") == name)
            head = source.split("\n")[function.lineno - 1 : function.body[0].lineno - 1]
            change(function)
            returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
            changed = f"def {name}({ast.unparse(function.args)}){returns}:"
            edited = source.replace("\n".join(head), changed)
            self.tree.write(path, f"{edited}# {next(self._serial)}\n")


def on_generated_files(root):
    """Each module calls the one before it."""
    sources = generated(SIZE)
    paths = list(sources)
    for number, (used, user) in enumerate(itertools.pairwise(paths)):
        module, name = used.removesuffix(".py").replace("/", "."), f"function_{number}"
        calling = sources[user].replace("value += 0", f"value += {name}(value)")
        sources[user] = f"from {module} import {name}\n\n\n{calling}"
    functions = {paths[number]: f"function_{number}" for number in range(1, SIZE, SIZE // CHANGED)}
    return Work(Tree.create(root, sources).guard("gitnexus"), functions)


def on_python_project(repository, root):
    """Of ten files spread over the project, the first function that is imported by its name."""
    sandbox.Sandbox(root.parent).git("clone", "-q", "--shared", repository, root)
    tree = Tree(root).guard("gitnexus")
    paths = tree.git("ls-files", "*.py").splitlines()
    sources = {path: (root / path).read_text(errors="replace") for path in paths}
    import_lines = re.findall(r"^from \S+ import (.*)", "\n".join(sources.values()), re.MULTILINE)
    imported = set(re.findall(r"\w+", " ".join(import_lines)))
    functions = {}
    for path, source in sources.items():
        for name in re.findall(r"\ndef (\w+)\(", source):
            if name in imported and not is_test(path):
                functions.setdefault(path, name)
    assert len(functions) >= CHANGED, "it takes ten Python files whose functions are imported"
    chosen = list(functions)[:: len(functions) // CHANGED][:CHANGED]
    return Work(tree, {path: functions[path] for path in chosen})


def turns(folder, rounds):
    work = on_generated_files(folder / "turns")
    baselines = work.tree.baselines()
    ms = measure.medians(rounds, **on_and_off(work.tree, "UserPromptSubmit"), **baselines)
    yield beside_baseline("Added to a turn's start", ms)
    ms = at_turn_end(work, work.nothing, rounds, baselines)
    yield beside_baseline("Added to a turn's end, nothing edited", ms)
    for moment, timed in MOMENTS.items():
        ms = timed(work, work.bodies, rounds, baselines)
        yield beside_baseline(f"Added to a {moment}, ten bodies edited", ms)
    what = f"ten used functions renamed, {SIZE:,} generated files"
    yield from beside_checker(work, work.renames, rounds, what)


def renames(folder, rounds, repository):
    work = on_python_project(repository, folder / "renames")
    edits = {"renamed": work.renames, "given a parameter": work.parameters, "retyped": work.types}
    for done, edit in edits.items():
        what = f"ten used functions {done}, {len(work.tree.files):,} real files"
        yield from beside_checker(work, edit, rounds, what)


def beside_checker(work, edit, rounds, label):
    # A search that is cut off is no result.
    work.tree.configure(checkTimeoutSeconds=60, typeCheckSeconds=20)
    ty_check = [sandbox.BIN / "ty", "check", "--quiet", "--exit-zero"]
    checker = measure.process(ty_check, work.tree.root)
    for moment, timed in MOMENTS.items():
        ms = timed(work, edit, max(3, rounds // 6), {"checker": checker})
        what = f"Added to a {moment}, {label}"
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
        if not breaks:
            return output == b""
        return b" broken uses:" in output and b"ran out" not in output

    return is_right


def at_turn_end(work, edit, rounds, references):
    start = on_and_off(work.tree, "UserPromptSubmit")["on"]

    def take_turn():
        work.restore()
        start()
        edit()

    take_turn()
    hooks = on_and_off(work.tree, "Stop", breaks=work.breaks(edit))
    return measure.medians(rounds, take_turn, **hooks, **references)


def at_commit(work, edit, rounds, references):
    def stage():
        edit()
        work.tree.git("add", "--update")

    stage()
    hook = ["sh", "-c", "sh .git/hooks/pre-commit 2>&1"]
    hooks = {
        "on": measure.process([*_ON, *hook], work.tree.root, expect=expecting(work.breaks(edit))),
        "off": measure.process([*_OFF, *hook], work.tree.root, expect=expecting(False)),
    }
    return measure.medians(rounds, stage, **hooks, **references)


MOMENTS = {"turn's end": at_turn_end, "commit": at_commit}
