"""From the stat cache's differences and the record of the last run to an index's state."""

from __future__ import annotations

import os

from gitnexus_kit.freshness import run_record
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, by_checkout, head_commit
from gitnexus_kit.model import Freshness, State
from gitnexus_kit.state import file_cache, layout, stats


def blank(repo: Repo, engine: str) -> Freshness:
    return Freshness(engine=engine, root=repo.root, state="fresh", phase="fresh")


def of(stat_cache: StatCache, ignore_lock: bool = False) -> Freshness:
    """All but the phase, which `GuardedIndex` decides."""
    repo, info = stat_cache.repo, stat_cache.info
    lock = stat_cache.engine.locked(repo) if info.state == "ready" and not ignore_lock else ""
    freshness = blank(repo, stat_cache.engine.name)._replace(
        indexed_commit=info.commit, indexed_at=info.indexed_at, head_commit=head_commit(repo)
    )
    if lock or info.state != "ready":
        state: State = "missing" if info.state == "missing" else "incomplete"
        return freshness._replace(state=state, cause=lock or info.cause)
    if stat_cache.has_digests:
        freshness = _by_content(freshness, stat_cache)
    else:
        from gitnexus_kit.freshness import by_mtime  # only for an index without hashes

        freshness = by_mtime.with_drift(freshness, stat_cache)
    if freshness.state == "fresh" and freshness.drifting:
        return freshness._replace(state="behind" if _is_behind(repo, freshness) else "drifting")
    return freshness


def narrowed(freshness: Freshness, paths: set[str]) -> Freshness:
    """As it would be if only these files drifted."""

    def kept(files: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for path in files if path in paths)

    rest = freshness._replace(
        changed=kept(freshness.changed),
        added=kept(freshness.added),
        deleted=kept(freshness.deleted),
        unseen=kept(freshness.unseen),
        unverified_files=tuple(
            (path, why) for path, why in freshness.unverified_files if path in paths
        ),
    )
    if freshness.state == "behind" and rest.drifting and _has_committed_drift(rest):
        return rest
    phase = "fresh" if freshness.phase == "must_refresh" else freshness.phase
    return rest._replace(state="drifting" if rest.drifting else "fresh", phase=phase)


def _by_content(freshness: Freshness, stat_cache: StatCache) -> Freshness:
    # Read after the stat cache, so that a run which wrote this index is in it, checked or not.
    run = run_record.load(stat_cache.repo, stat_cache.engine.name)
    if run.damage:
        return freshness._replace(state="incomplete", cause=run.damage)
    differences, unseen = stat_cache.all_differences(), stat_cache.unseen()
    unverified = run.unverified_files(stat_cache)
    changed, added, deleted = [], [], []
    for path in unverified.keys() - differences.keys():
        if os.path.lexists(stat_cache.repo.path(path)):
            changed.append(path)
        else:
            deleted.append(path)
    for path, (indexed, on_disk) in differences.items():
        if on_disk is None:
            deleted.append(path)
        elif indexed is not None:
            changed.append(path)
        elif run.skipped_by_engine.get(path) != on_disk and path not in unseen:
            added.append(path)
    return freshness._replace(
        changed=tuple(sorted(changed)),
        added=tuple(sorted(added)),
        deleted=tuple(sorted(deleted)),
        unseen=tuple(sorted(unseen)),
        unverified_files=tuple(sorted(unverified.items())),
    )


def _is_behind(repo: Repo, freshness: Freshness) -> bool:
    """Git is asked once for each state of HEAD, of its index and of the drifting files."""
    if freshness.head_commit == freshness.indexed_commit:
        return False
    paths = freshness.drifting
    inputs = (os.path.join(repo.git_dir, "index"), *map(repo.path, paths))
    signatures = [stats.settled(path) for path in inputs]
    key = (freshness.head_commit, paths, signatures)
    cached = layout.CHECK_RESULTS.of(repo, f"{freshness.engine}-behind")
    is_behind: bool | None = file_cache.load(cached, key)
    if is_behind is None:
        is_behind = _has_committed_drift(freshness)
        is_in_submodule = any(by_checkout(repo.root, list(paths)))  # which has its own HEAD
        if None not in signatures and not is_in_submodule:
            file_cache.store(cached, key, is_behind)
    return is_behind


def _has_committed_drift(freshness: Freshness) -> bool:
    for folder, paths in by_checkout(freshness.root, list(freshness.drifting)).items():
        uncommitted = commands.status(os.path.join(freshness.root, folder), tuple(paths))
        if set(paths) - uncommitted.keys():
            return True
    return False
