"""What one worktree's refresh does for the others of its clone."""

from __future__ import annotations

import os
from contextlib import suppress

from filelock import FileLock, Timeout

from gitnexus_kit import engines, settings
from gitnexus_kit.engines import commands
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.index_cache import saving
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, hidden_files, layout


def remember(repo: Repo) -> None:
    if repo.git_dir != repo.common_dir:
        mark = layout.WORKTREES.of(repo, files.short_key(repo.root))
        files.try_write(mark, os.fsencode(repo.root))


def forget_removed(repo: Repo, current: Settings) -> None:
    """Git runs no hook when a worktree is removed, so the next look finds out."""
    for name in files.names_in(layout.WORKTREES.of(repo)):
        root = os.fsdecode(files.read(layout.WORKTREES.of(repo, name)))
        if not os.path.exists(root) and root not in hidden_files.checkouts(repo):
            for engine in engines.in_use(repo, current):
                if command := commands.find(repo, engine, current):
                    engines.snapshot_of(engine.name).unregister(repo, command, root)
            files.remove(layout.WORKTREES.of(repo, name))


def save_a_sibling(index: GuardedIndex) -> bool:
    """For an index that is in no cache, since the kit has not refreshed it."""
    for root in hidden_files.checkouts(index.repo):
        repo = git_repo.find(root)
        if repo and repo.root != index.repo.root and index.engine.has_index(repo):
            lock = FileLock(layout.RUN_LOCK.of(repo, index.name), timeout=0)
            with suppress(KitError, OSError, Timeout), lock:
                saving.save(GuardedIndex(repo, index.engine, settings.load(repo)))
                return True
    return False
