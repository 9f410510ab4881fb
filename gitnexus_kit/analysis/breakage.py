"""What is known about one place that a change has broken, or may have."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.text import quote


class Breakage(str, Enum):
    GONE = "gone"  # the definition, the export or the module that it names
    MOVED = "moved"
    RENAMED = "renamed"
    HIDDEN = "hidden"  # it is still there, but no longer exported or visible
    CALL = "call"  # its arguments no longer fit
    UNIMPLEMENTED = "unimplemented"  # a type lacks a method that it must now have
    OVERRIDE = "override"  # the method that it overrides has changed or is gone
    TWICE = "twice"  # a move has left the old definition where it was
    TYPE = "type"  # a declared type has changed, and the type checker now refuses this place


class Break(NamedTuple):
    path: str
    line: int
    name: str  # as this place spells it
    was_in: str  # the file of the definition, before the change
    symbols: tuple[Symbol, ...]  # lost or changed, as they were before. There may be none
    holder: str  # the qualified name of the definition around this place
    is_sure: bool  # otherwise it is only possible
    breakage: Breakage
    reason: str  # such as "src/tax.py no longer has `duty`". Names in it are quoted


def code(name: str) -> str:
    """A name from the source, in backticks if nothing in it can be read as more than a name."""
    quoted = quote(name)
    return f"`{name}`" if quoted == name else quoted


def one_per_place(breaks: Iterable[Break]) -> list[Break]:
    """By path and line. Of those for one name on one line, the first that is sure counts."""
    by_place: dict[tuple[str, int, str], Break] = {}
    for each in sorted(breaks, key=lambda each: not each.is_sure):
        by_place.setdefault((each.path, each.line, each.name), each)
    return [by_place[place] for place in sorted(by_place)]
