"""The time-limited grant that lifts the blocks on queries.

An agent's sandbox may forbid writes to .git, as Codex's does, while its hooks run outside it.
The grant then waits in the temporary folder, and the next check that can write takes it in.
"""

import os
import sys
import time
from typing import Any, NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import events, files, layout


class Grant(NamedTuple):
    reason: str
    until: float


def grant(repo: Repo, reason: str, minutes: float) -> None:
    until = round(time.time() + minutes * 60, 3)
    _store(repo, {"reason": reason, "minutes": minutes, "until": until})


def revoke(repo: Repo) -> None:
    _store(repo, {"until": 0})


def current(repo: Repo) -> Grant | None:
    stored = _take_in_waiting(repo) or files.read_json(layout.FALLBACK.of(repo))
    until = stored.get("until")
    if not isinstance(until, (int, float)) or until <= time.time():
        return None
    return Grant(reason=str(stored.get("reason", "")), until=until)


def _store(repo: Repo, entry: dict[str, Any]) -> None:
    _take_in_waiting(repo)
    try:
        _keep(repo, entry)
    except OSError:
        files.write_json(_waiting_path(repo), entry)


def _keep(repo: Repo, entry: dict[str, Any]) -> None:
    files.write_json(layout.FALLBACK.of(repo), entry)
    if "reason" in entry:
        details = {"reason": entry["reason"], "minutes": entry.get("minutes")}
        events.record(repo, "fallback", **details, counters=["classicalFallbackGranted"])
    else:
        events.record(repo, "fallback-off")


def _take_in_waiting(repo: Repo) -> dict[str, Any]:
    path = _waiting_path(repo)
    try:
        owner = os.lstat(path).st_uid
    except OSError:
        return {}
    if sys.platform != "win32" and owner != os.getuid():  # the folder is everyone's
        return {}
    entry = files.read_json(path)
    try:
        if entry:
            _keep(repo, entry)
        files.remove(path)
    except OSError:
        pass  # it holds from where it is
    return entry


def _waiting_path(repo: Repo) -> str:
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return os.path.join(folder, f"gitnexus-kit-fallback-{files.short_key(repo.git_dir)}.json")
