"""A small synchronous MCP client over stdio."""

import contextlib
import itertools
import json
import queue
import subprocess
import tempfile
import threading

from tests.support.process_group import end_process_group


class McpError(Exception):
    """The server answered with a JSON-RPC error, died or stayed silent."""


class McpClient:
    """A context manager that starts the server, shakes hands and ends its process group."""

    def __init__(self, command, cwd, env, timeout=240):
        self._command = [str(part) for part in command]
        self._cwd, self._env, self._timeout = cwd, env, timeout
        self._ids = itertools.count(1)
        self._lines = queue.Queue()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self._stderr = stack.enter_context(tempfile.TemporaryFile())
            self.process = subprocess.Popen(
                self._command,
                cwd=self._cwd,
                env=self._env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
            )
            stack.callback(self._stop)
            threading.Thread(target=self._read_lines, daemon=True).start()
            hello = {
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "clientInfo": {"name": "gitnexus-kit-tests", "version": "0"},
            }
            self.server = self.request("initialize", hello)
            self._send({"method": "notifications/initialized"})
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def call(self, tool, /, **arguments):
        """The text of a tool's result, also when the result is marked as an error."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")

    def request(self, method, params=None):
        """The `result` of one request."""
        request_id = next(self._ids)
        self._send({"id": request_id, "method": method, "params": params or {}})
        while True:
            message = self._receive(method)
            if message.get("id") == request_id and "method" not in message:
                if "error" in message:
                    raise McpError(message["error"])
                return message["result"]

    def _send(self, message):
        # A dead server is reported by the read that follows, with its stderr.
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def _receive(self, method):
        try:
            if line := self._lines.get(timeout=self._timeout):
                return json.loads(line)
            problem = "the server closed its output"
        except queue.Empty:
            problem = f"no answer in {self._timeout} s"
        self._stderr.seek(0)
        raise McpError(f"{method}: {problem}\n{self._stderr.read().decode(errors='replace')}")

    def _read_lines(self):
        with self.process.stdout as output:
            for line in output:
                if line.strip():
                    self._lines.put(line)
        self._lines.put(None)

    def _stop(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        # A moment to close its database, and for a proxy to end its own child.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        end_process_group(self.process)
