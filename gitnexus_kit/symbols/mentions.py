"""The names that a file's code mentions, by which the files that a change concerns are found.

A comment, a keyword or a local variable mentions nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum

from gitnexus_kit.symbols.outline import Outline

_WORD = re.compile(r"\w+")


class As(str, Enum):
    """How a file holds a word. The value is the mark that the word is stored with."""

    TEXT = ""  # anywhere, even in a comment
    NAME = "="  # in any of the ways below, or standing alone
    MEMBER = "."  # after a dot, or as the name of a type's member
    IMPORT = "<"


def marked(name: str, how: As) -> list[str]:
    """A file that holds a name such as `my-package` has a mark for each of its words."""
    return [how.value + word for word in _WORD.findall(name)]


def of(outline: Outline) -> str:
    """As `Outline.mentions` keeps them."""
    names = set(outline.listed_names)
    members: set[str] = set()
    imported: set[str] = set()
    expressions = [(*use.receiver, use.name) for use in outline.uses]
    for definition in (*outline.definitions, *outline.fields):
        expressions += [(definition.name,), (definition.extends,), definition.value]
        expressions += definition.bases
        if definition.owner or definition.is_property:
            members.add(definition.name)
    for expression in expressions:
        names.update(expression[:1])
        members.update(expression[1:])
    for entry in outline.imports:
        imported.update((entry.module, entry.name, entry.alias))
    marks = _all_marked(names | members | imported, As.NAME)
    marks |= _all_marked(members, As.MEMBER) | _all_marked(imported, As.IMPORT)
    return f" {' '.join(sorted(marks))} "


def has(outline: Outline, name: str, how: As) -> bool:
    return all(f" {mark} " in outline.mentions for mark in marked(name, how))


def _all_marked(names: Iterable[str], how: As) -> set[str]:
    return set(marked(" ".join(names), how))
