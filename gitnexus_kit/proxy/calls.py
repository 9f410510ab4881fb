"""The client's requests that have no reply yet. Each gets exactly one, or is cancelled."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field

from gitnexus_kit.proxy.client import Reply
from gitnexus_kit.proxy.guarding import Caveat
from gitnexus_kit.proxy.jsonrpc import Id, Message


@dataclass(eq=False)
class Call:
    id: Id
    method: str
    params: Message
    reply: Reply
    started: float = field(default_factory=time.monotonic)
    with_server: bool = False
    caveat: Caveat | None = None


class OpenCalls:
    def __init__(self) -> None:
        self._calls: dict[Id, Call] = {}
        self._replying = 0
        self._changed = threading.Condition()

    def add(self, call: Call) -> bool:
        """False if its id is in use."""
        with self._changed:
            return self._calls.setdefault(call.id, call) is call

    def get(self, request_id: Id | None) -> Call | None:
        return None if request_id is None else self._calls.get(request_id)

    def all(self) -> list[Call]:
        with self._changed:
            return list(self._calls.values())

    def hand_over(self, call: Call) -> bool:
        """Notes that the server gets it. False if it was closed meanwhile."""
        with self._changed:
            call.with_server = self.get(call.id) is call
            self._changed.notify_all()
            return call.with_server

    def close(self, call: Call, body: bytes | None) -> bool:
        """Sends its reply. False if it was closed before."""
        with self._changed:
            if self.get(call.id) is not call:
                return False
            del self._calls[call.id]
            self._replying += 1
        try:
            call.reply(body)
        finally:
            with self._changed:
                self._replying -= 1
                self._changed.notify_all()
        return True

    def drain(self, server_seconds: float) -> None:
        """Waits for the guard, which has its own limits, then for the server, then for writes."""
        with self._changed:
            self._changed.wait_for(lambda: all(call.with_server for call in self._calls.values()))
            self._changed.wait_for(lambda: not self._calls, server_seconds)
            self._changed.wait_for(lambda: not self._replying)
