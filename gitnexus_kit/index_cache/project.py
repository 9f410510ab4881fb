"""Which cached indexes are a project's own. Alike files prove nothing: projects share those."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from gitnexus_kit import engines
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, is_commit_id
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import shelf
from gitnexus_kit.index_cache.entry import BadEntry, Shelved
from gitnexus_kit.state import files, hidden_files, layout, migration


def clone_id(repo: Repo) -> str:
    """Empty if this clone has cached nothing. A path would not do: another project can take it."""
    stored = files.read(layout.CLONE_ID.of(repo))
    return stored.decode() if stored.isalnum() else ""


def ensure_clone_id(repo: Repo) -> str:
    if not (clone := clone_id(repo)):
        clone = os.urandom(8).hex()
        files.write(layout.CLONE_ID.of(repo), clone.encode())
    return clone


def own(repo: Repo, candidates: list[Shelved]) -> list[Shelved]:
    """Those that this clone made, and those that were made at a commit that it has."""
    clone = clone_id(repo)
    from_elsewhere = {entry.commit for path, entry in candidates if not shelf.is_from(path, clone)}
    shared = _commits_among(repo, from_elsewhere)
    return [
        candidate
        for candidate in candidates
        if shelf.is_from(candidate.path, clone) or candidate.entry.commit in shared
    ]


def forget(repo: Repo) -> shelf.Removed:
    """Removes the kit's copies of this project's text: its entries, and those in the git folder."""
    clone, roots = clone_id(repo), {repo.root, *hidden_files.checkouts(repo)}
    unwanted, commits = [], {}
    for path in shelf.paths():
        if shelf.is_from(path, clone):
            unwanted.append(path)
            continue
        with suppress(BadEntry):
            entry = entries.read(path)
            if entry.root in roots:
                unwanted.append(path)
            else:
                commits[path] = entry.commit
    shared = _commits_among(repo, set(commits.values()))
    unwanted += [path for path, commit in commits.items() if commit in shared]
    removed = shelf.remove_all(unwanted)
    for engine in engines.MODULES:
        for place in (layout.INDEXED_TEXT, layout.RESTORING):
            shutil.rmtree(place.of(repo, engine), ignore_errors=True)
    migration.remove_old_caches(repo)
    files.remove(layout.CACHE.of(repo))
    shutil.rmtree(layout.CHECK_RESULTS.of(repo), ignore_errors=True)
    files.remove(layout.CLONE_ID.of(repo))
    return removed


def _commits_among(repo: Repo, names: set[str]) -> set[str]:
    request = "".join(f"{name}\n" for name in names if is_commit_id(name))
    if not request:
        return set()
    # With --missing, a partial clone does not ask its remote for another project's commit.
    options = ("--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    listed = commands.run(repo.root, "rev-list", *options, stdin=request.encode())
    return set(listed.decode().split())
