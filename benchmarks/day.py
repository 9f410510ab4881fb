"""python -m benchmarks day REPO [COMMIT]: the indexer's CPU time over a replayed day in `live`.

The commits up to COMMIT are made again by a scripted agent, through the installed hooks: once with
`refreshPauseMinutes: 0`, which puts nothing off, and once with the default. A stand-in counts the
runs, and three real runs say what each costs. Exits 1 if the limit is missed.
"""

import json
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import refreshing
from benchmarks.project import Project, scratch_for
from benchmarks.replay import history as git_history
from gitnexus_kit import settings
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.refresh import requests
from gitnexus_kit.state import history, layout
from gitnexus_kit.symbols import table
from tests.support.sandbox import wait_until

LIMIT = 1 / 3
COMMITS = 12
DAY_SECONDS = 8 * 3600
MOST_TURNS_PER_COMMIT = 3
COMMITS_PER_WHOLE_GRAPH_QUESTION = 6  # no correction can answer one

_STANDIN = Path(__file__).with_name("day_indexer.py")


class Costs(NamedTuple):
    """In CPU seconds of real refreshes."""

    one_file: float  # after an edit to one body
    per_further_file: float
    usual_seconds: float  # what the kit is told that each of the stand-in's runs took

    def of(self, run):
        return self.one_file + self.per_further_file * max(0, run["files"] - 1)


class Turn(NamedTuple):
    commit: str
    paths: list[str]
    commits: bool  # it is that commit's last
    asks_about_whole_graph: bool


def main(words):
    with scratch_for("day", __doc__, words) as (repository, root, commit):
        refreshing.as_users_have_it()
        return 0 if compare(Project.of(repository, root, commit)) <= LIMIT else 1


def compare(project):
    """Prints both sides, and gives their ratio. The project's index is of no use afterwards."""
    project.git("reset", "-q", "--hard")
    commits = git_history.stops(project.root, "HEAD", 1)[-COMMITS - 1 :]
    turns = list(_turns(project, commits))
    costs = _measure_costs(project, commits[0])
    print(f"{len(commits) - 1} commits in {len(turns)} turns. {costs}\n")
    print("| | Runs | CPU seconds | Calls | Blocked: a symbol, the whole graph |")
    print("|---|---|---|---|---|")
    totals = []
    usual_pause = settings.load(git_repo.find(str(project.root))).refresh_pause_minutes
    for label, pause in (("Nothing put off", 0), ("As scheduled", usual_pause)):
        day = Day(project, costs, commits[0], pause)
        runs = day.play(turns)
        totals.append(sum(map(costs.of, runs)))
        blocked = day.blocked
        blocks = f"{blocked.total() - blocked['cypher']}, {blocked['cypher']}"
        cells = (label, len(runs), round(totals[-1]), day.calls, blocks)
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    ratio = totals[1] / totals[0]
    print(f"\nRatio: {ratio:.2f}, limit {LIMIT:.2f}{'' if ratio <= LIMIT else ' (missed)'}")
    return ratio


def _turns(project, commits):
    """A commit's source files are spread over its turns, and its other files go into the last."""
    for number, (before, after) in enumerate(pairwise(commits), start=1):
        listing = ("diff", "--name-only", "--no-renames", "-z", before, after, "--")
        sources = project.git(*listing, *git_history.SOURCE).split("\0")[:-1]
        others = sorted(set(project.git(*listing).split("\0")[:-1]) - set(sources))
        count = min(len(sources), MOST_TURNS_PER_COMMIT)
        for turn in range(count):
            is_last = turn == count - 1
            paths = sources[turn::count] + (others if is_last else [])
            asks = is_last and number % COMMITS_PER_WHOLE_GRAPH_QUESTION == 0
            yield Turn(after, paths, is_last, asks)


