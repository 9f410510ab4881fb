"""Runs a hook or a server for a check, and leaves no process behind."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from gitnexus_kit import executables
from gitnexus_kit.git.commands import clean_environment
from gitnexus_kit.model import KitError
from gitnexus_kit.process_tree import ProcessTree
from gitnexus_kit.text import printable, quote

TIMEOUT_SECONDS = 120

# Takes a JSON-RPC method and its parameters, and gives the result. Notifications give None.
Request = Callable[[str, dict[str, Any]], Any]


def run(
    argv: list[str], cwd: str, stdin: str = "", env: dict[str, str] | None = None
) -> tuple[int, str]:
    """The exit status, and standard output followed by standard error."""
    with _started(argv, cwd, env or {}, subprocess.PIPE) as process:
        try:
            output, errors = process.communicate(stdin.encode(), TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise KitError(f"it did not end within {TIMEOUT_SECONDS} s") from None
    return process.returncode, (output + errors).decode(errors="replace")


def last_line(output: str) -> str:
    return printable(output.strip().rpartition("\n")[2][:300])


@contextmanager
def conversation(argv: list[str], cwd: str, env: dict[str, str]) -> Iterator[Request]:
    """JSON-RPC with a program, one message to a line."""
    lines: queue.Queue[bytes] = queue.Queue()
    with tempfile.TemporaryFile() as errors, _started(argv, cwd, env, errors) as process:
        threading.Thread(target=_pump, args=(process.stdout, lines), daemon=True).start()

        def request(method: str, params: dict[str, Any]) -> Any:
            message = {"jsonrpc": "2.0", "method": method, "params": params}
            notification = method.endswith("initialized")
            assert process.stdin
            with suppress(OSError):  # a dead program shows in the read that follows
                line = json.dumps(message if notification else {**message, "id": method})
                process.stdin.write(line.encode() + b"\n")
            return None if notification else _result(method, lines, errors)

        try:
            yield request
        finally:
            assert process.stdin
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)  # a moment to close its database and end its own children


def _result(method: str, lines: queue.Queue[bytes], errors: IO[bytes]) -> Any:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            line = lines.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            raise KitError(f"no answer to {method} within {TIMEOUT_SECONDS} s") from None
        if not line:
            errors.seek(0)
            reason = last_line(errors.read().decode(errors="replace")) or "it gave no reason"
            raise KitError(f"it ended without answering {method}: {reason}")
        try:
            message = json.loads(line)
        except ValueError:
            continue
        if isinstance(message, dict) and message.get("id") == method:
            if not isinstance(message.get("result"), dict):
                raise KitError(f"it refused {method}: {last_line(str(message.get('error')))}")
            return message["result"]


def _pump(stream: IO[bytes], lines: queue.Queue[bytes]) -> None:
    with open(os.dup(stream.fileno()), "rb") as buffered:
        for line in buffered:
            lines.put(line)
    lines.put(b"")


@contextmanager
def _started(
    argv: list[str], cwd: str, env: dict[str, str], errors: int | IO[bytes]
) -> Iterator[subprocess.Popen[bytes]]:
    program = argv[0]
    if not os.path.dirname(program):
        program = executables.which(program, env.get("PATH"), root=cwd) or ""
    if not program:
        raise KitError(f"{quote(argv[0])} cannot be started: it is not on PATH")
    try:
        process = ProcessTree(
            [program, *argv[1:]],
            bufsize=0,
            cwd=cwd,
            env={**clean_environment(), **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
    except OSError as error:
        raise KitError(f"{quote(argv[0])} cannot be started: {error.strerror}") from error
    with process:
        try:
            yield process
        finally:
            process.end()
