"""The scorecard for a terminal: what matters first, then where it happened."""

from __future__ import annotations

import textwrap
from datetime import datetime
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from gitnexus_kit.reports.scorecard.tally import COUNTERS
from gitnexus_kit.text import count, duration, printable

_MOST_CONVERSATIONS = 5
_MOST_DAYS = 14
_MOST_LISTED = 5
_LABEL_WIDTH = 25
_COLUMNS = (("fresh", "green"), ("prevented", "cyan"), ("stale", "yellow"))
_NUMBER_WIDTH = 10
_LONGEST_BAR = 40


class _Answers(NamedTuple):
    """One bar of a chart, in the order of `_COLUMNS`."""

    fresh: int
    prevented: int
    stale: int


def render(card: dict[str, Any], width: int, ascii_only: bool) -> Text:
    sections = [_title(card)]
    if card["log"]["events"]:
        sections += [
            _headline(card),
            _listing("What to change", [item["message"] for item in card["advice"]], width),
            _counters(card),
            *_charts(card, width, "#+~" if ascii_only else "█▒░"),
            _listing("Fallback reasons", _repeated(card["fallbacks"], "reason"), width),
            _listing("Guard errors", _repeated(card["errors"], "error"), width),
        ]
    sections.append(_listing("Not counted", _left_out(card["log"]), width))
    return Text("\n\n").join(section for section in sections if section)


def _title(card: dict[str, Any]) -> Text:
    start = max(filter(None, (card["since"], card["firstEventAt"])), default=None)
    if "checkouts" in card:
        scope = f" in {count(len(card['checkouts']), 'checkout')}"
    elif card["repository"]:
        scope = ""
    else:
        scope = " outside any repository"
    period = f" since {_local(start)}" if start else ""
    if not card["log"]["events"]:
        return Text(f"No events were logged{scope}{period}.")
    return Text.assemble((f"What gitnexus-kit did{scope}{period}", "bold"))


def _headline(card: dict[str, Any]) -> Text:
    guard, refresh, counts = card["guardMilliseconds"], card["refreshSeconds"], card["counts"]
    served = f"{card['staleAnswersServed']:,} of {count(counts['graphCalls'], 'answer')}"
    if unchecked := card["staleAnswersUnchecked"]:
        served += f" ({unchecked:,} could not be checked)"
    waited = f"{duration(card['waitedSeconds'])} in {count(card['waits']['calls'], 'call')}"
    rows = [
        ("Stale answers prevented", f"{card['staleAnswersPrevented']:,}", "bold cyan"),
        ("Stale answers served", served, "bold yellow" if card["staleAnswersServed"] else "bold"),
        ("Time spent waiting", waited if card["waits"]["calls"] else "none", ""),
    ]
    if counts["liveCorrections"]:
        rows.insert(1, ("Answers corrected", f"{counts['liveCorrections']:,}", ""))
    if added := counts["callersAdded"]:
        answers = count(counts["answersCompleted"], "answer")
        rows.insert(0, ("Callers added", f"{added:,} in {answers}", "bold cyan"))
    blocks = counts["driftRefreshBlocks"] + counts["mustRefreshBlocks"]
    if right := card["rightAnswersBlocked"]:
        rows.append(("Right answers blocked", f"{right:,} of {count(blocks, 'block')}", ""))
    if spared := card["blocksLiveWouldSpare"]:
        rows.append(("`mode: live` would spare", f"{spared:,} of {count(blocks, 'block')}", ""))
    if restores := counts["restores"]:
        saved = f"{duration(card['secondsSavedByRestores'])} in {count(restores, 'restore')}"
        rows.append(("Time saved by the cache", saved, ""))
    if guard["samples"]:
        took = f"median {guard['median']:,.0f} ms, 95th percentile {guard['p95']:,.0f} ms"
        rows.append(("Time in the guard", took, ""))
    if refresh["samples"]:
        took = f"median {duration(refresh['median'])}, 95th percentile {duration(refresh['p95'])}"
        rows.append(("Time refreshing", f"{duration(refresh['total'])}; {took}", ""))
    return Text("\n").join(
        Text.assemble(label.ljust(_LABEL_WIDTH), (value, style)) for label, value, style in rows
    )