def _measure_costs(project, start):
    """The first of the two runs takes the index back over all the day's files."""
    edit_a_body = refreshing.body_editor(project)
    project.git("reset", "-q", "--hard", start)
    project.configure(mode="live", autoRefresh=False, cache={"maxGigabytes": 0})
    edit_a_body()
    files = project.status()["driftingFiles"]
    catching_up = refreshing.cpu_seconds(lambda: project.kit("refresh", "--full"))
    edit_a_body()
    one_file = refreshing.cpu_seconds(lambda: refreshing.plain_refresh(project))
    # On a busy machine a run takes longer than its CPU time, which would lengthen the pauses.
    usual_seconds = min(one_file, project.status()["refresh"]["lastDurationSeconds"])
    per_file = max(0, catching_up - one_file) / files
    return Costs(*(round(value, 2) for value in (one_file, per_file, usual_seconds)))


class Day:
    """Each refresh ends before the agent's next step, so no call ever meets a running one."""

    def __init__(self, project, costs, start, pause_minutes):
        self.project, self.costs = project, costs
        self.repo = git_repo.find(str(project.root))
        self.calls, self.blocked = 0, Counter()
        self.log = project.state / "runs"
        project.configure(
            autoRefresh=False,
            engineCommand=[sys.executable, "-I", str(_STANDIN), str(self.log.parent)],
            refreshPauseMinutes=pause_minutes,
            # These have no say in when the indexer runs.
            typeCheckers="off",
            reportBrokenUses=False,
        )
        project.git("reset", "-q", "--hard", start)
        project.kit("refresh", "--full")
        project.configure(autoRefresh=True)
        self.log.write_text("")
        self._let_pass(DAY_SECONDS)  # the night before

    def play(self, turns):
        """Gives the indexer's runs."""
        for turn in turns:
            self._play_turn(turn)
            self._let_pass(DAY_SECONDS / len(turns))
        assert not self.project.count("refreshFailures")
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def _play_turn(self, turn):
        self._hook("", {}, event="UserPromptSubmit", prompt="Go on.")
        if turn.asks_about_whole_graph:
            self._ask("cypher", statement="MATCH (f:Function) RETURN count(f)")
        name = self._symbol_in(turn.paths)
        self._ask("impact", target=name, direction="upstream")
        for path in turn.paths:
            self._write_as_in(turn.commit, path)
        self.project.git("add", "-Af", "--", *turn.paths)  # and not the wiring
        self._ask("context", name=name)
        if turn.commits:
            self._ask("detect_changes")
            self.project.git("commit", "-qm", "change")
            self._settle()
        self._hook("", {}, event="Stop")

    def _symbol_in(self, paths):
        symbols = table.open_latest(self.repo, "gitnexus")
        for path in paths:
            for defined in symbols.outline(path):
                if defined.kind in ("function", "method", "class"):
                    return defined.name
        return next(iter(self.project.functions.values()))

    def _write_as_in(self, commit, path):
        """Not by `git checkout`, which would run a hook."""
        show = ["git", "cat-file", "blob", f"{commit}:{path}"]
        blob = subprocess.run(show, cwd=self.project.root, capture_output=True)
        if blob.returncode:
            (self.project.root / path).unlink()
        else:
            self.project.write(path, blob.stdout)

    def _ask(self, tool, **arguments):
        def is_blocked():
            reply = self._hook(f"mcp__gitnexus__{tool}", arguments)
            return bool(reply) and "permissionDecision" in reply["hookSpecificOutput"]

        self.calls += 1
        if is_blocked():
            self.blocked[tool] += 1
            assert not is_blocked(), "a block must start the refresh that lifts it"

    def _hook(self, tool, arguments, **fields):
        payload = self.project.claude_payload(tool, arguments, **fields)
        reply = self.project.hook("claude", payload, command=self.project.hook_argv()[-1])
        self._settle()
        return reply

    def _settle(self):
        wait_until(lambda: not requests.is_running(self.repo, "gitnexus"), "the refresh to end")
        self._let_pass(0)

    def _let_pass(self, seconds):
        past = history.load(self.repo, "gitnexus")
        ended, took = past.finished_at - seconds, float(self.costs.usual_seconds)
        history.save(self.repo, "gitnexus", past._replace(finished_at=ended, seconds=took))
        # Or a call would be held until a server has noticed the refresh.
        Path(layout.LAST_QUERY.of(self.repo, "gitnexus")).unlink(missing_ok=True)
