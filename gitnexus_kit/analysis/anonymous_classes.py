"""Java's anonymous classes, under the names that its compiler and GitNexus give them.

Such a name is a position: `Outer$2` is the second one in `Outer`. So an edit that adds or removes
one class gives the names after it to other classes.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind, Use


class AnonymousClass(NamedTuple):
    made_by: Use | None  # which names its base. None for the body of an enum's constant
    line: int


class _Body(NamedTuple):
    first_line: int
    last_line: int
    named: Definition | None = None
    made_by: Use | None = None


class _Around(NamedTuple):
    name: str
    last_line: int


def is_anonymous(name: str) -> bool:
    return re.search(r"\$\d+$", name) is not None


def by_name(file: SourceFile) -> dict[str, AnonymousClass]:
    classes = {}
    counts: Counter[tuple[str, str]] = Counter()
    around: list[_Around] = []  # the innermost last
    for body in _bodies(file):
        while around and around[-1].last_line <= body.first_line:
            around.pop()
        outer = around[-1].name if around else ""
        own = body.named.name if body.named else ""
        if body.named and not _is_in_code(file, body.named):
            name = f"{outer}${own}" if outer else own
        else:
            counts[outer, own] += 1
            name = f"{outer}${counts[outer, own]}{own}"
        if not body.named:
            classes[name] = AnonymousClass(body.made_by, body.first_line)
        around.append(_Around(name, body.last_line))
    return classes


def _bodies(file: SourceFile) -> list[_Body]:
    """Those of all types, in the order of the source."""
    bodies = []
    holders = {definition.holder for definition in file.outline.definitions}
    for definition in file.outline.definitions:
        lines = (definition.first_line, definition.last_line)
        if definition.kind.is_type:
            bodies.append(_Body(*lines, named=definition))
        elif definition.qualified in holders and _is_enum_constant(file, definition):
            bodies.append(_Body(*lines))
    for call in sorted(file.outline.calls, key=lambda call: call.spot):
        for use in file.uses_named(call.name) if call.body_lines else ():
            if call.spot in file.spots_of(use):
                bodies.append(_Body(call.spot.line, max(call.body_lines), made_by=use))
    return sorted(bodies, key=lambda body: body.first_line)


def _is_enum_constant(file: SourceFile, definition: Definition) -> bool:
    is_untyped = definition.kind is Kind.VARIABLE and not definition.is_typed
    return is_untyped and any(each.kind is Kind.ENUM for each in file.qualified(definition.holder))


def _is_in_code(file: SourceFile, definition: Definition) -> bool:
    """Whether a type is declared among statements, and is no member of another."""
    return any(not each.kind.is_type for each in file.qualified(definition.holder))
