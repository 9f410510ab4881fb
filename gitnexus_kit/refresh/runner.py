"""Runs an indexer in its own process group, within a time limit, and leaves none of it behind."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import IO

from gitnexus_kit.engines import capture
from gitnexus_kit.engines.indexer import Invocation, Report, stat_data
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import log
from gitnexus_kit.text import duration, quote

_POLL_SECONDS = 0.02
_MOST_LINE_BYTES = 4096
_LINE_END = re.compile(rb"[\r\n]|\x1b\[0K")  # the last ends a progress bar


class RunFailed(KitError):
    def __init__(self, message: str, killed: bool = False) -> None:
        super().__init__(message)
        self.killed = killed


def run(
    invocation: Invocation,
    cwd: str,
    time_limit: float | None,
    on_line: Report,
    vetted: dict[str, tuple[int, ...]] | None = None,
    vet: Callable[[], None] = lambda: None,
) -> None:
    """`vet` is called before the run and all through it, and stops it by raising."""
    vet()
    tail: deque[str] = deque(maxlen=40)
    process = capture.start(invocation, cwd, subprocess.PIPE, subprocess.STDOUT)
    reader = threading.Thread(target=_relay, args=(process.stdout, tail, on_line), daemon=True)
    reader.start()
    try:
        code = _watch(process, time_limit, vetted or {}, vet)
    finally:
        process.end()
        reader.join(5)
    if code < 0:
        raise RunFailed(f"the indexer was killed by signal {-code}", killed=True)
    if code:
        raise RunFailed(f"the indexer exited {code}: {_cause(list(tail))}")


def _watch(
    process: subprocess.Popen[bytes],
    time_limit: float | None,
    vetted: dict[str, tuple[int, ...]],
    vet: Callable[[], None],
) -> int:
    started = time.monotonic()
    while (code := process.poll()) is None:
        if time_limit is not None and time.monotonic() - started > time_limit:
            limit = f"{duration(time_limit)} (refreshTimeoutSeconds)"
            raise RunFailed(f"the indexer was stopped after {limit}", killed=True)
        for path, seen in vetted.items():
            if stat_data(path) != seen:
                name = quote(os.path.basename(path))
                raise RunFailed(f"the indexer was stopped because {name} changed", killed=True)
        vet()
        time.sleep(_POLL_SECONDS)
    return code


def _relay(output: IO[bytes], tail: deque[str], on_line: Report) -> None:
    with output:
        rest = b""
        while (chunk := os.read(output.fileno(), _MOST_LINE_BYTES)) or rest:
            chunk = chunk or b"\n"  # the end of the output ends its last line
            *whole, rest = _LINE_END.split(rest + chunk)
            if len(rest) > _MOST_LINE_BYTES:
                whole, rest = [*whole, rest], b""
            for line in log.plain_lines(b"\n".join(whole)):
                if not tail or line != tail[-1]:
                    tail.append(line)
                    on_line(line)


def _cause(lines: list[str]) -> str:
    """The line that is most likely to say why: not a stack frame and not a JSON log record."""
    plain = [line for line in lines if not line.startswith(("at ", "{", "File ", log.STAGE))]
    errors = [line for line in plain if "error" in line.lower() or "fail" in line.lower()]
    return (errors or plain or ["it printed nothing"])[-1][:300]
