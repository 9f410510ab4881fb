"""Reads JSON-RPC messages within stated limits, and writes the proxy's own."""

from __future__ import annotations

import json
import re
from typing import Any, NoReturn

from gitnexus_kit.documents import table_at
from gitnexus_kit.proxy.framing import EDGE_BYTES, Frame

Message = dict[str, Any]
Id = str | int | float

MOST_CLIENT_BYTES = 16 * 1024 * 1024
MOST_SERVER_BYTES = 64 * 1024 * 1024
MOST_DEPTH = 128
MOST_VALUES = 1_000_000  # a value of three bytes takes some seventy once it is parsed

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603
_BLOCKED = -31050
_BLOCKED_AS_BEFORE = -32050  # revisions from 2026-07-28 on reserve this range
_FIRST_STATELESS_REVISION = "2026-07-28"
_OWN = "io.modelcontextprotocol/"

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
_PIECE_BYTES = 64 * 1024
_ID = rb'"id"\s*:\s*(-?\d+|"[^"\\]*")\s*'
_TEXT_MEMBER = rb'\s*"\w+"\s*:\s*"[^"\\]*"\s*'
_ID_AT_START = re.compile(rb"\s*\{(?:%s,)*\s*%s[,}]" % (_TEXT_MEMBER, _ID))
_ID_AT_END = re.compile(rb",\s*%s(?:,%s)*\}\s*$" % (_ID, _TEXT_MEMBER))


class Unreadable(Exception):
    """A message that is not relayed, since it cannot be judged."""


class PastLimit(Unreadable):
    """It may well be a message, but it is too large or badly framed."""


def parse(frame: Frame) -> Any:
    if frame.fault:
        raise PastLimit(frame.fault)
    _check_shape(frame.body)
    try:
        return json.loads(frame.body.decode(), parse_constant=_refuse_constant)
    except ValueError as error:
        raise Unreadable(f"the message is not JSON in UTF-8 ({error})") from None


def salvage_id(frame: Frame) -> Id | None:
    """The id of an unreadable message, if it stands before or after everything nested."""
    body = frame.body
    match = _ID_AT_START.match(body[:EDGE_BYTES]) or _ID_AT_END.search(body[-EDGE_BYTES:])
    try:
        return id_of({"id": json.loads(match[1])}) if match else None
    except ValueError:
        return None


def id_of(message: Any, key: str = "id") -> Id | None:
    value = message.get(key) if isinstance(message, dict) else None
    return value if type(value) in (str, int, float) else None


def blocked_code(params: Message) -> int:
    revision = str(table_at(params, "_meta").get(f"{_OWN}protocolVersion", ""))
    return _BLOCKED if revision >= _FIRST_STATELESS_REVISION else _BLOCKED_AS_BEFORE


def client_name(params: Message) -> str:
    """From `initialize`, or from any request of a revision that has none."""
    client = table_at(params, "_meta", f"{_OWN}clientInfo") or table_at(params, "clientInfo")
    return str(client.get("name", ""))


def dump(message: object) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def error(request_id: Id | None, code: int, message: str) -> bytes:
    return dump({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}})


def tool_result(request_id: Id, text: str, failed: bool) -> bytes:
    # Newer revisions of the protocol require `resultType`; older ones allow any extra key.
    content = [{"type": "text", "text": text}]
    result = {"content": content, "isError": failed, "resultType": "complete"}
    return dump({"jsonrpc": "2.0", "id": request_id, "result": result})


def _check_shape(body: bytes) -> None:
    """Measures a message before it is parsed, which is when depth and breadth would hurt."""
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    if len(marks) <= MOST_DEPTH:
        return
    depth = values = 0
    in_string = False
    for start in range(0, len(marks), _PIECE_BYTES):
        parts = marks[start : start + _PIECE_BYTES].split(b'"')
        outside = b"".join(parts[1::2] if in_string else parts[::2])
        quotes = len(parts) - 1
        if quotes % 2:
            in_string = not in_string
        values += outside.count(b",") + outside.count(b"[") + outside.count(b"{")
        if values > MOST_VALUES:
            raise PastLimit(f"the message holds more than the limit of {MOST_VALUES:,} values")
        for bracket in outside.replace(b",", b""):
            depth += 1 if bracket in b"[{" else -1
            if depth > MOST_DEPTH:
                raise PastLimit(f"the message is nested deeper than the limit of {MOST_DEPTH}")
            if depth < 0:
                return  # no JSON, as the parser will say


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON value")
