"""The freshness check: from the ledger's differences to a state and a phase."""

from __future__ import annotations

import os
import time

from gitnexus_kit import deadline
from gitnexus_kit.freshness import doubts as doubts_module
from gitnexus_kit.freshness import ledger as ledger_module
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import by_checkout, head_commit
from gitnexus_kit.model import Freshness, KitError, Record
from gitnexus_kit.state import fallback, history
from gitnexus_kit.text import quote, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.freshness.ledger import Ledger
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.settings import Settings

LONGEST_SECONDS = 20  # a hook that runs into its host's timeout lets the call through
# Hashing stops by itself at the limit. Anything else is cut off this much later.
_GRACE_SECONDS = 3
TOO_SLOW = "checking this tree takes longer than a call may wait"


class Inspection(Record):
    freshness: Freshness
    ledger: Ledger | None = None  # None if the check failed
    out_of_time: bool = False


def inspect(
    repo: Repo, engine: Engine, settings: Settings, within: float | None = None
) -> Inspection:
    """Never raises for a git or file error: that is the state `unknown`.

    A hook says `within` how many seconds it needs the answer; the settings may allow fewer.
    """
    unknown = Freshness(
        engine=engine.name, root=repo.root, state="unknown", phase="classical_fallback"
    )
    if repo.distrust:
        return Inspection(freshness=unknown.replace(cause=repo.distrust))
    try:
        if within is None:
            ledger, freshness = _look_or_start_over(repo, engine, settings, None)
        else:
            until = time.monotonic() + min(within, settings.check_timeout_seconds, LONGEST_SECONDS)
            ledger, freshness = deadline.within(
                time_limit(settings, within),
                lambda: _look_or_start_over(repo, engine, settings, until),
            )
    except deadline.OutOfTime:
        cause = f"{TOO_SLOW}; it goes on in the background"
        return Inspection(freshness=unknown.replace(cause=cause), out_of_time=True)
    except (OSError, KitError, ledger_module.DamagedLedger) as error:
        return Inspection(
            freshness=unknown.replace(cause=shortened(str(error) or repr(error), 500))
        )
    if reason := fallback_reason(repo) or _failure(repo, freshness, ledger):
        freshness = freshness.replace(phase="classical_fallback", fallback=reason)
    return Inspection(freshness=freshness, ledger=ledger)


def time_limit(settings: Settings, within: float = LONGEST_SECONDS) -> float:
    """The seconds after which one part of a hook's work is cut off."""
    return min(within, settings.check_timeout_seconds, LONGEST_SECONDS) + _GRACE_SECONDS


def fallback_reason(repo: Repo) -> str:
    grant = fallback.current(repo)
    return f"a fallback was granted ({quote(grant.reason)})" if grant else ""


def _failure(repo: Repo, freshness: Freshness, ledger: Ledger) -> str:
    if freshness.state == "fresh":
        return ""
    past = history.load(repo, freshness.engine)
    good_index_since = ledger.info.state == "ready" and ledger.info.stamp != past.failed_stamp
    if not past.error or good_index_since:
        return ""
    return f"the last refresh failed ({quote(past.error)})"


def _look_or_start_over(
    repo: Repo, engine: Engine, settings: Settings, until: float | None
) -> tuple[Ledger, Freshness]:
    try:
        return _look(repo, engine, settings, until)
    except ledger_module.DamagedLedger:
        ledger_module.discard(repo, engine)
        return _look(repo, engine, settings, until)


def _look(
    repo: Repo, engine: Engine, settings: Settings, until: float | None
) -> tuple[Ledger, Freshness]:
    ledger = ledger_module.current(repo, engine, settings.source_kinds(engine.name), until)
    index = ledger.info
    if index.state == "ready" and (lock := engine.locked(repo)):
        index = index.replace(state="incomplete", cause=lock)
    found = Freshness(
        engine=engine.name,
        root=repo.root,
        state="fresh",
        phase="fresh",
        indexed_commit=index.commit,
        indexed_at=index.indexed_at,
        head_commit=head_commit(repo),
    )
    if index.state != "ready":
        found = found.replace(state=index.state, cause=index.cause)
    elif ledger.has_digests:
        found = _with_drift(found, ledger)
    else:
        from gitnexus_kit.freshness import by_mtime

        found = by_mtime.with_drift(found, ledger)
    if found.state == "fresh" and found.drifting:
        found = found.replace(state="behind" if _is_behind(found) else "drifting")
    needs_refresh = found.state not in ("fresh", "drifting")
    return ledger, found.replace(phase="must_refresh") if needs_refresh else found


def _with_drift(found: Freshness, ledger: Ledger) -> Freshness:
    # Read after the ledger, so that a run which wrote this index is in them, checked or not.
    doubts = doubts_module.load(ledger.repo, ledger.engine.name)
    if doubts.damaged:
        return found.replace(state="incomplete", cause="the record of the last refresh is damaged")
    differences = ledger.all_differences()
    in_doubt = {*doubts_module.suspects(doubts, ledger), *doubts_module.unresolved(doubts, ledger)}
    changed, added, deleted = list(in_doubt - differences.keys()), [], []
    if unseen := ledger.unseen():
        found = found.replace(unseen=tuple(sorted(unseen)))
    for path, (indexed, on_disk) in differences.items():
        if on_disk is None:
            deleted.append(path)
        elif indexed is not None:
            changed.append(path)
        elif doubts.declined.get(path) != on_disk and path not in unseen:
            added.append(path)
    return found.replace(
        changed=tuple(sorted(changed)), added=tuple(sorted(added)), deleted=tuple(sorted(deleted))
    )


def _is_behind(found: Freshness) -> bool:
    if found.head_commit == found.indexed_commit:
        return False
    return any(
        set(paths) - commands.status(os.path.join(found.root, folder), tuple(paths)).keys()
        for folder, paths in by_checkout(found.root, list(found.drifting)).items()
    )
