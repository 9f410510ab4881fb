"""The MCP client's side: standard input and output."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator

from gitnexus_kit.proxy import framing, jsonrpc

# Takes the one reply to a message, or None if there will be none.
Reply = Callable[[bytes | None], None]


class Client:
    def __init__(self, on_gone: Callable[[], None]) -> None:
        # From here on, nothing that the kit prints or starts can touch the client's streams.
        self._input, self._output = os.dup(0), os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._on_gone = on_gone
        self._writing = threading.Lock()
        self._uses_headers = False

    def frames(self) -> Iterator[framing.Frame]:
        for frame in framing.read(self._input, jsonrpc.MOST_CLIENT_BYTES):
            self._uses_headers = frame.has_header
            yield frame

    def send(self, body: bytes, has_header: bool | None = None) -> None:
        """Without `has_header`, in the framing that the client used last."""
        data = framing.encode(body, self._uses_headers if has_header is None else has_header)
        with self._writing:
            if not framing.write(self._output, data):
                self._on_gone()

    def reply_to(self, frame: framing.Frame) -> Reply:
        has_header = frame.has_header
        return lambda body: self.send(body, has_header) if body else None


class Batch:
    """Gathers the replies to a batch, whose members are judged and sent on one by one."""

    def __init__(self, size: int, reply: Reply) -> None:
        self._missing, self._reply = size, reply
        self._bodies: list[bytes] = []
        self._lock = threading.Lock()

    def add(self, body: bytes | None) -> None:
        with self._lock:
            if body:
                self._bodies.append(body)
            self._missing -= 1
            if not self._missing and self._bodies:
                self._reply(b"[%s]" % b",".join(self._bodies))
