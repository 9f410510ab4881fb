"""The types of what comes out of Java's own collections, maps, streams and optionals."""

from __future__ import annotations

from gitnexus_kit.analysis.breaking.java import jdk
from gitnexus_kit.analysis.breaking.java.types import ARRAY, Type
from gitnexus_kit.analysis.rules.base import name_set

_ENTRY = "java.util.Map.Entry"
_STREAM = jdk.FULL_NAMES["Stream"]
_GIVE_AN_ELEMENT = name_set("""
    get getFirst getLast join next orElse orElseGet orElseThrow peek poll pop removeFirst removeLast
""")
_KEEP_THE_TYPE = name_set("distinct dropWhile filter limit parallel peek skip sorted takeWhile")
_GIVE_A_HOLDER = {
    "findAny": "Optional", "findFirst": "Optional", "max": "Optional", "min": "Optional",
    "iterator": "Iterator", "parallelStream": "Stream", "stream": "Stream",
    "subList": "List", "toList": "List",
}  # fmt: skip
_VISIT = name_set("""
    allMatch anyMatch dropWhile filter flatMap forEach forEachRemaining ifPresent map mapToDouble
    mapToInt mapToLong noneMatch peek removeIf takeWhile thenAccept thenApply thenCompose
""")
_COMPARE = name_set("max min sort sorted")


def element_of(container: Type) -> Type | None:
    """As a loop gets it."""
    is_iterable = container.name == ARRAY or container.name in jdk.COLLECTIONS
    return container.arguments[0] if is_iterable and container.arguments else None


def result_of(container: Type, method: str) -> Type | None:
    if len(container.arguments) == 2 and container.name in (*jdk.MAPS, _ENTRY):
        return _of_map(container, method)
    if not (container.name in jdk.HOLDERS and container.arguments):
        return None
    if method in _KEEP_THE_TYPE and container.name in (_STREAM, jdk.FULL_NAMES["Optional"]):
        return container
    if method in _GIVE_A_HOLDER:
        return Type(jdk.FULL_NAMES[_GIVE_A_HOLDER[method]], container.arguments)
    return container.arguments[0] if method in _GIVE_AN_ELEMENT else None


def lambda_parameters(container: Type, method: str) -> tuple[Type | None, ...]:
    """Of the one lambda that a method takes. Empty if they are not known."""
    if container.name in jdk.MAPS:
        return container.arguments if method == "forEach" else ()
    if container.name not in jdk.HOLDERS:
        return ()
    element = container.arguments[0] if container.arguments else None
    if method in _COMPARE:
        return (element, element)
    return (element,) if method in _VISIT else ()


def _of_map(container: Type, method: str) -> Type | None:
    key, value = container.arguments
    if method in ("computeIfAbsent", "get", "getOrDefault", "getValue"):
        return value
    results = {
        "entrySet": Type(jdk.FULL_NAMES["Set"], (Type(_ENTRY, container.arguments),)),
        "getKey": key,
        "keySet": Type(jdk.FULL_NAMES["Set"], (key,)),
        "values": Type(jdk.FULL_NAMES["Collection"], (value,)),
    }
    return results.get(method)
