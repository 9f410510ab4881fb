"""Drives `gitnexus-kit mcp` byte by byte."""

import contextlib
import itertools
import json
import queue
import subprocess
import threading
from pathlib import Path

from tests.support.sandbox import BIN


def request(request_id, method, **params):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def tool_call(request_id, tool="impact", **arguments):
    return request(request_id, "tools/call", name=tool, arguments={"target": "helper", **arguments})


def cancel(request_id):
    params = {"requestId": request_id}
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}


def texts(reply):
    result = reply["result"]
    return [block["text"] for block in result.get("content") or result["contents"]]


def server_lines():
    log = Path.home() / "server.log"
    return log.read_bytes().splitlines() if log.exists() else []


def server_ids():
    return [json.loads(line).get("id") for line in server_lines()]


class Wire:
    def __init__(self, cwd, *arguments, program=(BIN / "gitnexus-kit",), reads=True, **options):
        self._log = Path.home() / "proxy.log"
        with open(self._log, "wb") as log:
            self.process = subprocess.Popen(
                [*program, "mcp", *arguments],
                cwd=cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                **options,
            )
        self._ids = itertools.count(1000)
        self._frames = queue.Queue()
        if reads:
            threading.Thread(target=self._read, daemon=True).start()

    @property
    def stderr(self):
        return self._log.read_text()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *messages):
        self.write(b"".join(json.dumps(message).encode() + b"\n" for message in messages))

    def frame(self):
        """The next message's bytes and whether it had a header; None at the end."""
        return self._frames.get(timeout=120)

    def receive(self):
        frame = self.frame()
        assert frame, self.stderr
        return json.loads(frame[0])

    def exchange(self, message):
        self.send(message)
        reply = self.receive()
        assert reply["id"] == message["id"]
        return reply

    def ask(self, method, **params):
        return self.exchange(request(next(self._ids), method, **params))

    def call(self, tool="impact", **arguments):
        return self.exchange(tool_call(next(self._ids), tool, **arguments))

    def finish(self):
        """Ends the input. Gives the remaining messages and the exit code."""
        self.process.stdin.close()
        rest = [json.loads(body) for body, _ in iter(self.frame, None)]
        return rest, self.process.wait(120)

    def kill(self):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def _read(self):
        with self.process.stdout as output:
            while line := output.readline():
                if line.startswith(b"Content-Length:"):
                    output.readline()
                    self._frames.put((output.read(int(line.split()[1])), True))
                else:
                    self._frames.put((line.removesuffix(b"\n"), False))
        self._frames.put(None)
