"""Answers one hook: from the host's payload to the reply in the host's form."""

from __future__ import annotations

import json
import os
import zlib

from gitnexus_kit import deadline, hosts, text
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import triage, unjudged
from gitnexus_kit.hosts.base import Host, Payload
from gitnexus_kit.model import KitError, ToolCall
from gitnexus_kit.state import events

_SALVAGED_BYTES = 64 * 1024


def answer(arguments: list[str], data: bytes, size: int, started: float) -> None:
    """Prints the reply, if there is one. `data` is shorter than `size` if it was too large."""
    deadline.use_alarm()
    try:
        reply = _reply(arguments, data, size, started)
        if reply is not None:
            print(json.dumps(reply, separators=(",", ":")), flush=True)
    except Exception as error:
        _log(arguments, error)


def _reply(arguments: list[str], data: bytes, size: int, started: float) -> Payload | None:
    if not arguments or arguments[0] not in hosts.MODULES:
        raise KitError(f"the first argument must be one of {', '.join(hosts.MODULES)}")
    scope = arguments.pop() if arguments[-1].startswith("--") else ""
    wired_for, payload = arguments[0], None
    try:
        # Imported here, so that the agent is warned if a part of the installation is broken.
        from gitnexus_kit.guard import dispatch

        payload = _parse(data, size)
        host, call = _call_in(payload, arguments)
        if call is None:
            return None
        if os.environ.get("GITNEXUS_PROBE"):  # `doctor` asks which kit answers
            from gitnexus_kit.guard import probe

            verdict = probe.verdict(call, wired_for, started)
        else:
            key = "-".join([*arguments, f"{zlib.crc32(data):08x}", str(size)])
            verdict = dispatch.handle(call, host, wired_for, started, scope, key)
        return host.reply(payload, call, verdict) if verdict else None
    except Exception as error:
        _log(arguments, error)
        return _unjudged_reply(arguments, payload or unjudged.salvaged(data[:_SALVAGED_BYTES]))


def _unjudged_reply(arguments: list[str], payload: Payload) -> Payload | None:
    host, call = _call_in(payload, arguments)
    if call and (verdict := unjudged.verdict(call)):
        return host.reply(payload, call, verdict)
    return None


def _call_in(payload: Payload, arguments: list[str]) -> tuple[Host, ToolCall | None]:
    if len(arguments) > 1:
        payload.setdefault("hook_event_name", arguments[1])
    host = hosts.sender(arguments[0], payload)
    return host, host.parse(payload)


def _parse(data: bytes, size: int) -> Payload:
    if size > triage.MOST_PAYLOAD_BYTES:
        limit = f"{triage.MOST_PAYLOAD_BYTES:,} bytes"
        raise KitError(f"the payload is larger than the limit of {limit}")
    try:
        payload = json.loads(text.decode(data, errors="replace"), strict=False)
    except RecursionError:
        raise KitError("the JSON is nested too deeply") from None
    if not isinstance(payload, dict):
        raise KitError("the payload is not a JSON object")
    return payload


def _log(arguments: list[str], error: Exception) -> None:
    wired_for = arguments[0] if arguments else ""
    events.record_error(git_repo.find(os.getcwd()), wired_for, error)
