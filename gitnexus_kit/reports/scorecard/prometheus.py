"""The scorecard in Prometheus's text format.

Every metric is a gauge: the figures fall when old events leave the log, and Prometheus would
take a counter's fall for a restart from zero.
"""

from __future__ import annotations

import re
from itertools import chain
from typing import Any, NamedTuple

from gitnexus_kit.reports.scorecard.tally import COUNTERS
from gitnexus_kit.text import printable


class _Sample(NamedTuple):
    labels: dict[str, str]
    value: float


class _Metric(NamedTuple):
    meaning: str
    samples: list[_Sample]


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
    lines_by_metric: dict[str, list[str]] = {}
    for checkout in card.get("checkouts", [card]):
        # `repository` keeps one machine's checkouts apart, and `project` adds them up across all.
        common = {"repository": printable(checkout["repository"] or "")}
        if checkout["project"]:
            common["project"] = printable(checkout["project"])
        for key, metric in _metrics(checkout).items():
            name = "gitnexus_kit_" + re.sub("[A-Z]", r"_\g<0>", key).lower()
            head = [f"# HELP {name} {metric.meaning}.", f"# TYPE {name} gauge"]
            lines = lines_by_metric.setdefault(name, head)
            for sample in metric.samples:
                lines.append(_line(name, {**common, **sample.labels}, sample.value))
    return "\n".join(chain.from_iterable(lines_by_metric.values()))


def _line(name: str, labels: dict[str, str], value: float) -> str:
    pairs = ",".join(f'{label}="{_escape(text)}"' for label, text in labels.items())
    return f"{name}{{{pairs}}} {value}"


def _metrics(card: dict[str, Any]) -> dict[str, _Metric]:
    metrics = {}
    for key, meaning in {**_FIGURES, **COUNTERS}.items():
        if card["byHost"] and key not in _WITHOUT_HOST:
            samples = [_Sample({"host": row["host"]}, _figure(row, key)) for row in card["byHost"]]
        else:
            samples = [_Sample({}, _figure(card, key))]
        metrics[key] = _Metric(meaning, samples)
    gates = []
    for gate, outcomes in card["gates"].items():
        for outcome, number in outcomes.items():
            gates.append(_Sample({"gate": gate, "outcome": outcome}, number))
    spared = [_Sample({}, card["blocksLiveWouldSpare"])]
    right = [_Sample({}, card["rightAnswersBlocked"])]
    saved = [_Sample({}, card["secondsSavedByRestores"])]
    guard = _spread(card["guardMilliseconds"], per_second=1000)
    refresh = _spread(card["refreshSeconds"], per_second=1)
    skipped = [
        _Sample({"cause": "torn"}, card["log"]["tornLines"]),
        _Sample({"cause": "newer"}, sum(entry["lines"] for entry in card["log"]["newerFormats"])),
    ]
    return {
        **metrics,
        "blocksLiveWouldSpare": _Metric("Blocks that live mode would not have made", spared),
        "rightAnswersBlocked": _Metric("Blocks of answers that would have been right", right),
        "secondsSavedByRestores": _Metric("Indexing saved", saved),
        "gateCalls": _Metric("Calls that a gate acted on", gates),
        "guardSeconds": _Metric("Time that the guard took", guard),
        "refreshSeconds": _Metric("Time that refreshes took", refresh),
        "skippedLines": _Metric("Lines of the event log that could not be used", skipped),
    }


def _figure(group: dict[str, Any], key: str) -> float:
    figure: float = group["counts"][key] if key in COUNTERS else group[key]
    return figure


def _spread(spread: dict[str, float | None], per_second: int) -> list[_Sample]:
    samples = []
    for statistic in ("median", "p95", "total"):
        value = spread[statistic]
        if value is not None:
            samples.append(_Sample({"statistic": statistic}, round(value / per_second, 6)))
    return samples


def _escape(label: str) -> str:
    return label.replace("\\", "\\\\").replace('"', '\\"')
