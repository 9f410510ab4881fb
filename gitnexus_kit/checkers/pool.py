"""Keeps servers between questions, and ends those that are idle."""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING

from gitnexus_kit.checkers.question import Answers, Question

if TYPE_CHECKING:
    from gitnexus_kit.checkers.server import Server

IDLE_SECONDS = 300


class _Seat:
    """The place of one server. Whoever holds `in_use` may ask it or replace it."""

    def __init__(self) -> None:
        self.in_use = threading.Lock()
        self.server: Server | None = None
        self.idle_timer: threading.Timer | None = None

    def clear(self) -> None:
        if self.idle_timer:
            self.idle_timer.cancel()
        server, self.server = self.server, None
        if server:
            server.end()


class Pool:
    """Any thread may use it. Making one starts nothing."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._seats: dict[tuple[object, ...], _Seat] = {}
        self._changing = threading.Lock()
        self._is_closed = False

    def answer(self, question: Question, answers: Answers, until: float) -> str:
        """Fills `answers` as they come. Gives the reason if the server has failed."""
        # One server answers for both sides of a change, unless one has files that the disk lacks.
        # It would then have to start again each time that the other is asked.
        key = (question.root, question.program.family, *question.program.argv)
        with self._changing:
            seat = self._seats.setdefault((*key, bool(question.absent_files)), _Seat())
        if not seat.in_use.acquire(timeout=max(until - time.monotonic(), 0)):
            return ""
        try:
            server = self._server_for(seat, question)
            if server is None:
                return ""
            server.answer(question, answers, until)
            return server.failure
        except OSError as error:
            return f"could not be started: {error.strerror}"
        finally:
            self._end_when_idle(seat)
            seat.in_use.release()

    def close(self) -> None:
        """Ends every server, even one that is being asked. No other is started afterwards."""
        with self._changing:
            self._is_closed = True
            for seat in self._seats.values():
                seat.clear()

    def _server_for(self, seat: _Seat, question: Question) -> Server | None:
        from gitnexus_kit.checkers.server import Server  # an answer from the cache starts none

        with self._changing:
            if seat.server and not seat.server.suits(question):
                seat.clear()
            if seat.server is None and not self._is_closed:
                seat.server = Server(question)
            return seat.server

    def _end_when_idle(self, seat: _Seat) -> None:
        def end_unless_in_use() -> None:
            if seat.in_use.acquire(blocking=False):
                seat.clear()
                seat.in_use.release()

        with self._changing:
            if seat.idle_timer:
                seat.idle_timer.cancel()
            if seat.server:
                seat.idle_timer = threading.Timer(self._idle_seconds, end_unless_in_use)
                seat.idle_timer.daemon = True
                seat.idle_timer.start()
