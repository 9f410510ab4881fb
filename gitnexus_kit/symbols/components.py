"""Takes a Vue or Svelte file apart into its scripts and its markup. Each keeps its line numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

_COMMENT = r"<!--.*?(?:-->|\Z)"
_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^<>"'])*"""
_ELEMENT = rf"<(script|style)\b{_ATTRIBUTES}>(.*?)(?:</\1\s*>|\Z)"
_BLOCK = re.compile(f"{_COMMENT}|{_ELEMENT}", re.DOTALL | re.IGNORECASE)
_DASHED_TAG = re.compile(r"<[a-z]\w*(?:-\w+)+")


class Component(NamedTuple):
    script: str
    markup: str  # without comments and styles


def split(source: str) -> Component:
    script, markup, done = [], [], 0
    for block in _BLOCK.finditer(source):
        markup += [source[done : block.start()], _line_ends(block[0])]
        if (block[1] or "").lower() == "script":
            before, after = source[done : block.start(2)], source[block.end(2) : block.end()]
            script += [_line_ends(before), block[2], _line_ends(after)]
        else:
            script.append(_line_ends(source[done : block.end()]))
        done = block.end()
    return Component("".join(script), "".join([*markup, source[done:]]))


def with_tags_as_names(markup: str) -> str:
    """`<my-card>` is the component `MyCard`."""
    return _DASHED_TAG.sub(lambda tag: tag[0].title().replace("-", ""), markup)


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")
