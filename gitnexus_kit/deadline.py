"""Gives up on work that runs too long, whatever it is doing at that moment.

A host lets a call through in silence when its hook times out, so the hook must answer first.
"""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from typing import NoReturn, TypeVar

    Result = TypeVar("Result")
else:
    import _signal as signal  # `signal` would import `enum`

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
    started, outer = time.monotonic(), signal.getitimer(signal.ITIMER_REAL)[0]
    try:
        signal.setitimer(signal.ITIMER_REAL, max(min(seconds, outer or seconds), _SOONEST))
        return work()
    finally:
        left = max(outer - (time.monotonic() - started), _SOONEST)
        signal.setitimer(signal.ITIMER_REAL, left if outer else 0)


def _ring(*_: object) -> NoReturn:
    raise OutOfTime


def _in_thread(seconds: float, work: Callable[[], Result]) -> Result:
    """Late work is left to end by itself."""
    import _thread

    results: list[Result] = []
    errors: list[BaseException] = []
    unfinished = _thread.allocate_lock()
    unfinished.acquire()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            unfinished.release()

    _thread.start_new_thread(run, ())
    if not unfinished.acquire(timeout=max(seconds, _SOONEST)):
        raise OutOfTime
    if errors:
        raise errors[0]
    return results[0]
