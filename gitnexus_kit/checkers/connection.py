"""A language server's process, and JSON-RPC with it. No call waits past the time it is given."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from typing import IO, Any

from gitnexus_kit.checkers.programs import MOST_MEMORY_BYTES, Program
from gitnexus_kit.process_tree import ProcessTree

MOST_OUTPUT_BYTES = 32 * 1024 * 1024  # between one request and the next
_LONGEST_HEADER = 1024
_LEAST_MESSAGE_BYTES = 256  # what a message counts as, since many small ones cost more time
_MEMORY_CHECK_SECONDS = 0.3

Message = dict[str, Any]
# Takes a method and its parameters from the server. What it returns answers a request.
Listener = Callable[[str, Any], Any]


class Flooded(Exception):
    pass


class Connection:
    """Pipes block, so each has a thread. A third watches the server's memory."""

    def __init__(self, program: Program, listener: Listener) -> None:
        """Raises OSError if the program cannot be started."""
        self.failure = ""  # why it has ended; continues a sentence about the checker
        self._listener = listener
        self._ids = itertools.count(1)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: dict[int, Message | None] = {}
        self._arrival = threading.Condition()
        self._ended = threading.Event()
        self._output_bytes = 0
        self._waiting_since: float | None = None
        self._process = ProcessTree(
            program.argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=program.folder,
            env=program.variables,
        )
        for work in (self._read, self._write, self._watch_memory):
            threading.Thread(target=work, daemon=True).start()

    def notify(self, method: str, params: Message) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Message) -> int:
        """Does not wait. Gives the id for `replies`."""
        number = next(self._ids)
        self._output_bytes = 0
        with self._arrival:
            self._replies[number] = None
            self._waiting_since = self._waiting_since or time.monotonic()
        self._send({"id": number, "method": method, "params": params})
        return number

    def replies(self, numbers: Iterable[int], until: float) -> dict[int, Message]:
        """Those that have come by then. One that comes later is kept until it is forgotten."""
        arrived = {}
        with self._arrival:
            for number in numbers:
                while not (self._replies[number] or self.failure) and time.monotonic() < until:
                    self._arrival.wait(until - time.monotonic())
                if reply := self._replies[number]:
                    arrived[number] = reply
                    del self._replies[number]
        return arrived

    def forget_requests(self) -> None:
        with self._arrival:
            self._replies.clear()

    @property
    def seconds_without_reply(self) -> float:
        """Since the first request after the latest reply."""
        since = self._waiting_since
        return 0 if since is None else time.monotonic() - since

    def end(self, failure: str = "was ended") -> None:
        """Any thread may call it. A checker has nothing to save, so it is killed."""
        with self._arrival:
            self.failure = self.failure or failure
            self._arrival.notify_all()
        self._ended.set()
        self._outgoing.put(b"")
        self._process.end()

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._outgoing.put(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while data := self._outgoing.get():
                pipe.write(data)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as pipe:
                while True:
                    self._receive(self._next_message(pipe))
        except Flooded:
            self.end(f"wrote more than {MOST_OUTPUT_BYTES // 1024**2} MiB")
        except (EOFError, OSError):
            self.end("ended by itself")
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            self.end("does not speak the Language Server Protocol")

    def _next_message(self, pipe: IO[bytes]) -> Any:
        length = 0
        while (line := pipe.readline(_LONGEST_HEADER)).strip():
            self._count(_LEAST_MESSAGE_BYTES)
            name, _, value = line.lower().partition(b":")
            if name == b"content-length":
                length = int(value)
            elif name != b"content-type":
                raise ValueError
        if not line:
            raise EOFError
        if length <= 0:
            raise ValueError
        self._count(length)
        body = pipe.read(length)
        if len(body) < length:
            raise EOFError
        return json.loads(body)

    def _count(self, size: int) -> None:
        self._output_bytes += size
        if self._output_bytes > MOST_OUTPUT_BYTES:
            raise Flooded

    def _receive(self, message: Message) -> None:
        number = message.get("id")
        if "method" in message:
            result = self._listener(message["method"], message.get("params"))
            if number is not None:
                self._send({"id": number, "result": result})
            return
        with self._arrival:
            self._waiting_since = None
            if number in self._replies:
                self._replies[number] = message
                self._arrival.notify_all()

    def _watch_memory(self) -> None:
        while not self._ended.wait(_MEMORY_CHECK_SECONDS):
            if _resident_bytes(self._process.pid) > MOST_MEMORY_BYTES:
                self.end(f"used more than {MOST_MEMORY_BYTES / 1024**3:g} GiB of memory")


def _resident_bytes(pid: int) -> int:
    """With those of the processes that it has started, since a command may be a launcher."""
    import psutil  # most questions are answered before the first look

    total = 0
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += member.memory_info().rss
    return total
