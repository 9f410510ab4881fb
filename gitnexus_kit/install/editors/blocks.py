"""A marked block of lines in a script or an ignore file. Removing it is the exact inverse."""

from __future__ import annotations

import os
import re

_MADE = b" (which made this file)"
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?(?:#![^\n]*\n)?")


def _pattern(name: str) -> re.Pattern[bytes]:
    label = re.escape(os.fsencode(name))
    return re.compile(
        rb"# >>> %s(?P<made>%s)? >>>\r?\n(?P<body>.*?)# <<< %s <<<(?:\r?\n|\Z)"
        % (label, re.escape(_MADE), label),
        re.DOTALL,
    )


def body(data: bytes | None, name: str = "gitnexus-kit") -> str | None:
    block = _pattern(name).search(data or b"")
    return os.fsdecode(block["body"]).replace("\r\n", "\n") if block else None


def names(data: bytes | None) -> list[str]:
    return list(map(os.fsdecode, re.findall(rb"# <<< (gitnexus-kit[^\n]*?) <<<", data or b"")))


def wrap(lines: str, name: str = "gitnexus-kit", made: bool = False) -> bytes:
    label, mark = os.fsencode(name), _MADE if made else b""
    return b"# >>> %s%s >>>\n%s# <<< %s <<<\n" % (label, mark, os.fsencode(lines), label)


def made_the_file(data: bytes | None, name: str = "gitnexus-kit") -> bool:
    block = _pattern(name).search(data or b"")
    return bool(block and block["made"])


def put(data: bytes | None, lines: str, name: str = "gitnexus-kit", opening: bytes = b"") -> bytes:
    """The block goes first, where no `exit` or `exec` can skip it. `opening` starts a new file."""
    if data is not None and body(data, name) == lines:
        return data
    if data and (present := _pattern(name).search(data)):
        return data[: present.start("body")] + os.fsencode(lines) + data[present.end("body") :]
    block = wrap(lines, name, made=data is None)
    data = opening if data is None else data
    start = _OPENING.match(data)
    at = start.end() if start else 0
    return data[:at] + block + data[at:]


def take_out(data: bytes | None, name: str = "gitnexus-kit") -> bytes | None:
    """None if the file was made for the block and holds nothing else."""
    if data is None:
        return None
    rest = _pattern(name).sub(b"", data)
    return None if made_the_file(data, name) and _OPENING.fullmatch(rest) else rest
