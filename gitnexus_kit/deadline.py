"""Gives up on work that runs too long, whatever it is doing at that moment.

A host lets a call through in silence when its hook times out, so the hook must answer first.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` only wraps it in enums, which each hook would build

Result = TypeVar("Result")

_SOONEST = 0.001  # a timer of 0 is no timer


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for its own failure."""


def use_alarm() -> None:
    """For a process that is the kit's own and has one thread. Only a signal stops a regex."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _ring)


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """What `work` gives. Raises OutOfTime. Calls may be nested."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGALRM) is not _ring:
        return _in_thread(seconds, work)
    started = time.monotonic()
    outer_seconds, _ = signal.getitimer(signal.ITIMER_REAL)
    if outer_seconds:
        seconds = min(seconds, outer_seconds)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(seconds, _SOONEST))
        return work()
    finally:
        outer_left = max(outer_seconds - (time.monotonic() - started), _SOONEST)
        signal.setitimer(signal.ITIMER_REAL, outer_left if outer_seconds else 0)


def _ring(*_: object) -> NoReturn:
    raise OutOfTime


def _in_thread(seconds: float, work: Callable[[], Result]) -> Result:
    """Late work is left to end by itself."""
    import threading  # a hook has the alarm instead, except on Windows

    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(max(seconds, _SOONEST))
    if thread.is_alive():
        raise OutOfTime
    if errors:
        raise errors[0]
    return results[0]
