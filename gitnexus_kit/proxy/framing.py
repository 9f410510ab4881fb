"""Cuts a byte stream into messages: one per line, or each behind a Content-Length header."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

STDERR = 2
EDGE_BYTES = 1024
_MOST_HEADERS = 16
_LONGEST_CREDIBLE_BODY = 1 << 30  # skipping a longer one would only silence the stream
_FIRST_HEADER = re.compile(rb"content-(?:length|type)[ \t]*:", re.IGNORECASE)
_HEADER = re.compile(rb"([\w-]+)[ \t]*:(.*)", re.DOTALL)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Frame:
    """With a `fault`, `body` holds at most the two ends of the message, where its id may be."""

    body: bytes
    has_header: bool = False
    fault: str = ""


class Parser:
    """Holds at most `limit` bytes of a message, however long the message is."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kept = bytearray()
        self._size = 0  # of the line or body so far, kept or not
        self._headers: list[tuple[bytes, bytes]] = []
        self._missing = 0  # bytes of a body that are still to come

    def feed(self, data: bytes) -> Iterator[Frame]:
        at = 0
        while at < len(data):
            if self._missing:
                piece = data[at : at + self._missing]
                self._keep(piece)
                at += len(piece)
                self._missing -= len(piece)
                if not self._missing:
                    yield self._take(has_header=True)
            elif (end := data.find(b"\n", at)) >= 0:
                self._keep(data[at:end])
                at = end + 1
                yield from self._end_line()
            else:
                self._keep(data[at:])
                return

    def finish(self) -> Iterator[Frame]:
        """At the end of the stream. A last line needs no line feed."""
        if self._size and not self._missing:
            yield from self._end_line()
        if self._missing or self._headers:
            cut = self._take(has_header=True)
            fault = cut.fault or "the input ended inside a message"
            yield Frame(_ends(cut.body), has_header=True, fault=fault)

    def _keep(self, piece: bytes) -> None:
        self._size += len(piece)
        self._kept += piece
        if self._size > self._limit:
            del self._kept[EDGE_BYTES:-EDGE_BYTES]

    def _take(self, has_header: bool) -> Frame:
        too_large = self._size + self._missing > self._limit
        fault = f"the message is larger than the limit of {self._limit:,} bytes"
        frame = Frame(bytes(self._kept), has_header, fault if too_large else "")
        self._kept, self._size = bytearray(), 0
        return frame

    def _end_line(self) -> Iterator[Frame]:
        frame = self._take(has_header=False)
        line = frame.body.removeprefix(_BYTE_ORDER_MARK).strip()
        in_headers = self._headers or _FIRST_HEADER.match(line)
        header = _HEADER.fullmatch(line) if in_headers and len(line) < EDGE_BYTES else None
        if header and not frame.fault and len(self._headers) < _MOST_HEADERS:
            self._headers.append((header[1].lower(), header[2].strip()))
            return
        headers, self._headers = self._headers, []
        if headers:
            fault = "no blank line follows the headers" if line else self._open(headers)
            if fault:
                yield Frame(b"", has_header=True, fault=fault)
        if line or frame.fault:
            yield Frame(line, has_header=False, fault=frame.fault)

    def _open(self, headers: list[tuple[bytes, bytes]]) -> str:
        """Expects the body that the headers announce, or says what is wrong with them."""
        lengths = {value for name, value in headers if name == b"content-length"}
        length = lengths.pop() if len(lengths) == 1 else b""
        if not length.isdigit() or not int(length):
            return "Content-Length must be one number above 0"
        if int(length) > _LONGEST_CREDIBLE_BODY:
            return f"the message is larger than the limit of {self._limit:,} bytes"
        self._missing = int(length)
        return ""


def read(descriptor: int, limit: int) -> Iterator[Frame]:
    parser = Parser(limit)
    while data := read_some(descriptor):
        yield from parser.feed(data)
    yield from parser.finish()


def read_some(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 64 * 1024)
    except OSError:
        return b""  # a socket that was reset has ended too


def encode(body: bytes, has_header: bool) -> bytes:
    """`body` is valid JSON, in which a line break can only be spacing."""
    if has_header:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    # Some readers end a line at a carriage return, and would see messages that were not judged.
    return body.replace(b"\r", b" ").replace(b"\n", b" ") + b"\n"


def write(descriptor: int, data: bytes) -> bool:
    """False if the other side has gone."""
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    except OSError:
        return False
    return True


def _ends(body: bytes) -> bytes:
    return body if len(body) <= 2 * EDGE_BYTES else body[:EDGE_BYTES] + body[-EDGE_BYTES:]
