"""Parses other programs' settings files: TOML, and JSON with comments and trailing commas."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

# An unclosed string matches too, or else each quote within it would be tried to the end.
_STRING = r'("(?:[^"\\]|\\.)*"?)'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_TRAILING_COMMA = r",(?=\s*[\]}])"


def parse(path: str, source: str) -> Any:
    """The path only tells the format. Raises ValueError."""
    try:
        return _toml(source) if path.endswith(".toml") else _loose_json(source)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def value_at(document: Any, *keys: str) -> Any:
    """None if the document has another shape than expected."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def text_at(document: Any, *keys: str) -> str:
    value = value_at(document, *keys)
    return value if isinstance(value, str) else ""


def table_at(document: Any, *keys: str) -> dict[str, Any]:
    value = value_at(document, *keys)
    return value if isinstance(value, dict) else {}


def _loose_json(source: str) -> Any:
    try:
        return json.loads(source)
    except ValueError:
        for extra in (_COMMENT, _TRAILING_COMMA):
            source = re.sub(f"{_STRING}|{extra}", lambda match: match[1] or "", source)
        return json.loads(source)


def _toml(source: str) -> Any:
    if sys.version_info >= (3, 11):
        import tomllib

        return tomllib.loads(source)
    import tomlkit

    return tomlkit.parse(source).unwrap()
