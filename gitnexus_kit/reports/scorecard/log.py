"""Reads the event log. It never writes, and no line of the log can make it fail."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.model import KitError
from gitnexus_kit.state import events

_MOST_LINE_BYTES = 64 * 1024
_LARGEST_NUMBER = 1e10  # as a time, it is still a date on every platform
_TEXTS = (
    "event", "host", "conversation", "action", "rule", "state", "reason", "error", "place",
)  # fmt: skip
_NUMBERS = ("at", "ms", "waited", "seconds", "minutes", "saved", "added")
_FLAGS = ("spared", "right")


@dataclass(frozen=True)
class Event:
    """The fields that the scorecard uses. Text is printable; what a line lacks is empty."""

    at: float
    event: str
    counters: tuple[str, ...]
    host: str = ""
    conversation: str = ""
    action: str = ""
    rule: str = ""
    state: str = ""
    reason: str = ""
    error: str = ""
    place: str = ""
    ms: float | None = None
    waited: float = 0.0
    seconds: float = 0.0
    minutes: float = 0.0
    saved: float = 0.0  # seconds, by a restore
    spared: bool = False  # a block that `mode: live` would not have made
    right: bool = False  # a block of an answer that the drift did not bear on
    added: float = 0  # callers, to an answer


@dataclass
class Skipped:
    torn: int = 0
    newer: Counter[int] = field(default_factory=Counter)  # lines by format version
    unreadable: list[str] = field(default_factory=list)  # why, for each such file


def read(paths: Iterable[str], skipped: Skipped) -> Iterator[Event]:
    """The events in order. What cannot be used is noted in `skipped`."""
    for path in paths:
        try:
            data = text.read_bytes(path, events.TOTAL_BYTES) or b""
        except (KitError, OSError) as error:
            skipped.unreadable.append(text.printable(str(error)))
            continue
        for line in data.splitlines():
            if line.strip() and (event := _parse(line, skipped)):
                yield event


def _parse(line: bytes, skipped: Skipped) -> Event | None:
    entry = _json_object(line)
    version = entry.get("v")
    if type(version) is int and version > events.FORMAT_VERSION:
        skipped.newer[version] += 1
        return None
    if version != events.FORMAT_VERSION or not _is_whole(entry):
        skipped.torn += 1
        return None
    fields = {name: entry[name] for name in (*_TEXTS, *_NUMBERS) if name in entry}
    for name in _TEXTS:
        if not fields.get(name, "").isprintable():
            fields[name] = text.printable(fields[name])
    for name in _FLAGS:
        fields[name] = entry.get(name) is True
    return Event(counters=tuple(entry.get("counters", ())), **fields)


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line) if len(line) <= _MOST_LINE_BYTES else None
    except (ValueError, RecursionError):
        return {}
    return entry if isinstance(entry, dict) else {}


def _is_whole(entry: dict[str, Any]) -> bool:
    counters = entry.get("counters", [])
    numbers = [entry[name] for name in _NUMBERS if name in entry]
    return (
        "at" in entry
        and "event" in entry
        and isinstance(counters, list)
        and all(isinstance(name, str) for name in counters)
        and all(isinstance(entry.get(name, ""), str) for name in _TEXTS)
        and all(
            type(number) in (int, float) and 0 <= number < _LARGEST_NUMBER for number in numbers
        )
    )
