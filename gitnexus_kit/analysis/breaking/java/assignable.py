"""Whether a value of one Java type may be given for another. Only a "no" is certain."""

from __future__ import annotations

from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.types import ARRAY, Type, Types

_PRIMITIVES = {box: primitive for primitive, box in jdk.BOXES.items()}
_ABOVE_ARRAYS = (jdk.OBJECT, "java.io.Serializable", "java.lang.Cloneable")


def may_assign(types: Types, given: Type | None, wanted: Type | None) -> bool:
    if given and given.name == "void":
        return False
    if given is None or wanted is None:
        return True
    if wanted.is_primitive:
        return _widens(_PRIMITIVES.get(given.name, given.name), wanted.name)
    if given.is_primitive:
        is_constant = jdk.WIDTHS.get(given.name) == 0 == jdk.WIDTHS.get(_unboxed(wanted))
        return is_constant or may_extend(types, Type(jdk.BOXES[given.name]), wanted)
    return may_extend(types, given, wanted)


def may_extend(types: Types, given: Type | None, wanted: Type | None) -> bool:
    """A primitive type extends only itself."""
    if given is None or wanted is None:
        return True
    if given.is_primitive or wanted.is_primitive:
        return given.name == wanted.name
    if given.name == wanted.name == ARRAY:
        return may_extend(types, given.arguments[0], wanted.arguments[0])
    if ARRAY in (given.name, wanted.name):
        return wanted.name in _ABOVE_ARRAYS
    if _share_parameters(given, wanted) and _arguments_differ(given, wanted):
        return False
    if wanted.name in (given.name, jdk.OBJECT):
        return True
    if given.symbol is None:
        return _library_may_extend(given, wanted)
    family = types.family(given.symbol)
    if wanted.symbol in family.lineage.types:
        return True
    return any(may_extend(types, each, wanted) for each in family.libraries)


def _unboxed(box: Type) -> str:
    return _PRIMITIVES.get(box.name, "")


def _widens(given: str, wanted: str) -> bool:
    if given in jdk.WIDTHS and wanted in jdk.WIDTHS:
        return jdk.WIDTHS[given] <= jdk.WIDTHS[wanted]
    return given == wanted


def _library_may_extend(given: Type, wanted: Type) -> bool:
    if wanted.name in jdk.FINAL:
        return False
    if given.name in jdk.PARENTS and wanted.name in jdk.PARENTS:
        return wanted.name in jdk.ancestors_of(given.name)
    if given.name == jdk.OBJECT:
        return False
    if given.name in jdk.PARENTS:
        return wanted.name.startswith("java.") and not wanted.symbol
    # Generated code, which is not in the checkout, lies under the project's own packages.
    return not wanted.symbol or given.name.split(".")[:2] == wanted.name.split(".")[:2]


def _share_parameters(given: Type, wanted: Type) -> bool:
    """As `List<E>` and `Collection<E>` do."""
    names = {given.name, wanted.name}
    return len(names) == 1 or names <= jdk.COLLECTIONS or names <= jdk.MAPS


def _arguments_differ(first: Type, second: Type) -> bool:
    """A raw type has none, and so fits any."""
    for one, other in zip(first.arguments, second.arguments, strict=False):
        if one and other and (one.name != other.name or _arguments_differ(one, other)):
            return True
    return False
