"""The bounded log of an index's refreshes, which a foreground refresh also follows."""

from __future__ import annotations

import re
import time

from gitnexus_kit.state import files

MOST_BYTES = 512 * 1024
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def write(path: str, line: str) -> None:
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n"
    if files.try_append(path, entry.encode(errors="replace")) > MOST_BYTES:
        files.try_write(path, files.read(path)[-MOST_BYTES // 2 :].partition(b"\n")[2])


def last_line(path: str) -> str:
    lines = files.read(path)[-2000:].decode(errors="replace").splitlines()
    return lines[-1].split(" ", 2)[-1] if lines else ""


def plain_lines(output: bytes) -> list[str]:
    """An engine's output without its colours and redrawn progress lines."""
    text = _TERMINAL_CODES.sub("", output.decode(errors="replace"))
    return [line.strip() for line in text.splitlines() if line.strip()]
