"""Which of several nested ranges of bytes holds a position."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class Ranges(Generic[T]):
    def __init__(self, ranges: Iterable[tuple[int, int, T]]) -> None:
        """Each has its start, its end and a value. Of equal ranges the first one counts."""
        self._starts: list[int] = [0]
        self._values: list[T | None] = [None]
        around: list[tuple[int, T]] = []

        def close_until(position: float) -> None:
            while around and around[-1][0] <= position:
                self._starts.append(max(around.pop()[0], self._starts[-1]))
                self._values.append(around[-1][1] if around else None)

        previous = None
        for start, end, value in sorted(ranges, key=lambda item: (item[0], -item[1])):
            if (start, end) != previous:
                close_until(start)
                around.append((end, value))
                self._starts.append(start)
                self._values.append(value)
            previous = (start, end)
        close_until(float("inf"))

    def innermost(self, position: int) -> T | None:
        return self._values[bisect_right(self._starts, position) - 1]
