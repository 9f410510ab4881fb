"""Remembers look-ups that lead to each other, and ends those that lead in a circle."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from gitnexus_kit.analysis.meanings import Meaning

_MOST_DEPTH = 60
_MOST_STEPS = 20_000  # for one outermost look-up


class Memo:
    def __init__(self) -> None:
        self._known: dict[Hashable, Meaning] = {}
        self._in_progress: set[Hashable] = set()
        self._steps = 0
        self._times_cut_short = 0

    def get(self, key: Hashable, look_up: Callable[[], Meaning], fallback: Meaning) -> Meaning:
        """`fallback` is the answer within a circle, and past the limits."""
        if key in self._known:
            return self._known[key]
        is_outermost = not self._in_progress
        self._steps = 0 if is_outermost else self._steps + 1
        is_too_much = len(self._in_progress) > _MOST_DEPTH or self._steps > _MOST_STEPS
        if key in self._in_progress or is_too_much:
            self._times_cut_short += 1
            return fallback
        cut_short_before = self._times_cut_short
        self._in_progress.add(key)
        try:
            meaning = look_up()
        finally:
            self._in_progress.remove(key)
        # What was cut short depends on where the circle was entered.
        if self._times_cut_short == cut_short_before:
            self._known[key] = meaning
        return meaning
