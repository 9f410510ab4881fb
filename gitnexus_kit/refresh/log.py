"""The bounded log of an index's refreshes, which a foreground refresh also follows."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass

from gitnexus_kit.engines.indexer import Report
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.state import files, layout

MOST_BYTES = 512 * 1024
STAGE = "Stage: "
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|[78])")
_PROGRESS_BAR = re.compile(r"[\u2588\u2591]{8,} +\d+% \| ([^(\n]*).*")


@dataclass(frozen=True)
class RefreshLog:
    index: GuardedIndex
    say: Report = lambda line: None  # for lines that stay on the screen
    progress: Report = lambda line: None  # for the latest one

    @property
    def path(self) -> str:
        return layout.REFRESH_LOG.of(self.index.repo, self.index.name)

    def write(self, line: str) -> None:
        path, entry = self.path, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n"
        if files.try_append(path, entry.encode(errors="replace")) > MOST_BYTES:
            files.try_write(path, files.read(path)[-MOST_BYTES // 2 :].partition(b"\n")[2])

    def tell(self, line: str) -> None:
        self.write(line)
        self.say(line)

    def relay(self, line: str) -> None:
        self.write(line)
        self.progress(line)

    def last_line(self) -> str:
        lines = files.read(self.path)[-2000:].decode(errors="replace").splitlines()
        return lines[-1].split(" ", 2)[-1] if lines else ""


def plain_lines(output: bytes) -> list[str]:
    """An engine's output without its colours. Of a progress bar, only the stage is left."""
    text = _TERMINAL_CODES.sub("", output.decode(errors="replace"))
    text = _PROGRESS_BAR.sub(rf"{STAGE}\1", text)
    return [line.strip() for line in text.splitlines() if line.strip()]
