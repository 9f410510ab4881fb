"""What the hooks have done lately."""

from __future__ import annotations

import json
import time
from typing import Any

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.doctor.check import Check, passed, warned
from gitnexus_kit.install.record import shown
from gitnexus_kit.state import events, files, layout
from gitnexus_kit.text import count, printable

_RECENT_DAYS = 7
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def last_fired(repo: Repo, hook: str) -> str:
    moment = files.modified_at(layout.FIRED.of(repo, hook))
    return f"last fired {_ago(moment)}" if moment else "has not fired yet"


def recent_errors(repo: Repo) -> Check:
    since = time.time() - _RECENT_DAYS * 86400
    errors = []
    for path in events.segments(repo):
        for line in files.read(path).splitlines():
            error = _error(line) if b'"error"' in line else None
            if error and error["at"] >= since:
                errors.append((error, path))
    if not errors:
        return passed("guard errors", f"none in the last {_RECENT_DAYS} days")
    last, path = errors[-1]
    detail = (
        f"{count(len(errors), 'error')} in the last {_RECENT_DAYS} days; the latest, "
        f"{_ago(last['at'])}: {printable(str(last.get('error', '')))}"
    )
    fix = f"if they go on, report them with the error lines of {shown(repo, path)}"
    return warned("guard errors", detail, fix)


def _error(line: bytes) -> dict[str, Any] | None:
    try:
        event: dict[str, Any] = json.loads(line)
        return event if event["event"] == "error" and event["at"] > 0 else None
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"
