"""Turns one settings file or variable into checked values, by dotted key."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from gitnexus_kit.model import KitError
from gitnexus_kit.settings import yaml_nodes
from gitnexus_kit.settings.keys import READERS
from gitnexus_kit.settings.values import VARIABLE_PREFIX
from gitnexus_kit.text import quote, squash

_KEYS = {squash(key): key for key in READERS}
_GROUPS = {key.partition(".")[0] for key in READERS if "." in key}


class _Entry(NamedTuple):
    key: str  # as it was written, after its group and a dot
    line: int
    value: yaml.Node


def document(
    path: str, content: bytes, catalog: dict[str, Any], unknown: list[str]
) -> dict[str, Any]:
    """Keys that a newer kit may know are added to `unknown`, and void no other."""
    root = yaml_nodes.compose(path, yaml_nodes.decode(path, content))
    if root is None:
        return {}
    values: dict[str, Any] = {}
    # The version comes first: a newer format is refused by name, not for its unknown keys.
    entries = sorted(_entries(path, root, ""), key=lambda entry: squash(entry.key) != "version")
    for written, line, node in entries:
        place = f"{path}:{line}"
        key = _KEYS.get(squash(written))
        if key is None:
            nearest = _nearest(written, cutoff=0)
            unknown.append(f"{place}: unknown key {quote(written)}; the nearest is {nearest}")
            continue
        if yaml_nodes.is_null(node):
            continue
        value = _read(place, key, yaml_nodes.plain(node), catalog)
        if values.setdefault(key, value) != value:
            raise KitError(f"{place}: {key} is set twice, to different values")
    return values


def variable(name: str, value: str, catalog: dict[str, Any]) -> dict[str, Any]:
    written = name.removeprefix(VARIABLE_PREFIX)
    key = _KEYS.get(squash(written))
    if key:
        return {key: _read(name, key, value, catalog)} if value.strip() else {}
    # Only a near miss is a mistake: other programs may use the same prefix.
    if nearest := _nearest(written, cutoff=0.85):
        raise KitError(f"{quote(name)}: unknown setting; the nearest is {nearest}")
    return {}


def _entries(path: str, node: yaml.Node, group: str) -> Iterator[_Entry]:
    if not isinstance(node, yaml.MappingNode):
        what = group.rstrip(".") or "the file"
        raise KitError(f"{path}:{yaml_nodes.line_of(node)}: {what} must hold `key: value` lines")
    for key, value in node.value:
        name = group + str(yaml_nodes.plain(key))
        if squash(name) not in _GROUPS:
            yield _Entry(name, yaml_nodes.line_of(key), value)
        elif not yaml_nodes.is_null(value):
            yield from _entries(path, value, f"{name}.")


def _read(place: str, key: str, written: Any, catalog: dict[str, Any]) -> Any:
    try:
        value = READERS[key](written)
    except ValueError as error:
        raise KitError(f"{place}: {key} {error}") from None
    if key in ("engines", "engineCommand"):
        known = [name for name, entry in catalog.items() if isinstance(entry, dict)]
        for name in value:
            if name and name not in known:
                choices = ", ".join(known)
                raise KitError(f"{place}: {key} names {quote(name)}; the engines are {choices}")
    return value


def _nearest(written: str, cutoff: float) -> str | None:
    matches = difflib.get_close_matches(squash(written), _KEYS, n=1, cutoff=cutoff)
    return _KEYS[matches[0]] if matches else None
