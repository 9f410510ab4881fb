"""Edits TOML text. An edit is kept only if the result reads back as what was meant."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gitnexus_kit.install.editors.encoding import FormatError, newline_of
from gitnexus_kit.install.editors.json_tree import KeyPath

_ABSENT = object()


def load(text: str) -> dict[str, Any]:
    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise FormatError(getattr(error, "line", 1), f"not valid TOML: {error}") from None
    except RecursionError:
        raise FormatError(1, "values are nested too deeply") from None


def assign(text: str, path: KeyPath, value: Any) -> str:
    before = load(text)
    meant = deepcopy(before)
    _set(meant, path, value)
    if _same(before, meant, path):
        return text
    for edited in _edits(text, path, value, before):
        try:
            if _same(load(edited), meant, path):
                return edited
        except FormatError:
            continue
    name = ".".join(map(str, path))
    raise FormatError(1, f"{name} cannot be changed without rewriting other parts of the file")


def delete(text: str, path: KeyPath) -> str:
    return assign(text, path, _ABSENT)


def _edits(text: str, path: KeyPath, value: Any, before: Any) -> Iterator[str]:
    """Whole tables come and go as plain text, which leaves their neighbours' comments alone."""
    newline = newline_of(text)
    if isinstance(value, dict):
        yield text + (newline if text else "") + _table(path, value, newline)
    elif value is _ABSENT:
        for key in path:
            before = before[key]
        if isinstance(before, dict):
            table = _table(path, before, newline)
            yield text.replace(newline + table, "", 1)
            yield text.replace(table, "", 1)
    uniform = newline == "\r\n" and text.count("\n") == text.count("\r\n")
    plain = text.replace("\r\n", "\n") if uniform else text
    document = tomlkit.parse(plain)
    if tomlkit.dumps(document) != plain:
        return
    try:
        _set(document, path, value)
    except (TOMLKitError, ValueError):
        return
    edited = tomlkit.dumps(document)
    yield edited.replace("\n", "\r\n") if uniform else edited


def _table(path: KeyPath, value: dict[str, Any], newline: str) -> str:
    document: dict[str, Any] = {}
    _set(document, path, value)
    return tomlkit.dumps(document).replace("\n", newline)


def _set(table: Any, path: KeyPath, value: Any) -> None:
    for key in path[:-1]:
        if key not in table:
            if value is _ABSENT:
                return
            table[key] = {}
        table = table[key]
        if not isinstance(table, dict):
            raise FormatError(1, f"{key} must be a table")
    if value is _ABSENT:
        table.pop(path[-1], None)
    else:
        table[path[-1]] = value


def _same(actual: dict[str, Any], meant: dict[str, Any], path: KeyPath) -> bool:
    return bool(_canonical(actual, path[:-1]) == _canonical(meant, path[:-1]))


def _canonical(value: Any, above: KeyPath = ()) -> Any:
    """Comparable although nan differs from itself, and a table may vanish with its last child."""
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if not isinstance(value, dict):
        return repr(value)
    table = {}
    for key, item in value.items():
        if not above or above[0] != key:
            table[key] = _canonical(item)
        elif (inner := _canonical(item, above[1:])) != {}:
            table[key] = inner
    return table
