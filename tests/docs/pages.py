"""Reads the commands of a page of the manual, and the output that it shows for them."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt


class Step(NamedTuple):
    line: int
    commands: str
    shown: str


def code_blocks(page):
    return [token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence"]


def steps_of(page):
    """A step is an `sh` block. It prints the `text` block after it, or else nothing."""
    steps = []
    for block in code_blocks(page):
        line = block.map[0] + 1
        if block.info == "sh":
            steps.append(Step(line, block.content, ""))
        else:
            assert block.info == "text" and not steps[-1].shown, f"line {line} would go unchecked"
            steps[-1] = steps[-1]._replace(shown=block.content)
    return steps


def shows(shown, printed):
    """Whether a page's text is the printed one. `...` is any text, and lines may break anywhere."""
    pieces = [re.escape(" ".join(piece.split())) for piece in shown.split("...")]
    return bool(re.fullmatch(".*".join(pieces), " ".join(printed.split())))
