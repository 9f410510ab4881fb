"""The time-limited grant that lifts all blocks."""

from __future__ import annotations

import time

from gitnexus_kit.model import Record
from gitnexus_kit.state import events, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.git.repo import Repo

_FILE = "fallback.json"


class Grant(Record):
    reason: str
    until: float


def grant(repo: Repo, reason: str, minutes: float) -> None:
    until = time.time() + minutes * 60
    files.write_json(repo.state(_FILE), {"reason": reason, "until": round(until, 3)})
    events.record(
        repo, "fallback", reason=reason, minutes=minutes, counters=["classicalFallbackGranted"]
    )


def revoke(repo: Repo) -> None:
    files.write_json(repo.state(_FILE), {})
    events.record(repo, "fallback-off")


def current(repo: Repo) -> Grant | None:
    stored = files.read_json(repo.state(_FILE))
    until = stored.get("until")
    if not isinstance(until, (int, float)) or until <= time.time():
        return None
    return Grant(reason=str(stored.get("reason", "")), until=until)
