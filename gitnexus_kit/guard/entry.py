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
    from gitnexus_kit.hosts.base import Host, Payload
    from gitnexus_kit.model import ToolCall

MOST_PAYLOAD_BYTES = 64 * 1024 * 1024
_SALVAGED_BYTES = 64 * 1024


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
    data, size = _read_input()
    payload = None
    try:
        payload = _parse(data, size)
        return _judge(arguments, scope, payload, f"{zlib.crc32(data):08x}-{size}", started)
    except Exception as error:
        _log(error)
        return _unjudged_reply(arguments, payload, data[:_SALVAGED_BYTES])


def _judge(
    arguments: list[str], scope: str, payload: Payload, checksum: str, started: float
) -> Payload | None:
    wired_for = arguments[0]
    host, call = _call_in(payload, arguments)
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


def _unjudged_reply(arguments: list[str], payload: Payload | None, start: bytes) -> Payload | None:
    from gitnexus_kit.guard import unjudged

    payload = payload or unjudged.salvaged(start)
    host, call = _call_in(payload, arguments)
    verdict = unjudged.verdict(call) if call else None
    return host.reply(payload, call, verdict) if call and verdict else None


def _call_in(payload: Payload, arguments: list[str]) -> tuple[Host, ToolCall | None]:
    if len(arguments) > 1:
        payload.setdefault("hook_event_name", arguments[1])
    host = hosts.sender(arguments[0], payload)
    return host, host.parse(payload)


def _read_input() -> tuple[bytes, int]:
    """The payload and its size. Of one past the limit, only the start is kept."""
    pieces, size = [], 0
    while piece := os.read(0, 1024 * 1024):  # to the end, or the host's write would fail
        size += len(piece)
        if size <= MOST_PAYLOAD_BYTES:
            pieces.append(piece)
    return pieces[0] if size > MOST_PAYLOAD_BYTES else b"".join(pieces), size


def _parse(data: bytes, size: int) -> Payload:
    if size > MOST_PAYLOAD_BYTES:
        raise KitError(f"the payload is larger than the limit of {MOST_PAYLOAD_BYTES:,} bytes")
    payload = quickjson.loads(data)
    if not isinstance(payload, dict):
        raise KitError("the payload is not a JSON object")
    return payload


def _log(error: Exception) -> None:
    from gitnexus_kit.git import repo
    from gitnexus_kit.state import events

    events.record_error(repo.find(os.getcwd()), "".join(sys.argv[1:2]), error)
