"""`gitnexus-kit-guard HOST [EVENT] [--user]`: a payload on stdin, at most one reply on stdout.

It always exits 0. Hosts differ in what other exit codes mean, and some take them for a block.
"""

from __future__ import annotations

import gc
import os
import sys
import time


def main() -> None:
    # The time that Python took to start is part of what the agent waits for.
    started = time.monotonic() - time.process_time()
    gc.disable()  # the process ends before it could have much to collect
    try:
        from gitnexus_kit.guard import triage  # only now, since imports keep the collector busy

        data, size = _read_input(triage.MOST_PAYLOAD_BYTES)
        if size > len(data) or not triage.rules_out(data):
            from gitnexus_kit.guard import hook  # the rest of the kit, which triage spares a call

            hook.answer(sys.argv[1:], data, size, started)
    except Exception:
        sys.excepthook(*sys.exc_info())  # a broken installation, which `doctor` shows
    finally:
        os._exit(0)  # also skips the interpreter's teardown


def _read_input(most_bytes: int) -> tuple[bytes, int]:
    """The payload and its size. Of one past the limit, only the start is kept."""
    pieces, size = [], 0
    while piece := os.read(0, 1024 * 1024):  # to the end, or the host's write would fail
        size += len(piece)
        if size <= most_bytes:
            pieces.append(piece)
    if size > most_bytes:
        return pieces[0], size
    return b"".join(pieces), size
