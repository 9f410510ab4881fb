"""What the kit did, as the JSON document that the other formats are made from."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.reports.checkouts import project_of
from gitnexus_kit.reports.scorecard import advice, log
from gitnexus_kit.reports.scorecard.log import Event, Skipped
from gitnexus_kit.reports.scorecard.tally import COUNTERS, Group, Tally
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import events

SCHEMA_VERSION = 1


def document(repo: Repo | None, settings: Settings | None, since: float | None) -> dict[str, Any]:
    """Without a repository, it is about the log of calls that came from outside any."""
    about: dict[str, str | None] = {"repository": None, "project": None}
    if repo:
        about = {"repository": repo.root, "project": project_of(repo) or None}
    return _document(events.segments(repo), about, settings, since)


def of_all(repos: list[Repo], since: float | None) -> dict[str, Any]:
    """The sums, and each checkout's own document under `checkouts`."""
    paths, each = [], []
    for repo in repos:
        paths += events.segments(repo)
        each.append(document(repo, settings_module.load(repo), since))
    return {
        **_document(paths, {"repository": None, "project": None}, None, since),
        "checkouts": each,
    }


def _document(
    paths: list[str], about: dict[str, Any], settings: Settings | None, since: float | None
) -> dict[str, Any]:
    tally, skipped = Tally(), Skipped()
    for event in log.read(paths, skipped):
        if since is None or event.at >= since:
            tally.add(event)
    card = {
        "schemaVersion": SCHEMA_VERSION,
        **about,
        "since": _iso(since),
        "firstEventAt": _iso(tally.first_at),
        **_figures(tally.total),
        "staleAnswersUnchecked": tally.unchecked,
        "blocksLiveWouldSpare": tally.spared,
        "rightAnswersBlocked": tally.right_blocked,
        "secondsSavedByRestores": round(tally.seconds_saved, 2),
        "waits": {"calls": tally.waits, "endedInBlock": tally.waits_ended_in_block},
        "guardMilliseconds": _spread(tally.latencies),
        "refreshSeconds": _spread(tally.refresh_seconds),
        "gates": {
            gate: {
                "blocked": seen["block"],
                "advised": seen["warn"],
                "overridden": seen["override"],
            }
            for gate, seen in tally.gates.items()
        },
        **_breakdowns(tally),
        "fallbacks": _latest_first(
            {
                "reason": reason,
                "minutes": sum(grant.minutes for grant in grants),
                **_repeats(grants),
            }
            for reason, grants in tally.fallbacks.items()
        ),
        "errors": _latest_first(
            {"error": error, "place": place, **_repeats(seen)}
            for (error, place), seen in tally.errors.items()
        ),
        "log": {
            "events": tally.events,
            "tornLines": skipped.torn,
            "newerFormats": [
                {"version": version, "lines": lines}
                for version, lines in sorted(skipped.newer.items())
            ],
            "unreadableFiles": skipped.unreadable,
        },
    }
    return {**card, "advice": advice.advise(card, settings)}


def _breakdowns(tally: Tally) -> dict[str, Any]:
    return {
        "byHost": [
            {"host": host, **_figures(group)} for host, group in sorted(tally.by_host.items())
        ],
        "byConversation": _latest_first(
            {"host": host, "conversation": name, "lastAt": _iso(group.last_at), **_figures(group)}
            for (host, name), group in tally.by_conversation.items()
        ),
        "byDay": [{"day": day, **_figures(group)} for day, group in sorted(tally.by_day.items())],
    }


def _figures(group: Group) -> dict[str, Any]:
    return {
        "staleAnswersPrevented": group.prevented,
        "staleAnswersServed": group.served,
        "waitedSeconds": round(group.waited, 2),
        "counts": {name: group.counts[name] for name in COUNTERS},
    }


def _spread(values: list[float]) -> dict[str, float | None]:
    if not values:
        return {"samples": 0, "total": 0, "median": None, "p95": None}
    ordered = sorted(values)
    return {
        "samples": len(ordered),
        "total": round(sum(ordered), 2),
        "median": round(statistics.median(ordered), 2),
        "p95": ordered[math.ceil(len(ordered) * 95 / 100) - 1],
    }


def _repeats(seen: list[Event]) -> dict[str, Any]:
    return {"times": len(seen), "lastAt": _iso(max(event.at for event in seen))}


def _latest_first(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: row["lastAt"])[::-1]


def _iso(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, timezone.utc).isoformat(timespec="seconds")
