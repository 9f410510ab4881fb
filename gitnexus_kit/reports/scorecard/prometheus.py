"""The scorecard in Prometheus's text format.

Every metric is a gauge: the figures fall when old events leave the log, and Prometheus would
take a counter's fall for a restart from zero.
"""

from __future__ import annotations

import re
from typing import Any

from gitnexus_kit.reports.scorecard.tally import COUNTERS
from gitnexus_kit.text import printable

Samples = list[tuple[dict[str, str], float | None]]

_FIGURES = {
    "staleAnswersPrevented": "Stale answers that a block, a wait or a correction prevented",
    "staleAnswersServed": "Answers that came from a stale or unchecked graph",
    "waitedSeconds": "Time that calls waited for a refresh",
}
_WITHOUT_HOST = (
    "classicalFallbackGranted",
    "refreshes",
    "restores",
    "refreshFailures",
    "guardErrors",
)


def render(card: dict[str, Any]) -> str:
    families: dict[str, list[str]] = {}
    for one in card.get("checkouts", [card]):
        # `repository` keeps one machine's checkouts apart, and `project` adds them up across all.
        common = {"repository": printable(one["repository"] or "")}
        common.update({"project": printable(one["project"])} if one["project"] else {})
        for name, (meaning, samples) in _metrics(one).items():
            metric = "gitnexus_kit_" + re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", name)
            head = [f"# HELP {metric} {meaning}.", f"# TYPE {metric} gauge"]
            lines = families.setdefault(metric, head)
            for labels, value in samples:
                pairs = ",".join(f'{k}="{_escape(v)}"' for k, v in {**common, **labels}.items())
                if value is not None:
                    lines.append(f"{metric}{{{pairs}}} {value}")
    return "\n".join(line for lines in families.values() for line in lines)


def _metrics(card: dict[str, Any]) -> dict[str, tuple[str, Samples]]:
    def flat(group: dict[str, Any]) -> dict[str, float]:
        return {**group, **group["counts"]}

    metrics: dict[str, tuple[str, Samples]] = {}
    for name, meaning in {**_FIGURES, **COUNTERS}.items():
        by_host: Samples = [({"host": row["host"]}, flat(row)[name]) for row in card["byHost"]]
        whole: Samples = [({}, flat(card)[name])]
        metrics[name] = (meaning, by_host if by_host and name not in _WITHOUT_HOST else whole)
    gates: Samples = [
        ({"gate": gate, "outcome": outcome}, number)
        for gate, seen in card["gates"].items()
        for outcome, number in seen.items()
    ]
    spared: Samples = [({}, card["blocksLiveWouldSpare"])]
    newer = sum(entry["lines"] for entry in card["log"]["newerFormats"])
    skipped: Samples = [({"cause": "torn"}, card["log"]["tornLines"]), ({"cause": "newer"}, newer)]
    return {
        **metrics,
        "blocksLiveWouldSpare": ("Blocks that live mode would not have made", spared),
        "secondsSavedByRestores": ("Indexing saved", [({}, card["secondsSavedByRestores"])]),
        "gateCalls": ("Calls that a gate acted on", gates),
        "guardSeconds": ("Time that the guard took", _spread(card["guardMilliseconds"], 1000)),
        "refreshSeconds": ("Time that refreshes took", _spread(card["refreshSeconds"], 1)),
        "skippedLines": ("Lines of the event log that could not be used", skipped),
    }


def _spread(spread: dict[str, float | None], per_second: int) -> Samples:
    return [
        ({"statistic": name}, round(value / per_second, 6))
        for name in ("median", "p95", "total")
        if (value := spread[name]) is not None
    ]


def _escape(label: str) -> str:
    return label.replace("\\", "\\\\").replace('"', '\\"')
