"""A real project of thousands of files: a new clone, and a checkout that has just pulled."""

import itertools
import json
import os
import random
import statistics
import time
from typing import NamedTuple

from benchmarks import measure, refreshing
from benchmarks.cases import Row, against_baseline
from benchmarks.live import QUIET_CODEGRAPH
from benchmarks.project import Project
from benchmarks.trees import Tree
from gitnexus_kit.branch.unchecked import Step
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from gitnexus_kit.text import is_test
from tests.support import sandbox
from tests.support.mcp_client import McpClient
from tests.support.tools import tool

COMMITS = 30
QUESTIONS = 60
_COLD_QUESTIONS = 6
_ANSWERED_QUESTIONS = 20
_SEED = 25
_INDEX = "a first index"


class Question(NamedTuple):
    tool: str
    arguments: dict

    def payload(self, tree, event="PreToolUse", **fields):
        name = f"mcp__gitnexus__{self.tool}"
        return json.dumps(tree.claude_payload(name, self.arguments, event, **fields)).encode()


def rows(repository, folder, rounds):
    project = Project.of(repository, folder / "pulled", at=f"HEAD~{COMMITS}", mode="live")
    index_ms = project.status()["refresh"]["lastDurationSeconds"] * 1000
    base, tip = project.git("rev-parse", "HEAD", "origin/HEAD").split()
    project.edit(".git/info/exclude", text="/.claude\n")  # or its commits would take the hooks
    yield refreshing.after_an_edit_to_a_body(project, max(1, rounds // 20))
    questions = _questions(project, base, tip)
    yield from _new_clone(repository, folder / "new", questions, index_ms)
    yield Row("Reading ahead, in the background", read_ahead_ms(project), index_ms, _INDEX)

    project.git("reset", "-q", "--hard", tip)
    time.sleep(1.1)  # git distrusts files from the second in which it wrote its own index
    project.git("status")
    as_pulled = SavedState(project)
    yield from _first_calls(project, questions, as_pulled, index_ms)
    yield from _calls_without_background(project, questions, index_ms)
    for checkers in ("off", {}):
        as_pulled.restore()
        project.configure(typeCheckers=checkers)
        yield from _impact(project, base, index_ms, has_checkers=checkers != "off")
    as_pulled.restore()
    yield Row(
        "Comparing the whole drift, in the background", read_ahead_ms(project), index_ms, _INDEX
    )
    payloads = itertools.cycle([question.payload(project) for question in questions])
    yield against_baseline(
        "Later calls", project, QUESTIONS, 3.0, lambda: _ask(project, next(payloads))
    )
    rules = [event["rule"] for event in project.events() if "state" in event and "rule" in event]
    uncorrected = [rule for rule in rules if not rule.startswith("live-")]
    what = f"Calls that are blocked or only warned, of {len(rules)}"
    yield Row(what, len(uncorrected), None, "calls", 0)


class SavedState:
    """All that the kit has worked out, as it is now."""

    _PARTS = ("cache.db", "words.db", "gitnexus/stat-cache", "gitnexus/indexed-text")

    def __init__(self, tree):
        self._tree, self._state = tree, tree.state
        self._copy = tree.root.with_name(f"{tree.root.name}-state")
        tree.run("cp", "-a", self._state, self._copy)

    def restore(self):
        for part in self._PARTS:
            self._tree.run("rm", "-rf", self._state / part)
            if (self._copy / part).exists():
                self._tree.run("cp", "-a", self._copy / part, self._state / part)


def read_ahead_ms(tree):
    module = "gitnexus_kit.refresh.reading_ahead"
    took = measure.ms(lambda: tree.run(sandbox.BIN / "python", "-m", module, tree.root))
    assert not [event for event in tree.events() if event["event"] == "error"]
    return took


def _questions(project, base, tip):
    """Every other is about a file that the commits change. Each symbol has a caller."""
    symbols = table.open_latest(git_repo.find(str(project.root)), "gitnexus").whole()
    called = {
        (link.target_path, link.target_name) for link in symbols.links if link.kind == "calls"
    }
    changed = set(project.git("diff", "--name-only", base, tip).splitlines())
    in_changed, elsewhere = [], []
    for defined in sorted(symbols.definitions):
        is_code = defined.kind in ("function", "method", "class") and not is_test(defined.path)
        if is_code and (defined.path, defined.name) in called:
            (in_changed if defined.path in changed else elsewhere).append(defined)
    dice = random.Random(_SEED)
    samples = [dice.sample(group, QUESTIONS // 2) for group in (in_changed, elsewhere)]
    questions = []
    for number, defined in enumerate(itertools.chain(*zip(*samples, strict=True))):
        if number // 2 % 2:
            questions.append(Question("context", {"name": defined.name, "file_path": defined.path}))
        else:
            arguments = {"target": defined.name, "file_path": defined.path, "direction": "upstream"}
            questions.append(Question("impact", arguments))
    return questions


def _ask(tree, payload):
    return tree.run(*tree.hook_argv(), input=payload.decode()).stdout


def _new_clone(repository, root, questions, index_ms):
    sandbox.Sandbox(root.parent).git("clone", "-q", "--shared", repository, root)
    clone = Tree(root)
    clone.configure(autoRefresh=False, embeddings=False, engineCommand=[str(tool("gitnexus"))])
    init_ms = measure.ms(lambda: clone.kit("init", "--host", "claude", "--no-index", "--yes"))
    times = []
    for question in questions[1::2][:_COLD_QUESTIONS]:  # the others may be gone at the tip
        clone.run("rm", "-f", clone.state / "cache.db")
        started = time.perf_counter()
        reply = _ask(clone, question.payload(clone))
        times.append(init_ms + (time.perf_counter() - started) * 1000)
        assert "the direct uses of" in reply and "takes longer" not in reply, reply
    variables = {**os.environ, **QUIET_CODEGRAPH}
    peer_ms = measure.ms(lambda: clone.run(tool("codegraph"), "init", "--yes", env=variables))
    yield Row("CodeGraph's first index", peer_ms, index_ms, _INDEX)
    what = f"From a new clone to the direct callers, the slowest of {len(times)}"
    yield Row(what, max(times), peer_ms, "CodeGraph's first index", 1.0)


def _first_calls(project, questions, as_pulled, index_ms):
    times = []
    for question in questions[:_COLD_QUESTIONS]:
        as_pulled.restore()
        times.append(measure.ms(lambda asked=question: _ask(project, asked.payload(project))))
    yield Row("The first call after the pull", statistics.median(times), index_ms, _INDEX, 1 / 40)


def _calls_without_background(project, questions, index_ms):
    """As after an edit, which makes what the background has compared useless."""
    project.configure(typeCheckers="off")
    argv, root = project.hook_argv(), project.root
    before = [measure.ms_and_peak(argv, root, each.payload(project)) for each in questions]
    after = []
    with McpClient([tool("gitnexus"), "mcp"], root, dict(os.environ)) as engine:
        for question in questions[:_ANSWERED_QUESTIONS]:
            blocks = [{"type": "text", "text": engine.call(question.tool, **question.arguments)}]
            payload = question.payload(project, "PostToolUse", tool_response=blocks)
            after.append(measure.ms_and_peak(argv, root, payload))
    project.configure(typeCheckers={})
    for what, results in (("A call after an edit", before), ("Its hook after the answer", after)):
        times = [result.ms for result in results]
        yield Row(what, statistics.median(times), index_ms, _INDEX)
        yield Row(f"The slowest of those {len(times)}", max(times), index_ms, _INDEX)
    peak = max(result.megabytes for result in (*before, *after))
    yield Row("Peak memory of any of those hooks, without a checker", peak, limit=200)


def _impact(project, base, index_ms, has_checkers):
    started = time.perf_counter()
    report = json.loads(project.kit("impact", "--base", base, "--json").stdout)
    took = (time.perf_counter() - started) * 1000
    what = f"`impact` over those commits ({report['files']} source files)"
    yield Row(what if has_checkers else f"{what}, without checkers", took, index_ms, _INDEX, 0.1)
    unread = [file for file in report["unchecked"] if file["step"] != Step.TYPE_CHECK.value]
    yield Row("Files that it left unread", len(unread), None, "files", 0)
