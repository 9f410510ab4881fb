"""`gitnexus-kit-guard HOST [EVENT] [--user]`: a payload on stdin, at most one reply on stdout.

It always exits 0. Hosts differ in what other exit codes mean, and some take them for a block.
"""

from __future__ import annotations

import gc
import os
import sys
import time
import zlib

from gitnexus_kit import deadline, hosts, quickjson
from gitnexus_kit.model import KitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.hosts.base import Payload

MOST_PAYLOAD_BYTES = 64 * 1024 * 1024


def main() -> None:
    # The time that Python took to start is part of what the agent waits for.
    started = time.monotonic() - time.process_time()
    gc.disable()  # the process ends before it could have much to collect
    deadline.use_alarm()
    try:
        reply = _answer(sys.argv[1:], started)
        if reply is not None:
            sys.stdout.write(quickjson.dumps(reply) + "\n")
            sys.stdout.flush()
    except Exception as error:
        _log(error)
    finally:
        os._exit(0)  # also skips the interpreter's teardown


def _answer(arguments: list[str], started: float) -> Payload | None:
    if not arguments or arguments[0] not in hosts.MODULES:
        raise KitError(f"the first argument must be one of {', '.join(hosts.MODULES)}")
    scope = arguments.pop() if arguments[-1].startswith("--") else ""
    wired_for, (payload, checksum) = arguments[0], _read_payload()
    if len(arguments) > 1:
        payload.setdefault("hook_event_name", arguments[1])
    host = hosts.sender(wired_for, payload)
    call = host.parse(payload)
    if call is None:
        return None
    if os.environ.get("GITNEXUS_PROBE"):  # `doctor` asks which kit answers
        from gitnexus_kit.guard import probe

        verdict = probe.verdict(call, wired_for, started)
    else:
        from gitnexus_kit.guard import dispatch

        verdict = dispatch.handle(
            call, host, wired_for, started, scope, "-".join([*arguments, checksum])
        )
    return host.reply(payload, call, verdict) if verdict else None


def _read_payload() -> tuple[Payload, str]:
    pieces, size = [], 0
    while piece := os.read(0, 1024 * 1024):  # to the end, or the host's write would fail
        size += len(piece)
        if size <= MOST_PAYLOAD_BYTES:
            pieces.append(piece)
    if size > MOST_PAYLOAD_BYTES:
        raise KitError(f"the payload is larger than the limit of {MOST_PAYLOAD_BYTES:,} bytes")
    payload = quickjson.loads(data := b"".join(pieces))
    if not isinstance(payload, dict):
        raise KitError("the payload is not a JSON object")
    return payload, f"{zlib.crc32(data):08x}-{size}"


def _log(error: Exception) -> None:
    from gitnexus_kit.git import repo
    from gitnexus_kit.state import events

    events.record_error(repo.find(os.getcwd()), "".join(sys.argv[1:2]), error)
