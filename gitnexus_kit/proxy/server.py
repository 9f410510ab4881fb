"""The engine's MCP server as a child process. It is always spoken to in lines."""

from __future__ import annotations

import contextlib
import subprocess
import threading
from collections.abc import Iterator

from gitnexus_kit.model import KitError
from gitnexus_kit.process_tree import ProcessTree
from gitnexus_kit.proxy import framing, jsonrpc
from gitnexus_kit.text import quote

_GRACE_SECONDS = 2


class Server:
    def __init__(self, title: str, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        self.title = title
        # Held while a request is taken up and sent, so that its cancellation cannot overtake it.
        self.sending = threading.RLock()
        pipe = subprocess.PIPE
        try:
            self._process = ProcessTree(
                argv, grace=True, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
            )
        except OSError as error:
            raise KitError(
                f"the {title} MCP server ({quote(argv[0])}) could not start: {error.strerror}"
            ) from error
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input, self._output = self._process.stdin, self._process.stdout
        self._last_words = b""
        self._logger = threading.Thread(
            target=self._copy_log, args=(self._process.stderr.fileno(),), daemon=True
        )
        self._logger.start()
        threading.Thread(target=self._end_orphans, daemon=True).start()

    def send(self, body: bytes) -> None:
        with self.sending:
            if self._input.closed:
                return
            if not framing.write(self._input.fileno(), framing.encode(body, has_header=False)):
                self.stop()  # it no longer listens; the end of its output will tell the client

    def frames(self) -> Iterator[framing.Frame]:
        return framing.read(self._output.fileno(), jsonrpc.MOST_SERVER_BYTES)

    def stop(self) -> None:
        """Closes its input, then asks it to end, then ends it and all that it started."""
        if self.sending.acquire(timeout=_GRACE_SECONDS):
            self._input.close()
            self.sending.release()
        for stronger_means in (self._process.ask_to_end, self._process.end):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            stronger_means()

    def how_it_ended(self) -> str:
        self.stop()
        self._logger.join(_GRACE_SECONDS)
        code = self._process.returncode
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        said = " ".join(self._last_words.decode(errors="replace").split())[-300:]
        last_words = f" Its last output: {quote(said)}." if said else ""
        return f"The {self.title} MCP server ended with {cause}.{last_words}"

    def _copy_log(self, descriptor: int) -> None:
        while data := framing.read_some(descriptor):
            self._last_words = (self._last_words + data)[-framing.EDGE_BYTES :]
            framing.write(framing.STDERR, data)

    def _end_orphans(self) -> None:
        """A child of a dead server would keep its output open, and so hide the death."""
        self._process.wait()
        self._process.end()
