"""JSON for the guard's path, from the C module behind `json`.

Importing `json` itself costs as much as starting Python, so it gets only what the scanner
refuses. Other encodings and all error messages are thus the standard library's.
"""

from __future__ import annotations

import _json
from typing import Any


class _Options:
    """What the scanner reads from a `json.JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _refuse(value: object) -> None:
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


_scan = _json.make_scanner(_Options)  # type: ignore[arg-type]
_encode = _json.make_encoder(
    None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, True
)


def loads(source: str | bytes) -> Any:
    """Like `json.loads(source, strict=False)`, but a stray byte in UTF-8 spoils only itself."""
    text = source if isinstance(source, str) else source.decode(errors="replace")
    text = text.strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    # Before Python 3.12, a fault is a SystemError until `json` has been imported.
    except (StopIteration, ValueError, RecursionError, SystemError):
        pass
    import json

    try:
        return json.loads(source, strict=False)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dumps(value: object) -> str:
    """Compact, ASCII-only JSON."""
    return "".join(_encode(value, 0))


def table(parent: Any, key: str) -> dict[str, Any]:
    """A member that is an object; otherwise an empty one."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}
