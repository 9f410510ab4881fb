"""Holds back the signals that end a run, so that it stops only where it can clean up."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_received: list[int] = []


@contextmanager
def deferred() -> Iterator[None]:
    """A signal takes its usual effect after the block. Only the main thread gets signals."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {}
    for number in _ENDING:
        if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None):
            before[number] = signal.signal(number, _note)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if is_main and _received:
            first = _received[0]
            _received.clear()
            signal.raise_signal(first)


def stop_if_asked() -> None:
    if _received:
        raise KeyboardInterrupt


def _note(number: int, _frame: object) -> None:
    _received.append(number)
