"""Reads users' YAML within fixed limits, keeping line numbers and leaving values as text."""

from __future__ import annotations

from typing import Any

import yaml

from gitnexus_kit import text
from gitnexus_kit.model import KitError

MOST_DEPTH = 20
MOST_VALUES = 10_000  # with aliases expanded


def decode(path: str, content: bytes) -> str:
    try:
        return text.decode(content)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise KitError(f"{path}:{line}: this is not UTF-8 or UTF-16; save it as UTF-8") from None


def compose(path: str, source: str, first_line: int = 1) -> yaml.Node | None:
    """The document's root, or None if it is empty. `first_line` is its place in the file."""
    source = "\n" * (first_line - 1) + source
    try:
        _check_limits(path, source)
        root: yaml.Node | None = yaml.compose(source, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else first_line
        cause = " ".join(part for part in (error.context, error.problem) if part)
        raise KitError(f"{path}:{line}: not valid YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        raise KitError(f"{path}:{line}: not valid YAML: {error.reason}") from None
    return None if root is None or is_null(root) else root


def is_null(node: yaml.Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null")


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def plain(node: yaml.Node) -> Any:
    """Strings, lists and dicts. `no` and `010` stay as they were written."""
    if isinstance(node, yaml.MappingNode):
        return {str(plain(key)): plain(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [plain(item) for item in node.value]
    return node.value


def _check_limits(path: str, source: str) -> None:
    """Measures the document as a stream of events, before anything is built from it."""
    values = 0
    anchored: dict[str | None, tuple[int, int]] = {}  # values and depth under each anchor
    opened: list[tuple[str | None, int]] = []
    deepest = 0
    for event in yaml.parse(source, yaml.SafeLoader):
        place = f"{path}:{event.start_mark.line + 1 if event.start_mark else 1}"
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise KitError(f"{place}: an alias refers to the value that holds it")
            size, depth = anchored.get(event.anchor, (1, 0))
            values += size
            deepest = max(deepest, len(opened) + depth)
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100
            values += size
            anchored[event.anchor] = (size, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            values += 1
            deepest = max(deepest, len(opened))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before = opened.pop()
            anchored[anchor] = (values - values_before, deepest - len(opened))
        if deepest > MOST_DEPTH:
            raise KitError(f"{place}: nested deeper than the limit of {MOST_DEPTH} levels")
        if values > MOST_VALUES:
            raise KitError(f"{place}: over the limit of {MOST_VALUES:,} values, aliases included")
