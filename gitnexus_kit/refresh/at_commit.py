"""What `preCommit: require` and `preCommit: refresh` do while git waits."""

from __future__ import annotations

import os
import time

from gitnexus_kit import resources
from gitnexus_kit.engines import commands, outputs
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.indexer import Report, RunOptions
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness, KitError
from gitnexus_kit.policy import messages
from gitnexus_kit.refresh import processes
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import fallback, files

_LONGEST_HOOKS_SECONDS = 600
_CLOCK_TICK_SECONDS = 0.01


def require_fresh(repo: Repo, settings: Settings, say: Report) -> bool:
    """False for staleness that a refresh can clear, and for an index that cannot be checked."""
    if fallback.current(repo):
        return True
    program = resources.program_for_shell()
    way_round = f'or: {program} fallback "<why>"'
    may_commit = True
    for index in indexes_in_use(repo, settings):
        freshness = index.inspect().freshness
        if freshness.state == "fresh":
            continue
        if freshness.drifting and not (freshness := _without_hidden_edits(freshness)).drifting:
            continue
        say(messages.describe(freshness))
        if freshness.state == "unknown":
            say(f"Mend that and commit again (`{program} doctor` may help), {way_round}")
            may_commit = False
        elif freshness.phase == "classical_fallback":
            say(f"That does not stop the commit, because {freshness.fallback}.")
        elif commands.find(repo, index.engine, settings) is None:
            say(f"That does not stop the commit, because {index.engine.title} is not installed.")
        else:
            say(f"Run `{program} refresh` and commit again, {way_round}")
            may_commit = False
    return may_commit


def refresh_now(repo: Repo, settings: Settings, say: Report) -> None:
    """Never fails the commit. What it cannot do here, the post-commit hook starts afterwards."""
    from gitnexus_kit.refresh import session  # it imports filelock
    from gitnexus_kit.refresh.log import RefreshLog

    for index in indexes_in_use(repo, settings):
        freshness = index.inspect().freshness
        stale = freshness.state in ("drifting", "behind", "incomplete")
        if not stale or _without_hidden_edits(freshness) != freshness:
            continue
        if not _may_run(repo, index.engine, say):
            continue
        say(f"Refreshing the {index.engine.title} index before the commit.")
        options = RunOptions(embeddings=settings.embeddings, unattended=True)
        try:
            session.run(index, RefreshLog(index, say), options, "pre-commit", even_if_fresh=False)
        except (KitError, OSError) as error:
            say(f"The refresh failed, and the commit goes on: {error}")


def _may_run(repo: Repo, engine: Engine, say: Report) -> bool:
    try:
        outputs.vet(repo, engine, unattended=True)
    except KitError as error:
        say(f"The {engine.title} index is not refreshed, and the commit goes on: {error}")
        return False
    return True


def _without_hidden_edits(freshness: Freshness) -> Freshness:
    """Leaves out the files rewritten since git started.

    Hook managers take unstaged edits out of the tree while hooks run. What is left is neither
    what the index should hold nor anything that the user could refresh it to.
    """
    git = processes.calling_git()
    began = git.started_at if git else _stashed_at()
    if began is None:
        return freshness

    def untouched(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(p for p in paths if _changed_at(freshness.root, p) <= began)

    return freshness._replace(
        changed=untouched(freshness.changed), added=untouched(freshness.added)
    )


def _stashed_at() -> float | None:
    """Where processes cannot be seen: when pre-commit last put unstaged edits into a patch."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    patches = [name for name in files.names_in(folder) if name.startswith("patch")]
    latest = max((files.modified_at(os.path.join(folder, name)) for name in patches), default=0.0)
    is_ours = "PRE_COMMIT" in os.environ and time.time() - latest < _LONGEST_HOOKS_SECONDS
    return latest - _CLOCK_TICK_SECONDS if is_ours else None


def _changed_at(root: str, path: str) -> float:
    try:
        status = os.stat(os.path.join(root, path))
        return max(status.st_ctime, status.st_mtime)  # on Windows the first is when it was made
    except OSError:
        return 0.0
