"""What git's index says about coverage. Git is asked again only when its index has changed.

Git rewrites that file for many reasons that change no coverage, so it is not among the stat cache's
inputs: each rewrite would cost a scan of the whole tree.
"""

from __future__ import annotations

import os

from gitnexus_kit.engines.conventions import folders_above
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, by_checkout
from gitnexus_kit.state import file_cache, layout, stats


def despite_ignore_rules(repo: Repo) -> list[str]:
    """The files that git tracked although a rule ignored them, when its index last changed."""
    return _ask(repo, "tracked-but-ignored", "--cached", "--ignored", "--exclude-standard")


def with_folders(repo: Repo) -> frozenset[str]:
    """All that git tracks, and the folders that lead there, which end in a slash."""
    tracked = set()
    for path in commands.fields(commands.run(repo.root, "ls-files", "-z")):
        tracked.add(path)
        tracked.update(folders_above(path))
    return frozenset(tracked)


def among(repo: Repo, paths: list[str]) -> set[str]:
    """Those of the paths that git tracks. Being added with `git add -N` counts."""
    tracked: set[str] = set()
    for folder, inner in by_checkout(repo.root, paths).items():
        if folder:  # a submodule has an index of its own, which the cache does not watch
            listed = commands.fields(commands.run(repo.path(folder), "ls-files", "-z"))
            tracked.update(folder + path for path in set(listed) & set(inner))
        else:
            tracked.update(_ask(repo, "tracked", "--cached", only=sorted(inner)))
    return tracked


def _ask(repo: Repo, subject: str, *options: str, only: list[str] | None = None) -> list[str]:
    def ask() -> list[str]:
        listed = commands.fields(commands.run(repo.root, "ls-files", "-z", *options))
        return sorted(set(listed) if only is None else set(listed) & set(only))

    signature = stats.settled(os.path.join(repo.git_dir, "index"))
    if signature == ():  # git has no index yet
        return []
    key = None if signature is None else (signature, only)
    return file_cache.get(layout.CHECK_RESULTS.of(repo, subject), key, ask)
