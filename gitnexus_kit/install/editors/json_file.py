"""Edits JSON text in place, in the indentation and line ends that it already has."""

from __future__ import annotations

import json
import re
from typing import Any

from gitnexus_kit.install.editors.encoding import FormatError, newline_of
from gitnexus_kit.install.editors.json_tree import KeyPath, Node, line_at, parse

_USUAL_INDENT = "  "


def load(text: str) -> dict[str, Any]:
    root = parse(text)
    return root.value if root else {}


def assign(text: str, path: KeyPath, value: Any) -> str:
    """Sets a value, making the objects above it. An index past a list's end appends."""
    root = parse(text, path)
    if root is None:
        newline = newline_of(text)
        opening = text + newline if text and not text.endswith("\n") else text
        return assign(opening + "{}" + newline, path, value)
    unit = _unit_of_indentation(text, root)
    node = root
    for depth, key in enumerate(path):
        wanted = dict if isinstance(key, str) else list
        if node.value is None:
            return _replace(text, node, _nest(path[depth:], value), unit)
        if not isinstance(node.value, wanted):
            name = ".".join(map(str, path[:depth]))
            kind = "an object" if wanted is dict else "a list"
            raise FormatError(line_at(text, node.start), f"{name} must be {kind}")
        child = node.child(key)
        if child is None:
            return _append(text, node, key, _nest(path[depth + 1 :], value), unit)
        node = child
    return text if node.value == value else _replace(text, node, value, unit)


def delete(text: str, path: KeyPath) -> str:
    parent = parse(text, path)
    for key in path[:-1]:
        parent = parent and parent.child(key)
    node = parent and parent.child(path[-1])
    if not parent or not node:
        return text
    start, end = node.entry_start, node.end
    if node.comma is not None:
        text = text[: node.comma] + text[node.comma + 1 :]
    before = text[:start].rstrip(" \t")
    # A line break stays when it may be what ends a comment.
    if re.match(r"[ \t]*\r?\n", text[end:]):
        before = before.removesuffix("\n").removesuffix("\r")
    elif before.endswith("\n"):
        before = text[:start]
    text = before + text[end:]
    if len(parent.children) == 1:
        inside = re.compile(r"[ \t\r\n]*(?=[\]}])").match(text, parent.start + 1)
        return text[: parent.start + 1] + text[inside.end() :] if inside else text
    if node.comma is None and (comma := parent.children[-2].comma) is not None:
        return text[:comma] + text[comma + 1 :]
    return text


def _unit_of_indentation(text: str, root: Node) -> str:
    if not root.children:
        return _USUAL_INDENT
    return _indent_at(text, root.children[0].entry_start) or _USUAL_INDENT


def _nest(path: KeyPath, value: Any) -> Any:
    for key in reversed(path):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _render(value: Any, unit: str | None, line_start: str) -> str:
    rendered = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", line_start)
    # Half of a character cannot be saved, so it goes back in as an escape.
    return re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half.group()):04x}", rendered)


def _replace(text: str, node: Node, value: Any, unit: str) -> str:
    spread = "\n" in text[node.start : node.end] or not node.children
    line_start = newline_of(text) + _indent_at(text, node.entry_start)
    rendered = _render(value, unit if spread else None, line_start)
    return text[: node.start] + rendered + text[node.end :]


def _append(text: str, parent: Node, key: str | int, value: Any, unit: str) -> str:
    label = _render(key, None, "") + ": " if isinstance(key, str) else ""
    last = parent.children[-1] if parent.children else None
    newline, outer = newline_of(text), _indent_at(text, parent.start)
    at = parent.content_end
    if last and "\n" not in text[parent.start : parent.end]:
        entry = " " + label + _render(value, None, "")
    else:
        inner = _indent_at(text, last.entry_start) if last else outer + unit
        entry = newline + inner + label + _render(value, unit, newline + inner)
    if last is None:
        closing = "" if "\n" in text[at : parent.end] else newline + outer
        return text[:at] + entry + closing + text[at:]
    if last.comma is not None:
        return text[:at] + entry + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + entry + text[at:]
