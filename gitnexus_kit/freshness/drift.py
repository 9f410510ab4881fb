"""From the ledger's differences and the record of the last run to an index's state."""

from __future__ import annotations

import os
from typing import Any

from gitnexus_kit.freshness import run_record
from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, by_checkout, head_commit
from gitnexus_kit.model import Freshness


def blank(repo: Repo, engine: str) -> Freshness:
    return Freshness(engine=engine, root=repo.root, state="fresh", phase="fresh")


def of(ledger: Ledger, ignore_lock: bool = False) -> Freshness:
    """All but the phase, which `GuardedIndex` decides."""
    repo, info = ledger.repo, ledger.info
    lock = ledger.engine.locked(repo) if info.state == "ready" and not ignore_lock else ""
    found = blank(repo, ledger.engine.name).replace(
        indexed_commit=info.commit, indexed_at=info.indexed_at, head_commit=head_commit(repo)
    )
    if lock or info.state != "ready":
        state = "missing" if info.state == "missing" else "incomplete"
        return found.replace(state=state, cause=lock or info.cause)
    if ledger.has_digests:
        found = _by_content(found, ledger)
    else:
        from gitnexus_kit.freshness import by_mtime

        found = by_mtime.with_drift(found, ledger)
    if found.state == "fresh" and found.drifting:
        return found.replace(state="behind" if _is_behind(found) else "drifting")
    return found


def narrowed(found: Freshness, paths: set[str]) -> Freshness:
    """As it would be if only these files drifted."""
    lists = ("changed", "added", "deleted", "unseen")
    kept: dict[str, Any] = {n: tuple(p for p in getattr(found, n) if p in paths) for n in lists}
    rest = found.replace(**kept, doubts=tuple(pair for pair in found.doubts if pair[0] in paths))
    if found.state == "behind" and rest.drifting and _is_behind(rest):
        return rest
    phase = "fresh" if found.phase == "must_refresh" else found.phase
    return rest.replace(state="drifting" if rest.drifting else "fresh", phase=phase)


def _by_content(found: Freshness, ledger: Ledger) -> Freshness:
    # Read after the ledger, so that a run which wrote this index is in it, checked or not.
    run = run_record.load(ledger.repo, ledger.engine.name)
    if run.damage:
        return found.replace(state="incomplete", cause=run.damage)
    differences, unseen = ledger.all_differences(), ledger.unseen()
    unverified = run.unverified_files(ledger)
    changed, added, deleted = list[str](), list[str](), list[str]()
    for path in unverified.keys() - differences.keys():
        (changed if os.path.lexists(ledger.repo.path(path)) else deleted).append(path)
    for path, (indexed, on_disk) in differences.items():
        if on_disk is None:
            deleted.append(path)
        elif indexed is not None:
            changed.append(path)
        elif run.skipped_by_engine.get(path) != on_disk and path not in unseen:
            added.append(path)
    lists = {"changed": changed, "added": added, "deleted": deleted, "unseen": list(unseen)}
    found = found.replace(doubts=tuple(sorted(unverified.items())))
    return found.replace(**{name: tuple(sorted(paths)) for name, paths in lists.items()})


def _is_behind(found: Freshness) -> bool:
    if found.head_commit == found.indexed_commit:
        return False
    return any(
        set(paths) - commands.status(os.path.join(found.root, folder), tuple(paths)).keys()
        for folder, paths in by_checkout(found.root, list(found.drifting)).items()
    )