def _counters(card: dict[str, Any]) -> Text:
    rows = [
        f"\n{number:>8,}  {COUNTERS[name]}" for name, number in card["counts"].items() if number
    ]
    return Text.assemble(("Counts", "bold"), *rows) if rows else Text()


def _charts(card: dict[str, Any], width: int, marks: str) -> list[Text]:
    hosts = [(row["host"], row) for row in card["byHost"]]
    conversations = [
        (f"{row['host']} {row['conversation'][:12]}", row) for row in card["byConversation"]
    ]
    days = [(row["day"], row) for row in reversed(card["byDay"])]
    checkouts = [(printable(row["repository"])[-22:], row) for row in card.get("checkouts", ())]
    return [
        _chart("By checkout", checkouts, len(checkouts), width, marks),
        _chart("By host", hosts, len(hosts), width, marks),
        _chart("By conversation", conversations, _MOST_CONVERSATIONS, width, marks),
        _chart("By day", days, _MOST_DAYS, width, marks),
    ]


def _chart(title: str, groups: list[tuple[str, Any]], most: int, width: int, marks: str) -> Text:
    rows = []
    for label, group in groups:
        answers = _answers(group)
        if any(answers):
            rows.append((label, answers))
    if not rows:
        return Text()
    text = Text.assemble((title.ljust(_LABEL_WIDTH), "bold"))
    for (name, colour), mark in zip(_COLUMNS, marks, strict=True):
        text.append(f"{mark} {name}".rjust(_NUMBER_WIDTH + 2), colour)
    room = min(width - cell_len(text.plain) - 3, _LONGEST_BAR)
    longest = max(sum(answers) for _, answers in rows[:most])
    for label, answers in rows[:most]:
        text.append(f"\n  {set_cell_size(label, _LABEL_WIDTH - 2)}")
        text.append("".join(f"{number:>{_NUMBER_WIDTH + 2},}" for number in answers) + "  ")
        for number, (_, colour), mark in zip(answers, _COLUMNS, marks, strict=True):
            # Whatever happened at all gets one cell, so that much is kept spare.
            cells = max(1, number * (room - len(answers) + 1) // longest) if number else 0
            text.append(mark * cells, colour)
    if len(rows) > most:
        text.append(f"\n  and {len(rows) - most:,} earlier; --json lists them all", "dim")
    return text


def _answers(group: dict[str, Any]) -> _Answers:
    served = group["staleAnswersServed"]
    fresh = group["counts"]["graphCalls"] - group["counts"]["liveCorrections"] - served
    return _Answers(fresh=max(0, fresh), prevented=group["staleAnswersPrevented"], stale=served)


def _repeated(rows: list[dict[str, Any]], key: str) -> list[str]:
    lines = [
        f"{row[key]} ({count(row['times'], 'time')}, last {_local(row['lastAt'])})"
        for row in rows[:_MOST_LISTED]
    ]
    if len(rows) > _MOST_LISTED:
        lines.append(f"and {len(rows) - _MOST_LISTED:,} earlier; --json lists them all")
    return lines


def _left_out(log: dict[str, Any]) -> list[str]:
    lines = []
    if log["tornLines"]:
        lines.append(f"{count(log['tornLines'], 'torn line')} of the log.")
    for newer in log["newerFormats"]:
        lines.append(
            f"{count(newer['lines'], 'line')} in format {newer['version']}, "
            "which a newer gitnexus-kit wrote. Upgrade to see them."
        )
    return [*lines, *log["unreadableFiles"]]


def _listing(title: str, items: list[str], width: int) -> Text:
    if not items:
        return Text()
    wrapper = textwrap.TextWrapper(
        max(width - 1, 20), initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
    )
    return Text.assemble((title, "bold"), *(f"\n{wrapper.fill(item)}" for item in items))


def _local(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M")
