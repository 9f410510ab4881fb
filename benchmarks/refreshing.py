"""What a refresh and a restore cost, beside the engine by itself."""

import itertools
import os
import re
import shutil
import statistics
import time

from benchmarks import measure
from benchmarks.cases import Row
from tests.support import sandbox
from tests.support.tools import tool

_OPEN = (
    "import time; from gitnexus_kit import settings; from gitnexus_kit.git import repo\n"
    "from gitnexus_kit.freshness import index; from gitnexus_kit.index_cache import saving\n"
    "from gitnexus_kit.refresh import log, symbols\n"
    "here = repo.find('.'); (guarded,) = index.indexes_in_use(here, settings.load(here))\n"
)
_TAKE_TABLE = "symbols.take(guarded, log.RefreshLog(guarded))"


def as_users_have_it():
    """The tests' own shortcuts would hide what the kit saves."""
    shortcuts = ("GITNEXUS_MEMORY", "GITNEXUS_ANALYZER", "GITNEXUS_INVOCATION")
    for name in [name for name in os.environ if name.startswith(shortcuts)]:
        del os.environ[name]


def cpu_seconds(action):
    """Of the processes that the action starts and waits for."""
    before = os.times()
    action()
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def body_editor(project):
    """Each call gives one function another body. The first also adds that function."""
    path, numbers = next(iter(project.functions)), itertools.count(1_000_000_000)

    def edit():
        text, number = (project.root / path).read_text(), str(next(numbers))
        edited, count = re.subn(r"(timed_body\(\)[^()]*?return )\d+", rf"\g<1>{number}", text)
        if not count:
            project.add_function(path, "timed_body", number)
        elif edited == text:  # an earlier editor has left this number
            edit()
        else:
            project.write(path, edited)

    return edit


def plain_refresh(project):
    """The engine runs, and not because the kit has found a fault in the index."""
    said = project.kit("refresh").stdout
    assert "in full" not in said and "Restored" not in said, said


def after_an_edit_to_a_body(project, rounds):
    """It takes one refresh to prepare, and then two in each round. It leaves a fresh index."""
    edit = body_editor(project)
    edit()
    _commit_edits(project)
    project.kit("refresh")
    bare, kit = [], []
    for _ in range(rounds):
        edit()
        bare.append(measure.ms(lambda: project.run(tool("gitnexus"), "analyze", "--index-only")))
        # The kit sees the engine's own run and takes its symbol table, as at the start of a turn.
        project.run(sandbox.BIN / "python", "-Ic", _OPEN + _TAKE_TABLE)
        project.status()
        edit()
        kit.append(measure.ms(lambda: plain_refresh(project)))
    _commit_edits(project)
    what = "`refresh` after an edit to a body"
    return Row(what, statistics.median(kit), statistics.median(bare), "`gitnexus analyze`", 0.9)


def _commit_edits(project):
    """The wiring stays untracked, or a later reset would remove it."""
    project.git("commit", "-qam", "change")


def refresh_and_restore(project, rounds):
    start = project.git("rev-parse", "HEAD")
    row = after_an_edit_to_a_body(project, rounds)
    yield row
    refresh_ms = row.value
    saving = _saving_ms(project, rounds)
    yield Row("Of that, saving it in the cache", saving, refresh_ms, "a refresh", 0.05)
    commits = itertools.cycle((start, project.git("rev-parse", "HEAD")))

    def switch():
        project.git("checkout", "-q", "--detach", next(commits))

    def restore():
        assert "Restored" in project.kit("refresh").stdout

    switch()
    back = measure.medians(rounds, switch, back=restore)["back"]
    yield Row("Going back to an indexed branch", back, refresh_ms, "a refresh", 0.2)
    seeded = statistics.median(_worktree_ms(project) for _ in range(rounds))
    yield Row("A new worktree, from git's checkout to fresh", seeded, refresh_ms, "a refresh", 0.2)
    yield Row(
        "`impact` for a ten-file branch", _impact_ms(project, rounds), refresh_ms, "a refresh", 0.1
    )


def _impact_ms(project, rounds):
    """Each round's texts are new, so their outlines are not cached."""
    base, numbers = project.git("rev-parse", "HEAD"), itertools.count()
    project.kit("refresh")

    def branch():
        project.git("reset", "-q", "--hard", base)
        for path, name in list(project.functions.items())[:10]:
            project.add_function(path, f"added_{next(numbers)}", f"{name}()")
        _commit_edits(project)

    def impact():
        assert "in 10 files" in project.kit("impact", "--base", base).stdout

    branch()
    return measure.medians(rounds, branch, impact=impact)["impact"]


def _saving_ms(project, rounds):
    """In a process of its own, without its start, which a refresh has paid for already."""
    script = _OPEN + "began = time.time(); saving.save(guarded); print(time.time() - began)"
    runs = (project.run(sandbox.BIN / "python", "-Ic", script) for _ in range(rounds))
    return statistics.median(float(run.stdout) for run in runs) * 1000


def _worktree_ms(project):
    linked = sandbox.Sandbox(project.root.with_name("linked"))
    project.configure(autoRefresh=True)
    started = time.time()
    project.git("worktree", "add", "-q", "--detach", linked.root)
    state = linked.state
    sandbox.wait_until((state / "gitnexus/history.json").exists, "the restore")
    ended, hook_began = time.time(), (state / "fired/post-checkout").stat().st_mtime
    linked.settle()
    linked.kit("status", "--check")
    assert linked.count("restores") == 1 and not linked.count("refreshes")
    shutil.rmtree(linked.root)
    project.git("worktree", "prune")
    project.configure(autoRefresh=False)
    return (ended - max(started, hook_began)) * 1000
