"""With GITNEXUS_WHY set to a file's path, each step towards a verdict is appended to that file."""

from __future__ import annotations

import os
import time

from gitnexus_kit.state import files
from gitnexus_kit.text import shortened

VARIABLE = "GITNEXUS_WHY"
_LONGEST_LINE = 20_000


def note(step: str, finding: object) -> None:
    path = os.environ.get(VARIABLE)
    if path and os.path.isabs(path):  # a relative path would lead into whichever checkout is open
        line = (
            f"{time.strftime('%X')} {os.getpid()} {step}: {shortened(str(finding), _LONGEST_LINE)}"
        )
        files.try_append(path, f"{line}\n".encode())
