"""Java's checked exceptions."""

from __future__ import annotations

from collections.abc import Sequence

from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.assignable import may_extend
from gitnexus_kit.analysis.breaking.java.types import Type, Types
from gitnexus_kit.analysis.breaking.lineage import Member

_UNCHECKED = (Type(jdk.FULL_NAMES["RuntimeException"]), Type(jdk.FULL_NAMES["Error"]))
_THROWS = "throws "


def thrown_by(types: Types, method: Member) -> list[Type | None]:
    thrown: list[Type | None] = []
    for modifier in method.definition.modifiers:
        if modifier.startswith(_THROWS):
            written = modifier.removeprefix(_THROWS).split(",")
            thrown += [types.declared(method, each) for each in written]
    return thrown


def unhandled(types: Types, method: Member, handlers: Sequence[Type | None]) -> Type | None:
    """The first that it throws which is certainly checked, and certainly none of these."""
    for thrown in thrown_by(types, method):
        if not any(may_extend(types, thrown, each) for each in (*handlers, *_UNCHECKED)):
            return thrown
    return None
